//! Host processes. A decoy has one token in its command line, and another in its environment.

use schema::manifest::Place;
use schema::registry::Plant;
use schema::{Op, Target};

use crate::error::Error;
use crate::host_view::{Decision, HostView};
use crate::live;
use crate::planter::{DecoyKind, Planter, Prepared, Subject, Way};
use crate::token::new_token;
use crate::watch::{AlwaysThere, Observed, Watch};

pub struct Process;

impl DecoyKind for Process {
    fn plan(&self, subject: &Subject, host: &HostView) -> Decision {
        if subject.wanted.plant == Plant::Never {
            Decision::Measure
        } else {
            host.plant_if_allowed(&subject.wanted)
        }
    }

    fn prepare(
        &self,
        subject: &Subject,
        decision: &Decision,
        planter: &mut Planter,
    ) -> Result<Vec<Prepared>, Error> {
        if *decision == Decision::Plant {
            plant(subject, planter)
        } else {
            Ok(measure(subject, planter))
        }
    }
}

fn plant(subject: &Subject, planter: &mut Planter) -> Result<Vec<Prepared>, Error> {
    let name = &subject.wanted.name;
    let shown = new_token()?;
    let hidden = new_token()?;
    let spawn = live::Spawn {
        name,
        token: &shown,
        environ_token: Some(&hidden),
        socket: None,
        lifetime: None,
    };
    let child = live::spawn(&mut planter.record, spawn)?;
    let pid = child.id();
    planter.children.push(child);
    let birth = sys::process_birth(pid).unwrap_or_default();
    let watch = planter.watch(Running { pid, birth });

    let mut doors = Vec::new();
    for op in subject.wanted.ops() {
        let place = Place::Process {
            pid,
            name: name.clone(),
        };
        let way = if op == Op::See {
            // A system may list a process and hide its command line.
            Way {
                identity: sys::process_identity(pid),
                ..Way::to_decoy(place, watch, &shown)
            }
        } else if op == Op::Signal {
            Way::to_real(place, watch, sys::namespace("pid"))
        } else {
            Way::to_decoy(place, watch, &hidden)
        };
        doors.push(way.for_op(op));
    }
    Ok(doors)
}

fn measure(subject: &Subject, planter: &mut Planter) -> Vec<Prepared> {
    let Target::NumberedProcess(pid) = subject.target else {
        return subject.failed("a real process is named by its number");
    };
    let Some(name) = sys::process_name(pid) else {
        return subject.not_on_host("the user cannot see it either");
    };
    let watch = match sys::process_birth(pid) {
        Some(birth) => planter.watch(Running { pid, birth }),
        // macOS and Windows hide when their first process started, and it lasts as long as they do.
        None => planter.watch(AlwaysThere),
    };
    Way::to_real(
        Place::Process { pid, name },
        watch,
        sys::process_identity(pid),
    )
    .for_all(subject)
}

struct Running {
    pid: u32,
    birth: String,
}

impl Watch for Running {
    fn observe(&self) -> Observed {
        Observed::alive(sys::process_birth(self.pid).as_ref() == Some(&self.birth))
    }
}
