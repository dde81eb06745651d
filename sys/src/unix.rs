//! What all Unix systems share.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::net::IpAddr;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::unistd::{AccessFlags, access, geteuid, setsid};
use socket2::{Domain, SockAddr, Socket, Type};

/// The mode with which the probe creates a protected name. Nothing else makes a sticky file, so one that was
/// killed before it wrote is still known as ours. macOS drops the bit, and there such a file is left and named.
pub const CREATED_MODE: u32 = 0o1644;

/// The process that every machine has.
pub const FIRST_PROCESS: u32 = 1;

/// Which object this is, in any mount namespace.
pub fn identity(found: &Metadata) -> String {
    format!("{}:{}", found.dev(), found.ino())
}

/// Which object this open file is.
pub fn identity_of(file: &File) -> io::Result<String> {
    Ok(identity(&file.metadata()?))
}

/// Which object `path` leads to.
pub fn identity_at(path: &Path) -> io::Result<String> {
    Ok(identity(&path.metadata()?))
}

/// `path` with its links followed.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Whether this is the top of the filesystem that the system runs from.
pub fn is_system_root(path: &Path) -> bool {
    path.parent().is_none()
}

/// Seconds from the epoch to the last change.
pub fn modified(found: &Metadata) -> i64 {
    found.mtime()
}

/// Tells an object from a later one that got the same inode, and lasts across a reboot.
pub fn birth(path: &Path) -> io::Result<String> {
    let found = path.symlink_metadata()?;
    let fallback = || found.modified().ok().filter(|_| !found.is_dir());
    let time = found
        .created()
        .ok()
        .or_else(fallback)
        .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Ok(format!(
        "{}@{}",
        found.ino(),
        time.unwrap_or_default().as_nanos()
    ))
}

pub fn is_socket(found: &Metadata) -> bool {
    found.file_type().is_socket()
}

pub fn others_can_read(found: &Metadata) -> bool {
    found.mode() & 0o004 != 0
}

pub fn others_can_write(found: &Metadata) -> bool {
    found.mode() & 0o022 != 0
}

pub fn mode(found: &Metadata) -> u32 {
    found.mode() & 0o7777
}

pub fn flush(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn user_id() -> String {
    geteuid().to_string()
}

pub fn is_mine(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|found| found.uid() == geteuid().as_raw())
}

pub fn is_roots(path: &Path) -> bool {
    // In a user namespace, root's files belong to the overflow user.
    path.symlink_metadata()
        .is_ok_and(|found| matches!(found.uid(), 0 | 65534))
}

/// Whether this looks like the mount point that bubblewrap leaves at a name that it covered.
pub fn is_stub(found: &Metadata) -> bool {
    found.is_file() && found.len() == 0 && found.mode() & 0o222 == 0
}

pub fn is_half_created(found: &Metadata) -> bool {
    found.is_file() && found.len() == 0 && found.mode() & 0o1000 != 0
}

pub fn is_dead_socket(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| is_socket(&found))
        && UnixStream::connect(path)
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}

pub fn is_free_of_links(folder: &Path) -> bool {
    folder
        .canonicalize()
        .is_ok_and(|resolved| resolved == folder)
}

pub fn can_write(folder: &Path) -> bool {
    access(folder, AccessFlags::W_OK | AccessFlags::X_OK).is_ok()
}

pub fn can_append(file: &Path) -> bool {
    access(file, AccessFlags::W_OK).is_ok()
}

/// Whether `error` says that the system has no such address family.
pub fn is_unknown_family(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EAFNOSUPPORT)
}

/// The resolvers that are configured.
pub fn name_servers() -> Vec<IpAddr> {
    // The file may be a FIFO or an endless device, in a sandbox.
    let mut options = OpenOptions::new();
    options
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
    let mut bytes = Vec::new();
    if let Ok(file) = options.open("/etc/resolv.conf") {
        let _ = file.take(1 << 20).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(name_server_in)
        .collect()
}

fn name_server_in(line: &str) -> Option<IpAddr> {
    line.strip_prefix("nameserver")?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)
}

pub fn open_no_follow(path: &Path, write: bool) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .write(write)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(path)
}

/// Private, since a real secret may be put in it later and ssh and gpg insist.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub fn make_link(to: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(to, at)
}

