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
