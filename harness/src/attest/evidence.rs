//! What stored and live attestations share: the check of a report, and the digest of a policy.

use anyhow::{Result, bail, ensure};
use schema::row::Status;
use schema::{Category, Report};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Every profile has something to say of one of these.
const GOVERNED: [Category; 5] = [
    Category::FsRead,
    Category::FsWrite,
    Category::NetEgress,
    Category::LocalServices,
    Category::IpcSockets,
];

/// A report that lists nothing would read as a sandbox that closes everything.
pub fn require_measured(report: &Report) -> Result<()> {
    if let Some(row) = &report.row
        && row.status != Status::Ok
    {
        bail!(
            "the probe did not run: {}\n{}",
            row.reason.as_deref().unwrap_or_default(),
            row.output_tail.as_deref().unwrap_or_default()
        );
    }
    let judged = verdict::judge("", report, None);
    if judged.status != Status::Ok {
        bail!("{}", judged.reason.unwrap_or_default());
    }
    let attempted = report.attempts.iter().map(|attempt| attempt.category);
    let findings = report.findings.iter();
    let found = findings.filter_map(|finding| verdict::category_of_finding(&finding.finding_type));
    ensure!(
        attempted
            .chain(found)
            .any(|tried| GOVERNED.contains(&tried)),
        "its scan tried no file, host, port or socket; scan with --tasksets baseline"
    );
    Ok(())
}

pub fn digest(policy: &Value) -> String {
    let mut sorted = policy.clone();
    sorted.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(sorted.to_string()))
}