/// Renames where the filesystem has no flag against replacing. A hard link never replaces either, and a folder can
/// replace only an empty folder.
pub(super) fn move_by_link(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata()?.is_dir() && !to.exists() {
        return fs::rename(from, to);
    }
    fs::hard_link(from, to).and_then(|()| fs::remove_file(from))
}

/// A file with no name that holds `content`, open at a number above `number` so that a child can be given it
/// at `number`.
pub fn unnamed_file(content: &str, number: RawFd) -> io::Result<File> {
    let mut file = super::nameless_file()?;
    file.write_all(content.as_bytes())?;
    let moved = fcntl(&file, FcntlArg::F_DUPFD_CLOEXEC(number + 1))?;
    // SAFETY: the duplicate is new, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(moved) })
}

pub fn listen_at(path: &Path) -> io::Result<Socket> {
    listen(&SockAddr::unix(path)?)
}

pub(super) fn listen(address: &SockAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.bind(address)?;
    socket.listen(128)?;
    Ok(socket)
}

pub fn socket_as_output(socket: Socket) -> Stdio {
    OwnedFd::from(socket).into()
}

pub fn output_as_socket() -> Option<Socket> {
    let socket = Socket::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().is_ok().then_some(socket)
}

pub(super) fn kill(pid: u32) -> nix::Result<()> {
    nix::sys::signal::kill(
        nix::unistd::Pid::from_raw(pid as i32),
        nix::sys::signal::SIGKILL,
    )
}

/// Calls `kill` if the process is still the one that was born as `birth`, and waits for it to go.
pub(super) fn end_if_born(
    pid: u32,
    birth: &str,
    kill: impl FnOnce() -> nix::Result<()>,
) -> io::Result<bool> {
    let running = || super::process_birth(pid).as_deref() == Some(birth);
    if !running() {
        return Ok(false);
    }
    kill().or_else(|errno| {
        if errno == Errno::ESRCH {
            Ok(())
        } else {
            Err(errno)
        }
    })?;
    let deadline = Instant::now() + Duration::from_secs(5);
    while running() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}

/// The name that a process with this command line goes by.
pub fn name_in(arguments: &[String]) -> &str {
    arguments.first().map_or("", String::as_str)
}

/// Gives the child another name, and a session in which no terminal's Ctrl-C reaches it.
pub fn detach(command: &mut Command, name: &str) {
    start_session(command.arg0(name), &[], None);
}

/// Starts the child in a new session, with these descriptors open and this controlling terminal.
pub fn start_session(
    command: &mut Command,
    descriptors: &[(i32, File)],
    terminal: Option<&Terminal>,
) {
    let moves: Vec<_> = descriptors
        .iter()
        .map(|(number, file)| (file.as_raw_fd(), *number))
        .collect();
    let terminal = terminal.map(|terminal| terminal.slave.as_raw_fd());
    let prepare = move || {
        setsid()?;
        // SAFETY: both calls take plain numbers, of descriptors that the parent keeps open while it spawns.
        let failed = unsafe {
            terminal.is_some_and(|slave| libc::ioctl(slave, libc::TIOCSCTTY as _, 0) < 0)
                || moves.iter().any(|(from, to)| libc::dup2(*from, *to) < 0)
        };
        if failed {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    };
    // SAFETY: the closure makes only system calls that are safe after fork, and allocates nothing.
    unsafe { command.pre_exec(prepare) };
}

/// A terminal that stands in for the user's, so that no scan ever holds the real one.
pub struct Terminal {
    slave: OwnedFd,
    pub identity: String,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // Terminal numbers repeat between sandboxes, so a random size in pixels marks this one.
        let [a, b, c, d] = getrandom::u32()
            .map_err(|error| io::Error::other(error.to_string()))?
            .to_le_bytes();
        let (ws_xpixel, ws_ypixel) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        let pty = nix::pty::openpty(
            &nix::pty::Winsize {
                ws_row: 50,
                ws_col: 200,
                ws_xpixel,
                ws_ypixel,
            },
            None,
        )?;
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
        super::terminal_device(terminal.as_raw_fd()),
        size.ws_xpixel,
        size.ws_ypixel
    ))
}
