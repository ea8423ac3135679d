//! Finding a project's specs, and the operations of each of their tests.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use yardstick_suite::{Location, SuiteError};

use super::interpreter::{Block, Declared, Interpreter};
use super::values::{Js, Object, Operation};

const EXTENSIONS: [&str; 4] = ["js", "ts", "jsx", "tsx"];

/// One `it`, with its hooks.
#[derive(Clone, Debug)]
pub(super) struct SpecTest {
    pub name: String,
    /// `None` if it is skipped.
    pub operations: Option<Vec<Operation>>,
    /// Why they are not all of its operations.
    pub obstacle: Option<String>,
}

/// The tests of some Cypress specs.
#[derive(Clone, Debug)]
pub struct CypressSpecs {
    pub(super) tests: Vec<SpecTest>,
    /// The code outside any test that could not be followed, and that may declare further tests.
    pub(super) notes: Vec<String>,
}

fn is_spec(path: &Path) -> bool {
    let has = |folder: &str| path.components().any(|part| part.as_os_str() == folder);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = stem.ends_with(".cy") || has("cypress") && (stem.ends_with("spec") || has("integration"));
    is_named && path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
}

/// The operations of `test`. A block's `before` goes with its first test, and its `after` with its last.
fn follow(interpreter: &mut Interpreter, tests: &[Declared], index: usize) -> Option<Vec<Operation>> {
    let blocks = interpreter.blocks.clone();
    let around = |test: &Declared| {
        std::iter::successors(Some(test.block), |block| blocks[*block].parent).collect::<Vec<_>>()
    };
    let runs =
        |test: &&Declared| test.body.is_some() && around(test).iter().all(|block| !blocks[*block].is_skipped);
    let test = Some(&tests[index]).filter(runs)?;
    let hooks = |name: &str, unless_among: &[Declared]| -> Vec<Vec<Js>> {
        let is_own =
            |block: &usize| !unless_among.iter().filter(runs).any(|other| around(other).contains(block));
        let of = |block: &Block| {
            block.hooks.iter().filter(|(own, _)| own == name).map(|(_, it)| it.clone()).collect()
        };
        around(test).into_iter().filter(is_own).map(|block| of(&blocks[block])).collect()
    };
    let before =
        [hooks("beforeEach", &[]), hooks("before", &tests[..index])].concat().into_iter().rev().flatten();
    let after = [hooks("afterEach", &[]), hooks("after", &tests[index + 1..])].concat().into_iter().flatten();
    (interpreter.steps, interpreter.within) = (0, vec![]);
    for function in before.chain(test.body.clone()).chain(after) {
        interpreter.apply(&function, Js::Object(interpreter.context.clone()), &[]);
    }
    Some(std::mem::take(&mut interpreter.operations))
}

impl CypressSpecs {
    /// Reads the spec at `path`, or those under it, each with the project's support file. No code is run.
    pub fn read(path: &Path) -> Result<CypressSpecs, SuiteError> {
        let at = Location::file(&path.to_string_lossy());
        let path = path.canonicalize().map_err(|error| at.error(format!("cannot read it: {error}")))?;
        let folder = if path.is_file() { path.parent().unwrap_or(&path) } else { &path };
        let root = path.ancestors().find(|folder| folder.join("cypress").is_dir()).unwrap_or(folder);
        let entries = WalkDir::new(&path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|it| it.file_name() != "node_modules");
        let files = entries.flatten().map(walkdir::DirEntry::into_path);
        let files: Vec<PathBuf> =
            files.filter(|file| file.is_file() && (*file == path || is_spec(file))).collect();
        let names = ["e2e", "index"]
            .into_iter()
            .flat_map(|stem| EXTENSIONS.map(|it| format!("cypress/support/{stem}.{it}")));
        let support = names.map(|name| root.join(name)).find(|file| file.is_file());
        let mut specs = CypressSpecs { tests: vec![], notes: vec![] };
        for file in files {
            let mut interpreter = Interpreter::new(root);
            support.iter().for_each(|support| drop(interpreter.load(support)));
            interpreter.operations.clear();
            interpreter.load(&file);
            let name = file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            if interpreter.is_exhausted() {
                return Err(Location::file(&name).error("its code outside the tests does not come to an end"));
            }
            for operation in std::mem::take(&mut interpreter.operations) {
                if let Operation::Skipped { what, why } | Operation::Unread { what, why } = operation {
                    specs.notes.push(format!("{what} stands outside any test, and is left out: {why}"));
                }
            }
            let tests = interpreter.tests.clone();
            interpreter.context = Object::default();
            for (index, test) in tests.iter().enumerate() {
                let blocks = std::iter::successors(Some(&interpreter.blocks[test.block]), |it| {
                    Some(&interpreter.blocks[it.parent?])
                });
                let mut titles: Vec<_> =
                    blocks.filter(|it| it.parent.is_some()).map(|it| it.title.clone()).collect();
                titles.reverse();
                titles.push(test.title.clone());
                let operations = follow(&mut interpreter, &tests, index);
                let obstacle =
                    interpreter.is_exhausted().then(|| "its code does not come to an end".to_owned());
                specs.tests.push(SpecTest {
                    name: format!("{name}::{}", titles.join(" > ")),
                    operations,
                    obstacle,
                });
            }
            if let Some(error) = interpreter.errors.into_iter().next() {
                return Err(error);
            }
        }
        Ok(specs)
    }

    /// How many tests they have.
    pub fn count(&self) -> usize {
        self.tests.len()
    }
}
