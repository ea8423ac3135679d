//! Keeping passwords and tokens out of reports and logs.

use std::path::Path;
use std::sync::OnceLock;

use base64::Engine;
use regex::Regex;
use yardstick_golden::{Symbol, Symbols};
use yardstick_stores::StoreUrl;
use yardstick_suite::{Program, Suite};
use yardstick_vocabulary::{Concept, Vocabulary};

use crate::target::setting;

/// A shorter value would be found in too many places that have nothing to do with it.
const SHORTEST: usize = 6;
/// Whether a field of a response, or a symbol, with this name holds a credential. It is narrower than
/// [`is_credential_name`](yardstick_suite::is_credential_name), since responses are full of authors and keys.
pub fn is_secret_name(name: &str) -> bool {
    Vocabulary::english().is_secret(name)
}

/// The values that must not be shown, each with the symbol that stands for it.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Longest first, so that one inside another is not left half hidden.
    known: Vec<Secret>,
    /// The words by which names tell of secrets.
    vocabulary: Vocabulary,
    /// Finds fields named like secrets, and passwords in URLs. It is made on first need.
    fields: OnceLock<Option<Regex>>,
}

#[derive(Clone, Debug)]
struct Secret {
    value: String,
    symbol: Symbol,
    /// Made on first need, which a green run never has.
    spellings: OnceLock<Option<Regex>>,
}

/// Matches `value` however each of its characters is escaped: for a URL, a form, JSON or HTML.
fn spellings(value: &str) -> Option<Regex> {
    let one = |c: char| {
        if c.is_ascii_alphanumeric() {
            return c.to_string();
        }
        let percent: String = c.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        let units: String =
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
        let short = match c {
            ' ' => r"|\+",
            '\n' => r"|\\+n",
            '\r' => r"|\\+r",
            '\t' => r"|\\+t",
            _ => "",
        };
        format!(r"(?:(?i:{percent}|{units}|&#?[a-z0-9]+;){short}|\\*{})", regex::escape(&c.to_string()))
    };
    Regex::new(&value.chars().map(one).collect::<String>()).ok()
}

