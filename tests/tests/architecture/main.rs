//! Holds the workspace to its layout: no import cycles, and clap only behind the command lines.
//!
//! Every module is read, whichever system it is compiled for. A module depends on the file that
//! defines an item which it imports or names. `mod x;`, a re-export and test code add nothing.

mod cycles;
mod names;
mod resolve;
mod source;
mod systems;

use std::fs;
use std::path::{Path, PathBuf};

use source::Crate;

/// The files and folders that may name clap, without `.rs`.
const COMMAND_LINES: [&str; 5] = [
    "harness/src/cli",
    "harness/src/commands",
    "harness/src/lib",
    "probe/src/cli",
    "probe/src/lib",
];

fn workspace() -> Vec<Crate> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let manifest = fs::read_to_string(checkout.join("Cargo.toml")).unwrap();
    let manifest: toml::Table = manifest.parse().unwrap();
    let mut crates = Vec::new();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        let folder = Path::new(member.as_str().unwrap());
        crates.push(Crate::read(checkout, &folder.join("src/lib.rs")));
        let program = folder.join("src/main.rs");
        if checkout.join(&program).exists() {
            crates.push(Crate::read(checkout, &program));
        }
    }
    crates
}

fn files_that_name_clap(source: &Crate) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for module in &source.modules {
        if module.names.mentions_crate("clap") {
            files.push(module.file.clone());
        }
    }
    files
}

#[test]
fn no_file_is_in_an_import_cycle() {
    let found: Vec<_> = workspace().iter().flat_map(cycles::of_files).collect();
    assert!(found.is_empty(), "\n{}", cycles::describe(&found));
}

#[test]
fn no_sibling_modules_import_each_other() {
    let found: Vec<_> = workspace().iter().flat_map(cycles::of_siblings).collect();
    assert!(found.is_empty(), "\n{}", cycles::describe(&found));
}

#[test]
fn only_the_command_lines_name_clap() {
    let mut strays = Vec::new();
    for file in workspace().iter().flat_map(files_that_name_clap) {
        let module = file.with_extension("");
        if !COMMAND_LINES.iter().any(|place| module.starts_with(place)) {
            strays.push(file);
        }
    }
    assert!(strays.is_empty(), "these name clap: {strays:#?}");
}

/// The rules above, on crates whose answers are known.
mod made_up_crates {
    use super::*;

    fn crate_of(files: &[(&str, &str)]) -> Crate {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Crate::read(folder.path(), Path::new("lib.rs"))
    }

    /// `b.rs` imports from `a.rs`, so there is a cycle exactly when `a.rs` depends on `b.rs`.
    fn crate_where_a_says(text: &str) -> Crate {
        crate_of(&[
            (
                "lib.rs",
                "mod a; mod b; pub use b::B as Alias; pub use b::*;",
            ),
            ("a.rs", &format!("pub struct A; {text}")),
            (
                "b.rs",
                "use crate::a::A; pub struct B; pub fn make() {} define! { Made {} }",
            ),
        ])
    }

    #[test]
    fn every_way_of_naming_an_item_closes_a_cycle() {
        for text in [
            "use crate::b::B;",
            "use super::{b::{B as Other}};",
            "use crate::Alias;",
            "use crate::make;",
            "use crate::Made;",
            "use crate::b; fn f() { b::make() }",
            "use crate::b::{self}; fn f(_: b::B) {}",
            "use crate::b::*; fn f() { make() }",
            "pub use crate::b::B; fn f(_: B) {}",
            "fn f() { use crate::b::make; }",
            "fn f() { crate::b::B::new(); }",
            "fn f() { println!(\"{}\", [super::b::make()]); }",
            "#[serde(default = \"crate::b::make\")] struct S;",
            "#[cfg(windows)] mod inner { use super::super::b::B; }",
        ] {
            let found = cycles::of_files(&crate_where_a_says(text));
            assert_eq!(found.len(), 1, "{text}");
            assert_eq!(found[0].members(), ["a.rs", "b.rs"], "{text}");
        }
    }

    #[test]
    fn re_exports_tests_and_local_names_close_no_cycle() {
        for text in [
            "pub use crate::b::B;",
            "pub(crate) use crate::b::*;",
            "#[cfg(test)] mod tests { use crate::b::B; }",
            "#[cfg(all(test, unix))] mod tests { use crate::b::B; }",
            "use crate::b::*; fn f(make: u8) -> u8 { make }",
            "use crate::b::*; fn f() { println!(\"{}\", it.make()) }",
            "use other::b::B;",
        ] {
            let found = cycles::of_files(&crate_where_a_says(text));
            assert!(found.is_empty(), "{text}\n{}", cycles::describe(&found));
        }
    }

    #[test]
    fn a_parent_that_uses_a_child_which_imports_from_it_is_a_cycle() {
        let source = crate_of(&[
            (
                "lib.rs",
                "mod run; pub use run::run; struct Shared; fn f() { run() }",
            ),
            ("run.rs", "use super::Shared; pub fn run() {}"),
        ]);

        let printed = cycles::describe(&cycles::of_files(&source));

        assert!(printed.contains("lib.rs -> run.rs: run\n"), "{printed}");
        assert!(printed.contains("run.rs -> lib.rs: Shared\n"), "{printed}");
    }

    #[test]
    fn modules_of_different_systems_cannot_depend_on_each_other() {
        for (condition, cycles) in [("windows", 0), ("not(target_os = \"linux\")", 1)] {
            let source = crate_of(&[
                (
                    "lib.rs",
                    &format!("#[cfg(unix)] mod a; #[cfg({condition})] mod b;"),
                ),
                ("a.rs", "use crate::b::B; pub struct A;"),
                ("b.rs", "use crate::a::A; pub struct B;"),
            ]);
            assert_eq!(cycles::of_files(&source).len(), cycles, "{condition}");
        }
    }

    #[test]
    fn siblings_are_in_a_cycle_through_their_descendants() {
        let source = crate_of(&[
            ("lib.rs", "mod a; mod b; mod c;"),
            ("a/mod.rs", "pub mod high; pub mod low;"),
            ("a/high.rs", "use crate::b::B; pub struct High;"),
            ("a/low.rs", "pub struct Low;"),
            ("b.rs", "use crate::a::low::Low; pub struct B;"),
            ("c.rs", "use crate::a::high::High;"),
        ]);

        let found = cycles::of_siblings(&source);

        assert!(cycles::of_files(&source).is_empty());
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].members(), ["crate::a", "crate::b"]);
    }

    #[test]
    fn clap_is_found_in_an_import_a_derive_and_a_type() {
        let source = crate_of(&[
            ("lib.rs", "mod a; mod b; mod c; mod d;"),
            ("a.rs", "use clap::Args;"),
            ("b.rs", "#[derive(clap::Args)] struct B;"),
            ("c.rs", "fn f(_: clap::Command) {}"),
            ("d.rs", "/// Knows nothing of clap::Args.\nstruct D;"),
        ]);

        assert_eq!(
            files_that_name_clap(&source),
            ["a.rs", "b.rs", "c.rs"].map(PathBuf::from)
        );
    }
}
