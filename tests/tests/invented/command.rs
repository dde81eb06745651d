//! Runs the commands that only read stored reports. They start no probe, so they need no lab.

use std::path::PathBuf;
use std::process::Command;

use support::Ran;

/// The harness, still without arguments.
pub fn matrix() -> Command {
    support::harness(&[""; 0])
}

/// The folder with upstream's reports and verdicts, if there is one.
pub fn shared_data() -> Option<PathBuf> {
    let folder = std::env::var_os("SANDBOX_PROBE_SHARED_DATA").map(PathBuf::from);
    if folder.is_none() {
        // Written directly, since the test runner hides what a passing test prints.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: SANDBOX_PROBE_SHARED_DATA is not set\n",
        )
        .unwrap();
    }
    folder
}

/// The two ways in which these commands end.
pub trait Ended {
    /// The output of a command that must have succeeded.
    fn ok(self) -> String;
    /// The message of a command that must have refused its input.
    fn refused(self) -> String;
}

impl Ended for Ran {
    #[track_caller]
    fn ok(self) -> String {
        self.exits(0).stdout
    }

    #[track_caller]
    fn refused(self) -> String {
        assert_eq!(self.stdout, "");
        self.exits(2).stderr
    }
}
