//! Made-up values that take the place of secrets in what a run keeps.
//!
//! A secret gets the same stand-in wherever it occurs, and a token's stand-in has the token's shape. So a
//! pattern that is inferred from stand-ins is the one that the secrets would have given.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use regex::{Captures, Regex};
use serde_json::Value;
use yardstick_golden::time::scan;
use yardstick_golden::{Encoding, Form, Symbol, Symbols};
use yardstick_runtime::{Review, Secrets};

/// No shorter value is recognised inside a text.
const SHORTEST: usize = 6;

static WORD: LazyLock<Regex> = LazyLock::new(|| regex("[A-Za-z0-9]{6,}"));
static BASE64: LazyLock<Regex> = LazyLock::new(|| regex("[A-Za-z0-9+/_-]{8,}={0,2}"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex("[A-Za-z0-9+/_.-]{8,}"));

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the expression is valid")
}

/// A value with stand-ins in place of its secrets.
pub(crate) struct Masked {
    pub value: Value,
    /// A word of each stand-in that was put in.
    pub stand_ins: BTreeSet<String>,
    /// A secret is left, in a spelling that no stand-in can take. The value must not be stored.
    pub holds_secret: bool,
}

/// The stand-ins for the secrets of one test.
pub(crate) struct StandIns<'r> {
    secrets: &'r Secrets,
    /// Each spelling of a secret with its stand-in, the longest first.
    spellings: Vec<(String, String)>,
    /// The tokens that the target made up, each with a stand-in of the same length.
    tokens: Vec<(String, String)>,
}

impl<'r> StandIns<'r> {
    /// Stand-ins for the run's secrets, and for the tokens in `seen`: values, each with its field's name.
    pub fn new<'v>(review: &Review<'r>, seen: impl Iterator<Item = (&'v str, &'v Value)>) -> Self {
        let given = |is_secret: bool| -> BTreeSet<&str> {
            let symbols = review
                .global
                .iter()
                .filter(|(symbol, _)| symbol.is_given() && is_credential(symbol) == is_secret);
            symbols.filter_map(|(_, value)| value.as_str()).filter(|value| value.len() >= SHORTEST).collect()
        };
        let (credentials, public) = (given(true), given(false));
        let mut tokens = BTreeSet::new();
        for (name, value) in seen {
            find_tokens(review.secrets, name, value, &mut tokens);
            // A known secret that is spelled in another way gets no stand-in of its own, which would part the two.
            let (found, known) = (review.secrets.find_in(name, value), review.secrets.values());
            let is_known = |text: &str| {
                let inner = Encoding::Base64.decode(text).map(|inner| inner.to_string()).unwrap_or_default();
                review.secrets.hide(text).contains("${") || known.iter().any(|it| inner.contains(it))
            };
            tokens.extend(found.into_iter().map(|(_, secret)| secret).filter(|secret| !is_known(secret)));
        }
        // A text that holds what the run gave, such as `${unique}`, was not made up by the target.
        tokens.retain(|token| !public.iter().chain(&credentials).any(|given| token.contains(given)));
        tokens.extend(
            review.secrets.values().into_iter().filter(|secret| !credentials.contains(secret.as_str())),
        );
        let tokens: Vec<_> = tokens.into_iter().map(|token| (token.clone(), scrambled(&token))).collect();
        let credentials = credentials.into_iter().map(|secret| (secret.to_owned(), opaque(secret)));
        let mut spellings = Vec::new();
        for (secret, stand_in) in credentials.chain(tokens.clone()) {
            let encoded = Form::Encoded.spellings(&secret).into_iter().filter(|spelling| *spelling != secret);
            spellings
                .extend(encoded.map(|it| (it.into_owned(), Form::Encoded.apply(&stand_in).into_owned())));
            spellings.push((secret, stand_in));
        }
        spellings.sort_by_key(|(secret, _)| Reverse(secret.len()));
        StandIns { secrets: review.secrets, spellings, tokens }
    }

    /// `symbols` with stand-ins for their secrets. A symbol whose secret can have none is left out.
    pub fn symbols(&self, symbols: &Symbols) -> Vec<(String, Value)> {
        let masked = |(symbol, value): (&Symbol, &Value)| {
            let masked = self.mask(value);
            let is_bare_credential = is_credential(symbol) && masked.value == *value;
            (!masked.holds_secret && !is_bare_credential).then(|| (symbol.as_str().to_owned(), masked.value))
        };
        symbols.iter().filter_map(masked).collect()
    }

    /// `value` with stand-ins for its secrets.
    pub fn mask(&self, value: &Value) -> Masked {
        let mut masked = Masked { value: Value::Null, stand_ins: BTreeSet::new(), holds_secret: false };
        masked.value = self.value(value, &mut masked);
        masked
    }

    fn value(&self, value: &Value, masked: &mut Masked) -> Value {
        match value {
            Value::String(text) => self.text(text, masked).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item, masked)).collect(),
            Value::Object(map) => {
                map.iter().map(|(key, item)| (self.text(key, masked), self.value(item, masked))).collect()
            }
            Value::Number(number) => {
                masked.holds_secret |= self.spellings.iter().any(|(secret, _)| number.as_str() == secret);
                value.clone()
            }
            Value::Null | Value::Bool(_) => value.clone(),
        }
    }

    fn text(&self, text: &str, masked: &mut Masked) -> String {
        let mut text = text.to_owned();
        if self.spellings.is_empty() {
            return text;
        }
        for (secret, stand_in) in &self.spellings {
            if text.contains(secret) {
                text = text.replace(secret, &masked.note(stand_in.clone()));
            }
        }
        let text = WORD.replace_all(&text, |word: &Captures| match self.part_of_token(&word[0]) {
            Some(stand_in) => masked.note(stand_in),
            None => word[0].to_owned(),
        });
        let text = BASE64.replace_all(&text, |encoded: &Captures| self.inside_base64(&encoded[0], masked));
        // Hiding puts a symbol in the place of a secret, however that is escaped.
        masked.holds_secret |= self.secrets.hide(&text).matches("${").count() > text.matches("${").count();
        text.into_owned()
    }

    /// The stand-in for a word that is the start or the end of a token, or a token in upper case.
    fn part_of_token(&self, word: &str) -> Option<String> {
        let forms = [Form::First(word.len()), Form::Last(word.len()), Form::Upper];
        let mut tokens = self.tokens.iter().filter(|(token, _)| looks_made_up(token));
        let stand_in = tokens.find_map(|(token, stand_in)| {
            Some(forms.into_iter().find(|form| form.apply(token) == word)?.apply(stand_in))
        })?;
        (stand_in != word).then(|| stand_in.into_owned())
    }

    fn inside_base64(&self, encoded: &str, masked: &mut Masked) -> String {
        let Some(Value::String(decoded)) = Encoding::Base64.decode(encoded) else {
            return encoded.to_owned();
        };
        match self.text(&decoded, masked) {
            text if text == decoded => encoded.to_owned(),
            text if encoded.contains(['+', '/', '=']) => masked.note(BASE64_STANDARD.encode(text)),
            text => masked.note(BASE64_URL_SAFE_NO_PAD.encode(text)),
        }
    }
}

