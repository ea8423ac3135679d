//! Keeping passwords and tokens out of reports and logs.

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine;
use regex::Regex;
use yardstick_golden::{Form, Symbol, Symbols};
use yardstick_stores::StoreUrl;
use yardstick_suite::Suite;

use crate::target::setting;

/// A shorter value would be found in too many places that have nothing to do with it.
const SHORTEST: usize = 6;
const SECRET_WORDS: [&str; 8] =
    ["token", "secret", "passw", "apikey", "api_key", "api-key", "session", "authorization"];

/// Whether a field or a kind with this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// The values that must not be shown, each with the symbol that stands for it.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Longest first, so that one inside another is not left half hidden.
    known: Vec<(String, Symbol)>,
}

impl Secrets {
    /// Those that are known before a run: the identities', the stores' and the environment's.
    pub fn of<'u>(suite: &Suite, stores: impl Iterator<Item = &'u StoreUrl>) -> Secrets {
        let mut secrets = Secrets::default();
        let in_headers = suite.config.target.headers.iter().flat_map(|(_, value)| value.symbols());
        for symbol in suite.all_tests().flat_map(|test| &test.needs).chain(in_headers) {
            if let Some(value) =
                symbol.as_str().strip_prefix("env:").and_then(|name| std::env::var(name).ok())
            {
                secrets.add(value, symbol.clone());
            }
        }
        for (name, identity) in &suite.config.identities {
            let texts = identity.secrets();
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
        secrets.known.retain(|(value, _)| !names.contains(value));
        secrets
    }

    pub(crate) fn add(&mut self, value: String, symbol: Symbol) {
        if value.len() >= SHORTEST && !self.known.iter().any(|(known, _)| *known == value) {
            let place = self.known.partition_point(|(known, _)| known.len() >= value.len());
            self.known.insert(place, (value, symbol));
        }
    }

    pub fn values(&self) -> Vec<String> {
        self.known.iter().map(|(value, _)| value.clone()).collect()
    }

    /// Those that the run gave, as symbols for patterns to use.
    pub fn given(&self) -> Symbols {
        self.known
            .iter()
            .filter(|(_, symbol)| symbol.is_given())
            .map(|(value, symbol)| (symbol.clone(), value.as_str().into()))
            .collect()
    }

    /// `text` with each known secret replaced by its symbol, and the values of fields named like secrets
    /// replaced by their length.
    pub fn hide(&self, text: &str) -> String {
        static FIELD: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(&format!(
                r#"(?i)((?:{})[\w-]*(?:\\?": ?\\?"|=))([\w./+=-][\w./+=$-]{{11,}})"#,
                SECRET_WORDS.join("|")
            ))
            .ok()
        });
        let mut text = text.to_owned();
        for (value, symbol) in &self.known {
            let escaped = serde_json::Value::from(value.as_str()).to_string();
            for spelling in [value.as_str(), &escaped[1..escaped.len() - 1], &Form::Encoded.apply(value)] {
                if text.contains(spelling) {
                    text = text.replace(spelling, &format!("${{{symbol}}}"));
                }
            }
        }
        let hidden =
            |found: &regex::Captures| format!("{}({} characters, hidden)", &found[1], found[2].len());
        FIELD.as_ref().map_or(text.clone(), |field| field.replace_all(&text, hidden).into_owned())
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
