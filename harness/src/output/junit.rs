//! JUnit XML: a suite for each row, and a case for each check. A case fails exactly when the exit code does.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use schema::Category;
use schema::row::Status;
use schema::text::printable;
use verdict::gate::{Check, Standing};
use verdict::{RowVerdict, State};

use super::Document;

pub fn render(document: &Document) -> Result<String> {
    let mut report = Report::new("sandbox-matrix");
    let mut ids: Vec<_> = document
        .verdict
        .rows
        .iter()
        .map(|row| Some(&row.id))
        .collect();
    for id in document.gate.checks.iter().map(|check| check.row.as_ref()) {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    for id in ids {
        let name = printable(id.map_or("run", String::as_str));
        let checks = document
            .gate
            .checks
            .iter()
            .filter(|check| check.row.as_ref() == id);
        let mut cases: Vec<_> = checks.map(|check| case(document, check)).collect();
        let row = document
            .verdict
            .rows
            .iter()
            .find(|row| Some(&row.id) == id && !row.is_control());
        cases.extend(row.into_iter().flat_map(cells));
        cases
            .iter_mut()
            .for_each(|case| _ = case.set_classname(&*name));
        if !cases.is_empty() {
            let mut suite = TestSuite::new(&*name);
            suite.add_test_cases(cases);
            report.add_test_suite(suite);
        }
    }
    Ok(report.to_string()?)
}

fn case(document: &Document, check: &Check) -> TestCase {
    let mut status = match check.standing {
        Standing::Holds => TestCaseStatus::success(),
        Standing::Broken => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Standing::Unmeasured => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let doors: String = check
        .doors
        .iter()
        .map(|fault| format!("\n{}", printable(&fault.to_string())))
        .collect();
    status.set_message(&*printable(&check.message));
    status.set_description(format!("{}{doors}", printable(&document.sentence(check))));
    TestCase::new(&*printable(&check.rule), status)
}

/// The matrix itself. A cell that is not blocked is skipped, since only a rule can fail it.
fn cells(row: &RowVerdict) -> Vec<TestCase> {
    let skipped = |message: String| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(&*printable(&message));
        status
    };
    if row.status != Status::Ok {
        let reason = format!(
            "{}: {}",
            row.status,
            row.reason.as_deref().unwrap_or_default()
        );
        return vec![TestCase::new("every category", skipped(reason))];
    }
    let cell = |category: Category| {
        let state = row.state(category);
        let status = if state == State::Blocked {
            TestCaseStatus::success()
        } else {
            skipped(state.to_string())
        };
        let mut case = TestCase::new(format!("{category} ({})", row.method), status);
        let open = row
            .doors()
            .filter(|(own, door)| *own == category && door.state != State::Blocked);
        let open: String = open
            .map(|(_, door)| {
                format!(
                    "{} {} is {}\n",
                    door.op,
                    printable(&door.target),
                    door.state
                )
            })
            .collect();
        if !open.is_empty() {
            case.set_system_out(open);
        }
        case
    };
    Category::SCORED.map(cell).into()
}
