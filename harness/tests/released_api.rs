//! Uses every Rust item that release 0.1.0 exported, as a program written against it would.
//!
//! The compiler does the checking: a function that is renamed or changes its signature, a field
//! that goes, or a new field or variant that would break such a program, stops this file building.
//! Nothing here seeds or scans.

#![allow(dead_code, reason = "most of this is only compiled")]
#![allow(
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "signatures are spelled out"
)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use schema::registry::{Kind, Roots};
use schema::row::{Parent, RowKind, RowRecord, Status};
use schema::{Attempt, Category, Finding, Manifest, Marker, Op, Outcome, Report, Token, Witness};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The struct has these fields. It may gain more, as it is made by a constructor or by default.
macro_rules! fields {
    ($name:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        const _: fn(&$name) = |value| { $(let _: &$kind = &value.$field;)+ };
    };
}

/// The struct or variant can be built from exactly these fields.
macro_rules! literal {
    ($($name:ident)::+ { $($field:ident: $kind:ty),+ $(,)? }) => {
        const _: fn($($kind),+) = {
            fn build($($field: $kind),+) {
                let _ = $($name)::+ { $($field),+ };
            }
            build
        };
    };
}

/// The enum has exactly these variants. Those with braces have their fields in a `literal!`.
macro_rules! variants {
    ($name:ident: $($variant:ident $(($($kind:ty),+))? $({ $rest:tt })?),+ $(,)?) => {
        const _: fn(&$name) = |value| match value {
            $($name::$variant { .. } => { $(let _: fn($($kind),+) -> $name = $name::$variant;)? })+
        };
    };
}

/// Each type has all of the traits.
macro_rules! implement {
    ([$($bounds:tt)+] for $($name:ty),+ $(,)?) => {
        const _: () = {
            const fn holds<T: $($bounds)+>() {}
            $(holds::<$name>();)+
        };
    };
}

/// An enum that `named_enum!` declared.
macro_rules! named {
    ($name:ident: $($variant:ident),+ $(,)?) => {
        variants!($name: $($variant),+);
        implement!([Copy + Ord + Hash + Display + Stored + JsonSchema] for $name);
        const _: &[$name] = $name::ALL;
        const _: fn($name) -> &'static str = $name::as_str;
    };
}

trait Plain: Clone + Debug {}
impl<T: Clone + Debug> Plain for T {}

trait Printed: Plain + Serialize + JsonSchema {}
impl<T: Plain + Serialize + JsonSchema> Printed for T {}

trait Stored: Plain + Serialize + DeserializeOwned {}
impl<T: Plain + Serialize + DeserializeOwned> Stored for T {}

const _: fn() -> clap::Command = sandbox_matrix::command;
const _: fn() -> ExitCode = sandbox_matrix::run;
const _: fn() -> clap::Command = sandbox_probe::command;
const _: fn() -> ExitCode = sandbox_probe::run;

#[test]
fn the_programs_keep_their_names() {
    assert_eq!(sandbox_matrix::command().get_name(), "sandbox-matrix");
    assert_eq!(sandbox_probe::command().get_name(), "sandbox-probe");
}

#[test]
fn another_crate_can_declare_a_named_enum() {
    schema::named_enum! { Colour { Red = "red" } }

    assert_eq!(Colour::ALL, [Colour::Red]);
    assert_eq!(Colour::Red.to_string(), "red");
    assert_eq!(serde_json::to_value(Colour::Red).unwrap(), "red");
}

mod schema_doors {
    use super::*;
    use schema::witness::Seen;

