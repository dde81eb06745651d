use super::*;
use verdict::history::{self, Cause, Configuration, Direction, Door, DoorChange, Flip};
use verdict::history::{History, Moved, Point, Reading, Recorder, Series};
use verdict::{Method, RowVerdict, State};

const _: u32 = history::FORMAT_VERSION;
const _: fn() -> Recorder = Recorder::default;
const _: for<'a> fn(&'a mut Recorder, &str, Vec<Reading>, &[String]) -> &'a [Flip] =
    Recorder::add_run;
const _: fn(Recorder) -> History = Recorder::finish;
const _: fn(&str, &Report, Option<&Report>) -> Reading = Reading::new;
fields!(Reading {
    verdict: RowVerdict,
    configuration: Configuration
});

literal!(History {
    format_version: u32, flips: Vec<Flip>, series: Vec<Series>, runs: Vec<String>,
});
literal!(Series { id: String, retired: bool, points: Vec<Point> });
literal!(Point {
    first_run: String, last_run: String, runs: usize, configuration: Configuration,
    status: Status, exposure: Option<u8>, cells: BTreeMap<Category, State>,
});
literal!(Configuration {
    tool_version: Option<String>, profile: Option<String>, image: Option<String>,
    probe_version: Option<String>, kernel: Option<String>, os_release: Option<String>,
    method: Method, parent: Option<Parent>, custom: bool,
});

named!(Direction: Degradation, Improvement);
named!(Moved: Tool, Profile, Image, Probe, Kernel, OsRelease, Method, Catalogue);
literal!(Flip {
    id: String, category: Category, door: Option<Door>, from: State, to: State,
    direction: Direction, run: String, since: String, gap: usize, cause: String,
    causes: Vec<Cause>, by_measurement: bool, doors: Vec<DoorChange>,
});
literal!(Door {
    op: Op,
    target: String
});
literal!(DoorChange { door: Door, from: Option<State>, to: State });
literal!(Cause { what: Moved, from: Option<String>, to: Option<String> });

implement!([Plain] for Reading);
implement!([Printed] for History, Series, Point);
implement!([Printed + PartialEq] for Configuration, Flip, Door, DoorChange, Cause);
implement!([Eq + Hash + Display] for Door);
