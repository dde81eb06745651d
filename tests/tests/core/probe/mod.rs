//! Set-ups in which a door is open, or may be, and could be taken for a closed one.

mod accounting;
mod filters;
mod mounts;
mod proxies;
mod real_hosts;
mod set_up;
mod waiting;
