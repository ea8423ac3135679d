//! The most general intended difference that fits each difference of the last run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};
use yardstick_golden::{Aspect, Form, OriginPart, Part, Pattern, Reading};
use yardstick_history::{LastDifference, LastRun, LastTest};
use yardstick_runtime::Intended;
use yardstick_vocabulary::Vocabulary;

/// The keys of an entry that hold a place.
const PLACES: [&str; 5] = ["gone", "new", "opaque", "at", "key"];

/// An entry for the file of intended differences, without its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal(Map<String, Value>);

impl fmt::Display for Proposal {
    /// As YAML on one line.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |key: &str, text: &str| {
            ["ids", "times"].contains(&key)
                || (text.starts_with(['$', '/']) || text.starts_with("headers."))
                    && text.chars().all(|c| c.is_ascii_alphanumeric() || "$/._-".contains(c))
        };
        let entry = |(key, value): (&String, &Value)| match value.as_str() {
            Some(text) if is_plain(key, text) => format!("{key}: {text}"),
            _ => format!("{key}: {value}"),
        };
        write!(f, "{{ {} }}", self.0.iter().map(entry).collect::<Vec<_>>().join(", "))
    }
}

impl Proposal {
    /// Its line of the file. With `only`, it holds for the tests that fit those globs.
    pub(crate) fn line(&self, only: &[String], reason: &str) -> String {
        let mut entry = self.clone();
        match only {
            [] => {}
            [glob] => drop(entry.0.insert("only".into(), json!(glob))),
            globs => drop(entry.0.insert("only".into(), json!(globs))),
        }
        entry.0.insert("reason".into(), reason.into());
        format!("  - {entry}\n")
    }

    /// The same with `$..key` for each place in the body. A key that moves to another object stays as it is.
    fn at_any_depth(&self) -> Proposal {
        let split = |key: &str| self.0.get(key)?.as_str().filter(|it| it.starts_with('$'))?.rsplit_once('.');
        let renamed = split("key").zip(split("becomes")).filter(|(from, to)| from.0 == to.0);
        let mut wide = self.clone();
        for key in PLACES.into_iter().chain(renamed.map(|_| "becomes")) {
            if let Some((_, name)) = split(key).filter(|(_, name)| !name.contains(['[', ']']))
                && (key != "key" || renamed.is_some())
            {
                wide.0.insert(key.into(), format!("$..{name}").into());
            }
        }
        wide
    }
}

/// One difference, as far as it can be accepted.
struct Sides<'l> {
    difference: &'l LastDifference,
    /// From the innermost reply on, with `[*]` for any row.
    place: String,
    legacy: Option<Pattern>,
    rewrite: Option<Pattern>,
}

impl<'l> Sides<'l> {
    fn of(difference: &'l LastDifference) -> Option<Self> {
        static ROW: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\[(\d+|'[^']*\$\{[^\]]*')\]").ok());
        static OUTER_REPLIES: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"^((pages\[\*\]|each\[\*\](\['(\\.|[^'\\])*'\]|\.\w+))[ .])*").ok());
        let (pin, general) = (difference.pin.as_ref()?, ROW.as_ref()?.replace_all(&difference.path, "[*]"));
        let pattern = |side: &Option<Value>| {
            side.as_ref().map(|it| Pattern::from_json(it).map(settled)).transpose().ok()
        };
        Some(Sides {
            place: OUTER_REPLIES.as_ref()?.replace(&general, "").into_owned(),
            legacy: pattern(&pin.legacy)?,
            rewrite: pattern(&pin.rewrite)?,
            difference,
        })
    }

    fn is_key(&self) -> bool {
        !self.place.ends_with("[*]") && !["$", "kind"].contains(&self.place.as_str())
    }

    fn name(&self) -> &str {
        self.place.rsplit('.').next().unwrap_or("")
    }
}

/// `pattern` with only the likeliest reading of each hole, so that it can equal an accepted value.
fn settled(mut pattern: Pattern) -> Pattern {
    pattern.walk_mut(&mut Default::default(), &mut |_, inner| {
        inner.edit_own_holes(|_, hole| hole.readings.truncate(1))
    });
    pattern
}

fn constant(pattern: &Pattern) -> Option<Value> {
    Some(pattern.view()).filter(|value| Pattern::literal(value) == *pattern)
}

fn only_reading(pattern: &Pattern) -> Option<&Reading> {
    match pattern {
        Pattern::Number(hole) => hole.readings.first(),
        Pattern::Text(template) => template.as_hole()?.readings.first(),
        _ => None,
    }
}

