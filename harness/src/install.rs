//! Installs a pinned tool into the cache. Package managers only fetch and build; whatever starts
//! the tool runs in a lab. A folder gets its real name last, so a broken or interrupted install is
//! never taken for a good one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use dialects::program;
use dialects::tool::{self, Package, Tool};
use lab::{Builder, Payload};

/// Starts a script with the Python beside it, wherever the folder is. Python reads the second line
/// as a string.
const RELOCATABLE: &str =
    "#!/bin/sh\n'''exec' \"$(dirname -- \"$0\")/python3\" \"$0\" \"$@\"\n' '''\n";
/// Every lab has it.
const SYSTEM_PYTHON: &str = "/usr/bin/python3";

pub fn install(tool: &Tool) -> Result<()> {
    let (Some(cache), Some(folder)) = (tool::cache(), tool.folder()) else {
        bail!("set SANDBOX_MATRIX_TOOLS or HOME");
    };
    let name = file_name(&folder);
    let work = cache.join(".partial");
    fs::create_dir_all(&work).with_context(|| format!("cannot create {}", work.display()))?;
    let lock = fs::File::create(work.join(format!("{name}.lock")))?;
    lock.lock()?;
    if tool.pinned().is_some() {
        return Ok(());
    }
    let partial = work.join(&name);
    remove(&partial)?;
    fs::create_dir(&partial)?;
    if let Err(error) = fetch(tool, &partial).and_then(|()| finish(tool, &partial)) {
        let _ = remove(&partial);
        return Err(error);
    }
    remove(&folder)?;
    fs::rename(&partial, &folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

fn fetch(tool: &Tool, into: &Path) -> Result<()> {
    let (Some(package), Some(version)) = (&tool.package, &tool.version) else {
        bail!("it has no pinned package");
    };
    match package {
        Package::Npm(name) => fetch_from_npm(name, version, into),
        Package::Cargo(name) => build_crate(name, version, into),
        Package::Pypi(name) => {
            fetch_from_pypi(name, version, into)?;
            make_relocatable(&into.join("bin").join(&tool.program))
                .with_context(|| format!("{name} has no program {}", tool.program))
        }
    }
}

fn package_manager(name: &str) -> Result<PathBuf> {
    program::on_path(name).with_context(|| format!("{name} is not on PATH"))
}

fn fetch_from_npm(name: &str, version: &str, into: &Path) -> Result<()> {
    let mut npm = Command::new(package_manager("npm")?);
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund"]);
    npm.args(["--save-exact", "--prefix"]).arg(into);
    run(npm.arg(format!("{name}@{version}")).current_dir(into))?;
    Ok(())
}

fn fetch_from_pypi(name: &str, version: &str, into: &Path) -> Result<()> {
    let python = if Path::new(SYSTEM_PYTHON).exists() {
        SYSTEM_PYTHON.into()
    } else {
        package_manager("python3")?
    };
    run(Command::new(python).args(["-m", "venv"]).arg(into))?;
    let mut pip = Command::new(into.join("bin/python3"));
    pip.args(["-m", "pip", "install", "--quiet", "--prefer-binary"]);
    run(pip.arg(format!("{name}=={version}")).current_dir(into))?;
    Ok(())
}

fn make_relocatable(script: &Path) -> Result<()> {
    let text = fs::read_to_string(script)?;
    // pip writes a prelude of three lines for a long path, and of one line otherwise.
    let prelude = if text.starts_with("#!/bin/sh") { 3 } else { 1 };
    let code: String = text.split_inclusive('\n').skip(prelude).collect();
    Ok(fs::write(script, format!("{RELOCATABLE}{code}"))?)
}

fn build_crate(name: &str, version: &str, into: &Path) -> Result<()> {
    let mut cargo = Command::new(package_manager("cargo")?);
    // An optimised build takes several times as long, and confines no differently.
    cargo.args(["install", "--quiet", "--debug", name, "--version", version]);
    cargo.arg("--root").arg(into).current_dir(into);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0");
    run(cargo.env_remove("CARGO_TARGET_DIR"))?;
    Ok(())
}

/// Runs the tool's install script, and sees that it starts.
fn finish(tool: &Tool, partial: &Path) -> Result<()> {
    let staged = Staged::new(tool, partial);
    if let Some(script) = &tool.install_script {
        staged
            .run(vec!["node".into(), staged.word_for(script.as_ref())])
            .context("its install script failed")?;
    }
    let program = tool
        .program_in(partial)
        .with_context(|| format!("the package has no program {}", tool.program))?;
    let program = staged.word_for(program.strip_prefix(partial)?);
    staged
        .run(vec![program, "--version".into()])
        .context("it does not start")?;
    Ok(())
}

/// An unfinished install, in which commands can run.
struct Staged<'a> {
    tool: &'a Tool,
    partial: &'a Path,
    /// Where those commands see it.
    at: PathBuf,
}

impl<'a> Staged<'a> {
    fn new(tool: &'a Tool, partial: &'a Path) -> Self {
        let at = if cfg!(target_os = "linux") {
            let tools = Path::new(lab::PREFIX).join("tools");
            tools.join(file_name(partial))
        } else {
            partial.to_owned()
        };
        Self { tool, partial, at }
    }

    fn word_for(&self, relative: &Path) -> String {
        self.at.join(relative).to_string_lossy().into_owned()
    }

    fn run(&self, words: Vec<String>) -> Result<String> {
        if !cfg!(target_os = "linux") {
            return run_in_scratch_home(&words);
        }
        let mut lab = Builder::neutral(None)?;
        lab.bring_writable(self.partial, Some(&self.at))?;
        if matches!(self.tool.package, Some(Package::Npm(_))) {
            lab.bring_command(&["node".into()])?;
        }
        run_in(lab, words)
    }
}

/// The version that a program of this machine prints, asked in a lab.
pub fn version_of(program: &str) -> Option<String> {
    let mut lab = Builder::neutral(None).ok()?;
    let words = [program.into(), "--version".into()];
    let words = lab.bring_command(&words).ok()?;
    program::version_in(&run_in(lab, words).ok()?)
}

fn run_in(lab: Builder, words: Vec<String>) -> Result<String> {
    run(&mut lab.finish(Payload::Command(words), Vec::new()).command()?)
}

/// For a system that has no lab.
fn run_in_scratch_home(words: &[String]) -> Result<String> {
    let home = tempfile::tempdir()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env_clear();
    for name in ["HOME", "USERPROFILE"] {
        command.env(name, home.path());
    }
    for name in ["PATH", "SystemRoot"] {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
    run(&mut command)
}

/// Gives all that the command printed.
fn run(command: &mut Command) -> Result<String> {
    let program = file_name(command.get_program().as_ref());
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start {program}"))?;
    let printed = [output.stdout, output.stderr].join(&b'\n');
    let text = String::from_utf8_lossy(&printed).into_owned();
    ensure!(
        output.status.success(),
        "{program} failed ({})\n{}",
        output.status,
        schema::secrets::tail(&text)
    );
    Ok(text)
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
