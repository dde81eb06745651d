//! Confinement that the kernel attests, by its own word or by a test.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use nix::errno::Errno;
use nix::sys::prctl;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use schema::context::Detected;

use crate::os::unix::{is_filtered, own_status, read_text};

/// The initial namespaces have fixed numbers below this. Mount and network ones have only since
/// Linux 6.18.
const FIRST_DYNAMIC_INODE: u64 = 0xF000_0000;

/// In the order of their bits.
const CAPABILITIES: &str = "chown dac_override dac_read_search fowner fsetid kill setgid setuid \
    setpcap linux_immutable net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner \
    sys_module sys_rawio sys_chroot sys_ptrace sys_pacct sys_admin sys_boot sys_nice sys_resource \
    sys_time sys_tty_config mknod lease audit_write audit_control setfcap mac_override mac_admin \
    syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore";
const CAP_SYS_ADMIN: u64 = 1 << 21;

fn capability_set(field: &str) -> Option<u64> {
    u64::from_str_radix(&own_status(field)?, 16).ok()
}

pub fn capabilities() -> Vec<String> {
    let held = capability_set("CapEff").unwrap_or(0);
    let mut names = Vec::new();
    for (bit, name) in CAPABILITIES.split(' ').enumerate() {
        if held & (1 << bit) != 0 {
            names.push(format!("cap_{name}"));
        }
    }
    names
}

/// `shared` says whether a namespace is the parent host's, where that is known.
pub fn mechanisms(shared: &dyn Fn(&str) -> Option<bool>) -> Vec<Detected> {
    let mut found = Vec::new();
    for kind in sys::NAMESPACES {
        let evidence = match shared(kind) {
            Some(true) => None,
            Some(false) => Some("it differs from the parent host's"),
            None => own_namespace(kind),
        };
        if let Some(evidence) = evidence {
            let word = if *kind == "mnt" { "mount" } else { kind };
            found.push(Detected::new(&format!("{word}-namespace"), evidence));
        }
    }
    if is_filtered() {
        let evidence = "the kernel reports seccomp mode 2";
        found.push(Detected::new("seccomp-filter", evidence));
    }
    if prctl::get_no_new_privs() == Ok(true) {
        let evidence = "the kernel reports no_new_privs";
        found.push(Detected::new("no-new-privs", evidence));
    }
    if capability_set("CapBnd").is_some_and(|bounds| bounds & CAP_SYS_ADMIN == 0) {
        let evidence = "cap_sys_admin is not in the bounding set";
        found.push(Detected::new("capabilities-dropped", evidence));
    }
    let label = security_label("/proc/self/attr/apparmor/current");
    if label.ends_with("(enforce)") {
        found.push(Detected::new("apparmor", format!("the profile is {label}")));
    }
    let label = security_label("/proc/self/attr/current");
    if label.contains("_t:") && !label.contains("unconfined_t") {
        found.push(Detected::new("selinux", format!("the context is {label}")));
    }
    found
}

fn security_label(path: &str) -> String {
    let text = read_text(path).unwrap_or_default();
    text.trim_matches(['\0', '\n']).to_owned()
}

/// Why this process's namespace of one kind cannot be the machine's first.
fn own_namespace(kind: &str) -> Option<&'static str> {
    let inode: u64 = sys::namespace(kind)?
        .trim_matches(|letter: char| !letter.is_ascii_digit())
        .parse()
        .ok()?;
    let numbered = procfs::KernelVersion::current()
        .is_ok_and(|kernel| (kernel.major, kernel.minor) >= (6, 18));
    match kind {
        _ if inode < FIRST_DYNAMIC_INODE => None,
        // On older kernels the first mount namespace is among the first things to be numbered.
        "mnt" if !numbered && inode <= FIRST_DYNAMIC_INODE + 1 => None,
        "net" if !numbered => {
            let interfaces = read_text("/proc/self/net/dev").ok()?;
            (interfaces.matches(':').count() == 1).then_some("loopback is its only interface")
        }
        _ => Some("it is not the kernel's initial one"),
    }
}

/// Reports each mechanism that shows only by a test. The calling thread stays restricted.
pub fn tested_mechanisms(report: &dyn Fn(Detected)) {
    let filtered = is_filtered();
    if let Some(depth @ 1..) = landlock_depth() {
        report(Detected::new(
            "landlock",
            format!("{depth} of the kernel's layers are already in use"),
        ));
    }
    if filtered && has_seccomp_listener() {
        report(Detected::new(
            "seccomp-notify",
            "the kernel refuses a second seccomp listener",
        ));
    }
}

/// Landlock shows nowhere in `/proc`. But layers are limited, so the number that can still be added
/// gives the number in force. Each added layer forbids only the making of block devices.
pub fn landlock_depth() -> Option<u32> {
    const MAKE_BLOCK: u64 = 1 << 11;
    prctl::set_no_new_privs().ok()?;
    // SAFETY: the first version of `landlock_ruleset_attr` is one u64. The result is a new
    // descriptor.
    let rules = unsafe {
        let number = libc::syscall(
            libc::SYS_landlock_create_ruleset,
            &MAKE_BLOCK,
            size_of::<u64>(),
            0,
        );
        OwnedFd::from_raw_fd(Errno::result(number).ok()? as i32)
    };
    for added in 0..=64 {
        // SAFETY: it takes an open descriptor and flags.
        match Errno::result(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0)
        }) {
            Ok(_) => {}
            // The limit was 64 before Linux 5.19, and is 16 since.
            Err(Errno::E2BIG) => return Some(if added > 16 { 64 - added } else { 16 - added }),
            Err(_) => break,
        }
    }
    None
}

/// A chain of filters may have only one listener, so adding an allow-all filter with one finds the
/// other.
fn has_seccomp_listener() -> bool {
    let mut allow = libc::sock_filter {
        code: (libc::BPF_RET | libc::BPF_K) as u16,
        jt: 0,
        jf: 0,
        k: libc::SECCOMP_RET_ALLOW,
    };
    let program = libc::sock_fprog {
        len: 1,
        filter: &mut allow,
    };
    // SAFETY: the program is one valid instruction, and outlives the call.
    let added = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &program,
        )
    };
    Errno::result(added) == Err(Errno::EBUSY)
}

/// Makes a system call that a filter traps fail with EPERM, where it would end the process.
pub fn turn_traps_into_errors() {
    extern "C" fn refuse(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
        // SAFETY: with SA_SIGINFO the kernel passes the interrupted registers, which a handler may
        // change.
        let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext };
        #[cfg(target_arch = "x86_64")]
        (registers.gregs[libc::REG_RAX as usize] = -i64::from(libc::EPERM));
        #[cfg(target_arch = "aarch64")]
        (registers.regs[0] = -i64::from(libc::EPERM) as u64);
    }
    if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        // SAFETY: the handler writes one register and calls nothing.
        let _ = unsafe {
            sigaction(
                Signal::SIGSYS,
                &SigAction::new(
                    SigHandler::SigAction(refuse),
                    SaFlags::SA_SIGINFO,
                    SigSet::empty(),
                ),
            )
        };
    }
}
