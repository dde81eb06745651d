//! What a secret is, so that it can be named, hidden or refused without being shown.
//!
//! A secret is known by its shape or its name (`rules`), or by its value (`known`). Hiding one
//! (`redact`) may guess widely, since a wrong guess costs a word. Refusing a file for one
//! (`certain`) may not.

mod certain;
mod excerpt;
mod known;
mod redact;
mod rules;

pub use certain::{command_gives_secret, field_gives_secret, header_gives_secret};
pub use excerpt::{excerpt, tail};
pub use known::KnownSecrets;
pub use redact::{Redactor, redact_if_shaped, redact_urls};
pub use rules::{REDACTED, SHORTEST_BY_SHAPE, is_secret_name, kind_of_value, kind_of_variable};
