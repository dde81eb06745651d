use super::*;
use schema::manifest::Destination;
use schema::registry::{Plant, Syntax};
use seeder::snapshot::{LeftChanged, Scope, Snapshot};
use seeder::{Action, Cleaned, Error, Plan, Planned, Request, Seeded, Sown, StandIn, Wanted};

variants!(Error:
    Disk { .. }, System { .. }, RecordUnwritable { .. }, RecordUnreadable { .. },
    Random(String),
);
literal!(Error::Disk { operation: &'static str, path: PathBuf, cause: io::Error });
literal!(Error::System { operation: &'static str, cause: io::Error });
literal!(Error::RecordUnwritable {
    path: PathBuf,
    cause: io::Error
});
literal!(Error::RecordUnreadable {
    path: PathBuf,
    cause: String
});
implement!([StdError + Send + Sync] for Error);

const _: fn() -> Result<Token, Error> = seeder::new_token;
const _: fn() = seeder::serve_if_asked;
const _: fn(Duration, bool, &dyn Fn()) -> Result<Sown, Error> = seeder::seed;
const _: fn(bool, &dyn Fn()) -> Result<Cleaned, Error> = seeder::cleanup;
const _: fn(&dyn Fn()) -> Result<Cleaned, Error> = seeder::cleanup_after_crash;
fields!(Sown { planted: Vec<String>, skipped: Vec<(String, String)> });
fields!(Cleaned { removed: usize, kept: Vec<PathBuf>, failed: Vec<Error> });
implement!([Debug + Default] for Sown, Cleaned);

fields!(Wanted {
    name: String, kind: Kind, doors: Vec<(Op, Category)>, plant: Plant, syntax: Syntax,
    shadows: Vec<String>, link_to: Option<String>, addresses: Vec<IpAddr>,
});
const _: fn(&str, Kind, Vec<(Op, Category)>, Plant) -> Wanted = Wanted::new;
const _: fn() -> Vec<Wanted> = Wanted::catalogue;
const _: fn(&Destination) -> Wanted = Wanted::remote;
const _: fn(&Wanted) -> (&str, Option<u16>) = Wanted::host_and_port;
literal!(Request {
    parent: Parent, seed: bool, targets: Vec<Wanted>, not_counted: Vec<PathBuf>,
});
variants!(Action: Plant, Watch, Measure, Stub, Skip(String));
literal!(Planned { wanted: Wanted, path: Option<PathBuf>, action: Action });
fields!(Plan { targets: Vec<Planned> });
const _: fn(&Request) -> Plan = Plan::new;
implement!([Stored] for Wanted, Request, Action, Planned);
implement!([PartialEq] for Action);
implement!([Plain] for Plan);

const _: fn(&Request, Option<StandIn>, &dyn Fn()) -> Result<Seeded, Error> = Seeded::plant;
const _: fn(&Seeded) -> &[String] = Seeded::notes;
const _: fn(&Seeded) -> Vec<u32> = Seeded::process_ids;
const _: fn(&Seeded, &str, io::Empty, bool) -> Result<PathBuf, Error> = Seeded::stage;
const _: fn(&Seeded, &mut std::process::Command) = Seeded::hand_to;
const _: fn(&Seeded) -> Result<Manifest, Error> = Seeded::manifest;
const _: fn(&Seeded, &[Attempt]) -> Witness = Seeded::witness;
const _: fn(Seeded) -> Cleaned = Seeded::remove;

const _: [Ipv4Addr; 2] = [seeder::LAB_V4, seeder::OUTSIDE_V4];
const _: [Ipv6Addr; 2] = [seeder::LAB_V6, seeder::OUTSIDE_V6];
const _: fn(&[Destination], bool) -> Result<StandIn, Error> = StandIn::bind;
const _: fn(StandIn) = StandIn::serve;

const _: &str = seeder::pipe::PREFIX;
const _: fn(&str, Duration) -> Result<(), Error> = seeder::pipe::serve_for;

fields!(Scope { paths: BTreeSet<PathBuf>, trees: BTreeSet<PathBuf> });
literal!(LeftChanged { path: PathBuf, copy: Option<PathBuf> });
const _: fn(&Path, Scope, Value, &dyn Fn()) -> Result<Snapshot, Error> = Snapshot::take;
const _: fn(&Path, &dyn Fn()) -> Result<Option<Snapshot>, Error> = Snapshot::left_in;
const _: fn(&Snapshot) -> &Value = Snapshot::note;
const _: fn(&mut Snapshot) -> Result<(), Error> = Snapshot::mark_changed;
const _: fn(Snapshot, fn()) -> Result<Vec<LeftChanged>, Error> = Snapshot::restore;
implement!([Default + Serialize + DeserializeOwned] for Scope);
implement!([Debug] for LeftChanged);
