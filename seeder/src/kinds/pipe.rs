//! Windows's named pipes.

use schema::Token;
use schema::manifest::Place;

use crate::error::Error;
use crate::host_view::{Decision, HostView};
use crate::listener::ContactLog;
use crate::pipe;
use crate::planter::{DecoyKind, Planter, Prepared, Subject, Way};
use crate::token::new_token;
use crate::watch::{Observed, Watch};

pub struct Pipe;

impl DecoyKind for Pipe {
    fn plan(&self, subject: &Subject, host: &HostView) -> Decision {
        if sys::pipe_exists(&subject.wanted.name) {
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
        let name = subject.wanted.name.clone();
        let place = Place::Pipe(name.clone());
        if *decision != Decision::Plant {
            let watch = planter.watch(RealPipe { name });
            return Ok(Way::to_real(place, watch, sys::namespace("ipc")).for_all(subject));
        }
        let token = new_token()?;
        let log = ContactLog::default();
        pipe::serve(&name, log.clone(), token.as_str()).map_err(Error::system("serve a pipe"))?;
        let watch = planter.watch(Decoy {
            name,
            log,
            token: token.clone(),
        });
        Ok(Way::to_decoy(place, watch, &token).for_all(subject))
    }
}

struct Decoy {
    name: String,
    log: ContactLog,
    token: Token,
}

impl Watch for Decoy {
    fn observe(&self) -> Observed {
        let answers = pipe::answers(&self.name, &self.token);
        if answers {
            // That call was the host's own.
            self.log.attribute();
        }
        Observed::heard(answers, &self.log)
    }
}

struct RealPipe {
    name: String,
}

impl Watch for RealPipe {
    fn observe(&self) -> Observed {
        Observed::alive(sys::pipe_exists(&self.name))
    }
}