impl Secrets {
    /// Those that are known before a run: the identities', the stores' and the environment's.
    pub fn of<'u>(suite: &Suite, stores: impl Iterator<Item = &'u StoreUrl>) -> Secrets {
        let vocabulary = suite.vocabulary();
        let mut secrets = Secrets { vocabulary: vocabulary.clone(), ..Secrets::default() };
        let in_headers = suite.config.target.headers.iter().flat_map(|(_, value)| value.symbols());
        suite
            .all_tests()
            .flat_map(|test| &test.needs)
            .chain(in_headers)
            .for_each(|symbol| secrets.add_variable(symbol));
        secrets.add_programs(suite.config.commands.values().chain(suite.config.target.commands.values()));
        for (name, value) in
            suite.config.target.headers.iter().filter(|(name, _)| vocabulary.is_credential(&name.source))
        {
            let symbol = Symbol::new(&format!("secret:{}", name.source.to_lowercase()));
            value.as_literal().into_iter().for_each(|value| secrets.add(value.to_owned(), symbol.clone()));
        }
        for (name, identity) in &suite.config.identities {
            let texts = identity.secrets_in(&vocabulary);
            for (number, text) in texts.iter().enumerate().filter(|(_, text)| text.as_literal().is_some()) {
                let suffix = if number == 0 { String::new() } else { format!(" {}", number + 1) };
                secrets.add(text.source.clone(), Symbol::new(&format!("secret:{name}{suffix}")));
            }
            if let Some((Ok(user), Ok(password))) =
                identity.basic.as_ref().map(|(user, password)| (setting(user, None), setting(password, None)))
            {
                secrets.add(
                    basic_credentials(&user, &password),
                    Symbol::new(&format!("secret:{name} in base64")),
                );
            }
        }
        for (number, password) in stores.filter_map(StoreUrl::password).enumerate() {
            secrets.add(password, Symbol::new(&format!("secret:store {}", number + 1)));
        }
        // A password that is also a name, as in admin/admin, cannot be told from the name.
        let users = suite
            .config
            .identities
            .values()
            .filter_map(|identity| setting(&identity.basic.as_ref()?.0, None).ok());
        let names: Vec<_> = users
            .chain(suite.config.identities.keys().cloned())
            .chain(["password".to_owned(), "secret".to_owned()])
            .collect();
        secrets.known.retain(|secret| !names.contains(&secret.value));
        secrets
    }

    fn add_variable(&mut self, symbol: &Symbol) {
        if let Some(value) = symbol.variable().and_then(|name| std::env::var(name).ok()) {
            self.add(value, symbol.clone());
        }
    }

    /// Adds the variables in the lines of `programs` that are named like credentials. Others name paths.
    pub(crate) fn add_programs<'p>(&mut self, programs: impl Iterator<Item = &'p Program>) {
        let symbols = programs.flat_map(|program| &program.words).flat_map(|word| word.symbols());
        for symbol in symbols {
            if self.vocabulary.is_credential(symbol.as_str()) {
                self.add_variable(symbol);
            }
        }
    }

    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn add(&mut self, value: String, symbol: Symbol) {
        if value.len() >= SHORTEST && !self.known.iter().any(|known| known.value == value) {
            let place = self.known.partition_point(|known| known.value.len() >= value.len());
            self.known.insert(place, Secret { value, symbol, spellings: OnceLock::new() });
        }
    }

    /// Each secret's value, the longest first.
    pub fn values(&self) -> Vec<String> {
        self.known.iter().map(|secret| secret.value.clone()).collect()
    }

    /// Those that the run gave, as symbols for patterns to use.
    pub fn given(&self) -> Symbols {
        self.known
            .iter()
            .filter(|secret| secret.symbol.is_given())
            .map(|secret| (secret.symbol.clone(), secret.value.as_str().into()))
            .collect()
    }

    fn fields(&self) -> Option<&Regex> {
        let compile = || {
            let words: Vec<_> = self.vocabulary.words_of(Concept::Secret).map(regex::escape).collect();
            let field =
                format!(r#"((?:{})[\w-]*(?:\\?": ?\\?"|=))([\w./+=-][\w./+=$-]{{11,}})"#, words.join("|"));
            let in_url = r#"(://[^\s/:@"']*:)([^\s/@"'$][^\s/@"']*)(@)"#;
            Regex::new(&format!("(?i){field}|{in_url}")).ok()
        };
        self.fields.get_or_init(compile).as_ref()
    }

    /// `text` with each known secret replaced by its symbol, and passwords in URLs and the values of fields
    /// named like secrets replaced by their length.
    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.known {
            // No escaping touches letters and digits.
            if secret.value.split(|c: char| !c.is_ascii_alphanumeric()).all(|run| text.contains(run)) {
                let shown = format!("${{{}}}", secret.symbol);
                text = match secret.spellings.get_or_init(|| spellings(&secret.value)) {
                    Some(spellings) => spellings.replace_all(&text, regex::NoExpand(&shown)).into_owned(),
                    None => text.replace(&secret.value, &shown),
                };
            }
        }
        let hidden = |found: &regex::Captures| {
            let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
            let [before, value, after] = std::array::from_fn(|_| groups.next().unwrap_or(""));
            format!("{before}({} characters, hidden){after}", value.len())
        };
        self.fields().map_or(text.clone(), |field| field.replace_all(&text, hidden).into_owned())
    }

    /// Like [`hide`](Self::hide), but it also hides each query parameter that is named like a credential,
    /// however short its value is.
    pub(crate) fn hide_for_log(&self, text: &str) -> String {
        let hide_parameter = |piece: &str| match piece.trim_end_matches(['?', '&']).split_once('=') {
            Some((name, value)) if self.vocabulary.is_credential(name) || self.vocabulary.is_secret(name) => {
                format!("{name}=(hidden){}", &piece[name.len() + 1 + value.len()..])
            }
            _ => piece.to_owned(),
        };
        self.hide(text).split_inclusive(['?', '&']).map(hide_parameter).collect()
    }

    /// Like [`hide`](Self::hide), for the value of the field `name`.
    pub(crate) fn hide_value(&self, name: &str, value: &str) -> String {
        let lead = format!("\"{name}\":");
        let hidden = self.hide(&format!("{lead}{value}"));
        hidden.strip_prefix(&lead).map_or_else(|| self.hide(value), str::to_owned)
    }

    /// Takes the secrets out of a log file.
    pub(crate) fn scrub(&self, log: &Path) {
        if let Ok(bytes) = std::fs::read(log) {
            let text = String::from_utf8_lossy(&bytes);
            let hidden = self.hide(&text);
            if hidden != text && std::fs::write(log, hidden).is_err() {
                let _ = std::fs::remove_file(log);
            }
        }
    }
}

/// What follows `Basic ` in an `Authorization` header.
pub(crate) fn basic_credentials(user: &str, password: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logged_url_shows_no_known_secret_and_no_credential_however_short() {
        let mut secrets = Secrets::default();
        secrets.add("open sesame".to_owned(), Symbol::new("env:WORD"));
        assert_eq!(
            secrets.hide_for_log("/in/open%20sesame?pass=ab&page=2&key=c"),
            "/in/${env:WORD}?pass=(hidden)&page=2&key=(hidden)"
        );
    }
}
