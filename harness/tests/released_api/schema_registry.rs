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
