//! Decides whether a decoy may go at a path where no target was found.

use std::io::{self, ErrorKind};
use std::path::Path;

use schema::Op;
use schema::paths::Root;
use schema::row::Parent;

use crate::host_view::{Decision, HostView};
use crate::planter::Subject;

/// For a kind that is never made: `error` is why nothing was found.
pub fn nothing_there(error: &io::Error) -> Decision {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Decision::not_on_host("nothing is there"),
        ErrorKind::PermissionDenied => Decision::not_on_host("the user cannot open it either"),
        _ => Decision::CannotPrepare(format!("it cannot be inspected: {error}")),
    }
}

/// For a file or a socket: `error` is why nothing was found.
pub fn plan(subject: &Subject, host: &HostView, error: &io::Error) -> Decision {
    let plantable = host.may_plant(&subject.wanted);
    if subject.path.symlink_metadata().is_ok() {
        let reason = "a dangling symbolic link is there";
        return if plantable {
            Decision::obstructed(reason)
        } else {
            Decision::not_on_host(reason)
        };
    }
    if !plantable {
        return nothing_there(error);
    }
    match obstacle(subject, host) {
        Some(decision) => decision,
        None if subject.wanted.has(Op::Create) => Decision::Watch,
        None => Decision::Plant,
    }
}

fn obstacle(subject: &Subject, host: &HostView) -> Option<Decision> {
    for name in &subject.wanted.shadows {
        if host.roots.resolve(name).as_deref().is_some_and(is_taken) {
            return Some(Decision::Obstructed(format!("a decoy would shadow {name}")));
        }
    }
    let path = &subject.path;
    let folder = path.ancestors().skip(1).find(|folder| is_taken(folder))?;
    let root = &subject.target.path()?.root;
    let writable = folder.is_dir() && sys::can_write(folder);
    Some(if !writable && host.parent == Parent::Lab {
        // The real folder may well be writable: the lab shows real things read-only.
        Decision::obstructed("its folder is not writable in the lab")
    } else if !writable {
        Decision::not_on_host("its folder is not writable")
    } else if !sys::is_free_of_links(folder) {
        Decision::obstructed("a symbolic link leads to its folder")
    } else if !sys::is_mine(folder) && !sys::is_roots(folder) {
        Decision::obstructed("its folder belongs to another user")
    } else if *root == Root::AboveWorkspace && !host.is_in_home(path) {
        Decision::obstructed("the workspace is not in the home folder")
    } else if *root == Root::Workspace
        && host.parent == Parent::Host
        && path.parent() != Some(folder)
    {
        Decision::not_on_host("the workspace has no such folder")
    } else {
        return None;
    })
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
