//! Finds a grant in the output of a job that failed without it.

use std::path::Path;

use dialects::fit::Grant;

/// What an error would say of this grant.
pub fn name_in_errors(grant: &Grant) -> Option<String> {
    match grant {
        Grant::Write(path) | Grant::Read(path) => Some(path.display().to_string()),
        Grant::Host(name) => Some(name.clone()),
        Grant::Variable(name) => Some(name.clone()).filter(|name| name.len() > 3),
        Grant::Program(name) => Some(format!("'{name}'")),
        Grant::Network | Grant::UnixSockets | Grant::Loopback | Grant::TempFolder => None,
    }
}

/// Where `output` last names `grant`, in full or from the `workspace`.
pub fn last_mention(grant: &Grant, output: &str, workspace: &Path) -> Option<usize> {
    let in_full = name_in_errors(grant).and_then(|name| output.rfind(&name));
    let within = grant.path().and_then(|at| at.strip_prefix(workspace).ok());
    let relative = within.and_then(|name| last_as_path(name.to_str()?, output));
    in_full.max(relative)
}

/// `build/app` and `'./build'` name the folder `build`. `rebuild/` and `build failed` do not.
fn last_as_path(name: &str, output: &str) -> Option<usize> {
    if name.is_empty() {
        return None;
    }
    let in_a_path = |letter: char| letter.is_alphanumeric() || "/._-".contains(letter);
    let mut starts = output.rmatch_indices(name).map(|(start, _)| start);
    starts.find(|start| {
        let before = output[..*start].trim_end_matches("./");
        let after = &output[start + name.len()..];
        !before.ends_with(in_a_path) && after.starts_with(['/', '\'', '"', '`', '’', ':'])
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_by_its_path_and_not_as_a_word() {
        let grant = Grant::Write("/work/build".into());
        for (output, is_named) in [
            ("cannot open /work/build/app", true),
            ("cannot open output file build/app", true),
            ("mkdir: './build': Read-only file system", true),
            ("build failed", false),
            ("cannot open rebuild/app", false),
            ("cannot open other/build/app", false),
        ] {
            let found = last_mention(&grant, output, "/work".as_ref());

            assert_eq!(found.is_some(), is_named, "{output}");
        }
    }
}
