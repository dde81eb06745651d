//! Results in every format, and the way to the terminal.

mod console;
mod document;
mod format;
mod junit;
mod markdown;
mod sarif;
mod text;
mod text_gate;

pub use console::{complain, count, name_left_out, print, tell};
pub use document::Document;
pub use format::{Format, Listing};
