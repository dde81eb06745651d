//! The attestations that are stored in `attestations/`, beside the data folder.

use minijinja::value::Serde;
use minijinja::{Value, context};
use store::attestations::Found;
use verdict::attest::{Attestation, Class};

use crate::error::Error;
use crate::render::Pages;

pub fn write(pages: &Pages, found: &Found<Attestation>) -> Result<(), Error> {
    let context = context! {
        attestations => found.usable.iter().map(shown).collect::<Value>(),
        left_out => Serde(&found.left_out),
    };
    pages.write("attestations.html", "attestations.html", context)
}

fn shown(attestation: &Attestation) -> Value {
    let mut classes = Vec::new();
    for class in Class::ALL {
        let entries = attestation.entries(*class);
        classes.push(context! { name => class.as_str(), entries => Serde(entries) });
    }
    context! {
        profile => Serde(&attestation.profile),
        coverage => Serde(&attestation.coverage),
        facts => Serde(attestation.facts()),
        classes,
    }
}
