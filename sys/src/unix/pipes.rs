//! The answers of a system that has no named pipes in Windows's sense.

use std::fs::File;
use std::io;
use std::time::Duration;

fn unsupported<T>() -> io::Result<T> {
    crate::unsupported::unsupported("Windows named pipes")
}

pub fn create_pipe(_name: &str, _first: bool) -> io::Result<File> {
    unsupported()
}

pub fn await_client(_: &File) -> io::Result<()> {
    unsupported()
}

pub fn pipe_exists(_name: &str) -> bool {
    false
}

pub fn open_pipe(_name: &str, _write: bool, _patience: Duration) -> io::Result<File> {
    unsupported()
}

pub fn read_pipe(_: &File, _patience: Duration) -> Vec<u8> {
    Vec::new()
}

pub fn pipes() -> io::Result<Vec<String>> {
    unsupported()
}
