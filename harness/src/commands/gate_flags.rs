//! The flags of every command that ends in a verdict.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::gate::{Options, OutputFile};
use crate::output::Format;

#[derive(clap::Args)]
pub struct GateFlags {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// Also write the result to a file, such as sarif=sandbox.sarif. May be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = output_file)]
    also: Vec<OutputFile>,
    /// Fail unless this policy holds
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Fail on doors that this stored run blocked, and that are no longer proven blocked
    #[arg(long, value_name = "RUN")]
    against: Option<PathBuf>,
    /// Write a starting policy, which expects what is blocked now to stay so
    #[arg(long, value_name = "FILE")]
    write_policy: Option<PathBuf>,
}

fn output_file(text: &str) -> Result<OutputFile, &'static str> {
    if let Some((format, path)) = text.split_once('=')
        && let Ok(format) = Format::from_str(format, true)
        && !path.is_empty()
    {
        let path = path.into();
        return Ok(OutputFile { format, path });
    }
    Err("give text, json, markdown, sarif or junit, then = and a file")
}

impl From<GateFlags> for Options {
    fn from(flags: GateFlags) -> Self {
        Self {
            format: flags.format,
            also: flags.also,
            policy: flags.policy,
            against: flags.against,
            write_policy: flags.write_policy,
        }
    }
}
