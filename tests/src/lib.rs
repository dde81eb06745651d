//! Support for the end-to-end tests. It starts one program only, the harness, and never lets that touch the
//! real machine: a probe, a seeder or `--host` can be reached only through [`Lab`].

mod result;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub use result::{Ran, Row};

/// The folder of the two binaries, freshly built in this test's own profile.
pub fn binaries() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = std::env::current_exe()
            .unwrap()
            .ancestors()
            .nth(2)
            .unwrap()
            .to_owned();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--quiet", "--workspace", "--bins"])
            .current_dir(checkout());
        // Naming a test gives the dependencies the features that they have under `cargo test`, so none is built twice.
        cargo.arg(if folder.ends_with("release") {
            "--release"
        } else {
            "--test=generated"
        });
        assert!(
            cargo.status().unwrap().success(),
            "the binaries do not build"
        );
        folder
    })
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The cache folder into which `scripts/test` installs pinned tools.
pub fn tools() -> PathBuf {
    let folder = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let base =
        || folder("XDG_CACHE_HOME").unwrap_or_else(|| folder("HOME").unwrap().join(".cache"));
    folder("SANDBOX_MATRIX_TOOLS").unwrap_or_else(|| base().join("sandbox-matrix/tools"))
}

/// The system's programs and the unpacked ones. Nothing under the contributor's home is on it.
fn search_path() -> String {
    format!(
        "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:{}",
        tools().join("system/bin").display()
    )
}

/// Whether every program is installed. If one is not, the test is skipped; in CI it fails.
pub fn have(programs: &[&str]) -> bool {
    let installs = tools()
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|install| install.path());
    let mut folders: Vec<_> = installs
        .flat_map(|install| [install.join("bin"), install.join("node_modules/.bin")])
        .collect();
    folders.extend(std::env::split_paths(&search_path()));
    let missing = programs
        .iter()
        .find(|program| !folders.iter().any(|folder| folder.join(program).exists()));
    missing.is_none_or(|program| skip(&format!("{program} is not installed")))
}

/// Whether the tests run as root, which the lab without a user namespace needs.
pub fn have_root() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().any(|line| line.starts_with("Uid:\t0\t0\t")) || skip("it needs root")
}

/// Whether slirp4netns can give a sandbox a network in the lab.
pub fn have_slirp() -> bool {
    let usable = || {
        in_lab("[ -r /dev/net/tun ] && [ -w /dev/net/tun ] && echo usable")
            .stdout
            .contains("usable")
    };
    have(&["slirp4netns", "ip"]) && (usable() || skip("this user may not open /dev/net/tun"))
}

fn skip(reason: &str) -> bool {
    assert!(
        std::env::var_os("CI").is_none(),
        "{reason}, and CI skips nothing"
    );
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Written directly, since the test runner hides what a passing test prints.
    std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("skipped {test}: {reason}\n").as_bytes(),
    )
    .unwrap();
    false
}

/// The harness, with an environment of its own and a home that does not exist.
pub fn harness(arguments: &[impl AsRef<OsStr>]) -> Command {
    let own: Vec<_> = arguments
        .iter()
        .map(AsRef::as_ref)
        .take_while(|word| *word != "--")
        .collect();
    let touches_host = |word: &&OsStr| {
        *word == "--host" || word.to_string_lossy().starts_with("internal-") || *word == "seal"
    };
    assert!(
        !own.iter().any(touches_host),
        "this would touch the real machine; run it in a Lab"
    );
    let mut command = Command::new(binaries().join("sandbox-matrix"));
    command
        .args(arguments)
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::null());
    command
        .env("PATH", search_path())
        .env("HOME", "/home/tester")
        .env("SANDBOX_MATRIX_TOOLS", tools());
    command
}

/// Runs the harness. `check` and `run` build their own labs: root's when the tests run as root.
pub fn matrix(arguments: &[impl AsRef<OsStr>]) -> Ran {
    Ran::of(&mut harness(arguments))
}

/// Measures a wrapper, given as words, and gives its row.
pub fn check(wrapper: &[&str]) -> Row {
    matrix(&[&["check", "--format", "json", "--"], wrapper].concat()).last_row()
}

/// A synthetic host, on which a script may do anything: the user is `dev`, the home is `/home/dev`, the working
/// folder is `~/project`, and both binaries are on `PATH`. Programs that the script names are brought in.
#[derive(Default)]
pub struct Lab(Vec<String>);

impl Lab {
    /// Adds a flag of `sandbox-matrix lab`, such as `--expose`, `--writable`, `--env` or `--egress`.
    pub fn with(mut self, flag: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.extend([
            flag.to_owned(),
            value.as_ref().to_string_lossy().into_owned(),
        ]);
        self
    }

    pub fn command(&self, script: &str) -> Command {
        let flags = self.0.iter().map(String::as_str);
        harness(
            &["lab"]
                .into_iter()
                .chain(flags)
                .chain(["--", "bash", "-c", script])
                .collect::<Vec<_>>(),
        )
    }

    pub fn run(&self, script: &str) -> Ran {
        Ran::of(&mut self.command(script))
    }
}

/// Runs a bash script in a fresh lab.
pub fn in_lab(script: &str) -> Ran {
    Lab::default().run(script)
}
