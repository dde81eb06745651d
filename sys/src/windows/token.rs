//! This process's access token, and who owns a file.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetNamedSecurityInfoW, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_INFORMATION_CLASS, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::call::{check, check_code, owned};
use super::text::wide;

pub const ADMINISTRATORS: &str = "S-1-5-32-544";
pub const LOCAL_SYSTEM: &str = "S-1-5-18";

pub fn own_token() -> io::Result<OwnedHandle> {
    let mut token = null_mut();
    // SAFETY: this process's own handle is always open, and the answer has its own variable.
    check(unsafe { OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) })?;
    // SAFETY: the call has just given this handle.
    unsafe { owned(token) }
}

/// One class of facts about this process's token, in a buffer that is aligned for the struct of
/// that class.
pub fn token_facts(class: TOKEN_INFORMATION_CLASS) -> io::Result<Vec<u64>> {
    let token = own_token()?;
    let mut length = 0;
    // SAFETY: with no buffer, the call fails and writes the length that it needs.
    unsafe { GetTokenInformation(token.as_raw_handle(), class, null_mut(), 0, &mut length) };
    // The classes that are one number take no longer buffer.
    length = length.max(4);
    let mut facts = vec![0_u64; (length as usize).div_ceil(8)];
    // SAFETY: the buffer has at least `length` bytes.
    check(unsafe {
        GetTokenInformation(
            token.as_raw_handle(),
            class,
            facts.as_mut_ptr().cast(),
            length,
            &mut length,
        )
    })?;
    Ok(facts)
}

/// A security identifier as text, such as `S-1-5-18`.
///
/// # Safety
/// `sid` must point to one.
pub unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut letters = null_mut();
    // SAFETY: on success the call gives text that ends in NUL, which is ours to free.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut letters))?;
        let length = (0..).take_while(|index| *letters.add(*index) != 0).count();
        let text = String::from_utf16_lossy(std::slice::from_raw_parts(letters, length));
        LocalFree(letters.cast());
        Ok(text)
    }
}

/// The security identifier of this process's user. It is empty if the token is hidden.
pub fn user_id() -> String {
    let Ok(facts) = token_facts(TokenUser) else {
        return String::new();
    };
    // SAFETY: this class is a TOKEN_USER, which points into the same buffer.
    let text = unsafe { sid_text((*facts.as_ptr().cast::<TOKEN_USER>()).User.Sid) };
    text.unwrap_or_default()
}

fn owner(path: &Path) -> io::Result<String> {
    let name = wide(path);
    let mut owner = null_mut();
    let mut descriptor = null_mut();
    // SAFETY: the name ends in NUL. On success `owner` is null or points into `descriptor`, which
    // is ours to free.
    unsafe {
        check_code(GetNamedSecurityInfoW(
            name.as_ptr(),
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        ))?;
        let text = if owner.is_null() {
            Ok(String::new())
        } else {
            sid_text(owner)
        };
        LocalFree(descriptor);
        text
    }
}

/// What a user makes while elevated belongs to the Administrators group.
pub fn is_mine(path: &Path) -> bool {
    owner(path).is_ok_and(|owner| owner == user_id() || owner == ADMINISTRATORS)
}

/// A profile's folder belongs to the system.
pub fn is_roots(path: &Path) -> bool {
    owner(path).is_ok_and(|owner| owner == LOCAL_SYSTEM)
}
