//! `[staging]` in `yardstick.toml`, and telling the things that a suite makes from those that it only finds.

use std::collections::BTreeSet;

use yardstick_golden::Symbol;
use yardstick_vocabulary::Vocabulary;

use crate::{CONFIG_FILE, Node, Step, Suite, SuiteError, Test, glob_matches, parse_toml, read_text};

/// A shorter text would be found in other people's rows too.
const SHORTEST_NAME: usize = 3;

/// What to leave out of replies that hold other people's data.
#[derive(Clone, Debug, Default)]
pub struct Staging {
    is_shared: bool,
    mask: Vec<String>,
    keep: Vec<String>,
}

impl Staging {
    /// Reads the `[staging]` table of a whole `yardstick.toml`.
    pub(crate) fn parse(config: &Node) -> Result<Staging, SuiteError> {
        let Some(node) = config.get("staging") else { return Ok(Staging::default()) };
        let fields = node.fields("`[staging]`", &["shared", "mask", "keep"])?;
        let globs = |key: &str| -> Result<Vec<String>, SuiteError> {
            fields.list(key)?.iter().map(|glob| Ok(glob.words("a glob")?.to_owned())).collect()
        };
        if let Some(path) = fields.list("mask")?.iter().find(|it| it.key().starts_with('$')) {
            return Err(path
                .error("`mask` takes the names of fields, and no paths")
                .help("write a name or a glob, as in `*email*`"));
        }
        Ok(Staging { is_shared: fields.flag("shared")?, mask: globs("mask")?, keep: globs("keep")? })
    }

    /// Whether other people use the instance too.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whether it changes any reply.
    pub fn is_in_use(&self) -> bool {
        self.is_shared || !self.mask.is_empty()
    }

    /// Whether only the suite's own rows count in the reply to `step`.
    pub fn keeps_only_own_rows(&self, step: &Step) -> bool {
        self.is_shared && !self.keep.iter().any(|glob| glob_matches(glob, &step.label))
    }

    /// Whether the values of the field with this `name` are masked.
    pub fn masks(&self, name: &str) -> bool {
        self.mask.iter().any(|glob| glob_matches(&glob.to_lowercase(), &name.to_lowercase()))
    }
}

/// Whether a person would type a thing's own name or words into the field `name`, and not choose among values.
pub fn takes_own_words(name: &str, vocabulary: &Vocabulary) -> bool {
    (vocabulary.is_naming(name) || vocabulary.is_prose(name) || vocabulary.is_email(name))
        && !vocabulary.is_choice(name)
        && !vocabulary.is_id(name)
}

impl Suite {
    /// Its `[staging]`. It is read from the file on each call, so keep it.
    pub fn staging(&self) -> Staging {
        let text = read_text(&self.root.join(CONFIG_FILE)).unwrap_or_default();
        parse_toml(CONFIG_FILE, &text).and_then(|config| Staging::parse(&config)).unwrap_or_default()
    }

    /// The symbols for what the seed and `test` make: those that a write binds, and those that a read finds by a name
    /// which a write gave. Any other symbol stands for a thing that was there before.
    pub fn made_symbols(&self, test: &Test, vocabulary: &Vocabulary) -> BTreeSet<Symbol> {
        let (mut made, mut names) = (BTreeSet::from([Symbol::new("unique")]), vec!["${unique}".to_owned()]);
        for step in self.seed.steps.iter().chain(&test.steps) {
            let is_write = !step.is_read_in(vocabulary);
            let sent = step
                .named_values()
                .into_iter()
                .filter(|(name, _)| is_write && takes_own_words(name, vocabulary));
            names.extend(sent.map(|(_, text)| text.source).filter(|it| it.len() >= SHORTEST_NAME));
            let definition =
                if is_write || step.binds.is_empty() { String::new() } else { step.definition.to_string() };
            if is_write || names.iter().any(|name| definition.contains(name)) {
                made.extend(step.binds.iter().map(|bind| bind.symbol.clone()));
            }
        }
        made
    }
}
