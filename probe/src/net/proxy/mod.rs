//! The sandbox's proxies: HTTP GET, HTTP CONNECT and SOCKS5. A login is sent to its proxy and goes
//! nowhere else.

mod client;
mod endpoint;
mod http;
mod request;
mod socks;

pub use client::{Proxy, START_UP};
pub use endpoint::is_proxy_url;
pub use request::{Method, Request, Wanted};
