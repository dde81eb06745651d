//! How runs and rows are named on disk. A row's identity comes from its file's name, never from
//! its tags.

use std::time::SystemTime;

use schema::RowId;

pub const DATA: &str = "data";
pub const TRAJECTORIES: &str = "trajectories";
pub const ATTESTATIONS: &str = "attestations";
pub const BUNDLE: &str = "all-reports.json";

/// The name of the run at this time, as in `2026-01-05T08-00-00Z`. The time may also have colons
/// and a fraction of a second.
pub fn run_name(time: &str) -> Option<String> {
    let time = time.to_ascii_uppercase();
    let (date, clock) = time.split_once('T')?;
    let clock = clock.strip_suffix("+00:00").or(clock.strip_suffix('Z'))?;
    let rfc3339 = format!("{date}T{}Z", clock.replace('-', ":"));
    humantime::parse_rfc3339(&rfc3339).ok().map(time_name)
}

/// A time as it stands in the name of a file. Windows allows no colon there.
pub fn time_name(time: SystemTime) -> String {
    let rfc3339 = humantime::format_rfc3339_seconds(time).to_string();
    rfc3339.replace(':', "-")
}

/// The row that a file of this name holds: `linux-srt` for `linux-srt.json`.
pub fn row_id(file_name: &str) -> Option<String> {
    let id = RowId::parse(file_name.to_lowercase().strip_suffix(".json")?);
    if id.os()?.is_empty() || id.name().is_empty() {
        return None;
    }
    Some(id.to_string())
}

/// The id of the row that `id` is held against.
pub fn baseline_id(id: &str) -> String {
    RowId::parse(id).baseline().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_one_name_however_it_is_spelled() {
        for time in [
            "2026-01-05T08-00-09Z",
            "2026-01-05t08:00:09z",
            "2026-01-05T08:00:09.25+00:00",
        ] {
            assert_eq!(
                run_name(time).as_deref(),
                Some("2026-01-05T08-00-09Z"),
                "{time}"
            );
        }
        for other in [
            "",
            "latest",
            "2026-02-30T08-00-09Z",
            "2026-01-05T08-00-09",
            "../2026-01-05T08-00-09Z",
            "éTéZ",
        ] {
            assert_eq!(run_name(other), None, "{other}");
        }
    }

    #[test]
    fn a_file_name_gives_the_row() {
        assert_eq!(
            row_id("Linux-Claude-Sandbox.JSON").as_deref(),
            Some("linux-claude-sandbox")
        );
        assert_eq!(
            ["report.json", "-x.json", "linux-.json", "linux-x"].map(row_id),
            [None, None, None, None]
        );
    }
}