/// `place`, or the place below it by plain keys, at which `outer` has `inner`.
fn place_of(inner: &Pattern, outer: &Pattern, place: &str) -> Option<String> {
    let Pattern::Map { entries, .. } = outer else { return (inner == outer).then(|| place.to_owned()) };
    let below = |(key, child): &(yardstick_golden::Template, Pattern)| {
        place_of(inner, child, &format!("{place}.{}", key.as_literal()?))
    };
    if inner == outer { Some(place.to_owned()) } else { entries.iter().find_map(below) }
}

/// The move of a key that explains both what is `missing` and what is `extra`.
fn key_move(missing: &Sides, extra: &Sides) -> Option<Value> {
    let (old, new) = (missing.legacy.as_ref()?, extra.rewrite.as_ref()?);
    let wrapped = place_of(old, new, &extra.place).map(|to| (missing.place.clone(), to));
    let (from, to) = wrapped.or_else(|| Some((place_of(new, old, &missing.place)?, extra.place.clone())))?;
    (from != to).then(|| json!({"key": from, "becomes": to}))
}

/// The one move that explains `own`, among the other differences of its `step`. Of several, that between like names.
fn moved(own: &Sides, step: &[Sides]) -> Option<Value> {
    let letters = |it: &Sides| it.name().to_lowercase().replace(['_', '-'], "");
    let is_missing = |it: &Sides| it.rewrite.is_none() && it.is_key();
    let is_extra = |it: &Sides| it.legacy.is_none() && it.is_key();
    let pairs = step.iter().filter_map(|other| {
        match (is_missing(own) && is_extra(other), is_extra(own) && is_missing(other)) {
            (true, _) => Some((key_move(own, other)?, letters(own) == letters(other))),
            (_, true) => Some((key_move(other, own)?, letters(own) == letters(other))),
            _ => None,
        }
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.dedup();
    let alike = pairs.iter().find(|(_, is_alike)| *is_alike);
    alike.or(pairs.first().filter(|_| pairs.len() == 1)).map(|(entry, _)| entry.clone())
}

/// A link to the target as a pattern of URLs, with a name for each symbol.
fn url_pattern(pattern: &Pattern) -> Option<String> {
    let Pattern::Text(template) = pattern else { return None };
    let part = |part: &Part| match part {
        Part::Text(text) => Some(text.clone()).filter(|text| !text.contains(['{', ' ', '#'])),
        Part::Hole(hole) => match hole.readings.first()? {
            Reading::Origin(OriginPart::Base | OriginPart::Prefix, Form::Plain) => Some(String::new()),
            reading => Some(format!("{{{}}}", reading.as_symbol()?.kind().replace('-', "_"))),
        },
    };
    template.parts().iter().map(part).collect::<Option<String>>().filter(|url| url.starts_with('/'))
}

/// `body` with a glob for each string.
fn form_of(body: &Value) -> Value {
    match body {
        Value::String(_) => "*".into(),
        Value::Array(rows) => rows.iter().map(form_of).collect(),
        Value::Object(page) if page.contains_key(yardstick_golden::value::PROSE_KEY) => "*".into(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), form_of(value))).collect(),
        other => other.clone(),
    }
}

fn changed(own: &Sides, old: &Pattern, new: &Pattern, vocabulary: &Vocabulary) -> Option<Value> {
    let is_id = only_reading(old).is_some_and(|it| it.as_symbol().is_some()) || vocabulary.is_id(own.name());
    let is_same_text = || {
        let text = |pattern| constant(pattern).map(|it| it.to_string().replace('"', ""));
        let symbol = |pattern| only_reading(pattern).and_then(Reading::as_symbol);
        (text(old).is_some() && text(old) == text(new))
            || symbol(old).is_some_and(|it| it.is_generated() || Some(it) == symbol(new))
    };
    let instant = |pattern| constant(pattern)?.as_str()?.parse::<jiff::Timestamp>().ok();
    let iso_shift = |pattern| match only_reading(pattern)? {
        Reading::Time(time) if time.format.as_str().starts_with("%Y-%m-%d") => Some(time.shift),
        _ => None,
    };
    let is_token = |pattern: &Pattern| {
        matches!(pattern, Pattern::Encoded(..))
            || (matches!(pattern, Pattern::Text(_)) && constant(pattern).is_none())
    };
    Some(match (old, new) {
        (Pattern::Number(_) | Pattern::Scalar(Value::Number(_)), Pattern::Text(_))
            if is_id && is_same_text() =>
        {
            json!({"ids": "strings"})
        }
        (Pattern::Text(_), Pattern::Number(_) | Pattern::Scalar(Value::Number(_)))
            if is_id && is_same_text() =>
        {
            json!({"ids": "numbers"})
        }
        _ if (iso_shift(old).is_some() && iso_shift(old) == iso_shift(new))
            || (instant(old).is_some() && instant(old) == instant(new)) =>
        {
            json!({"times": "iso"})
        }
        _ if let Some(entry) = key_move(own, own) => entry,
        _ if let Some((from, to)) =
            url_pattern(old).zip(url_pattern(new)).filter(|(from, to)| from != to) =>
        {
            json!({"url": from, "becomes": to})
        }
        _ if vocabulary.is_token_or_key(own.name()) && is_token(old) && is_token(new) => {
            json!({"opaque": own.place})
        }
        _ => {
            let (from, to) = constant(old).zip(constant(new))?;
            let is_empty = |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
            if is_empty(&from) && is_empty(&to) && own.place.starts_with('$') {
                json!({"value": from, "becomes": to})
            } else {
                json!({"value": from, "becomes": to, "at": own.place})
            }
        }
    })
}

