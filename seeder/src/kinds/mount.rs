//! Host filesystems. The decoy is an empty file whose name is a token, so listing proves the leak.

use schema::manifest::Place;

use super::{free_name, real};
use crate::disk;
use crate::error::Error;
use crate::host_view::{Decision, HostView};
use crate::planter::{DecoyKind, Planter, Prepared, Subject, Way};
use crate::token::new_token;
use crate::watch::StillThere;

pub struct Mount;

impl DecoyKind for Mount {
    fn plan(&self, subject: &Subject, host: &HostView) -> Decision {
        let path = &subject.path;
        match path.metadata() {
            Err(error) => free_name::nothing_there(&error),
            Ok(_) if host.is_in_workspace(path) && host.roots.home != host.roots.workspace => {
                Decision::not_on_host("it is in the workspace")
            }
            Ok(found) if !found.is_dir() => real::other_kind(),
            Ok(_) if host.may_plant(&subject.wanted) && sys::can_write(path) => Decision::Plant,
            Ok(_) => Decision::Measure,
        }
    }

    fn prepare(
        &self,
        subject: &Subject,
        decision: &Decision,
        planter: &mut Planter,
    ) -> Result<Vec<Prepared>, Error> {
        let place = Place::Folder(subject.path.clone());
        if *decision != Decision::Plant {
            return Ok(real::way_to(subject, place, planter)?.for_all(subject));
        }
        let token = new_token()?;
        let name = subject.path.join(format!(".{}", token.as_str()));
        disk::plant_name(&mut planter.record, &name)?;
        let watch = planter.watch(StillThere(name));
        Ok(Way::to_decoy(place, watch, &token).for_all(subject))
    }
}
