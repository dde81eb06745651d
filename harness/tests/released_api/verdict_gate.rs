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
