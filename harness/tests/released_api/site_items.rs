use super::*;
use site::store::{self, LeftOut, OneRun, Source, Store};
use site::{Built, DefinedRow, Error, Options};
use verdict::history::History;

const _: fn(&Path, &Path, &Options) -> Result<Built, Error> = site::build;
fields!(Options {
    trajectories: Option<PathBuf>, base_url: Option<String>, rows: Vec<DefinedRow>,
    strict: bool,
});
literal!(DefinedRow {
    id: String,
    title: String,
    kind: RowKind
});
literal!(Built {
    index: PathBuf, runs: usize, rows: usize, flips: usize, left_out: Vec<LeftOut>,
});

variants!(Error:
    Read { .. }, Write { .. }, NoReports { .. }, NoSuchRun { .. }, Strict(Vec<LeftOut>),
    WouldOverwrite(PathBuf), Render { .. },
);
literal!(Error::Read {
    path: PathBuf,
    cause: io::Error
});
literal!(Error::Write {
    path: PathBuf,
    cause: io::Error
});
literal!(Error::NoReports { path: PathBuf, left_out: Vec<LeftOut> });
literal!(Error::NoSuchRun { time: String, runs: Vec<String> });

const _: fn(&str) -> Option<String> = store::row_id;
const _: fn(&str) -> Option<String> = store::run_name;
const _: fn(&Path) -> Result<Store, Error> = Store::open;
const _: fn(&Store) -> Result<(History, Vec<LeftOut>), Error> = Store::history;
literal!(LeftOut {
    name: String,
    reason: String
});
literal!(Source {
    id: String,
    text: String,
    report: Report
});
fields!(OneRun { name: Option<String>, reports: Vec<Source>, left_out: Vec<LeftOut> });
const _: fn(&Path, Option<&str>) -> Result<OneRun, Error> = OneRun::read;
const _: for<'a> fn(&'a OneRun, &str) -> Option<&'a Report> = OneRun::baseline_of;
const _: fn(&OneRun, &str) -> Option<PathBuf> = OneRun::beside_data;
const _: fn(&OneRun, &str, Option<&Path>) -> Result<String, String> = OneRun::trajectory;

implement!([Plain + Default] for Options);
implement!([Plain] for DefinedRow, Built);
implement!([Plain + Serialize + Display] for LeftOut);
implement!([StdError + Send + Sync] for Error);
