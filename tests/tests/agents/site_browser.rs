//! The site in headless Chromium. This builds two sites and runs `tests/browser/*.test.cjs` on them, in a lab.

#![cfg(target_os = "linux")]

use crate::invented;
use crate::invented::{Ended, matrix};
use support::{Lab, Ran};

fn in_chromium(script: &str) {
    // playwright-core comes with `tests/browser/install`.
    if !support::have(&["chromium", "node", "playwright-core"]) {
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let sites = root.path().join("sites");
    invented::story(&root.path().join("story"));
    invented::hostile(&root.path().join("hostile"));
    for name in ["story", "hostile"] {
        Ran::of(
            matrix()
                .arg("site")
                .arg(root.path().join(name))
                .arg("--out")
                .arg(sites.join(name)),
        )
        .ok();
    }

    let scripts = support::checkout().join("tests/browser");
    let mut lab = Lab::default().with("--env", format!("SITES={}", sites.display()));
    // Debian's launcher script for Chromium reads its flags from /etc.
    let system = ["/etc/chromium.d".into(), "/etc/fonts".into()];
    for folder in [sites, scripts.clone(), support::tools().join("browser")]
        .into_iter()
        .chain(system)
    {
        lab = if folder.exists() {
            lab.with("--expose", folder)
        } else {
            lab
        };
    }
    // Every lab has the cache of tools at the same place.
    let lab = lab.with(
        "--env",
        "NODE_PATH=/opt/sandbox-lab/tools/browser/node_modules",
    );
    let lab = lab.with(
        "--env",
        format!("SCRIPT={}", scripts.join(script).display()),
    );
    let output = lab
        .run(r#"CHROMIUM=$(command -v chromium) node --test --test-reporter=tap "$SCRIPT""#)
        .ok();
    assert!(
        output.contains("\nok 2 - ") && output.contains("# fail 0"),
        "{output}"
    );
}

#[test]
fn a_visitor_filters_sorts_drills_down_and_compares() {
    in_chromium("use.test.cjs");
}

#[test]
fn every_page_is_linked_accessible_and_inert() {
    in_chromium("pages.test.cjs");
}
