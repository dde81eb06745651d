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
