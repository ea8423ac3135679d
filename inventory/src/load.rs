//! Reading a suite's inventories, strictly.

use std::collections::HashMap;
use std::path::Path;

use yardstick_suite::{Invalid, Location, Suite, SuiteError, parse_yaml, read_optional, suggestion};

use crate::{Exclusion, Item, Kind, SpecSource};

/// The content of one inventory's file.
#[derive(Clone, Debug)]
pub struct List {
    /// Which inventory it is.
    pub kind: Kind,
    /// Its items, in the file's order.
    pub items: Vec<Item>,
    /// The reasons that leave out many items at once.
    pub exclusions: Vec<Exclusion>,
    /// Only operations have one.
    pub spec: Option<SpecSource>,
}

impl List {
    /// Reads a file's text, and gives all of its mistakes.
    pub fn parse(kind: Kind, text: &str) -> Result<List, Vec<SuiteError>> {
        let node = parse_yaml(kind.file(), text).map_err(|error| vec![error])?;
        let keys = [kind.plural(), "exclude", "spec"];
        let known = &keys[..if kind == Kind::Operation { 3 } else { 2 }];
        let parts = node.fields(&format!("a file of {}", kind.plural()), known).and_then(|fields| {
            let spec = fields.optional("spec", SpecSource::parse)?;
            Ok((fields.list(kind.plural())?, fields.list("exclude")?, spec))
        });
        let (items, exclusions, spec) = parts.map_err(|error| match node.list() {
            Ok(_) => vec![error.help(format!("put `{}:` above the list", kind.plural()))],
            Err(_) => vec![error],
        })?;
        let (mut errors, mut seen) = (Vec::new(), HashMap::new());
        let mut unique = |item: Item| match seen.insert(item.id.clone(), item.at.clone()) {
            Some(first) => Err(item
                .at
                .error(format!("`{}` is listed at {first} too", item.id))
                .help("remove one, or give it another id")),
            None => Ok(item),
        };
        let items = items
            .iter()
            .map(|node| Item::parse(kind, node).and_then(&mut unique))
            .filter_map(|item| item.map_err(|error| errors.push(error)).ok())
            .collect();
        let exclusions = exclusions
            .iter()
            .filter_map(|node| Exclusion::parse(kind, node).map_err(|error| errors.push(error)).ok())
            .collect();
        if errors.is_empty() { Ok(List { kind, items, exclusions, spec }) } else { Err(errors) }
    }

    /// Why `item` needs no test, by its own line or by an exclusion.
    pub fn excuse<'l>(&'l self, item: &'l Item) -> Option<&'l String> {
        let by_rule = || self.exclusions.iter().find(|rule| rule.matches(item)).map(|rule| &rule.reason);
        item.excluded.as_ref().or_else(by_rule)
    }
}

/// The text of an inventory's file, if there is one.
pub(crate) fn text_of(root: &Path, kind: Kind) -> Result<Option<String>, SuiteError> {
    let misnamed = kind.file().replace(".yaml", ".yml");
    if root.join(&misnamed).exists() {
        return Err(Location::file(&misnamed)
            .error("this file would not be read")
            .help(format!("name it {}", kind.file())));
    }
    read_optional(root, kind.file())
}

pub(crate) fn invalid(root: &Path, errors: Vec<SuiteError>) -> Invalid {
    Invalid(errors.into_iter().take(20).map(|error| error.quoting(root)).collect())
}

/// Those of the three inventories that a suite has.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// Features first.
    pub lists: Vec<List>,
}

impl Inventory {
    /// Reads the inventories, and checks each `covers` against them.
    pub fn load(suite: &Suite) -> Result<Inventory, Invalid> {
        let (mut inventory, mut errors) = (Inventory::default(), Vec::new());
        for kind in Kind::ALL {
            match text_of(&suite.root, kind)?.map(|text| List::parse(kind, &text)) {
                Some(Ok(list)) => inventory.lists.push(list),
                Some(Err(found)) => errors.extend(found),
                None => {}
            }
        }
        if errors.is_empty() {
            errors = inventory.unknown_covers(suite);
        }
        if errors.is_empty() { Ok(inventory) } else { Err(invalid(&suite.root, errors)) }
    }

    /// The inventory of this kind, if the suite has it.
    pub fn list(&self, kind: Kind) -> Option<&List> {
        self.lists.iter().find(|list| list.kind == kind)
    }

    fn unknown_covers(&self, suite: &Suite) -> Vec<SuiteError> {
        if self.list(Kind::Feature).is_none() {
            return vec![];
        }
        let ids = |kind| self.list(kind).into_iter().flat_map(|list| &list.items).map(|item| &*item.id);
        let nameable = || ids(Kind::Feature).chain(ids(Kind::Journey));
        let known: std::collections::HashSet<_> = nameable().collect();
        let unknown =
            suite.tests.iter().flat_map(|test| &test.covers).filter(|(id, _)| !known.contains(&**id));
        let error = |(id, at): &(String, Location)| {
            let help = if ids(Kind::Operation).any(|operation| operation == id) {
                "operations are counted from the requests that are sent, so remove it".to_owned()
            } else {
                format!("add it to {}, or mend the id; {}", Kind::Feature.file(), suggestion(id, nameable()))
            };
            at.error(format!("`covers` names `{id}`, which is no feature or journey")).help(help)
        };
        unknown.take(20).map(error).collect()
    }
}
