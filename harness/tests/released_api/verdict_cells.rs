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
