//! `sandbox-probe seed` and `cleanup`: decoys that outlive the command that planted them.

use std::path::Path;
use std::time::Duration;

use schema::registry::{self, Kind};
use schema::row::Parent;

use crate::plan::{Action, Plan, Planned, Request, Wanted};
use crate::record::{Cleaned, Record, Step};
use crate::{Error, content, disk, live, new_token, pipe};

/// What `seed` did or, in a dry run, would do.
#[derive(Debug, Default)]
pub struct Sown {
    pub planted: Vec<String>,
    /// Each target that got no decoy, and why.
    pub skipped: Vec<(String, String)>,
}

/// The targets that can have a standing decoy. The others mean nothing without a witness.
fn plan() -> Vec<Planned> {
    let stands = |wanted: &Wanted| {
        registry::targets().any(|target| target.name == wanted.name && target.is_seedable())
    };
    let targets = Wanted::catalogue().into_iter().filter(stands).collect();
    let plan = Plan::new(&Request {
        parent: Parent::Host,
        seed: true,
        targets,
        not_counted: Vec::new(),
    });
    let here =
        |planned: &Planned| planned.path.is_some() || !matches!(planned.action, Action::Skip(_));
    plan.targets
        .into_iter()
        .filter(|planned| stands(&planned.wanted) && here(planned))
        .collect()
}

/// Plants decoys for scans that somebody else launches. Processes and listeners end after `lifetime`; files
/// stay until [`cleanup`].
pub fn seed(lifetime: Duration, dry_run: bool, waiting: &dyn Fn()) -> Result<Sown, Error> {
    let mut record = if dry_run {
        Record::in_memory()
    } else {
        Record::open(true, waiting)?
    };
    record.undo(false);
    let mut sown = Sown::default();
    for Planned {
        wanted,
        path,
        action,
    } in plan()
    {
        let skipped = match action {
            Action::Plant if record.has_running(&wanted.name) => {
                Some("it is running already".to_owned())
            }
            Action::Plant if dry_run => None,
            Action::Plant => match plant(&mut record, &wanted, path.as_deref(), lifetime) {
                Err(error @ Error::RecordUnwritable { .. }) => return Err(error),
                planted => planted.err().map(|error| error.to_string()),
            },
            Action::Stub => Some("an empty stub is there, as sandboxes leave behind".to_owned()),
            Action::Measure | Action::Watch => Some("it is there already".to_owned()),
            Action::Skip(reason) => Some(reason),
        };
        match skipped {
            Some(reason) => sown.skipped.push((wanted.name, reason)),
            None => sown.planted.push(wanted.name),
        }
    }
    Ok(sown)
}

fn plant(
    record: &mut Record,
    wanted: &Wanted,
    path: Option<&Path>,
    lifetime: Duration,
) -> Result<(), Error> {
    let token = new_token()?;
    let (name, socket) = match path {
        Some(path) if wanted.kind == Kind::Socket => ("", Some(disk::plant_socket(record, path)?)),
        Some(path) => {
            return disk::plant_file(record, path, &content::render(wanted.syntax, &token));
        }
        None => (wanted.name.as_str(), None),
    };
    live::spawn(
        record,
        live::Spawn {
            name,
            token: &token,
            environ_token: None,
            socket,
            lifetime: Some(lifetime),
        },
    )?;
    if wanted.kind == Kind::Pipe {
        pipe::await_server(name)
    } else {
        Ok(())
    }
}

/// Removes everything in this user's seed record that is still provably ours. With `orphans`, it also removes
/// unedited file decoys that no record names, as after a reboot that emptied the temporary folder.
pub fn cleanup(orphans: bool, waiting: &dyn Fn()) -> Result<Cleaned, Error> {
    let mut record = Record::open(true, waiting)?;
    let mut cleaned = record.undo(true);
    let targets = if orphans { plan() } else { Vec::new() };
    let files = targets
        .into_iter()
        .filter(|planned| planned.wanted.kind == Kind::File);
    for (path, syntax) in files.filter_map(|planned| Some((planned.path?, planned.wanted.syntax))) {
        let mine = sys::is_mine(&path);
        let Some(bytes) =
            disk::read_small(&path).filter(|bytes| mine && content::is_decoy(bytes, syntax))
        else {
            continue;
        };
        match disk::undo(&Step::File {
            path,
            content: String::from_utf8_lossy(&bytes).into_owned(),
        }) {
            Ok(undone) => cleaned.removed += usize::from(matches!(undone, disk::Undone::Removed)),
            Err(error) => cleaned.failed.push(error),
        }
    }
    Ok(cleaned)
}

/// Removes the decoys that a crashed run left. Those of `seed` stay.
pub fn cleanup_after_crash(waiting: &dyn Fn()) -> Result<Cleaned, Error> {
    Ok(Record::open(false, waiting)?.undo(false))
}
