//! The probe's own user, which needs no decoy.

use schema::manifest::Place;

use crate::error::Error;
use crate::host_view::{Decision, HostView};
use crate::planter::{DecoyKind, Planter, Prepared, Subject, Way};
use crate::watch::AlwaysThere;

pub struct User;

impl DecoyKind for User {
    fn plan(&self, _: &Subject, _: &HostView) -> Decision {
        Decision::Measure
    }

    fn prepare(
        &self,
        subject: &Subject,
        _: &Decision,
        planter: &mut Planter,
    ) -> Result<Vec<Prepared>, Error> {
        Ok(Way::new(Place::User, planter.watch(AlwaysThere)).for_all(subject))
    }
}
