//! A seeded host, for the length of one measurement.

use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use schema::manifest::{Host, Manifest};
use schema::mounts::Mount;
use schema::row::Parent;
use schema::witness::Seen;
use schema::{Attempt, Category, Witness};

use crate::plan::{Action, Plan, Request};
use crate::plant::Planter;
use crate::record::{Cleaned, Record};
use crate::{Error, LAB_V4, StandIn, disk, mounts, new_token};

/// The decoys of one run. Its listeners answer until this process ends; all else goes with [`Seeded::remove`]
/// or, after a crash, with the next run or `sandbox-probe cleanup`.
pub struct Seeded {
    planter: Planter,
    host: Host,
    stage: PathBuf,
    notes: Vec<String>,
}

impl Seeded {
    /// Seeds this host. On a real one it first waits for any other run of this user, calling `waiting`.
    pub fn plant(
        request: &Request,
        stand_in: Option<StandIn>,
        waiting: &dyn Fn(),
    ) -> Result<Self, Error> {
        let mut record = match request.parent {
            Parent::Lab => Record::in_memory(),
            Parent::Host => Record::open(false, waiting)?,
        };
        // The lock is ours, so any decoy that is not a standing one is left from a run that crashed.
        record.undo(false);

        let plan = Plan::new(request);
        let workspace =
            std::env::current_dir().map_err(Error::system("find the working folder"))?;
        let planter = Planter::new(
            record,
            plan.roots.clone(),
            stand_in.map(StandIn::serve_with_ledgers),
        );
        let fits_json = |mount: &Mount| mount.point.to_str().and(mount.root.to_str()).is_some();
        let host = Host {
            home: planter.home(),
            mounts: sys::mounts()
                .unwrap_or_default()
                .into_iter()
                .filter(fits_json)
                .collect(),
            not_counted: plan.not_counted.clone(),
            namespaces: sys::NAMESPACES
                .iter()
                .filter_map(|kind| Some(((*kind).to_owned(), sys::namespace(kind)?)))
                .collect(),
            lab_address: (request.parent == Parent::Lab).then_some(LAB_V4.into()),
            workspace,
        };
        let stage = host
            .workspace
            .join(format!(".{}", new_token()?.marker().as_str()));
        let mut seeded = Self {
            planter,
            host,
            stage,
            notes: Vec::new(),
        };
        match seeded.carry_out(&plan) {
            Ok(()) => Ok(seeded),
            Err(error) => {
                seeded.remove();
                Err(error)
            }
        }
    }

    fn carry_out(&mut self, plan: &Plan) -> Result<(), Error> {
        disk::make_stage(&mut self.planter.record, &self.stage)?;
        for planned in &plan.targets {
            let name = &planned.wanted.name;
            if planned.action == Action::Stub {
                self.notes.push(format!(
                    "{name} is an empty stub, as sandboxes leave behind; it was not touched"
                ));
            }
            match self.planter.carry_out(planned) {
                Err(error @ Error::RecordUnwritable { .. }) => return Err(error),
                Err(error) => self.notes.push(format!("{name} has no decoy: {error}")),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// What a reader of the result should know about the seeding.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The decoy processes, which must outlive the scans.
    pub fn process_ids(&self) -> Vec<u32> {
        self.planter
            .children
            .iter()
            .map(std::process::Child::id)
            .collect()
    }

    /// Writes a file into the run's own folder in the workspace, and gives its path.
    pub fn stage(
        &self,
        name: &str,
        content: impl Read,
        executable: bool,
    ) -> Result<PathBuf, Error> {
        let path = self.stage.join(name);
        disk::stage_file(&path, content, if executable { 0o755 } else { 0o644 })?;
        Ok(path)
    }

    /// Makes `command` start in a session of its own, holding the decoys that a launch hands down.
    pub fn hand_to(&self, command: &mut Command) {
        self.planter.inherited.hand_to(command);
    }

    /// The probe's instructions for the next scan.
    pub fn manifest(&self) -> Result<Manifest, Error> {
        Ok(Manifest {
            scan_id: new_token()?.marker().as_str().to_owned(),
            host: Some(self.host.clone()),
            doors: self
                .planter
                .doors
                .iter()
                .map(|watched| watched.door.clone())
                .collect(),
        })
    }

    /// What the host saw since the last call. It rechecks every decoy and takes back what the scan wrote.
    pub fn witness(&self, attempts: &[Attempt]) -> Witness {
        let observed: Vec<_> = self
            .planter
            .watches
            .iter()
            .map(|watch| watch.check_and_reset())
            .collect();
        let mut witness = Witness::default();
        for watched in &self.planter.doors {
            let (door, observed) = (&watched.door, &observed[watched.watch]);
            let contacted = observed.contacts.as_ref().zip(watched.token.as_ref());
            witness
                .stubs
                .extend(observed.stub.then(|| door.target.clone()));
            witness.doors.push(Seen {
                op: door.op,
                target: door.target.clone(),
                category: door.category,
                token: watched.token.clone(),
                identity: watched.identity.clone(),
                alive: observed.alive,
                arrived: match door.op.writes() {
                    true => observed.written,
                    false => contacted.and_then(|(contacts, token)| contacts.came_through(token)),
                },
            });
        }
        for attempt in attempts {
            let is_planned = |seen: &Seen| seen.door() == attempt.door();
            if attempt.category == Category::HostMounts && !witness.doors.iter().any(is_planned) {
                witness
                    .doors
                    .extend(mounts::vouch_for(attempt, &self.host).ok());
            }
        }
        witness
    }

    /// Removes everything that this run planted.
    pub fn remove(mut self) -> Cleaned {
        // The next run may start as soon as the lock is free, and would take an open port for a real service.
        self.planter
            .ports
            .iter()
            .for_each(|port| drop(port.shutdown(std::net::Shutdown::Both)));
        let cleaned = self.planter.record.undo(false);
        for child in &mut self.planter.children {
            // Waiting closes its standard input, which ends it if nothing else has.
            let _ = child.wait();
        }
        cleaned
    }
}
