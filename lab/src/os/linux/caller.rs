//! Who the caller is, and which kind of lab they can build.

use std::fs;

use nix::sys::prctl;
use nix::unistd::geteuid;
use rustix::thread::{CapabilitySet, capabilities};

use crate::error::Error;
use crate::spec::User;

const NOBODY: u32 = 65534;

/// Fails on a system that has no lab.
pub fn require_lab() -> Result<(), Error> {
    Ok(())
}

/// Whether this process is root enough to build a lab with no user namespace, in which setuid
/// programs work.
pub fn can_root_lab() -> bool {
    let needed = CapabilitySet::SETGID
        | CapabilitySet::SETUID
        | CapabilitySet::NET_ADMIN
        | CapabilitySet::SYS_ADMIN;
    geteuid().is_root()
        && capabilities(None).is_ok_and(|held| held.effective.contains(needed))
        && has_every_user()
        && prctl::get_no_new_privs() == Ok(false)
}

fn has_every_user() -> bool {
    let map = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
    map.split_whitespace().eq(["0", "0", "4294967295"])
}

/// The caller or, for root, a made-up ordinary user.
pub(crate) fn ordinary_user() -> User {
    let mut user = User::made_up();
    let own = geteuid();
    if own.is_root() || own.as_raw() == NOBODY {
        return user;
    }
    user.id = own.as_raw();
    if let Ok(name) = std::env::var("USER")
        && fits_in_passwd(&name)
    {
        user.name = name;
    }
    user
}

fn fits_in_passwd(name: &str) -> bool {
    let is_plain = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    is_plain && !name.is_empty() && name != "root"
}
