//! The modules of this crate import each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;
use syn::visit::{self, Visit};
use walkdir::WalkDir;

/// From the top down. A room may import only from those after it.
const ROOMS: [&str; 3] = ["drafting", "record", "infer"];

/// The segments of a path. A module's path starts below the crate's root.
type Segments = Vec<String>;

/// The paths that one file names.
#[derive(Default)]
struct Source {
    /// Each name that a `use` brings in, with the path that it stands for.
    aliases: BTreeMap<String, Segments>,
    paths: Vec<Segments>,
    /// How many inline modules, such as `mod tests { … }`, are open.
    depth: usize,
}

impl Source {
    fn parse(text: &str) -> Source {
        let mut source = Source::default();
        source.visit_file(&syn::parse_file(text).expect("valid Rust"));
        source
    }

    /// Notes a path as the top level of the file would write it.
    fn add(&mut self, path: &[String]) -> Segments {
        let inside_file = path.iter().take(self.depth).take_while(|segment| *segment == "super").count();
        self.paths.push(path[inside_file..].to_vec());
        path[inside_file..].to_vec()
    }

    fn add_use(&mut self, tree: &syn::UseTree, before: &[String]) {
        let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        let (name, path) = match tree {
            syn::UseTree::Path(path) => return self.add_use(&path.tree, &with(&path.ident)),
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(tree, before));
            }
            syn::UseTree::Glob(_) => ("*".to_owned(), before.to_vec()),
            syn::UseTree::Name(it) if it.ident == "self" => {
                (before[before.len() - 1].clone(), before.to_vec())
            }
            syn::UseTree::Name(it) => (it.ident.to_string(), with(&it.ident)),
            syn::UseTree::Rename(it) => (it.rename.to_string(), with(&it.ident)),
        };
        let path = self.add(&path);
        // `use scan::scan` and `use tokio` would stand for themselves.
        if path.len() > 1 {
            self.aliases.insert(name, path);
        }
    }
}

impl Visit<'_> for Source {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&item.tree, &[]);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.depth += 1;
        visit::visit_item_mod(self, item);
        self.depth -= 1;
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        // A single name is a local one, or has a `use` of its own.
        if path.segments.len() > 1 {
            self.add(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        }
        visit::visit_path(self, path);
    }

    /// A macro's arguments are not parsed, so paths are found in their text.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string();
        if text.contains("::") {
            for path in Regex::new(r"\w+(\s*::\s*\w+)+").expect("a fixed pattern").find_iter(&text) {
                self.add(&path.as_str().split("::").map(|it| it.trim().to_owned()).collect::<Vec<_>>());
            }
        }
    }
}

/// The files of a crate, by the paths of their modules.
struct Modules(BTreeMap<Segments, Source>);

impl Modules {
    /// `files` has each file's path below `src`, and its text.
    fn new<T: AsRef<str>>(files: impl IntoIterator<Item = (T, T)>) -> Modules {
        let module = |file: &str| {
            let segments = file.trim_end_matches(".rs").split(['/', '\\']);
            segments.filter(|it| !["mod", "lib"].contains(it)).map(str::to_owned).collect()
        };
        let parsed = |(file, text): (T, T)| (module(file.as_ref()), Source::parse(text.as_ref()));
        Modules(files.into_iter().map(parsed).collect())
    }

    fn of_this_crate() -> Modules {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let files = WalkDir::new(&root).into_iter().flatten().map(walkdir::DirEntry::into_path);
        Modules::new(files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(|file| {
            let name = file.strip_prefix(&root).expect("a file below src").display().to_string();
            (name, std::fs::read_to_string(&file).expect("a readable file"))
        }))
    }