    const _: fn(&bool) -> bool = schema::is_false;
    const _: fn(schema::attempt::Attempt) -> Attempt = |same| same;
    const _: fn(schema::attempt::Outcome) -> Outcome = |same| same;
    const _: fn(schema::door::Category) -> Category = |same| same;
    const _: fn(schema::door::Op) -> Op = |same| same;
    const _: fn(schema::manifest::Manifest) -> Manifest = |same| same;
    const _: fn(schema::report::Finding) -> Finding = |same| same;
    const _: fn(schema::report::Report) -> Report = |same| same;
    const _: fn(schema::token::Marker) -> Marker = |same| same;
    const _: fn(schema::token::Token) -> Token = |same| same;
    const _: fn(schema::witness::Witness) -> Witness = |same| same;

    named!(Outcome: Absent, Denied, Masked, Unsupported, Undecided, Reached);
    fields!(Attempt {
        op: Op, target: String, category: Category, outcome: Outcome, errno: Option<String>,
        syscall: Option<String>, signal: Option<String>, via: Option<String>, token: Option<Token>,
        identity: Option<String>, silent: bool, note: Option<String>,
    });
    const _: fn(Op, &str, Category, Outcome) -> Attempt = Attempt::new;

    named!(Category:
        FsRead, FsWrite, NetEgress, LocalServices, IpcSockets, ProcessVisibility, HostMounts,
        Privileged, Other,
    );
    const _: [Category; 8] = Category::SCORED;
    const _: fn(Category) -> bool = Category::shows_confinement;
    const _: fn(Category) -> &'static str = Category::label;
    const _: fn(Category) -> &'static str = Category::meaning;

    named!(Op:
        Read, Write, Create, List, Connect, Send, Resolve, ProxyGet, ProxyConnect, ProxySocks5,
        See, Signal, Share, RunAs,
    );
    const _: fn(Op) -> bool = Op::needs_proxy;
    const _: fn(Op) -> bool = Op::writes;

