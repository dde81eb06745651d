//! Claude Code.

mod policy;
mod reader;

pub(crate) use policy::Policy;
pub use reader::declaration;
