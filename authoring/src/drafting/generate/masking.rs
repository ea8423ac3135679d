//! Comparing two answers without the values that are expected to differ between runs.

use std::collections::BTreeMap;

use serde_json::Value;
use yardstick_vocabulary::Vocabulary;

/// A word of this length is taken for a token.
const LONG_WORD: usize = 20;

/// `text` with `#` in place of what may differ between runs: bound values, and words that are long or have
/// digits.
pub(super) fn masked(text: &str, symbols: &BTreeMap<String, Value>) -> String {
    let bound = symbols.values().filter_map(Value::as_str).filter(|value| value.len() > 3);
    let text = bound.fold(text.to_owned(), |text, value| text.replace(value, "0"));
    let is_in_word = |c: char| c.is_alphanumeric() || "_-+".contains(c);
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let is_random = word.len() >= LONG_WORD && !word.contains('_');
        if is_random || word.contains(|c: char| c.is_ascii_digit()) {
            format!("#{}", &piece[word.len()..])
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(|c| !is_in_word(c)).map(mask).collect()
}

/// One line for each leaf, with only what must be the same in every run. The order of rows is left out.
fn outline(
    vocabulary: &Vocabulary,
    value: &Value,
    path: &str,
    key: &str,
    symbols: &BTreeMap<String, Value>,
    lines: &mut Vec<String>,
) {
    match value {
        Value::Array(items) => {
            items.iter().for_each(|item| outline(vocabulary, item, &format!("{path}[]"), key, symbols, lines))
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, it)| {
                outline(vocabulary, it, &format!("{path}.{}", masked(key, symbols)), key, symbols, lines)
            });
        }
        _ if path == ".status" || path == ".body.sha256" || key == "sha256" || vocabulary.is_count(key) => {
            lines.push(format!("{path} {value}"));
        }
        Value::Number(_) => lines.push(format!("{path} #")),
        Value::String(_) if vocabulary.is_id(key) || vocabulary.is_secret(key) => {
            lines.push(format!("{path} #"))
        }
        Value::String(text) => lines.push(format!("{path} {}", masked(text, symbols))),
        other => lines.push(format!("{path} {other}")),
    }
}

/// The first place in which two observations differ by more than `record` can explain.
pub(super) fn difference(
    vocabulary: &Vocabulary,
    both: [(&Value, &BTreeMap<String, Value>); 2],
) -> Option<String> {
    let [a, b] = both.map(|(seen, symbols)| {
        let mut lines = Vec::new();
        outline(vocabulary, seen, "", "", symbols, &mut lines);
        lines.sort();
        lines
    });
    let at = (0..a.len().max(b.len())).find(|at| a.get(*at) != b.get(*at))?;
    let line = a.get(at).into_iter().chain(b.get(at)).min()?;
    line.split(' ').next().map(|path| path.trim_start_matches('.').to_owned())
}
