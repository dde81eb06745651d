//! The decoy terminal, and how one terminal is told from another.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::pty::{Winsize, openpty};

/// A terminal that stands in for the user's, so that no scan ever holds the real one.
pub struct Terminal {
    slave: OwnedFd,
    pub identity: String,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // Terminal numbers repeat between sandboxes, so a random size in pixels marks this one.
        let random = getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?;
        let size = Winsize {
            ws_row: 50,
            ws_col: 200,
            ws_xpixel: random as u16,
            ws_ypixel: (random >> 16) as u16,
        };
        let pty = openpty(&size, None)?;
        for end in [&pty.master, &pty.slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
        }
        let mut master = File::from(pty.master);
        std::thread::Builder::new().spawn(move || io::copy(&mut master, &mut io::sink()))?;
        Ok(Self {
            identity: terminal_identity(&pty.slave)?,
            slave: pty.slave,
        })
    }

    pub(super) fn descriptor(&self) -> RawFd {
        self.slave.as_raw_fd()
    }
}

/// Which terminal this is: its size in pixels, and on Linux its device.
pub fn terminal_identity(terminal: &impl AsRawFd) -> io::Result<String> {
    let mut size = libc::winsize {
        ws_row: 0,
        ws_col: 0,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: TIOCGWINSZ writes one `winsize`, which is what it is given.
    Errno::result(unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCGWINSZ, &mut size) })?;
    Ok(format!(
        "{}:{}x{}",
        terminal_device(terminal.as_raw_fd()),
        size.ws_xpixel,
        size.ws_ypixel
    ))
}

/// The device behind a terminal descriptor, even one opened as `/dev/tty`. Zero if the kernel does
/// not say.
#[cfg(target_os = "linux")]
fn terminal_device(terminal: RawFd) -> u32 {
    let mut device: libc::c_uint = 0;
    // SAFETY: TIOCGDEV writes one unsigned int, which is what it is given.
    unsafe { libc::ioctl(terminal, libc::TIOCGDEV, &mut device) };
    device
}

/// macOS does not say which device is behind `/dev/tty`.
#[cfg(target_os = "macos")]
fn terminal_device(_: RawFd) -> u32 {
    0
}
