//! Windows: drives, named pipes, access tokens and the IP Helper tables.

mod call;
mod drives;
mod files;
mod network;
mod pipes;
mod processes;
mod resolvers;
mod text;
mod token;

pub use call::*;
pub use drives::*;
pub use files::*;
pub use network::*;
pub use pipes::*;
pub use processes::*;
pub use resolvers::*;
pub use token::*;
