//! The site in headless Chromium. This builds two sites and runs `tests/browser` on them, in a lab.

use std::path::Path;

use support::{Lab, Scratch, checkout, have, invented, tools};

fn passes_in_chromium(script: &str) {
    if !have(&["chromium", "node", "playwright-core"]) {
        return;
    }
    let scratch = Scratch::default();
    invented::story(&scratch.path("story"));
    invented::hostile(&scratch.path("hostile"));
    scratch.matrix("site story --out sites/story").exits(0);
    scratch.matrix("site hostile --out sites/hostile").exits(0);
    let scripts = checkout().join("tests/browser");
    let mut lab = Lab::default()
        .with("--expose", scratch.path("sites"))
        .with("--expose", &scripts)
        .with("--expose", tools().join("browser"))
        .env("SITES", scratch.path("sites"))
        .env("SCRIPT", scripts.join(script))
        // Every lab has the cache of tools at the same place.
        .env("NODE_PATH", "/opt/sandbox-lab/tools/browser/node_modules");
    // Debian's launcher script for Chromium reads its flags from /etc.
    for folder in ["/etc/chromium.d", "/etc/fonts"] {
        if Path::new(folder).exists() {
            lab = lab.with("--expose", folder);
        }
    }

    let ran =
        lab.run(r#"CHROMIUM=$(command -v chromium) node --test --test-reporter=tap "$SCRIPT""#);

    ran.exits(0).prints("\nok 2 - ").prints("# fail 0");
}

#[test]
fn a_visitor_filters_sorts_drills_down_and_compares() {
    passes_in_chromium("use.test.cjs");
}

#[test]
fn every_page_is_linked_accessible_and_inert() {
    passes_in_chromium("pages.test.cjs");
}
