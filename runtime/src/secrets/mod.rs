//! The one place that knows the secrets of a run, and finds them in a text however they are spelled.
//!
//! Reports, logs and the terminal [hide](Secrets::hide) what it finds. Goldens hold that by a symbol or a digest.

mod files;
mod looks;
mod spellings;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use base64::Engine;
use regex::Regex;
use serde_json::Value;
use yardstick_golden::{Difference, Encoding, Pattern, Symbol, Symbols};
use yardstick_stores::StoreUrl;
use yardstick_suite::{Program, Suite};
use yardstick_vocabulary::{Concept, Vocabulary};

pub(crate) use self::files::create_private;
use self::looks::Looks;
pub(crate) use self::looks::has_a_credentials_form;
use self::spellings::Spellings;
use crate::target::setting;

/// A shorter value would be found in too many places that have nothing to do with it.
const SHORTEST: usize = 6;
/// The most values of cookies that are known at once. The oldest is forgotten first.
const MOST_COOKIES: usize = 256;
/// The most secrets with no symbol that are known at once.
const MOST_UNNAMED: usize = 1000;
/// The most digests that are looked for in the text of one difference.
const MOST_UNSEALED: usize = 16;
/// The most encodings inside each other that are looked through.
const DEEPEST_ENCODING: usize = 4;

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
    /// Those that no golden can name, since another target has others: from its commands and the environment.
    unnamed: Vec<Spellings>,
    /// The values of the latest cookies that hold a login.
    cookies: VecDeque<Spellings>,
    /// The words by which names tell of secrets.
    vocabulary: Vocabulary,
    /// Finds long values of fields that are named like secrets. It is made on first need, as `looks` is.
    fields: OnceLock<Option<Regex>>,
    looks: OnceLock<Option<Looks>>,
}

#[derive(Clone, Debug)]
struct Secret {
    spellings: Spellings,
    symbol: Symbol,
}

/// A secret's place in a text, and the symbol that stands for it if one does.
type Found<'s> = (Range<usize>, Option<&'s Symbol>);

/// Adds each of `ranges` that overlaps nothing which was found before.
fn add_apart<'s>(found: &mut Vec<Found<'s>>, ranges: Vec<Range<usize>>, symbol: Option<&'s Symbol>) {
    for range in ranges {
        let place = found.partition_point(|(known, _)| known.end <= range.start);
        if found.get(place).is_none_or(|(next, _)| range.end <= next.start) {
            found.insert(place, (range, symbol));
        }
    }
}

/// `text` with each of `found` replaced by its symbol, or else by its length.
fn hidden(text: &str, found: Vec<Found>) -> String {
    let (mut shown, mut done) = (String::new(), 0);
    for (range, symbol) in found {
        shown += &text[done..range.start];
        shown += &match symbol {
            Some(symbol) => format!("${{{symbol}}}"),
            None => format!("({} characters, hidden)", range.len()),
        };
        done = range.end;
    }
    shown + &text[done..]
}

