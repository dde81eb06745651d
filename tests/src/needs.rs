//! What a test needs of this machine. Without it the test says that it was skipped; in CI it fails.

use std::env;
use std::io::Write;
use std::path::PathBuf;

use crate::lab::in_lab;
use crate::places::{search_path, tools};

/// Whether every program is installed.
pub fn have(programs: &[&str]) -> bool {
    let mut folders: Vec<_> = env::split_paths(&search_path()).collect();
    for install in tools().read_dir().into_iter().flatten().flatten() {
        folders.push(install.path().join("bin"));
        folders.push(install.path().join("node_modules/.bin"));
    }
    for program in programs {
        if !folders.iter().any(|folder| folder.join(program).exists()) {
            return skip(&format!("{program} is not installed"));
        }
    }
    true
}

/// Whether srt is installed, with the programs that it runs.
pub fn have_srt() -> bool {
    have(&["srt", "bwrap", "socat", "rg"])
}

/// Whether the tests run as root, which the lab without a user namespace needs.
pub fn have_root() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.contains("\nUid:\t0\t0\t") || skip("it needs root")
}

/// Whether slirp4netns can give a sandbox a network in the lab.
pub fn have_slirp() -> bool {
    if !have(&["slirp4netns", "ip"]) {
        return false;
    }
    let usable = in_lab("[ -r /dev/net/tun ] && [ -w /dev/net/tun ]").code == 0;
    usable || skip("this user may not open /dev/net/tun")
}

/// The folder with upstream's published data. It is no part of the repository, so CI may lack it.
pub fn shared_data() -> Option<PathBuf> {
    let folder = env::var_os("SANDBOX_PROBE_SHARED_DATA");
    if folder.is_none() {
        say_skipped("SANDBOX_PROBE_SHARED_DATA is not set");
    }
    folder.map(PathBuf::from)
}

fn skip(reason: &str) -> bool {
    assert!(
        env::var_os("CI").is_none(),
        "{reason}, and CI skips nothing"
    );
    say_skipped(reason);
    false
}

fn say_skipped(reason: &str) {
    let thread = std::thread::current();
    let line = format!("skipped {}: {reason}\n", thread.name().unwrap_or_default());
    // Written directly, since the test runner hides what a passing test prints.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
