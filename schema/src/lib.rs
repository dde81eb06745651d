//! The data that the probe, the seeder and the harness exchange and store, and the rules for reading it.
//! Nothing here changes a host.

pub mod attempt;
pub mod context;
mod destination;
pub mod door;
mod door_id;
pub mod frame;
pub mod ledger;
pub mod manifest;
pub mod mounts;
pub mod paths;
pub mod registry;
pub mod report;
pub mod row;
mod row_id;
pub mod secrets;
pub mod target;
pub mod text;
pub mod token;
pub mod trajectory;
pub mod witness;

pub use attempt::{Attempt, Outcome};
pub use door::{Category, Op};
pub use door_id::{Channel, DoorId};
pub use manifest::Manifest;
pub use report::{Finding, Report};
pub use row_id::RowId;
pub use target::Target;
pub use token::{Marker, Token};
pub use witness::Witness;

/// For `skip_serializing_if`: a flag that is off stays out of the file.
pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// Declares an enum whose JSON name is also its `Display` text, so that the two cannot differ.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant),+
        }

        impl $name {
            /// Every value, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name used in JSON and in text.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}