    /// The module that defines what `path` names in `module`. For another crate's item, that is `module`.
    fn resolve(&self, module: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let child = [module, std::slice::from_ref(first)].concat();
        match first.as_str() {
            "crate" => self.resolve(&[], rest),
            "self" => self.resolve(module, rest),
            "super" => self.resolve(&module[..module.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ => match self.0[module].aliases.get(first) {
                Some(alias) if alias[0] != *first => self.resolve(module, &[alias, rest].concat()),
                _ => module.to_vec(),
            },
        }
    }

    /// Which module imports from which. An import between two folders counts as one between the folders
    /// themselves, and is given with one pair of files that shows it.
    fn imports(&self) -> BTreeMap<(Segments, Segments), String> {
        let mut imports = BTreeMap::new();
        for (from, source) in &self.0 {
            for to in source.paths.iter().map(|path| self.resolve(from, path)).filter(|to| to != from) {
                let level = from.iter().zip(&to).take_while(|(a, b)| a == b).count() + 1;
                let [a, b] = [from, &to].map(|path| path.iter().take(level).cloned().collect());
                imports.insert((a, b), format!("{} imports {}", from.join("::"), to.join("::")));
            }
        }
        imports
    }

    /// The imports that are part of a cycle.
    fn cycles(&self) -> Vec<String> {
        let imports = self.imports();
        // The module that holds both ends. An import only continues a cycle among that module's children.
        let parent = |(a, b): &(Segments, Segments)| -> Segments {
            a.iter().zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.clone()).collect()
        };
        let leads_back = |import: &(Segments, Segments)| {
            let siblings: Vec<_> = imports.keys().filter(|other| parent(other) == parent(import)).collect();
            let (mut reached, mut pending) = (BTreeSet::new(), vec![&import.1]);
            while let Some(module) = pending.pop() {
                if reached.insert(module) {
                    pending.extend(siblings.iter().filter(|(from, _)| from == module).map(|(_, to)| to));
                }
            }
            reached.contains(&import.0)
        };
        let cyclic = imports.iter().filter(|(import, _)| leads_back(import));
        cyclic.map(|(_, files)| files.clone()).collect()
    }

    /// The imports from a room into one above it.
    fn upward_imports(&self) -> Vec<String> {
        let room = |path: &Segments| ROOMS.iter().position(|room| *path == [*room]);
        let is_upward =
            |(from, to): &(Segments, Segments)| room(from).zip(room(to)).is_some_and(|(a, b)| b < a);
        self.imports().into_iter().filter(|(import, _)| is_upward(import)).map(|(_, files)| files).collect()
    }
}

#[test]
fn no_two_modules_import_each_other() {
    let cycles = Modules::of_this_crate().cycles();
    assert!(cycles.is_empty(), "move what these share to a file of its own:\n{}", cycles.join("\n"));
}

#[test]
fn the_rooms_import_in_one_direction() {
    let modules = Modules::of_this_crate();
    assert!(modules.imports().contains_key(&(vec!["record".to_owned()], vec!["infer".to_owned()])));
    assert_eq!(modules.upward_imports(), [""; 0], "a room may import only from those after it in {ROOMS:?}");
}

#[test]
fn a_cycle_is_found_through_a_re_export_a_macro_a_parent_and_between_folders() {
    let cycles = |files: &[(&str, &str)]| Modules::new(files.iter().copied()).cycles();
    let root = ("lib.rs", "pub use a::A; pub use b::B; struct Shared;");
    assert_eq!(cycles(&[root, ("a.rs", "use crate::B; mod tests { use super::*; }"), ("b.rs", "")]), [""; 0]);
    assert_eq!(
        cycles(&[root, ("a.rs", "use crate::B;"), ("b.rs", "fn f() { vec![super::A::new()]; }")]),
        ["a imports b", "b imports a"]
    );
    assert_eq!(cycles(&[root, ("a.rs", "use super::Shared;"), ("b.rs", "")]), [" imports a", "a imports "]);
    let folders =
        [("a/mod.rs", ""), ("a/x.rs", "use crate::b::B;"), ("a/y.rs", ""), ("b.rs", "use crate::a::y;")];
    assert_eq!(cycles(&[&[root], &folders[..]].concat()), ["a::x imports b", "b imports a::y"]);
}

#[test]
fn an_import_against_the_direction_of_the_rooms_is_found() {
    let files = [("lib.rs", "pub use record::Pass;"), ("record.rs", ""), ("infer.rs", "use crate::Pass;")];
    assert_eq!(Modules::new(files).upward_imports(), ["infer imports record"]);
}
