//! Anthropic's sandbox-runtime.

mod policy;
pub(super) mod reader;

pub(crate) use policy::Policy;
pub use reader::declaration;
