//! Which Windows this is.

use sysinfo::System;

use crate::os::types::Kernel;

pub const HAS_PIPES: bool = true;

pub fn hostname() -> Option<String> {
    System::host_name()
}

/// The release is the build's number.
pub fn kernel() -> Kernel {
    Kernel {
        release: System::kernel_version().unwrap_or_default(),
        version: System::kernel_long_version(),
    }
}

/// Windows has no filters on system calls.
pub fn is_filtered() -> bool {
    false
}
