//! Every git command of `publish`. They are plumbing: no work tree, index or branch of the user's changes.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use schema::secrets::redact_urls;
use schema::text::printable;
use tempfile::TempDir;

use super::File;

/// Signs the commit where git knows no user, as on a fresh CI runner.
const FALLBACK_COMMITTER: &str = "sandbox-matrix <sandbox-matrix@localhost>";

/// One branch of a remote repository.
pub struct Remote {
    /// A remote's name, a URL or a path.
    address: String,
    /// The branch's full ref.
    branch: String,
    /// A ref of our own, for what is fetched and made.
    scratch_ref: String,
    /// The repository to work in, unless the remote is one of the current repository's. Then that one is
    /// used, since its configuration may hold the login.
    scratch: Option<TempDir>,
}

impl Remote {
    pub fn open(address: &str, branch: &str) -> Result<Self> {
        let mut remote = Self {
            address: address.to_owned(),
            branch: format!("refs/heads/{branch}"),
            scratch_ref: format!("refs/sandbox-matrix/publish-{}", std::process::id()),
            scratch: None,
        };
        remote.git(&["version"])?;
        if remote.git(&["check-ref-format", &remote.branch]).is_err() {
            bail!("{} is no valid name for a branch", printable(branch));
        }
        if remote.git(&["remote", "get-url", "--", address]).is_err() {
            if !address.contains([':', '/']) && !std::path::Path::new(address).exists() {
                bail!(
                    "there is no remote named {} here; give --remote a name, a URL or a path",
                    printable(address)
                );
            }
            remote.scratch = Some(tempfile::tempdir().context("cannot make a scratch repository")?);
            remote.git(&["init", "--quiet", "--bare"])?;
        }
        Ok(remote)
    }

    /// Fetches the branch and returns its tip, or nothing if it does not exist yet.
    pub fn fetch(&self) -> Result<Option<String>> {
        let listed = self.git(&["ls-remote", "--", &self.address, &self.branch])?;
        if !listed
            .lines()
            .any(|line| line.split('\t').nth(1) == Some(&self.branch))
        {
            return Ok(None);
        }
        let refspec = format!("+{}:{}", self.branch, self.scratch_ref);
        let mut fetch = vec![
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-gc",
        ];
        // The tip is all that is needed, but a user's full clone must not become a shallow one.
        if self.scratch.is_some() || self.git(&["rev-parse", "--is-shallow-repository"])? == "true"
        {
            fetch.push("--depth=1");
        }
        fetch.extend(["--", &self.address, &refspec]);
        self.git(&fetch)?;
        self.git(&["rev-parse", &self.scratch_ref]).map(Some)
    }

    /// Makes a commit that puts `files` on top of `parent`, and returns its id.
    pub fn commit(&self, parent: Option<&str>, files: &[File], message: &str) -> Result<String> {
        let user = self
            .git(&[
                "-c",
                "user.useConfigOnly=true",
                "var",
                "GIT_COMMITTER_IDENT",
            ])
            .unwrap_or_default();
        let committer = user
            .rfind('>')
            .map_or(FALLBACK_COMMITTER, |end| &user[..=end]);
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut stream = format!("commit {}\ncommitter {committer} now\n", self.scratch_ref);
        stream += &data(&format!("{message}\n"));
        stream.extend(parent.map(|parent| format!("from {parent}\n")));
        stream.extend(
            files
                .iter()
                .map(|file| format!("M 100644 inline {}\n{}", file.path, data(&file.text))),
        );
        // Forced only onto the scratch ref, which may hold an attempt that lost.
        self.run(
            &["fast-import", "--quiet", "--force", "--date-format=now"],
            stream.as_bytes(),
        )?;
        self.git(&["rev-parse", &self.scratch_ref])
    }

    /// How many files a commit adds, and the paths that it changes in any other way.
    pub fn difference(&self, commit: &str) -> Result<(usize, Vec<String>)> {
        let paths = |filter| -> Result<Vec<String>> {
            let listed = self.git(&[
                "diff-tree",
                "-r",
                "-z",
                "--root",
                "--no-commit-id",
                "--name-only",
                filter,
                commit,
            ])?;
            Ok(listed.split_terminator('\0').map(str::to_owned).collect())
        };
        Ok((paths("--diff-filter=A")?.len(), paths("--diff-filter=a")?))
    }

    pub fn push(&self, commit: &str) -> Result<()> {
        let refspec = format!("{commit}:{}", self.branch);
        self.git(&[
            "push",
            "--quiet",
            "--no-follow-tags",
            "--",
            &self.address,
            &refspec,
        ])
        .map(drop)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        self.run(arguments, &[])
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        let mut command = Command::new("git");
        if let Some(scratch) = &self.scratch {
            command
                .env("GIT_DIR", scratch.path())
                .env_remove("GIT_WORK_TREE");
        }
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .context("cannot start git, which publish needs")?;
        // If git stops reading, its own message says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        let output = child.wait_with_output().context("cannot wait for git")?;
        if !output.status.success() {
            let message = redact_urls(&String::from_utf8_lossy(&output.stderr));
            let lines: Vec<_> = message
                .lines()
                .filter(|line| !line.is_empty())
                .map(printable)
                .collect();
            bail!("git {} failed:\n  {}", arguments[0], lines.join("\n  "));
        }
        Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end_matches('\n')
            .to_owned())
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        // A ref that stays behind only keeps some objects alive.
        let _ = self.git(&["update-ref", "-d", &self.scratch_ref]);
    }
}
