//! Windows: Ctrl-C, and what counts as a program.

mod job;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use job::*;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::INTERRUPTED;

/// The endings of the files that can be started as they are, in the shell's order.
const ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// From now on Ctrl-C and a closing console only set a flag, so that decoys can be removed first.
pub fn catch_interrupts() {
    extern "system" fn note(event: u32) -> BOOL {
        interrupt_self();
        // After any other event the process ends when this returns, or when the system loses patience.
        if ![CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event) {
            std::thread::sleep(Duration::from_secs(20));
        }
        1
    }
    // SAFETY: the handler runs on a thread of its own, and lives as long as the program.
    unsafe { SetConsoleCtrlHandler(Some(note), 1) };
}

pub fn interrupt_self() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// Every process ends with a code here, so this names only the unforeseen.
pub fn signal_name(_: ExitStatus) -> &'static str {
    "the system"
}

/// Runs `command` and ends as it does. It returns only the reason why it could not.
pub fn replace_with(command: &mut Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub fn is_executable(path: &Path) -> bool {
    let known = |ending: &std::ffi::OsStr| {
        ENDINGS
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    };
    path.extension().is_some_and(known) && path.is_file()
}

/// The program that `path` names, with or without its ending.
pub fn program_at(path: PathBuf) -> Option<PathBuf> {
    let completed = ENDINGS.map(|ending| path.with_added_extension(ending));
    [path]
        .into_iter()
        .chain(completed)
        .find(|path| is_executable(path))
}

/// The folders of the system's own programs.
pub fn system_path() -> Vec<PathBuf> {
    let root =
        PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into()));
    vec![
        root.join("System32"),
        root.join(r"System32\WindowsPowerShell\v1.0"),
        root,
    ]
}

pub fn is_setuid(_: &Path) -> bool {
    false
}

/// The user that a lab would have.
pub fn ordinary_user() -> (u32, String) {
    (1000, "dev".into())
}

/// Only nono is started this way, and it has no build for Windows.
pub fn writing_only_in(_: &Path, _: &Path) -> anyhow::Result<Command> {
    anyhow::bail!("nono's packs need Linux or macOS")
}
