//! Follows a path through imports and re-exports to the module that defines its item.

use std::collections::BTreeSet;

use crate::source::{Crate, ModuleId, ROOT};

/// One module's use of an item that another defines.
pub struct Dependency {
    pub from: ModuleId,
    pub to: ModuleId,
    pub item: String,
}

pub fn dependencies(source: &Crate) -> Vec<Dependency> {
    let mut resolver = Resolver {
        source,
        in_progress: BTreeSet::new(),
        in_path_of_glob: false,
    };
    let mut found = Vec::new();
    for (from, module) in source.modules.iter().enumerate() {
        let mut paths: BTreeSet<_> = module.names.mentions.iter().collect();
        for import in &module.names.imports {
            if import.private {
                paths.insert(&import.path);
            }
        }
        for path in paths {
            for Item { module: to, name } in resolver.follow(from, path).items {
                if module.shares_a_system_with(&source.modules[to]) {
                    found.push(Dependency {
                        from,
                        to,
                        item: name,
                    });
                }
            }
        }
    }
    found
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    module: ModuleId,
    name: String,
}

/// What a name stands for. It can be several things: a module and a function, or an item for each
/// system. A name from another crate stands for nothing.
#[derive(Default)]
struct Meanings {
    modules: BTreeSet<ModuleId>,
    items: BTreeSet<Item>,
}

impl Meanings {
    fn add(&mut self, other: Self) {
        self.modules.extend(other.modules);
        self.items.extend(other.items);
    }
}

struct Resolver<'a> {
    source: &'a Crate,
    /// The imports being followed, each as its module and its place there. Globs can form loops.
    in_progress: BTreeSet<(ModuleId, usize)>,
    /// A glob's own path is not sought through other globs, or every order of them would be tried.
    in_path_of_glob: bool,
}

impl Resolver<'_> {
    fn follow(&mut self, from: ModuleId, path: &[String]) -> Meanings {
        let mut found = Meanings::default();
        found.modules.insert(from);
        for name in path {
            // A path goes on through a type, as in `Row::new`, but not through a function.
            found
                .items
                .retain(|item| item.name.starts_with(char::is_uppercase));
            for module in std::mem::take(&mut found.modules) {
                found.add(self.look_up(module, name, from));
            }
        }
        found
    }

    fn look_up(&mut self, module: ModuleId, name: &str, asker: ModuleId) -> Meanings {
        let modules = &self.source.modules;
        let mut found = Meanings::default();
        match name {
            "crate" => found.modules.extend([ROOT]),
            "self" => found.modules.extend([module]),
            "super" => found.modules.extend(modules[module].parent),
            _ => {
                for (id, child) in modules.iter().enumerate() {
                    if child.parent == Some(module) && child.path.last().unwrap() == name {
                        found.modules.insert(id);
                    }
                }
                found.add(self.look_up_item(module, name, asker));
            }
        }
        found
    }

    fn look_up_item(&mut self, module: ModuleId, name: &str, asker: ModuleId) -> Meanings {
        let modules = &self.source.modules;
        let names = &modules[module].names;
        let sees_private = modules[asker].path.starts_with(&modules[module].path);
        let mut found = Meanings::default();
        let mut hides_globs = false;
        for definition in &names.definitions {
            if definition.name == name && (sees_private || !definition.private) {
                let name = name.to_owned();
                found.items.insert(Item { module, name });
                hides_globs = true;
            }
        }
        let mut globs = Vec::new();
        for (place, import) in names.imports.iter().enumerate() {
            if import.private && !sees_private {
                continue;
            }
            if import.name.is_none() {
                globs.push(place);
            } else if import.name.as_deref() == Some(name) {
                found.add(self.through_import(module, place, name));
                hides_globs = true;
            }
        }
        if !hides_globs && !self.in_path_of_glob {
            for place in globs {
                found.add(self.through_import(module, place, name));
            }
        }
        found
    }

    fn through_import(&mut self, module: ModuleId, place: usize, name: &str) -> Meanings {
        if !self.in_progress.insert((module, place)) {
            return Meanings::default();
        }
        let import = &self.source.modules[module].names.imports[place];
        let outer = self.in_path_of_glob;
        self.in_path_of_glob |= import.name.is_none();
        let mut found = self.follow(module, &import.path);
        self.in_path_of_glob = outer;
        if import.name.is_none() {
            for origin in std::mem::take(&mut found).modules {
                found.add(self.look_up(origin, name, module));
            }
        }
        self.in_progress.remove(&(module, place));
        found
    }
}
