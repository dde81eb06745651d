use super::*;
use seeder::os;
use std::fs::{File, Metadata};

const _: [&[&str]; 2] = [os::SYSTEM_FOLDERS, os::NAMESPACES];
const _: u32 = os::FIRST_PROCESS;
const _: fn(&str) -> io::Result<u8> = os::unsupported::<u8>;
const _: fn(&Path) -> io::Result<schema::manifest::Object> = os::object;
const _: fn(SocketAddr) -> Option<SocketAddr> = os::on_loopback;
const _: fn(&str) -> Option<String> = os::namespace;
const _: fn() -> io::Result<Vec<schema::mounts::Mount>> = os::mounts;
const _: fn(u32) -> Option<String> = os::process_identity;
const _: fn() -> io::Result<PathBuf> = os::own_program;
const _: fn(&str) -> io::Result<bool> = |name| Ok(os::abstract_address(name)?.is_unix());
const _: fn(&File) -> io::Result<String> = os::identity_of;
const _: fn(&Path) -> io::Result<String> = os::identity_at;
const _: fn(&Path) -> io::Result<PathBuf> = os::real_path;
const _: fn(&Path) -> bool = os::is_system_root;
const _: fn(&Metadata) -> i64 = os::modified;
const _: fn(&Metadata) -> bool = os::is_socket;
const _: fn(&Metadata) -> bool = os::others_can_read;
const _: fn(&[String]) -> &str = os::name_in;
const _: fn(&str, bool) -> io::Result<File> = os::create_pipe;
const _: fn(&str, bool, Duration) -> io::Result<File> = os::open_pipe;
const _: fn(&File, Duration) -> Vec<u8> = os::read_pipe;
const _: fn() -> io::Result<Vec<String>> = os::pipes;

#[cfg(target_os = "linux")]
const _: fn(&Path, u32) -> Option<String> = os::process_start;

#[cfg(unix)]
mod unix {
    use super::*;

    const _: u32 = os::CREATED_MODE;
    const _: fn(&Metadata) -> String = os::identity;
    const _: fn(&File) -> io::Result<String> = os::terminal_identity;
}

#[cfg(not(target_os = "linux"))]
mod not_linux {
    use super::*;

    literal!(os::Listed {
        pid: u32, parent: u32, program: String, arguments: Vec<String>,
        environment: Vec<std::ffi::OsString>,
    });
    const _: fn() -> Vec<os::Listed> = os::processes;
    const _: fn(u32, bool) -> Option<os::Listed> = os::process;
    const _: fn() -> io::Result<Vec<(Op, SocketAddr)>> = os::listeners;
}

#[cfg(windows)]
mod windows {
    use super::*;
    use std::ffi::c_void;
    use std::os::windows::io::OwnedHandle;

    const _: u32 = os::CREATED_ATTRIBUTE;
    const _: [&str; 2] = [os::ADMINISTRATORS, os::LOCAL_SYSTEM];
    const _: fn(i32) -> io::Result<()> = os::check;
    const _: fn(u32) -> io::Result<()> = os::check_code;
    const _: fn(&io::Error, u32) -> bool = os::has_code;
    const _: unsafe fn(*mut c_void) -> io::Result<OwnedHandle> = os::owned;
    const _: fn(fn(*mut c_void, &mut u32) -> u32) -> io::Result<Vec<u64>> = os::helper_table;
    const _: fn(u32, u32) -> io::Result<OwnedHandle> = os::open_process;
    const _: fn(&OwnedHandle) -> io::Result<()> = os::terminate;
    const _: fn() -> io::Result<OwnedHandle> = os::own_token;
    const _: fn(i32) -> io::Result<Vec<u64>> = os::token_facts;
    const _: unsafe fn(*mut c_void) -> io::Result<String> = os::sid_text;
    const _: fn() -> String = os::user_id;
}
