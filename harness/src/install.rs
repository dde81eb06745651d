//! Installs a pinned tool into the cache. Package managers only fetch and build; whatever starts the tool runs
//! in a lab. A folder gets its real name last, so a broken or interrupted install is never taken for a good one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use dialects::tool::{Package, Tool};
use lab::{Builder, Payload};

/// Starts a script with the Python beside it, wherever the folder is. Python reads the second line as a string.
const RELOCATABLE: &str =
    "#!/bin/sh\n'''exec' \"$(dirname -- \"$0\")/python3\" \"$0\" \"$@\"\n' '''\n";

pub fn install(tool: &Tool) -> Result<()> {
    let (package, version) = tool
        .package
        .as_ref()
        .zip(tool.version.as_ref())
        .context("it has no pinned package")?;
    let (cache, folder) = dialects::tool::cache()
        .zip(tool.folder())
        .context("set SANDBOX_MATRIX_TOOLS or HOME")?;
    let name = folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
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
    let made = fetch(package, version, &tool.program, &partial)
        .and_then(|()| finish(tool, &name, &partial));
    made.inspect_err(|_| drop(remove(&partial)))?;
    remove(&folder)?;
    fs::rename(&partial, &folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

fn fetch(package: &Package, version: &str, program: &str, into: &Path) -> Result<()> {
    let manager = |name: &str| {
        dialects::program::on_path(name).with_context(|| format!("{name} is not on PATH"))
    };
    match package {
        Package::Npm(name) => {
            let mut npm = Command::new(manager("npm")?);
            npm.args([
                "install",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--save-exact",
                "--prefix",
            ]);
            run(npm
                .arg(into)
                .arg(format!("{name}@{version}"))
                .current_dir(into))?;
        }
        Package::Pypi(name) => {
            // Every lab has the system's Python.
            let system = Some(PathBuf::from("/usr/bin/python3")).filter(|python| python.exists());
            run(Command::new(system.map_or_else(|| manager("python3"), Ok)?)
                .args(["-m", "venv"])
                .arg(into))?;
            let mut pip = Command::new(into.join("bin/python3"));
            pip.args(["-m", "pip", "install", "--quiet", "--prefer-binary"]);
            run(pip.arg(format!("{name}=={version}")).current_dir(into))?;
            let script = into.join("bin").join(program);
            let text = fs::read_to_string(&script)
                .with_context(|| format!("{name} has no program {program}"))?;
            // pip writes a prelude of three lines for a long path, and of one line otherwise.
            let prelude = if text.starts_with("#!/bin/sh") { 3 } else { 1 };
            fs::write(
                &script,
                text.split_inclusive('\n')
                    .skip(prelude)
                    .fold(RELOCATABLE.to_owned(), |all, line| all + line),
            )?;
        }
        Package::Cargo(name) => {
            // An optimised build takes several times as long, and confines no differently.
            let mut cargo = Command::new(manager("cargo")?);
            cargo
                .args([
                    "install",
                    "--quiet",
                    "--debug",
                    name,
                    "--version",
                    version,
                    "--root",
                ])
                .arg(into);
            run(cargo
                .env("CARGO_PROFILE_DEV_DEBUG", "0")
                .env_remove("CARGO_TARGET_DIR")
                .current_dir(into))?;
        }
    }
    Ok(())
}

/// Runs the tool's install script, and sees that it starts.
fn finish(tool: &Tool, name: &str, partial: &Path) -> Result<()> {
    let at = if cfg!(target_os = "linux") {
        Path::new(lab::PREFIX).join("tools").join(name)
    } else {
        partial.to_owned()
    };
    let within = |words: Vec<String>| -> Result<String> {
        if !cfg!(target_os = "linux") {
            let home = tempfile::tempdir()?;
            let mut command = Command::new(&words[0]);
            command
                .args(&words[1..])
                .env_clear()
                .env("HOME", home.path());
            let kept = ["PATH", "SystemRoot"].map(|name| Some((name, std::env::var_os(name)?)));
            return run(command
                .env("USERPROFILE", home.path())
                .envs(kept.into_iter().flatten()));
        }
        let mut lab = Builder::neutral(None)?;
        lab.bring_writable(partial, Some(&at))?;
        if matches!(tool.package, Some(Package::Npm(_))) {
            lab.bring_command(&["node".into()])?;
        }
        run(&mut lab.finish(Payload::Command(words), Vec::new()).command()?)
    };
    let shown = |path: &Path| at.join(path).to_string_lossy().into_owned();
    if let Some(script) = &tool.install_script {
        within(vec!["node".into(), shown(Path::new(script))])
            .context("its install script failed")?;
    }
    let program = tool
        .program_in(partial)
        .with_context(|| format!("the package has no program {}", tool.program))?;
    within(vec![
        shown(program.strip_prefix(partial)?),
        "--version".into(),
    ])
    .context("it does not start")
    .map(drop)
}

/// The version that a program of this machine prints, asked in a lab.
pub fn version_of(program: &str) -> Option<String> {
    let mut lab = Builder::neutral(None).ok()?;
    let words = lab
        .bring_command(&[program.into(), "--version".into()])
        .ok()?;
    dialects::program::version_in(
        &run(&mut lab
            .finish(Payload::Command(words), Vec::new())
            .command()
            .ok()?)
        .ok()?,
    )
}

fn run(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program())
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start {program}"))?;
    let text = [output.stdout, output.stderr]
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .join("\n");
    ensure!(
        output.status.success(),
        "{program} failed ({})\n{}",
        output.status,
        schema::secrets::tail(&text)
    );
    Ok(text)
}