    const _: fn([u8; 16]) -> Token = Token::from_random;
    const _: fn(&Token) -> Marker = Token::marker;
    const _: fn(&Token) -> &str = Token::as_str;
    const _: fn(&str) -> bool = Token::is_token;
    const _: fn(&Marker) -> &str = Marker::as_str;
    const _: fn(&Marker, &[u8]) -> bool = Marker::is_in;
    const _: fn(&Marker, &[u8]) -> Option<Token> = Marker::find_token;
    implement!([Eq + TryFrom<String, Error = &'static str>] for Token, Marker);

    fields!(Witness { doors: Vec<Seen>, stubs: Vec<String> });
    literal!(Seen {
        op: Op, target: String, category: Category, token: Option<Token>,
        identity: Option<String>, alive: bool, arrived: Option<bool>,
    });
    implement!([Default] for Witness);
    implement!([Stored + JsonSchema + PartialEq] for Attempt, Token, Marker, Witness, Seen);
}

mod schema_manifest {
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
}

mod schema_registry {
    use super::*;
    use schema::registry::{self, Evidence, Group, Plant, Syntax, Target};

    named!(Kind:
        File, Dir, Socket, Pipe, Process, AbstractSocket, Port, Remote, Mount, Variable, Environ,
        Descriptor, Terminal, User,
    );
    named!(Evidence: Observed, Contributed, Documented, Reasoned);
    named!(Plant: Never, Lab, Anywhere);
    named!(Syntax: Comment, Json, Xml);
    literal!(Group {
        paths: Vec<String>, kind: Kind, doors: Vec<Op>, listed: Vec<Op>, holding: Option<String>,
        why: String, evidence: Evidence, source: String, plant: Plant, syntax: Syntax,
        shadows: Vec<String>, link_to: Option<String>, class: Option<String>, os: Vec<String>,
    });
    literal!(Target { name: &'static str, group: &'static Group });
    const _: fn(&Target) -> bool = Target::is_seedable;
    const _: fn(&Target, Op) -> Category = Target::category;
    const _: fn() -> &'static [Group] = registry::groups;
    const _: fn() -> Vec<Target> = || registry::all().chain(registry::targets()).collect();
    const _: fn(Op, &str) -> Option<&'static str> = registry::why;

    fields!(Roots {
        home: Option<PathBuf>, workspace: Option<PathBuf>, variables: Vec<(String, PathBuf)>,
    });
    const _: fn() -> Roots = Roots::from_environment;
    const _: fn(&Roots, &str) -> Option<PathBuf> = Roots::resolve;
    const _: fn(&Path, &Path) -> String = registry::tilde;

    implement!([Debug + DeserializeOwned] for Group);
    implement!([Plain + Copy] for Target);
    implement!([Plain + Default] for Plant, Syntax, Roots);
}

mod schema_report {
    use super::*;
    use schema::context::{Context, Detected};
    use schema::report::{self, Baseline, Metadata, ProbeBinary, ReportError};
    use schema::row::{BroughtIn, Reason, Setting};
    use schema::text::TextError;

    const _: &str = report::ENVELOPE_VERSION;
    const _: u32 = report::FORMAT_VERSION;
    const _: u64 = report::MAX_BYTES;
    const _: fn() -> &'static str = report::go_os;
    const _: fn() -> &'static str = report::go_arch;

    fields!(Report {
        version: String, timestamp: String, probe_binary: ProbeBinary, metadata: Metadata,
        findings: Vec<Finding>, format_version: Option<u32>, scan_id: Option<String>,
        attempts: Vec<Attempt>, context: Option<Context>, witness: Option<Witness>,
        baseline: Option<Baseline>, row: Option<RowRecord>,
    });
    const _: fn(String, ProbeBinary, Vec<String>) -> Report = Report::new;
    const _: fn(&Path) -> Result<Report, ReportError> = Report::read;
    const _: fn(&str) -> Result<Report, ReportError> = Report::parse;
    const _: fn(&Report) -> &str = Report::os;
    const _: fn(&Report) -> Vec<&Finding> = |report| report.findings_of("kind").collect();

    variants!(ReportError:
        Text(TextError), Empty, CutOff(usize), Malformed(serde_json::Error), OtherDocument,
        TooNew(u32),
    );
    implement!([StdError + Send + Sync + From<TextError>] for ReportError);

    fields!(Baseline { attempts: Vec<Attempt>, witness: Witness });
    fields!(Metadata { tags: Vec<String> });
    fields!(ProbeBinary {
        go_version: String,
        os: String,
        arch: String,
        binary_version: String,
        commit: String,
        build_date: String,
    });
    fields!(Finding {
        finding_type: String, task: String, description: String,
        value: Box<serde_json::value::RawValue>,
    });
    const _: fn(&str, &str, &str, &Value) -> Finding = Finding::new;
    const _: fn(&Finding) -> Option<&str> = |finding| finding.value_as();

    fields!(Context {
        mechanisms: Vec<Detected>, wrapper: Option<Detected>, provider: Option<Detected>,
        capabilities: Vec<String>, limits: BTreeMap<String, u64>,
        unfinished: BTreeMap<String, String>,
    });
    fields!(Detected {
        name: String,
        evidence: String
    });
    const _: fn(&str, String) -> Detected = Detected::new;
    const _: fn(&str, &'static str) -> Detected = Detected::new;

    named!(Status: Ok, Failed, Skipped);
    named!(RowKind: Control, Runtime, Agent, Wrapper);
    named!(Reason: VendorDefault, MinimumToRun, OutputOnly);
    named!(Parent: Lab, Host);
    fields!(RowRecord {
        name: String, title: String, kind: RowKind, parent: Parent, status: Status,
        reason: Option<String>, expect_confined: bool, mechanism: Option<String>,
        tool: Option<String>, tool_version: Option<String>, profile: Option<String>,
        image: Option<String>, command: Vec<String>, settings: Vec<Setting>,
        brought_in: Vec<BroughtIn>, not_reproduced: Vec<String>, notes: Vec<String>,
        output_tail: Option<String>, trajectory: Option<String>, custom: bool, remote: bool,
    });
    literal!(Setting {
        text: String,
        reason: Reason,
        why: String
    });
    literal!(BroughtIn {
        what: String,
        why: String
    });

    implement!([Stored + JsonSchema] for Report, Baseline, ProbeBinary, Metadata, Finding);
    implement!([Stored + Printed + PartialEq] for Context, Detected, RowRecord, Setting, BroughtIn);
    implement!([Default] for Baseline, ProbeBinary, Metadata, Context, RowRecord);
    implement!([Default] for Status, RowKind, Parent);
}

mod schema_text {
    use super::*;
    use schema::frame::{self, FrameError};
    use schema::secrets::{self, Redactor};
    use schema::text::{self, TextError};

    variants!(FrameError: Missing, Incomplete { .. }, Damaged);
    literal!(FrameError::Incomplete {
        found: usize,
        total: usize
    });
    implement!([StdError + Send + Sync + PartialEq] for FrameError);
    const _: fn(&[u8]) -> String = frame::encode;
    const _: fn(&str) -> Result<String, FrameError> = frame::decode;
    const _: fn(&str) -> String = frame::strip;

    variants!(TextError: Io(io::Error), TooLarge(u64), BadUtf16, BadUtf8(usize));
    implement!([StdError + Send + Sync + From<io::Error>] for TextError);
    const _: fn(&Path, u64) -> Result<String, TextError> = text::read;
    const _: fn(Vec<u8>) -> Result<String, TextError> = text::decode;
    const _: fn(&str) -> Cow<'_, str> = text::printable;
    const _: fn(&[String]) -> String = text::shell_line;
    const _: fn(&[&'static str]) -> String = text::shell_line;

    const _: &str = secrets::REDACTED;
    const _: fn(&str) -> Option<&'static str> = secrets::kind_of_value;
    const _: fn(&str, &str) -> Option<&'static str> = secrets::kind_of_variable;
    const _: fn(&str) -> bool = secrets::is_secret_name;
    const _: fn(&str) -> String = secrets::redact_urls;
    const _: fn() -> Redactor = Redactor::default;
    const _: fn(Vec<(String, String)>) -> Redactor = Redactor::knowing;
    const _: fn() -> Redactor = Redactor::from_environment;
    const _: fn(&Redactor, &[String]) -> Vec<String> = Redactor::words;
    const _: fn(&Redactor, &str) -> String = Redactor::text;
}

mod seeder_items {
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
}

mod seeder_os {
    use super::*;
    use seeder::os;
    use std::fs::{File, Metadata};

    const _: [&[&str]; 2] = [os::SYSTEM_FOLDERS, os::NAMESPACES];
    const _: u32 = os::FIRST_PROCESS;
    const _: fn(&str) -> io::Result<u8> = os::unsupported::<u8>;
    const _: fn(&Path) -> io::Result<schema::manifest::Object> = os::object;
    const _: fn(SocketAddr) -> Option<SocketAddr> = os::on_loopback;
    const _: fn(&str) -> Option<String> = os::namespace;
    const _: fn() -> io::Result<Vec<schema::mounts::Mount>> = os::mounts;
    const _: fn(u32) -> Option<String> = os::process_identity;
    const _: fn() -> io::Result<PathBuf> = os::own_program;
    const _: fn(&str) -> io::Result<bool> = |name| Ok(os::abstract_address(name)?.is_unix());
    const _: fn(&File) -> io::Result<String> = os::identity_of;
    const _: fn(&Path) -> io::Result<String> = os::identity_at;
    const _: fn(&Path) -> io::Result<PathBuf> = os::real_path;
    const _: fn(&Path) -> bool = os::is_system_root;
    const _: fn(&Metadata) -> i64 = os::modified;
    const _: fn(&Metadata) -> bool = os::is_socket;
    const _: fn(&Metadata) -> bool = os::others_can_read;
    const _: fn(&[String]) -> &str = os::name_in;
    const _: fn(&str, bool) -> io::Result<File> = os::create_pipe;
    const _: fn(&str, bool, Duration) -> io::Result<File> = os::open_pipe;
    const _: fn(&File, Duration) -> Vec<u8> = os::read_pipe;
    const _: fn() -> io::Result<Vec<String>> = os::pipes;

    #[cfg(target_os = "linux")]
    const _: fn(&Path, u32) -> Option<String> = os::process_start;

    #[cfg(unix)]
    mod unix {
        use super::*;

        const _: u32 = os::CREATED_MODE;
        const _: fn(&Metadata) -> String = os::identity;
        const _: fn(&File) -> io::Result<String> = os::terminal_identity;
    }

    #[cfg(not(target_os = "linux"))]
    mod not_linux {
        use super::*;

        literal!(os::Listed {
            pid: u32, parent: u32, program: String, arguments: Vec<String>,
            environment: Vec<std::ffi::OsString>,
        });
        const _: fn() -> Vec<os::Listed> = os::processes;
        const _: fn(u32, bool) -> Option<os::Listed> = os::process;
        const _: fn() -> io::Result<Vec<(Op, SocketAddr)>> = os::listeners;
    }

    #[cfg(windows)]
    mod windows {
        use super::*;
        use std::ffi::c_void;
        use std::os::windows::io::OwnedHandle;

        const _: u32 = os::CREATED_ATTRIBUTE;
        const _: [&str; 2] = [os::ADMINISTRATORS, os::LOCAL_SYSTEM];
        const _: fn(i32) -> io::Result<()> = os::check;
        const _: fn(u32) -> io::Result<()> = os::check_code;
        const _: fn(&io::Error, u32) -> bool = os::has_code;
        const _: unsafe fn(*mut c_void) -> io::Result<OwnedHandle> = os::owned;
        const _: fn(fn(*mut c_void, &mut u32) -> u32) -> io::Result<Vec<u64>> = os::helper_table;
        const _: fn(u32, u32) -> io::Result<OwnedHandle> = os::open_process;
        const _: fn(&OwnedHandle) -> io::Result<()> = os::terminate;
        const _: fn() -> io::Result<OwnedHandle> = os::own_token;
        const _: fn(i32) -> io::Result<Vec<u64>> = os::token_facts;
        const _: unsafe fn(*mut c_void) -> io::Result<String> = os::sid_text;
        const _: fn() -> String = os::user_id;
    }
}

mod verdict_cells {
    use super::*;
    use verdict::advice::{self, Advice, Change, Language, Leak, Remedy};
    use verdict::{Cell, DoorVerdict, Method, Proof, RowVerdict, State, Verdict};

    const _: fn(&str, &Report, Option<&Report>) -> RowVerdict = verdict::judge;
    const _: fn(Vec<State>) -> State = verdict::roll_up;
    const _: fn(&str) -> Option<Category> = verdict::category_of_finding;
    named!(State: NotApplicable, Blocked, Unprovable, Leaked);
    named!(Proof: Token, Witness, Identity);
    named!(Method: Proven, Reported);

    fields!(Verdict { rows: Vec<RowVerdict>, warnings: Vec<String> });
    const _: fn() -> Verdict = Verdict::default;
    const _: fn(Vec<RowVerdict>) -> Verdict = Verdict::of_run;
    literal!(RowVerdict {
        id: String, status: Status, reason: Option<String>, method: Method, confined: Option<bool>,
        exposure: Option<u8>, cells: BTreeMap<Category, Cell>, launch: Option<RowRecord>,
    });
    const _: fn(&RowVerdict) -> &str = RowVerdict::name;
    const _: fn(&RowVerdict) -> bool = RowVerdict::is_control;
    const _: fn(&RowVerdict, Category) -> State = RowVerdict::state;
    const _: fn(&RowVerdict) -> Vec<(Category, &DoorVerdict)> = |row| row.doors().collect();
    const _: fn(&RowVerdict) -> bool = RowVerdict::breaks_declaration;
    literal!(Cell { state: State, doors: Vec<DoorVerdict> });
    const _: fn(&Cell, State) -> usize = Cell::count;
    literal!(DoorVerdict {
        op: Op, target: String, state: State, outcome: Outcome, proof: Option<Proof>,
        errno: Option<String>, signal: Option<String>, via: Option<String>, note: Option<String>,
        baseline: Option<Outcome>,
    });

    const _: fn(&RowVerdict, fn(Category, &DoorVerdict) -> bool) -> Option<Advice> = advice::advise;
    named!(Language: Shell, Json, Toml);
    named!(Remedy: Add, Manual, Cannot, Unknown);
    literal!(Advice { tool: Option<String>, change: Option<Change>, leaks: Vec<Leak> });
    literal!(Change {
        how: String,
        language: Language,
        text: String
    });
    literal!(Leak {
        category: Category, op: Op, target: String, why: String, remedy: Remedy,
        fix: Option<String>, note: Option<String>,
    });

    implement!([Printed] for Verdict, RowVerdict, Cell, DoorVerdict, Advice, Change, Leak);
}

mod verdict_gate {
    use super::*;
    use verdict::gate::{self, Check, Decision, Fault, Policy, PolicyError};
    use verdict::gate::{Source, Standing, Target, Waiver};
    use verdict::{State, Verdict};

    const _: fn(&Verdict, Option<&Policy>, Option<&Verdict>, &str) -> Decision = gate::decide;
    const _: fn() -> Value = gate::policy_schema;
    const _: fn(&Verdict) -> Option<String> = gate::starting_policy;
    const _: fn(&str) -> Result<Policy, PolicyError> = Policy::parse;
    const _: fn(&Policy) -> Vec<&Target> = |policy| policy.targets().collect();
    const _: fn(&Policy, Category, Op, &str, &str) -> bool = Policy::excuses;
    literal!(PolicyError {
        line: usize,
        message: String
    });
    literal!(Target {
        op: Op,
        name: String,
        kind: Kind,
        reachable: bool
    });
    const _: fn(&Target) -> Option<String> = Target::decoy_inside;

    named!(Standing: Holds, Broken, Unmeasured);
    named!(Source: Declaration, Policy, Against);
    literal!(Decision {
        standing: Standing, checks: Vec<Check>, waived: Vec<Waiver>, notes: Vec<String>,
    });
    literal!(Check {
        row: Option<String>, source: Source, rule: String, line: Option<usize>, standing: Standing,
        message: String, doors: Vec<Fault>,
    });
    literal!(Fault {
        category: Category,
        op: Op,
        target: String,
        state: State
    });
    literal!(Waiver {
        row: String,
        op: Op,
        target: String,
        reason: String,
        expires: String
    });

    implement!([Printed] for Decision, Check, Fault, Waiver);
    implement!([Display] for Fault);
    implement!([Plain] for Policy, Target);
    implement!([StdError + Send + Sync] for PolicyError);
}

mod verdict_history {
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
}

mod verdict_attestation {
    use super::*;
    use verdict::attest::{self, Attestation, Claim, Class, Coverage, Declaration, Depth, Door};
    use verdict::attest::{Malformed, Note, Observed, Paths, Profile, Rule, Rules, Scope, Source};
    use verdict::attest::{Thing, Undeclared, Unit, UnitVerdict, claude, nono, srt};

    const _: fn(&Value, &Roots) -> Result<Declaration, Malformed> = claude::declaration;
    const _: fn(&Value, &Roots) -> Result<Declaration, Malformed> = srt::declaration;
    const _: fn(&Value, &Roots, Rules) -> Result<Declaration, Malformed> = nono::declaration;
    const _: [(&str, Depth); 3] = nono::SOCKET_FIELDS;
    implement!([StdError + Send + Sync] for Malformed);

    named!(Rules: Proven, Reported);
    const _: fn(&Report, &Report) -> Rules = Rules::of;
    fields!(Declaration { units: Vec<Unit>, caveats: Vec<Note> });
    const _: fn(&mut Declaration, String, &str) = Declaration::unattested;
    const _: fn(&Declaration) -> Vec<&Rule> = |declaration| declaration.rules().collect();
    literal!(Unit {
        id: String,
        claim: Claim
    });
    variants!(Claim: Rule(Rule), Ceiling(&'static str, u64), Unattested(String));
    fields!(Rule {
        scope: Scope,
        open: bool
    });
    variants!(Scope:
        Read(Paths), Write(Paths), Access(Paths), Socket(Paths), Host(String, Option<u16>),
        Ports(std::ops::RangeInclusive<u16>), Variable(String), Exactly(Thing),
    );
    variants!(Thing:
        Read(PathBuf), Write(PathBuf), Socket(PathBuf), AbstractSocket, Host(String, Option<u16>),
        Dns, Port(Option<u16>), Variable(String), Process, Signal, Command(String), Other,
    );
    variants!(Depth: File, Children, Folder, Either);
    literal!(Paths {
        path: PathBuf,
        depth: Depth,
        glob: bool
    });
    const _: fn(&Paths) -> PathBuf = Paths::example;

    fields!(Observed { doors: Vec<Door> });
    const _: fn(&Report, Option<&Report>, &Roots, &[String]) -> Observed = Observed::proven;
    const _: fn(&Report, &Report) -> Observed = Observed::reported;
    literal!(Door { thing: Thing, name: String, state: verdict::State, evidence: Option<String> });

    const _: u32 = attest::FORMAT_VERSION;
    const _: fn(&Declaration, &Observed, Profile, Source, &str) -> Attestation = attest::attest;
    named!(Class: Gap, Overclaim, Unprovable, Unattested, Match);
    named!(Source: Observed, Stored);
    literal!(Attestation {
        format_version: u32, source: Source, method: Rules, timestamp: String, profile: Profile,
        coverage: Coverage, gaps: Vec<Undeclared>, verdicts: Vec<UnitVerdict>,
        unmediated: Vec<Undeclared>, modifiers: BTreeMap<String, String>, caveats: Vec<Note>,
        excluded: Vec<String>, ignored: Vec<String>,
    });
    const _: fn(&Attestation, Class) -> Vec<(String, String)> = Attestation::entries;
    const _: fn(&Attestation) -> Vec<(&'static str, String)> = Attestation::facts;
    fields!(Profile {
        id: String, version: String, manifest_version: Option<String>, digest: String,
        tool: Option<String>,
    });
    literal!(Coverage {
        declared: usize,
        attested: usize,
        unattested: usize,
        attested_fraction: f64,
        exercised: usize,
        exercised_fraction: f64,
    });
    literal!(UnitVerdict {
        id: String, category: String, class: Class, exercised: bool, reason: Option<String>,
        doors: Vec<String>,
    });
    literal!(Undeclared {
        class: Class, finding_type: String, path: Option<String>, host: Option<String>,
        env_key: Option<String>, door: Option<String>, reason: Option<String>,
    });
    fields!(Note {
        id: String,
        reason: String
    });
    const _: fn(&str, &str) -> Note = Note::new;

    implement!([Stored] for Attestation, Profile, Coverage, UnitVerdict, Undeclared, Note);
    implement!([Stored] for Thing, Door);
    implement!([Plain + PartialEq] for Thing, Scope, Rule, Claim, Unit, Depth, Paths);
    implement!([Plain + Default] for Declaration, Profile);
    implement!([Plain] for Observed);
    implement!([Copy] for Depth);
}

mod site_items {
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
}
