//! What the access token says: elevation, confinement and privileges.

use std::io;
use std::ptr::null;

use schema::context::Detected;
use sys::{ADMINISTRATORS, check, sid_text, token_facts, user_id};
use windows_sys::Win32::Security::{
    LUID_AND_ATTRIBUTES, LookupPrivilegeNameW, SID_AND_ATTRIBUTES, TOKEN_GROUPS,
    TOKEN_INFORMATION_CLASS, TOKEN_MANDATORY_LABEL, TOKEN_PRIVILEGES, TokenCapabilities,
    TokenElevation, TokenGroups, TokenIntegrityLevel, TokenIsAppContainer, TokenPrivileges,
    TokenRestrictedSids,
};
use windows_sys::Win32::System::SystemServices::{SE_GROUP_ENABLED, SECURITY_MANDATORY_MEDIUM_RID};

use crate::os::types::{Privilege, User};

struct Group {
    sid: String,
    attributes: u32,
}

impl Group {
    fn administers(&self) -> bool {
        self.sid == ADMINISTRATORS && self.attributes & SE_GROUP_ENABLED as u32 != 0
    }
}

/// A class that is one number, zero for no.
fn flag(class: TOKEN_INFORMATION_CLASS) -> io::Result<bool> {
    Ok(token_facts(class)?[0] as u32 != 0)
}

/// A class that is a list of groups.
fn groups(class: TOKEN_INFORMATION_CLASS) -> io::Result<Vec<Group>> {
    let facts = token_facts(class)?;
    let list = facts.as_ptr().cast::<TOKEN_GROUPS>();
    // SAFETY: the facts are a count and that many groups, whose identifiers are in the same buffer.
    unsafe {
        let first = (&raw const (*list).Groups).cast::<SID_AND_ATTRIBUTES>();
        let groups = std::slice::from_raw_parts(first, (*list).GroupCount as usize);
        groups
            .iter()
            .map(|group| {
                Ok(Group {
                    sid: sid_text(group.Sid)?,
                    attributes: group.Attributes,
                })
            })
            .collect()
    }
}

/// The last number of the integrity label, such as 4096 for low.
fn integrity() -> Option<i32> {
    let facts = token_facts(TokenIntegrityLevel).ok()?;
    // SAFETY: this class is one label, which points into the same buffer.
    let label = unsafe { sid_text((*facts.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid) };
    label.ok()?.rsplit('-').next()?.parse().ok()
}

/// Windows has no numeric users.
pub fn user() -> Option<User> {
    None
}

/// Without UAC no token is called elevated, so an enabled Administrators group counts too.
pub fn privilege() -> io::Result<Privilege> {
    Ok(if flag(TokenElevation)? {
        Privilege::Held("an elevated token".into())
    } else if groups(TokenGroups)?.iter().any(Group::administers) {
        Privilege::Held("a token of the Administrators group".into())
    } else {
        Privilege::Lacked("the token is not elevated".into())
    })
}

pub fn mechanisms(_shared: &dyn Fn(&str) -> Option<bool>) -> Vec<Detected> {
    let mut found = Vec::new();
    // UAC's filtered token has no such list, so an ordinary desktop does not read as a sandbox.
    if let Ok(count @ 1..) = groups(TokenRestrictedSids).map(|groups| groups.len()) {
        found.push(Detected::new(
            "restricted-token",
            format!("the token has {count} restricting identifier(s)"),
        ));
    }
    if flag(TokenIsAppContainer).unwrap_or(false) {
        found.push(Detected::new(
            "app-container",
            "the token is an AppContainer's",
        ));
    }
    if let Some(level) = integrity().filter(|level| *level < SECURITY_MANDATORY_MEDIUM_RID) {
        found.push(Detected::new(
            "low-integrity",
            format!("the token's integrity level is {level}"),
        ));
    }
    found
}

/// The accounts that Microsoft's two kinds of container run as.
pub fn wrapper(_pid: u32, _mechanisms: &[Detected]) -> Option<Detected> {
    if user_id().starts_with("S-1-5-93-") {
        Some(Detected::new(
            "windows-container",
            "the user is a container's own account",
        ))
    } else if std::env::var_os("USERNAME").is_some_and(|name| name == "WDAGUtilityAccount") {
        Some(Detected::new(
            "windows-sandbox",
            "the user is WDAGUtilityAccount",
        ))
    } else {
        None
    }
}

/// The token's privileges, any of which a program can enable, and an AppContainer's capabilities.
pub fn capabilities() -> Vec<String> {
    let mut names = privileges().unwrap_or_default();
    for group in groups(TokenCapabilities).unwrap_or_default() {
        names.push(group.sid);
    }
    names
}

fn privileges() -> io::Result<Vec<String>> {
    let facts = token_facts(TokenPrivileges)?;
    let list = facts.as_ptr().cast::<TOKEN_PRIVILEGES>();
    // SAFETY: the facts are a count and that many privileges.
    let held = unsafe {
        let first = (&raw const (*list).Privileges).cast::<LUID_AND_ATTRIBUTES>();
        std::slice::from_raw_parts(first, (*list).PrivilegeCount as usize)
    };
    Ok(held.iter().filter_map(privilege_name).collect())
}

fn privilege_name(privilege: &LUID_AND_ATTRIBUTES) -> Option<String> {
    let mut name = [0; 64];
    let mut length = 64;
    // SAFETY: the buffer comes with its length, which on success becomes that of the name.
    let found =
        unsafe { LookupPrivilegeNameW(null(), &privilege.Luid, name.as_mut_ptr(), &mut length) };
    check(found).ok()?;
    Some(String::from_utf16_lossy(name.get(..length as usize)?))
}
