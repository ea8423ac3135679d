//! `[vocabulary]` in `yardstick.toml`: the words of other languages.

use yardstick_vocabulary::{Concept, Vocabulary};

use crate::{CONFIG_FILE, Node, Suite, SuiteError, parse_toml, read_text, suggestion};

impl Suite {
    /// The English vocabulary, with the words that `yardstick.toml` adds.
    ///
    /// It is read from the file on each call, so keep it. [`Suite::load`] has reported any mistake in it.
    /// A suite that has no such file adds no words.
    pub fn vocabulary(&self) -> Vocabulary {
        let text = read_text(&self.root.join(CONFIG_FILE)).unwrap_or_default();
        parse_toml(CONFIG_FILE, &text).and_then(|config| parse(&config)).unwrap_or_default()
    }
}

/// Reads the `[vocabulary]` table of a whole `yardstick.toml`.
pub(crate) fn parse(config: &Node) -> Result<Vocabulary, SuiteError> {
    let mut vocabulary = Vocabulary::default();
    for (key, words) in config.get("vocabulary").map_or(Ok(&[][..]), Node::entries)? {
        let concept = Concept::from_key(key.key()).ok_or_else(|| {
            key.error(format!("`[vocabulary]` has no concept `{}`", key.key()))
                .help(suggestion(key.key(), Concept::ALL.iter().map(|concept| concept.key())))
        })?;
        for node in words.list()? {
            let word = node.str()?.trim();
            if !concept.can_take(word) {
                return Err(node
                    .error(format!("`{word}` is not one word, so `{}` would never find it", concept.key()))
                    .help("write one word, of letters and digits"));
            }
            vocabulary.add(concept, word);
        }
    }
    Ok(vocabulary)
}