impl Masked {
    /// Notes that `stand_in` is put in, and gives it back. Of a JWT only the last part is made up.
    fn note(&mut self, stand_in: String) -> String {
        let words = stand_in[kept_prefix(&stand_in)..].split(|c: char| !c.is_ascii_alphanumeric());
        self.stand_ins.extend(words.max_by_key(|word| word.len()).map(str::to_owned));
        stand_in
    }
}

/// Whether the environment or the configuration gives this symbol its value.
fn is_credential(symbol: &Symbol) -> bool {
    symbol.is_given() && matches!(symbol.kind(), "env" | "secret")
}

/// Collects the tokens that reports hide because of their field's name.
fn find_tokens(secrets: &Secrets, name: &str, value: &Value, tokens: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_tokens(secrets, name, item, tokens)),
        Value::Object(map) => map.iter().for_each(|(key, item)| find_tokens(secrets, key, item, tokens)),
        Value::String(text) => {
            let candidates: Vec<_> =
                TOKEN.find_iter(text).map(|it| it.as_str()).filter(|it| looks_made_up(it)).collect();
            if !candidates.is_empty() {
                let shown = secrets.hide(&format!("\"{name}\":\"{text}\""));
                tokens.extend(candidates.into_iter().filter(|it| !shown.contains(it)).map(str::to_owned));
            }
        }
        _ => {}
    }
}

/// Whether `text` is neither a time nor plain words, as a `session_start` or a `session_state` is.
fn looks_made_up(text: &str) -> bool {
    let is_scrambled = |word: &str| {
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        word.contains(|c: char| c.is_ascii_digit()) || (capitals * 4 >= word.len() && capitals < word.len())
    };
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.len() >= 8 && is_scrambled(word))
        && !scan(text).iter().any(|time| time.length == text.len())
}

/// A generator that gives one secret the same stand-in throughout this process, and says nothing about it.
fn generator(secret: &str) -> fastrand::Rng {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    fastrand::Rng::with_seed(KEY.hash_one(secret))
}

/// A stand-in that shows only whether the secret needs percent-encoding.
fn opaque(secret: &str) -> String {
    let mark = if Form::Encoded.apply(secret) == secret { "" } else { "@" };
    format!("hidden{mark}{:016x}", generator(secret).u64(..))
}

/// How many bytes at the start of a token are no secret: a JWT's header and claims, or a prefix such as `sk_`.
fn kept_prefix(token: &str) -> usize {
    if Encoding::Jwt.decode(token).is_some() && !token.ends_with('.') {
        return token.rfind('.').map_or(0, |dot| dot + 1);
    }
    let plain = token.find(|c: char| !c.is_ascii_lowercase() && c != '_');
    token[..plain.unwrap_or(0)].rfind('_').map_or(0, |mark| mark + 1)
}

/// `token` with each letter and digit replaced by a random one of its class.
fn scrambled(token: &str) -> String {
    let mut random = generator(token);
    let (prefix, rest) = token.split_at(kept_prefix(token));
    let classes = ['0'..='9', 'a'..='f', 'g'..='z', 'A'..='F', 'G'..='Z'];
    let replaced = |c: char| {
        classes.iter().find(|class| class.contains(&c)).map_or(c, |class| random.char(class.clone()))
    };
    prefix.chars().chain(rest.chars().map(replaced)).collect()
}
