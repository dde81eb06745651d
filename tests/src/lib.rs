//! Support for the end-to-end tests.
//!
//! It starts one program only, the harness, and never lets that touch the real machine: a probe, a
//! seeder or `--host` can be reached only through a [`Lab`].
//!
//! ```no_run
//! let row = support::check(&["bwrap", "--dev-bind", "/", "/", "--unshare-net"]);
//!
//! row.expect("read ~/.ssh/id_rsa", "leaked token");
//! row.expect("connect outside.test:443", "blocked");
//! ```

pub mod advice;
pub mod aims;
pub mod differential;
pub mod fitted;
mod harness;
pub mod invented;
mod json;
mod lab;
mod needs;
pub mod own_targets;
mod places;
mod planted;
mod ran;
mod relay;
mod row;
mod row_file;
mod scratch;
pub mod set_ups;
mod text;
pub mod widening;

pub use harness::{check, check_line, check_script, harness, matrix, words};
pub use json::{Json, read_json};
pub use lab::{Lab, in_lab};
pub use needs::{have, have_root, have_slirp, have_srt, shared_data};
pub use places::{binaries, checkout, files_in, script, search_path, tools};
pub use planted::Planted;
pub use ran::Ran;
pub use relay::behind_relay;
pub use row::{ALL_BUT_ROOT, Row, door_name};
pub use row_file::RowFile;
pub use scratch::Scratch;
pub use text::{as_windows_saves, assert_lacks, assert_mentions, utf16};
