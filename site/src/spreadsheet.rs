//! CSV files that are safe to open in a spreadsheet.

use std::fs::File;
use std::path::PathBuf;

use schema::text::printable;

use crate::error::Error;
use crate::output::Output;

pub struct Csv {
    writer: csv::Writer<File>,
    path: PathBuf,
}

impl Csv {
    /// Starts the file `name` with `header`, whose names are separated by commas.
    pub fn create(output: &Output, name: &str, header: &str) -> Result<Self, Error> {
        let (file, path) = output.create(name)?;
        let writer = csv::Writer::from_writer(file);
        let mut csv = Self { writer, path };
        csv.add(&header.split(',').collect::<Vec<_>>())?;
        Ok(csv)
    }

    pub fn add(&mut self, fields: &[impl AsRef<str>]) -> Result<(), Error> {
        let fields = fields.iter().map(|field| inert(field.as_ref()));
        let written = self.writer.write_record(fields);
        written.map_err(|cause| Error::writing(&self.path)(cause.into()))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::writing(&self.path))
    }
}

/// A field that a spreadsheet shows as text: an apostrophe goes before whatever would start a
/// formula. That includes the text after a semicolon, where some locales start a new cell.
fn inert(field: &str) -> String {
    let mut inert = String::with_capacity(field.len());
    for part in printable(field).split_inclusive(';') {
        let start = part.trim_start_matches([' ', '"']);
        if start.starts_with(['=', '+', '-', '@']) {
            inert.push('\'');
        }
        inert += part;
    }
    inert
}