fn entry_for(
    own: &Sides,
    step: &[Sides],
    legacy_status: Option<u16>,
    vocabulary: &Vocabulary,
) -> Option<Value> {
    let other_body =
        step.iter().find(|it| it.place == "$").filter(|_| legacy_status.is_some_and(|it| it >= 400));
    if let Some(body) =
        other_body.filter(|_| ["$", "kind", "headers.content-type"].contains(&own.place.as_str()))
    {
        let form = body.rewrite.as_ref().map_or("".into(), |pattern| form_of(&pattern.view()));
        return Some(json!({"error_body": legacy_status, "becomes": form}));
    }
    match (&own.legacy, &own.rewrite) {
        (Some(old), Some(new)) if own.place == "status" => {
            let (from, to) = (constant(old)?.as_u64()?, constant(new)?.as_u64().filter(|to| *to < 500)?);
            // Success for refusal, or the other way round, is never a framework's way in general.
            Some(if from / 100 == to / 100 {
                json!({"status": from, "becomes": to})
            } else {
                json!({"status": from, "becomes": to, "step": own.difference.step})
            })
        }
        (Some(old), Some(new)) => changed(own, old, new, vocabulary),
        _ if !own.is_key() => None,
        (Some(_), None) => moved(own, step).or_else(|| Some(json!({"gone": own.place}))),
        (None, _) => moved(own, step).or_else(|| Some(json!({"new": own.place}))),
    }
}

/// The proposal for each difference that has one, by the numbers of its test and of itself. A difference that
/// follows from another status has none.
pub(crate) fn proposals(last: &LastRun, vocabulary: &Vocabulary) -> BTreeMap<(usize, usize), Proposal> {
    let mut all = BTreeMap::new();
    for (number, test) in last.tests.iter().enumerate() {
        let mut first = 0;
        for step in test.differences.chunk_by(LastDifference::is_in_the_step_of) {
            all.extend(
                of_step(last, test, step, vocabulary).map(|(index, it)| ((number, first + index), it)),
            );
            first += step.len();
        }
    }
    // A key that differs in one way at several places does so anywhere.
    let mut places = BTreeMap::<_, BTreeSet<_>>::new();
    for proposal in all.values() {
        places.entry(proposal.at_any_depth().to_string()).or_default().insert(proposal.to_string());
    }
    for proposal in all.values_mut().filter(|it| places[&it.at_any_depth().to_string()].len() > 1) {
        *proposal = proposal.at_any_depth();
    }
    all
}

fn of_step(
    last: &LastRun,
    test: &LastTest,
    step: &[LastDifference],
    vocabulary: &Vocabulary,
) -> impl Iterator<Item = (usize, Proposal)> {
    let shown = step.iter().enumerate().filter(|(_, it)| !test.follows_from_a_status(it));
    let (numbers, sides): (Vec<_>, Vec<_>) =
        shown.filter_map(|(index, it)| Some((index, Sides::of(it)?))).unzip();
    let proposal = |own: &Sides| {
        let weight = last.weight(&test.id, own.difference.line, &own.difference.path);
        let mut proposal =
            Proposal(entry_for(own, &sides, weight.legacy_status, vocabulary)?.as_object()?.clone());
        // Another value of a security setting, such as `*` for an origin, is another decision.
        if weight.aspect == Aspect::Security && proposal.0.contains_key("new") {
            proposal.0.insert("becomes".into(), constant(own.rewrite.as_ref()?)?);
        }
        // An entry would read it as a glob, and allow more than was seen.
        if own.place.replace("[*]", "").contains(['*', '?'])
            || (proposal.0.contains_key("step") && own.difference.step.contains('*'))
        {
            return None;
        }
        Intended::parse(&format!("intended:\n{}", proposal.line(&[], "a reason"))).is_ok().then_some(proposal)
    };
    let found: Vec<_> =
        numbers.into_iter().zip(&sides).filter_map(|(index, own)| Some((index, proposal(own)?))).collect();
    found.into_iter()
}
