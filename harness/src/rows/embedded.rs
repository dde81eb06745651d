//! The files of `harness/rows/`, as `build.rs` embeds them.

pub struct Embedded {
    pub name: &'static str,
    pub text: &'static str,
}

pub const FILES: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));