/// Whether `value` could well be a word of a text that has nothing to do with it.
fn is_a_word(value: &str) -> bool {
    value.len() < 16 && value.chars().all(char::is_alphabetic)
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
        secrets.known.retain(|secret| !names.contains(&secret.spellings.value));
        // The app and a coding agent inherit these, and may print them.
        for (name, value) in std::env::vars_os() {
            secrets.add_found_in(&name.to_string_lossy(), &value.to_string_lossy());
        }
        secrets
    }

    /// Adds the credentials that `text`, which stands under `name`, shows by their looks.
    pub(crate) fn add_found_in(&mut self, name: &str, text: &str) {
        self.find(name, text).into_iter().for_each(|range| self.add_unnamed(&text[range]));
    }

    fn add_unnamed(&mut self, value: &str) {
        if self.unnamed.len() < MOST_UNNAMED
            && value.len() >= SHORTEST
            && !is_a_word(value)
            && !self.is_in(value)
        {
            self.unnamed.push(Spellings::new(value.to_owned()));
        }
    }

    /// These secrets, and those that one step's `differences` may quote with no name beside them: what its
    /// `observation` names elsewhere, and what its golden holds by a digest.
    pub(crate) fn with_those_shown(
        &self,
        observation: Option<&Value>,
        differences: &[Difference],
    ) -> Cow<'_, Secrets> {
        let mut all = Cow::Borrowed(self);
        let Some(observation) = observation.filter(|_| !differences.is_empty()) else { return all };
        for (_, secret) in self.find_in("", observation) {
            if differences.iter().any(|difference| difference.actual.contains(&secret)) {
                all.to_mut().add_unnamed(&secret);
            }
        }
        for Difference { sides, actual, .. } in differences {
            let frozen = sides.as_ref().and_then(|sides| Pattern::from_json(sides.frozen.as_ref()?).ok());
            let sealed = frozen.iter().flat_map(Pattern::symbols).filter(|symbol| symbol.is_sealed());
            for symbol in sealed.take(MOST_UNSEALED) {
                let secret = actual.char_indices().find_map(|(start, _)| symbol.unseal(&actual[start..]));
                secret.into_iter().for_each(|secret| all.to_mut().add_unnamed(secret));
            }
        }
        all
    }

    /// Adds the value of a cookie, if that holds a login.
    pub(crate) fn add_cookie(&mut self, name: &str, value: &str) {
        if value.len() < 12 || is_a_word(value) || self.cookies.iter().any(|known| known.value == value) {
            return;
        }
        if self.vocabulary.is_session_cookie(name) || self.vocabulary.holds_credential(name, value) {
            self.cookies.truncate(MOST_COOKIES - 1);
            self.cookies.push_front(Spellings::new(value.to_owned()));
        }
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
        if value.len() >= SHORTEST && !self.known.iter().any(|known| known.spellings.value == value) {
            let place = self.known.partition_point(|known| known.spellings.value.len() >= value.len());
            self.known.insert(place, Secret { spellings: Spellings::new(value), symbol });
        }
    }

    /// Each secret's value, the longest first.
    pub fn values(&self) -> Vec<String> {
        self.known.iter().map(|secret| secret.spellings.value.clone()).collect()
    }

    /// Those that the run gave, as symbols for patterns to use.
    pub fn given(&self) -> Symbols {
        self.known
            .iter()
            .filter(|secret| secret.symbol.is_given())
            .map(|secret| (secret.symbol.clone(), secret.spellings.value.as_str().into()))
            .collect()
    }

    fn fields(&self) -> Option<&Regex> {
        let compile = || {
            let words: Vec<_> = self.vocabulary.words_of(Concept::Secret).map(regex::escape).collect();
            let name = format!("(?:{})", words.join("|"));
            Regex::new(&format!(r#"(?i)({name}[\w-]*(?:\\?": ?\\?"|=))([\w./+=-][\w./+=$-]{{11,}})"#)).ok()
        };
        self.fields.get_or_init(compile).as_ref()
    }

    /// The known secrets in `text` for which `counts` holds, in order and apart.
    fn find_known(&self, text: &str, counts: impl Fn(&str) -> bool) -> Vec<Found<'_>> {
        let named = self.known.iter().map(|secret| (&secret.spellings, Some(&secret.symbol)));
        let all = named.chain(self.unnamed.iter().chain(&self.cookies).map(|spellings| (spellings, None)));
        let all =
            all.filter(|(spellings, _)| spellings.value.len() <= text.len() && counts(&spellings.value));
        let mut found = Vec::new();
        all.clone().for_each(|(spellings, symbol)| add_apart(&mut found, spellings.escaped_in(text), symbol));
        let room = spellings::longest_base64(text);
        let all = all.filter(|(spellings, _)| spellings.value.len() <= room);
        all.for_each(|(spellings, symbol)| add_apart(&mut found, spellings.base64_in(text), symbol));
        found
    }

    /// The known secrets in `text`, and what is a credential by its looks or by `name`.
    fn find_all(&self, name: &str, text: &str) -> Vec<Found<'_>> {
        let mut found = self.find_known(text, |_| true);
        if text.len() >= SHORTEST
            && let Some(looks) = self.looks.get_or_init(|| Looks::new(&self.vocabulary))
        {
            add_apart(&mut found, looks.inside(&self.vocabulary, text), None);
            if found.is_empty() && looks.is_credential(&self.vocabulary, name, text) {
                found.push((0..text.len(), None));
            }
        }
        found
    }

    /// Whether `text` has a known secret, in any spelling.
    pub fn is_in(&self, text: &str) -> bool {
        !self.find_known(text, |_| true).is_empty()
    }

    /// Where `text`, which stands under `name`, has secrets: known ones in any spelling, and what is a credential
    /// by its name or its form. The places are in order, and apart.
    pub fn find(&self, name: &str, text: &str) -> Vec<Range<usize>> {
        self.find_all(name, text).into_iter().map(|(range, _)| range).collect()
    }

    /// Where `text` has a secret that the run [gave](Self::given), however it is escaped; each with its value.
    pub fn find_given(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let given =
            self.known.iter().filter(|secret| secret.symbol.is_given()).map(|secret| &secret.spellings);
        given.flat_map(|it| it.escaped_in(text).into_iter().map(|range| (range, it.value.as_str()))).collect()
    }

    /// Each secret that [`find`](Self::find) finds anywhere in `value`, as it is spelled there, after the key
    /// that it stands under. `value` stands under `name`.
    pub fn find_in(&self, name: &str, value: &Value) -> Vec<(String, String)> {
        let mut found = Vec::new();
        self.search(name, value, 0, &mut found);
        found
    }

    fn search(&self, name: &str, value: &Value, depth: usize, found: &mut Vec<(String, String)>) {
        let mut add = |key: &str, name: &str, text: &str| {
            found.extend(self.find(name, text).into_iter().map(|it| (key.to_owned(), text[it].to_owned())));
        };
        match value {
            Value::String(text) => {
                add(name, name, text);
                for encoding in [Encoding::Json, Encoding::Jwt, Encoding::Base64] {
                    let Some(inner) = encoding.decode(text).filter(|_| depth < DEEPEST_ENCODING) else {
                        continue;
                    };
                    let before = found.len();
                    self.search(name, &inner, depth + 1, found);
                    // Base64 with nothing volatile in it is frozen as it is written.
                    if encoding == Encoding::Base64 && found.len() > before {
                        found.push((name.to_owned(), text.clone()));
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.search(name, item, depth, found)),
            Value::Object(map) => {
                map.keys().for_each(|key| add("", "", key));
                // In a list of settings or of a form's fields, a value's name stands beside it.
                for (key, text) in map.iter().filter_map(|(key, item)| Some((key, item.as_str()?))) {
                    if key.to_lowercase().ends_with("value") {
                        let names = map.values().filter_map(Value::as_str).filter(|it| *it != text);
                        names.filter(|it| !it.contains(' ')).for_each(|name| add(key, name, text));
                    }
                }
                map.iter().for_each(|(key, item)| self.search(key, item, depth, found));
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// `text` with each known secret replaced by its symbol, and any other credential by its length.
    pub fn hide(&self, text: &str) -> String {
        let text = hidden(text, self.find_all("", text));
        let by_length =
            |found: &regex::Captures| format!("{}({} characters, hidden)", &found[1], found[2].len());
        self.fields().map_or(text.clone(), |field| field.replace_all(&text, by_length).into_owned())
    }

    /// `text` without the known secrets, but for those that are plain words. It suits text that is mostly
    /// yardstick's own, in which such a word means something else.
    pub fn hide_known(&self, text: &str) -> String {
        hidden(text, self.find_known(text, |value| !is_a_word(value)))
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

    #[test]
    fn a_credential_is_found_by_its_name_or_its_form_and_a_message_about_one_is_not() {
        let found = |name, text: &'static str| -> Vec<_> {
            Secrets::default().find(name, text).into_iter().map(|range| &text[range]).collect()
        };
        for (name, text, secret) in [
            ("smtp_password", "abcd efgh ijkl", "abcd efgh ijkl"),
            ("", "DB_PASSWORD='a b&c-de' ./run", "a b&c-de"),
            ("", "./run --password swordfish --port 1", "swordfish"),
            ("", "/in?next=/a?api_key=k3J9x0Qm&b=1", "k3J9x0Qm"),
            ("", "| API key | k3J9x0Qm |", "k3J9x0Qm"),
            ("", r#"[{"name":"smtp_password","value":"a\"b-cdef"}]"#, r#"a\"b-cdef"#),
            ("dsn", "mysql://app:pw@db/x", "pw"),
            ("", "é sk_live_0123456789abcd é", "sk_live_0123456789abcd"),
        ] {
            assert_eq!(found(name, text), [secret], "{text}");
        }
        for (name, text) in [
            ("password", "required"),
            ("new_password", "is too short"),
            ("password", "********"),
            ("token_type", "Bearer"),
            ("token_expires_at", "2031-01-02T03:04:05Z"),
            ("session", "keynote-2031"),
            ("sort_key", "created_at_2"),
            ("PWD", "/home/ann/app1"),
            ("", "Password: Remember me"),
            ("", "PASSWORD=$FROM_ELSEWHERE ./run"),
        ] {
            assert_eq!(found(name, text), [""; 0], "{text}");
        }
    }
}
