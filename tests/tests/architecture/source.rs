//! Reads a crate into its tree of modules.

use std::fs;
use std::path::{Path, PathBuf};

use syn::{Item, ItemMod};

use crate::names::{Names, is_test_only};
use crate::systems;

/// A module's place in [`Crate::modules`].
pub type ModuleId = usize;

pub const ROOT: ModuleId = 0;

pub struct Crate {
    pub modules: Vec<Module>,
    checkout: PathBuf,
}

pub struct Module {
    /// Such as `["crate", "os", "linux"]`.
    pub path: Vec<String>,
    /// From the checkout.
    pub file: PathBuf,
    pub parent: Option<ModuleId>,
    pub names: Names,
    systems: Vec<&'static str>,
}

impl Module {
    pub fn shares_a_system_with(&self, other: &Self) -> bool {
        self.systems
            .iter()
            .any(|system| other.systems.contains(system))
    }
}

impl Crate {
    pub fn read(checkout: &Path, root_file: &Path) -> Self {
        let mut source = Self {
            modules: Vec::new(),
            checkout: checkout.to_owned(),
        };
        let items = source.parse(root_file);
        let root = Module {
            path: vec!["crate".to_owned()],
            file: root_file.to_owned(),
            parent: None,
            systems: systems::ALL.to_vec(),
            names: Names::of(&items),
        };
        source.add(root, &items, root_file.parent().unwrap());
        source
    }

    fn parse(&self, file: &Path) -> Vec<Item> {
        let text = match fs::read_to_string(self.checkout.join(file)) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {}: {error}", file.display()),
        };
        match syn::parse_file(&text) {
            Ok(parsed) => parsed.items,
            Err(error) => panic!("cannot parse {}: {error}", file.display()),
        }
    }

    /// Adds a module and its descendants, whose files lie in `folder`.
    fn add(&mut self, module: Module, items: &[Item], folder: &Path) {
        let id = self.modules.len();
        self.modules.push(module);
        for item in items {
            if let Item::Mod(child) = item
                && !is_test_only(&child.attrs)
            {
                self.add_child(id, child, folder);
            }
        }
    }

    fn add_child(&mut self, parent: ModuleId, child: &ItemMod, parent_folder: &Path) {
        let name = child.ident.to_string();
        let folder = parent_folder.join(&name);
        let file = if child.content.is_some() {
            self.modules[parent].file.clone()
        } else if self.checkout.join(&folder).join("mod.rs").exists() {
            folder.join("mod.rs")
        } else {
            folder.with_extension("rs")
        };
        let items = match &child.content {
            Some((_, items)) => items.clone(),
            None => self.parse(&file),
        };
        let mut path = self.modules[parent].path.clone();
        path.push(name);
        let mut systems = self.modules[parent].systems.clone();
        systems.retain(|system| systems::is_compiled_for(system, &child.attrs));
        let module = Module {
            path,
            file,
            parent: Some(parent),
            systems,
            names: Names::of(&items),
        };
        self.add(module, &items, &folder);
    }
}
