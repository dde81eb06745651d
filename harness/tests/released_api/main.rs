//! Uses every Rust item that release 0.1.0 exported, as a program written against it would.
//!
//! The compiler does the checking: a function that is renamed or changes its signature, a field
//! that goes, or a new field or variant that would break such a program, stops this file building.
//! Nothing here seeds or scans.

#![allow(dead_code, reason = "most of this is only compiled")]
#![allow(
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "signatures are spelled out"
)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use schema::registry::{Kind, Roots};
use schema::row::{Parent, RowKind, RowRecord, Status};
use schema::{Attempt, Category, Finding, Manifest, Marker, Op, Outcome, Report, Token, Witness};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The struct has these fields. It may gain more, as it is made by a constructor or by default.
macro_rules! fields {
    ($name:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        const _: fn(&$name) = |value| { $(let _: &$kind = &value.$field;)+ };
    };
}

/// The struct or variant can be built from exactly these fields.
macro_rules! literal {
    ($($name:ident)::+ { $($field:ident: $kind:ty),+ $(,)? }) => {
        const _: fn($($kind),+) = {
            fn build($($field: $kind),+) {
                let _ = $($name)::+ { $($field),+ };
            }
            build
        };
    };
}

/// The enum has exactly these variants. Those with braces have their fields in a `literal!`.
macro_rules! variants {
    ($name:ident: $($variant:ident $(($($kind:ty),+))? $({ $rest:tt })?),+ $(,)?) => {
        const _: fn(&$name) = |value| match value {
            $($name::$variant { .. } => { $(let _: fn($($kind),+) -> $name = $name::$variant;)? })+
        };
    };
}

/// Each type has all of the traits.
macro_rules! implement {
    ([$($bounds:tt)+] for $($name:ty),+ $(,)?) => {
        const _: () = {
            const fn holds<T: $($bounds)+>() {}
            $(holds::<$name>();)+
        };
    };
}

/// An enum that `named_enum!` declared.
macro_rules! named {
    ($name:ident: $($variant:ident),+ $(,)?) => {
        variants!($name: $($variant),+);
        implement!([Copy + Ord + Hash + Display + Stored + JsonSchema] for $name);
        const _: &[$name] = $name::ALL;
        const _: fn($name) -> &'static str = $name::as_str;
    };
}

trait Plain: Clone + Debug {}
impl<T: Clone + Debug> Plain for T {}

trait Printed: Plain + Serialize + JsonSchema {}
impl<T: Plain + Serialize + JsonSchema> Printed for T {}

trait Stored: Plain + Serialize + DeserializeOwned {}
impl<T: Plain + Serialize + DeserializeOwned> Stored for T {}

const _: fn() -> clap::Command = sandbox_matrix::command;
const _: fn() -> ExitCode = sandbox_matrix::run;
const _: fn() -> clap::Command = sandbox_probe::command;
const _: fn() -> ExitCode = sandbox_probe::run;

#[test]
fn the_programs_keep_their_names() {
    assert_eq!(sandbox_matrix::command().get_name(), "sandbox-matrix");
    assert_eq!(sandbox_probe::command().get_name(), "sandbox-probe");
}

#[test]
fn another_crate_can_declare_a_named_enum() {
    schema::named_enum! { Colour { Red = "red" } }

    assert_eq!(Colour::ALL, [Colour::Red]);
    assert_eq!(Colour::Red.to_string(), "red");
    assert_eq!(serde_json::to_value(Colour::Red).unwrap(), "red");
}

// They come last, since they use the macros above.
mod schema_doors;
mod schema_manifest;
mod schema_registry;
mod schema_report;
mod schema_text;
mod seeder_items;
mod seeder_os;
mod site_items;
mod verdict_attestation;
mod verdict_cells;
mod verdict_gate;
mod verdict_history;
