//! System calls that were released under this name. They live in the `sys` crate.

#[cfg(windows)]
pub use sys::{
    ADMINISTRATORS, CREATED_ATTRIBUTE, LOCAL_SYSTEM, check, check_code, has_code, helper_table,
    open_process, own_token, owned, sid_text, terminate, token_facts, user_id,
};
#[cfg(unix)]
pub use sys::{CREATED_MODE, identity, terminal_identity};
pub use sys::{
    FIRST_PROCESS, NAMESPACES, SYSTEM_FOLDERS, abstract_address, create_pipe, identity_at,
    identity_of, is_socket, is_system_root, modified, mounts, name_in, namespace, object,
    on_loopback, open_pipe, others_can_read, own_program, pipes, process_identity, read_pipe,
    real_path, unsupported,
};
#[cfg(not(target_os = "linux"))]
pub use sys::{Listed, listeners, process, processes};

#[cfg(target_os = "linux")]
pub use sys::process_start;
