//! The lab: a throwaway host made of Linux namespaces, with no route out. This crate builds one
//! and runs a payload in it.
//!
//! A [`Builder`] collects what the lab holds, and gives a [`Spec`]. The spec's command starts this
//! same program again, with the argument [`SUBCOMMAND`], and the program must then call [`enter`].
//!
//! ```no_run
//! use sandbox_probe_lab::{Builder, Payload};
//!
//! let mut lab = Builder::neutral(None)?;
//! let words = lab.bring_command(&["git".into(), "status".into()])?;
//! lab.finish(Payload::Command(words), Vec::new()).command()?.status()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bringing;
mod builder;
mod error;
mod extras;
mod installs;
mod layout;
mod mirroring;
mod needs;
mod os;
mod requirements;
mod spec;
mod twin;
mod watch;
mod whole_home;

pub use builder::Builder;
pub use error::{EnterError, Error, SystemError};
pub use extras::Extras;
pub use layout::{PREFIX, VOLUME, harness_path, is_free, is_system, left_empty, probe_path};
pub use os::{can_root_lab, enter, require_lab, seal, serve_https, watch};
pub use requirements::cannot_run;
pub use spec::{Entered, Mounted, Payload, SUBCOMMAND, Spec};
pub use twin::{Caller, Content, Project, Repository, git_includes, is_secret_file};
pub use watch::{Use, Watched};
pub use whole_home::Withheld;
