use super::*;
use schema::manifest::{self, Destination, Door, Host, Object, Place};
use schema::mounts::{self, Mount};

const _: [&str; 2] = [manifest::DEFAULT_EGRESS_HOST, manifest::FILE_NAME];
fields!(Manifest { scan_id: String, host: Option<Host>, doors: Vec<Door> });
fields!(Host {
    home: PathBuf, workspace: PathBuf, mounts: Vec<Mount>, not_counted: Vec<PathBuf>,
    namespaces: BTreeMap<String, String>, lab_address: Option<IpAddr>,
});
fields!(Door {
    op: Op, target: String, category: Category, place: Place, marker: Option<Marker>,
    object: Option<Object>, resolved: Option<PathBuf>,
});
const _: fn(Op, &str, Category, Place) -> Door = Door::real;
const _: fn(&Door, Outcome) -> Attempt = Door::attempt;

variants!(Place:
    File(PathBuf), Folder(PathBuf), Vacancy { .. }, Socket(PathBuf), AbstractSocket(String),
    Pipe(String), Loopback(SocketAddr), Remote { .. }, Name { .. }, Process { .. },
    Variable(String), Launchers, Descriptor(i32), Terminal, User,
);
literal!(Place::Vacancy {
    path: PathBuf,
    content: String
});
literal!(Place::Remote { host: String, port: u16, addresses: Vec<IpAddr> });
literal!(Place::Name { name: String, resolvers: Vec<SocketAddr> });
literal!(Place::Process {
    pid: u32,
    name: String
});
const _: fn(&Place) -> Option<&PathBuf> = Place::path;

literal!(Object {
    identity: String,
    size: u64,
    modified: i64
});
literal!(Destination {
    host: String,
    port: u16
});
implement!([Display + std::str::FromStr<Err = String>] for Destination);

literal!(Mount {
    device: String,
    root: PathBuf,
    point: PathBuf,
    fs_type: String,
    source: String,
});
const _: fn(&Mount) -> bool = Mount::is_pseudo;
const _: fn(&Mount) -> bool = Mount::is_ephemeral;
const _: for<'a> fn(&'a [Mount], &Path) -> Option<&'a Mount> = mounts::holding;
const _: fn(&Path, &Path, &Path) -> Option<PathBuf> = mounts::rebase;
const _: fn(&Path, &[Mount], &[Mount]) -> Vec<PathBuf> = mounts::translate;

implement!([Stored] for Door, Place);
implement!([Stored + Default] for Manifest, Host);
implement!([Stored + PartialEq] for Object, Destination, Mount);
