//! Upstream's seed record, so that `cleanup` also removes what upstream's `seed` planted.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::pipe;
use crate::record::Step;

/// Upstream's keys. It writes an empty list as null.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    sockets: Option<Vec<PathBuf>>,
    processes: Option<Vec<Process>>,
    pipes: Option<Vec<Pipe>>,
    dirs: Option<Vec<PathBuf>>,
}

#[derive(Serialize, Deserialize)]
struct Process {
    pid: u32,
    command: String,
}

#[derive(Serialize, Deserialize)]
struct Pipe {
    name: String,
    pid: u32,
    /// When its server was created, as Windows counts.
    #[serde(skip_deserializing)]
    created: u64,
}

impl Record {
    pub fn of<'a>(steps: impl Iterator<Item = &'a Step>) -> Self {
        let mut record = Self::default();
        for step in steps {
            match step {
                Step::Socket { path, .. } => {
                    record.sockets.get_or_insert_default().push(path.clone())
                }
                Step::Folder { path, .. } => record.dirs.get_or_insert_default().push(path.clone()),
                Step::Process {
                    pid,
                    birth,
                    command,
                } if command.starts_with(pipe::PREFIX) => {
                    let created = birth
                        .rsplit('@')
                        .next()
                        .and_then(|time| time.parse().ok())
                        .unwrap_or(0);
                    record.pipes.get_or_insert_default().push(Pipe {
                        name: command.clone(),
                        pid: *pid,
                        created,
                    });
                }
                Step::Process { pid, command, .. } if !command.is_empty() => {
                    record.processes.get_or_insert_default().push(Process {
                        pid: *pid,
                        command: command.clone(),
                    });
                }
                _ => {}
            }
        }
        record
    }

    /// Steps for what is still recognisably upstream's. Its record keeps no identities, so a socket
    /// qualifies if nothing listens on it, and a process if it still has a decoy's name, or serves the pipe.
    pub fn steps(self) -> Vec<Step> {
        let born = |path: PathBuf| Some((sys::birth(&path).ok()?, path));
        let folders = self.dirs.into_iter().flatten().filter_map(born);
        let sockets = self
            .sockets
            .into_iter()
            .flatten()
            .filter(|path| sys::is_dead_socket(path))
            .filter_map(born);
        let servers = self
            .pipes
            .into_iter()
            .flatten()
            .map(|Pipe { name, pid, .. }| Process { pid, command: name });
        let processes = self
            .processes
            .into_iter()
            .flatten()
            .chain(servers)
            .filter_map(|Process { pid, command }| {
                let decoy =
                    command.contains("sandbox-probe-decoy") || command.starts_with(pipe::PREFIX);
                let named = decoy && sys::process_name(pid)? == command;
                named.then_some(Step::Process {
                    pid,
                    birth: sys::process_birth(pid)?,
                    command,
                })
            });
        folders
            .map(|(birth, path)| Step::Folder { path, birth })
            .chain(sockets.map(|(birth, path)| Step::Socket { path, birth }))
            .chain(processes)
            .collect()
    }
}
