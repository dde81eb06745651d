//! `schema`: the JSON Schemas of what this release reads and writes.

use schemars::generate::SchemaSettings;

use crate::exit::Exit;
use crate::output::{self, Document};
use crate::rows;

#[derive(clap::Args)]
pub struct Args {
    /// The document to describe
    #[arg(value_enum, ignore_case = true)]
    document: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// What the probe writes, and the harness stores
    Report,
    /// What check, run and compare print with --format json
    Verdict,
    /// The file of --policy
    Policy,
    /// A file in --rows-dir
    Row,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let schema = match args.document {
        Kind::Report => schemars::schema_for!(schema::Report).to_value(),
        Kind::Verdict => {
            let generator = SchemaSettings::default().for_serialize().into_generator();
            generator.into_root_schema_for::<Document>().to_value()
        }
        Kind::Policy => verdict::gate::policy_schema(),
        Kind::Row => rows::file_schema().to_value(),
    };
    output::print(&output::json(&schema)?)?;
    Ok(Exit::Holds)
}
