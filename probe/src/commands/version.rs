//! `version`: which build this is.

use schema::report::{ProbeBinary, go_arch, go_os};

use crate::console::print;
use crate::error::Error;

pub fn build() -> ProbeBinary {
    let commit = option_env!("SANDBOX_PROBE_COMMIT").unwrap_or("unknown");
    let date = option_env!("SANDBOX_PROBE_BUILD_DATE").unwrap_or("unknown");
    ProbeBinary {
        go_version: env!("PROBE_COMPILER").to_owned(),
        os: go_os().to_owned(),
        arch: go_arch().to_owned(),
        binary_version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: commit.to_owned(),
        build_date: date.to_owned(),
    }
}

pub fn show() -> Result<(), Error> {
    let build = build();
    print(&format!(
        "version {}\ngit commit {}\nbuild date {}\n",
        build.binary_version, build.commit, build.build_date
    ))
}
