//! Differences in aspects that the suite only notes.
//!
//! A result keeps them among its `notes` as lines of one form, so that every stored report holds them.

use std::fmt;

use serde_json::Value;
use yardstick_golden::{Aspect, Difference, DifferenceKind, Path, Segment, Sides, shortened};

use crate::{Secrets, TestResult};

/// The most places that one test notes.
const MAX_NOTES: usize = 50;
/// The most characters of one value in a note.
const MAX_VALUE: usize = 80;

/// A difference that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The aspect that it belongs to.
    pub aspect: Aspect,
    /// Where it is, with `[*]` for any row.
    pub place: String,
    /// What differs there, in words.
    pub change: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}] {} — {}", self.aspect, self.place, self.change)
    }
}

impl Note {
    /// The note that one of a result's `notes` spells, if it spells one.
    pub fn parse(line: &str) -> Option<Note> {
        let (aspect, rest) = line.strip_prefix('[')?.split_once("] ")?;
        let (place, change) = rest.split_once(" — ")?;
        Some(Note { aspect: aspect.parse().ok()?, place: place.to_owned(), change: change.to_owned() })
    }

    fn of(aspect: Aspect, difference: &Difference, secrets: &Secrets) -> Note {
        let key = difference.path.keys().next().unwrap_or("");
        let shown = |text: &str| shortened(secrets.hide_value(key, text).replace('\n', " "), MAX_VALUE);
        let [expected, actual] = difference.own_words().map(|words| shown(&words));
        let change = match difference.kind {
            DifferenceKind::Missing => format!("{expected} is gone"),
            DifferenceKind::Extra | DifferenceKind::Twin => format!("{actual} is new"),
            _ => format!("expected {expected}, got {actual}"),
        };
        let place = habit_at(&difference.path).unwrap_or_else(|| difference.path.general().to_string());
        let change =
            if place == REDIRECT_BODY || key == "csrf_token" { "it is another".to_owned() } else { change };
        Note { aspect, place: secrets.hide(&place), change }
    }
}

const REDIRECT_BODY: &str = "a redirect's body";

/// A place in the part `habits` of any reply of a step, without that part's name.
fn habit_at(path: &Path) -> Option<String> {
    let is = |segment: &Segment, name: &str| matches!(segment, Segment::Key(key) if key == name);
    let start = path.0.iter().take_while(|it| !is(it, "body")).position(|it| is(it, "habits"))? + 1;
    let is_body = is(path.0.get(start)?, "body");
    Some(if is_body { REDIRECT_BODY.to_owned() } else { Path(path.0[start..].to_vec()).to_string() })
}

/// `difference`, or one for each habit in it if it is a whole group of habits that only one side has.
fn one_by_one(difference: Difference) -> Vec<Difference> {
    let is_group =
        matches!(difference.path.keys().next(), Some("habits" | "headers" | "cookies" | "${at least}"));
    let group = match difference.values() {
        Some(Sides { frozen: Some(Value::Object(group)), seen: None })
        | Some(Sides { frozen: None, seen: Some(Value::Object(group)) })
            if is_group =>
        {
            group
        }
        _ => return vec![difference],
    };
    // A golden wraps headers, to say that there may be more.
    let group = group.get("${at least}").and_then(Value::as_object).unwrap_or(group);
    let member = |(name, value): (&String, &Value)| {
        let path = Path(difference.path.0.iter().cloned().chain([Segment::Key(name.clone())]).collect());
        let sides = Some(Sides { frozen: Some(value.clone()), seen: None }.into());
        let (kind, words) = (difference.kind.clone(), value.to_string());
        one_by_one(Difference { path, kind, expected: words.clone(), actual: words, sides })
    };
    group.iter().flat_map(member).collect()
}

impl TestResult {
    /// Its differences that fail nothing.
    pub fn noted(&self) -> impl Iterator<Item = Note> {
        self.notes.iter().filter_map(|line| Note::parse(line))
    }

    /// Its other `notes`, which help to read a failure.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().filter(|line| Note::parse(line).is_none())
    }

    /// Notes `difference`, unless its place is noted already.
    pub(crate) fn note(&mut self, aspect: Aspect, difference: Difference, secrets: &Secrets) {
        let differences = if aspect == Aspect::Habits { one_by_one(difference) } else { vec![difference] };
        for note in differences.iter().map(|difference| Note::of(aspect, difference, secrets)) {
            if self.notes.len() < MAX_NOTES && !self.noted().any(|known| known.place == note.place) {
                self.notes.push(note.to_string());
            }
        }
    }
}
