//! Strict access to a mapping: an unknown key is an error, with a suggestion.

use crate::{Node, SuiteError};

/// A mapping whose keys are all known.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'n> {
    /// The whole mapping.
    pub node: &'n Node,
}

/// "Did you mean …?" if one of `known` is near `word`, else the list of them.
pub fn suggestion<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance =
        |candidate: &str| strsim::damerau_levenshtein(&word.to_lowercase(), &candidate.to_lowercase());
    match known.iter().min_by_key(|candidate| distance(candidate)) {
        Some(near) if distance(near) <= word.len().div_ceil(3) => format!("did you mean `{near}`?"),
        Some(_) if known.len() > 40 => {
            format!("there are {} to choose from, such as {}", known.len(), known[..5].join(", "))
        }
        Some(_) => format!("choose from: {}", known.join(", ")),
        None => "there are none to choose from".to_owned(),
    }
}

impl<'n> Fields<'n> {
    pub(crate) fn new(node: &'n Node, what: &str, known: &[&str]) -> Result<Self, SuiteError> {
        let entries = node.entries().map_err(|_| node.expected(&format!("{what} as a mapping")))?;
        match entries.iter().find(|(key, _)| !known.contains(&key.key())) {
            Some((key, _)) => Err(key
                .error(format!("unknown key `{}` in {what}", key.key()))
                .help(suggestion(key.key(), known.iter().copied()))),
            None => Ok(Fields { node }),
        }
    }

    /// The value under `key`, if there is one.
    pub fn get(&self, key: &str) -> Option<&'n Node> {
        self.node.get(key)
    }

    /// The value under `key`, which must be there.
    pub fn required(&self, key: &str) -> Result<&'n Node, SuiteError> {
        self.get(key).ok_or_else(|| self.node.error(format!("`{key}` is missing here")))
    }

    /// The value under `key`, read by `read`, if there is one.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'n Node) -> Result<T, SuiteError>,
    ) -> Result<Option<T>, SuiteError> {
        self.get(key).map(read).transpose()
    }

    /// The text under `key`, if there is one.
    pub fn string(&self, key: &str) -> Result<Option<String>, SuiteError> {
        self.optional(key, |node| node.str().map(str::to_owned))
    }

    /// A boolean that is `false` unless given.
    pub fn flag(&self, key: &str) -> Result<bool, SuiteError> {
        Ok(self.optional(key, Node::bool)?.unwrap_or(false))
    }

    /// The items of the list under `key`, if any.
    pub fn list(&self, key: &str) -> Result<&'n [Node], SuiteError> {
        self.get(key).map_or(Ok(&[]), Node::list)
    }

    /// The entries of the mapping under `key`, if any.
    pub fn entries(&self, key: &str) -> Result<&'n [(Node, Node)], SuiteError> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// Whichever of `keys` is there; two at once are an error.
    pub fn one_of<'k>(&self, keys: &[&'k str]) -> Result<Option<(&'k str, &'n Node)>, SuiteError> {
        let mut present = keys.iter().filter_map(|key| Some((*key, self.get(key)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((second, node))) => Err(node
                .error(format!("`{first}` and `{second}` cannot be used together"))
                .help("keep one of them")),
            (first, _) => Ok(first),
        }
    }
}
