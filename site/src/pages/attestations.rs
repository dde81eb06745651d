//! The attestations that are stored in `attestations/`, beside the data folder.

use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Value, context};
use verdict::attest::{Attestation, Class, FORMAT_VERSION};

use crate::render::Pages;
use crate::store::{LeftOut, Store};
use crate::{Error, Options};

pub fn write(pages: &Pages, store: &Store, options: &Options) -> Result<(), Error> {
    let folder = store.path().with_file_name("attestations");
    let files = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<_> = files
        .filter(|file| {
            file.extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
        })
        .collect();
    files.sort();
    let (mut attestations, mut left_out) = (Vec::new(), Vec::new());
    for file in files {
        match read(&file) {
            Ok(attestation) => attestations.push(shown(&attestation)),
            Err(reason) => {
                let name = format!(
                    "attestations/{}",
                    file.file_name().unwrap_or_default().display()
                );
                left_out.push(LeftOut { name, reason });
            }
        }
    }
    if options.strict && !left_out.is_empty() {
        return Err(Error::Strict(left_out));
    }
    pages.write(
        "attestations.html",
        "attestations.html",
        context! { attestations, left_out => Serde(left_out) },
    )
}

fn read(file: &Path) -> Result<Attestation, String> {
    // A link could put any file of this machine on the site.
    if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return Err("it is not a regular file".into());
    }
    let json =
        schema::text::read(file, schema::report::MAX_BYTES).map_err(|error| error.to_string())?;
    let attestation: Attestation = serde_json::from_str(&json)
        .map_err(|error| format!("it is not an attestation: {error}"))?;
    match attestation.format_version {
        ..=FORMAT_VERSION => Ok(attestation),
        newer => Err(format!("it has format version {newer}; upgrade to read it")),
    }
}

fn shown(attestation: &Attestation) -> Value {
    let class = |class: &Class| context! { name => class.as_str(), entries => Serde(attestation.entries(*class)) };
    context! {
        profile => Serde(&attestation.profile),
        coverage => Serde(&attestation.coverage),
        facts => Serde(attestation.facts()),
        classes => Class::ALL.iter().map(class).collect::<Value>(),
    }
}
