//! The names that one module defines, imports and mentions.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, UseTree, Visibility};

/// A path as it is written, such as `["super", "os", "open"]`.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Names {
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    pub mentions: Vec<Segments>,
    /// Variables of the item being read. They hide items of the same name.
    variables: Vec<String>,
}

pub struct Definition {
    pub name: String,
    pub private: bool,
}

pub struct Import {
    /// The name that it brings in. A glob has none.
    pub name: Option<String>,
    pub path: Segments,
    pub private: bool,
}

impl Names {
    pub fn of(items: &[Item]) -> Self {
        let mut names = Self::default();
        for item in items {
            names.variables.clear();
            names.define(item);
            names.visit_item(item);
        }
        names
    }

    pub fn mentions_crate(&self, name: &str) -> bool {
        self.imports.iter().any(|import| import.path[0] == name)
            || self
                .mentions
                .iter()
                .any(|path| path.len() > 1 && path[0] == name)
    }

    fn define(&mut self, item: &Item) {
        match item {
            Item::Const(item) => self.define_name(&item.ident, &item.vis),
            Item::Enum(item) => self.define_name(&item.ident, &item.vis),
            Item::Fn(item) => self.define_name(&item.sig.ident, &item.vis),
            Item::Static(item) => self.define_name(&item.ident, &item.vis),
            Item::Struct(item) => self.define_name(&item.ident, &item.vis),
            Item::Trait(item) => self.define_name(&item.ident, &item.vis),
            Item::Type(item) => self.define_name(&item.ident, &item.vis),
            Item::Union(item) => self.define_name(&item.ident, &item.vis),
            Item::Macro(item) => self.define_by_macro(item),
            _ => {}
        }
    }

    fn define_name(&mut self, name: &Ident, visibility: &Visibility) {
        self.definitions.push(Definition {
            name: name.to_string(),
            private: matches!(visibility, Visibility::Inherited),
        });
    }

    /// A call such as `named_enum! { State { .. } }` is taken to define the first name in it.
    fn define_by_macro(&mut self, item: &syn::ItemMacro) {
        let mut name = item.ident.clone();
        for token in item.mac.tokens.clone() {
            if let TokenTree::Ident(word) = token {
                name.get_or_insert(word);
            }
        }
        if let Some(name) = name {
            self.define_name(&name, &Visibility::Public(Default::default()));
        }
    }

    fn import(&mut self, tree: &UseTree, mut path: Segments, private: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, private);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.import(tree, path.clone(), private);
                }
                return;
            }
            UseTree::Name(leaf) if leaf.ident == "self" => path.last().cloned(),
            UseTree::Name(leaf) => {
                path.push(leaf.ident.to_string());
                Some(leaf.ident.to_string())
            }
            UseTree::Rename(leaf) => {
                path.push(leaf.ident.to_string());
                Some(leaf.rename.to_string())
            }
            UseTree::Glob(_) => None,
        };
        self.imports.push(Import {
            name,
            path,
            private,
        });
    }

    fn mention(&mut self, path: Segments) {
        let is_variable = path.len() == 1 && self.variables.contains(&path[0]);
        if !path.is_empty() && !is_variable {
            self.mentions.push(path);
        }
    }

    /// Finds the paths in the arguments of a macro or an attribute, which syn leaves unparsed.
    fn mention_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(word) if punctuation == "::" => path.push(word.to_string()),
                TokenTree::Ident(word) => {
                    self.mention(std::mem::take(&mut path));
                    let is_member = punctuation == ".";
                    if !is_member {
                        path.push(word.to_string());
                    }
                }
                TokenTree::Group(group) => self.mention_tokens(group.stream()),
                TokenTree::Literal(text) => self.mention_quoted(&text.to_string()),
            }
            punctuation.clear();
        }
        self.mention(path);
    }

    /// serde takes the paths of functions as strings.
    fn mention_quoted(&mut self, literal: &str) {
        let text = literal.trim_matches('"');
        if text.starts_with("crate::") || text.starts_with("super::") {
            self.mention(text.split("::").map(str::to_owned).collect());
        }
    }
}

impl Visit<'_> for Names {
    /// A child module has names of its own.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    /// `pub(super)` holds a path, and uses nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_test_only(&item.attrs) {
            let private = matches!(item.vis, Visibility::Inherited);
            self.import(&item.tree, Segments::new(), private);
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !is_test_only(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.variables.clear();
        if !is_test_only(&item.attrs) {
            visit::visit_impl_item_fn(self, item);
        }
    }

    /// The value comes first: in `let mounts = mounts()` the call is not of the variable.
    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(value) = &local.init {
            self.visit_local_init(value);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.push(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(
            path.segments
                .iter()
                .map(|step| step.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.mention_tokens(call.tokens.clone());
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if let syn::Meta::List(list) = &attribute.meta {
            self.mention_tokens(list.tokens.clone());
        }
    }
}

pub fn is_test_only(attributes: &[Attribute]) -> bool {
    for attribute in attributes {
        if let syn::Meta::List(list) = &attribute.meta
            && list.path.is_ident("cfg")
        {
            let condition = list.tokens.to_string().replace(' ', "");
            if condition == "test" || condition.starts_with("all(test,") {
                return true;
            }
        }
    }
    false
}
