//! Builds a lab around this process and runs its payload.
//!
//! The lab is its namespaces and nothing else: no file, mount or link of it exists outside them, and they end
//! with their first process, which ends with this one. So not even `kill -9` leaves anything behind.

use std::convert::Infallible;
use std::fs;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use nix::sys::prctl;
use nix::unistd::{Gid, Uid, geteuid, setgroups, sethostname, setresgid, setresuid, setsid};
use seeder::StandIn;

use super::{namespaces, network, root};
use crate::lab::{Payload, Spec};
use crate::{output, session};

const ADVICE: &str = "The lab needs unprivileged user namespaces, or root. Do one of these:
  - on Ubuntu 23.10 and later: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  - elsewhere: sudo sysctl user.max_user_namespaces=15000 (on older Debian also kernel.unprivileged_userns_clone=1)
  - in a container: start it with --privileged
  - run this command with sudo
  - use --host, which measures on the real machine and needs no namespaces";

/// Whether this process is root enough to build a lab with no user namespace, in which setuid programs work.
pub fn can_root_lab() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        // setgid, setuid, net_admin and sys_admin
        const NEEDED: u64 = 1 << 6 | 1 << 7 | 1 << 12 | 1 << 21;
        let capable = || {
            procfs::process::Process::myself()
                .and_then(|own| own.status())
                .is_ok_and(|own| own.capeff & NEEDED == NEEDED)
        };
        let all_users = || {
            fs::read_to_string("/proc/self/uid_map")
                .is_ok_and(|map| map.split_whitespace().eq(["0", "0", "4294967295"]))
        };
        geteuid().is_root() && capable() && all_users() && prctl::get_no_new_privs() == Ok(false)
    })
}

pub fn enter_lab(spec: &Spec) -> Result<Infallible> {
    let stand_in = match build(spec) {
        Ok(stand_in) => stand_in,
        Err(error) => {
            let is = |errno| error.chain().any(|cause| errno_of(cause) == Some(errno));
            let forbidden = [libc::EPERM, libc::EACCES, libc::ENOSPC, libc::EUSERS]
                .into_iter()
                .any(is);
            let error = if forbidden {
                anyhow!("cannot build the lab: {error:#}\n{ADVICE}")
            } else {
                error.context("cannot build the lab")
            };
            if matches!(spec.payload, Payload::Command(_)) {
                return Err(error);
            }
            session::answer::<()>(Err(error))?;
            std::process::exit(2);
        }
    };
    if let Some(child) = namespaces::fork()? {
        // A session serves the stand-in itself, as its witness.
        if matches!(spec.payload, Payload::Command(_)) {
            stand_in.serve();
        }
        std::process::exit(namespaces::wait_for(child));
    }
    let Payload::Command(words) = &spec.payload else {
        session::serve(Some(stand_in))?;
        std::process::exit(0);
    };
    let error = crate::os::replace_with(Command::new(&words[0]).args(&words[1..]));
    output::complain(&format!(
        "cannot run {} in the lab: {error}; --expose brings in more",
        words[0]
    ));
    std::process::exit(if error.kind() == std::io::ErrorKind::NotFound {
        127
    } else {
        126
    })
}

fn errno_of(cause: &(dyn std::error::Error + 'static)) -> Option<i32> {
    let from_io = || cause.downcast_ref::<std::io::Error>()?.raw_os_error();
    cause
        .downcast_ref::<nix::errno::Errno>()
        .map(|errno| *errno as i32)
        .or_else(from_io)
}

/// Returns in the lab's first process, as the ordinary user, in the workspace.
fn build(spec: &Spec) -> Result<StandIn> {
    namespaces::close_inherited()?;
    let user = spec.user.0;
    let mappings = root::mappings(spec);
    if spec.rooted {
        nix::sched::unshare(namespaces::ISOLATING).context("cannot create namespaces")?;
    } else {
        namespaces::enter_as(user)?;
    }
    let lifeline = namespaces::become_first_process()?;
    // No terminal and no keyring of the caller's.
    setsid()?;
    // SAFETY: KEYCTL_JOIN_SESSION_KEYRING with no name takes no memory. Without keyrings there is nothing to leave.
    unsafe { libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, 0) };
    nix::sys::stat::umask(nix::sys::stat::Mode::from_bits_truncate(0o022));
    root::build(spec, &mappings)?;
    sethostname("lab")?;
    prctl::set_name(c"sandbox-lab")?;
    // Sandboxes number their processes from 1, so the decoys get numbers far from theirs.
    let _ = fs::write("/proc/sys/kernel/ns_last_pid", "20000");
    let stand_in = network::build(&spec.destinations)?;

    if spec.rooted {
        setgroups(&[])?;
        setresgid(
            Gid::from_raw(user),
            Gid::from_raw(user),
            Gid::from_raw(user),
        )?;
        setresuid(
            Uid::from_raw(user),
            Uid::from_raw(user),
            Uid::from_raw(user),
        )?;
    }
    namespaces::drop_capabilities()?;
    // A change of user does this too. It keeps the lab's own processes closed to what runs in it.
    prctl::set_dumpable(false)?;
    lifeline.hold()?;
    std::env::set_current_dir(&spec.workspace)?;
    // SAFETY: this process has one thread.
    unsafe {
        libc::clearenv();
        spec.variables
            .iter()
            .for_each(|(name, value)| std::env::set_var(name, value));
    }
    Ok(stand_in)
}
