//! Times in words: "3 minutes ago", "in 5 Minuten".

use yardstick_golden::time::{Age, Anchor, Format, Offset, Phrase, Shift, Time, Zone};
use yardstick_golden::{Basis, Reading};

use super::written::DAY;
use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::{Memory, Question};
use crate::infer::stretch::Stretch;
use crate::infer::tokens::Look;

const CHANGED: Support =
    Support::new(Strength::Clock, Basis::Clock, "it is a time in words, and changed as the clock did");
const FROM_AN_UNKNOWN_TIME: Support = Support::new(
    Strength::Clock,
    Basis::Guessed,
    "it is an age that changed, and nothing shows what it counts from",
);

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    if *stretch.look != Look::Age {
        return vec![];
    }
    // Of languages that write a phrase alike, the first that fits will do.
    let phrases =
        Phrase::find(stretch.text()).into_iter().filter(|(_, it)| it.length == stretch.text().len());
    let mut found = phrases.map(|(format, phrase)| Written { stretch, format, phrase }).map(|written| {
        if stretch.values.has_moved() { written.that_changed() } else { written.that_stayed(memory) }
    });
    found.find(|candidates| !candidates.is_empty()).unwrap_or_default()
}

struct Written<'w> {
    stretch: &'w Stretch<'w>,
    format: Format,
    phrase: Phrase,
}

impl Written<'_> {
    fn in_words(&self, shift: Shift) -> Reading {
        Reading::Time(
            Time { anchor: Anchor::Run, shift, format: self.format.clone(), zone: Zone::UTC }.into(),
        )
    }

    /// The age of something that the run made.
    fn young(&self) -> Reading {
        let is_english = self.format.language().is_none();
        if is_english { Reading::Age(Age::Run) } else { self.in_words(Shift::Moment(Offset::default())) }
    }

    /// The distance from the fixed day that the first pass points to.
    fn since(&self) -> Option<Reading> {
        let day = Zone::UTC.civil(self.stretch.timeline().now.end - self.phrase.seconds * 1000)?.date();
        let is_english = self.format.language().is_none();
        Some(if is_english { Reading::Age(Age::Since(day)) } else { self.in_words(Shift::FixedDay(day)) })
    }

    /// The time to come, as far ahead as any sample has it.
    fn ahead(&self) -> Option<Reading> {
        let phrases = self.stretch.values.all().filter_map(|(_, text)| Phrase::find(text).into_iter().next());
        let seconds = phrases.map(|(_, phrase)| -phrase.seconds).max().filter(|seconds| *seconds > 0)?;
        // A count of seconds has run down a little by the time that it is read.
        Some(self.in_words(Shift::Moment(Offset::seconds(seconds + (-seconds).rem_euclid(5)))))
    }

    fn that_changed(&self) -> Vec<Candidate> {
        let since = if self.phrase.seconds.abs() >= DAY { self.since() } else { None };
        let mut readings = [Some(self.young()), self.ahead(), since].into_iter().flatten();
        let any_age = Reading::Age(Age::Any);
        match readings.find(|reading| self.stretch.follows(reading)) {
            Some(reading) => CHANGED.of([reading]),
            None if self.stretch.follows(&any_age) => FROM_AN_UNKNOWN_TIME.of([any_age]),
            None => vec![],
        }
    }

    fn that_stayed(&self, memory: &mut Memory) -> Vec<Candidate> {
        let (stretch, phrase, text) = (self.stretch, self.phrase, self.stretch.text());
        if phrase.seconds < 0 || phrase.is_bare {
            memory.ask(Question::Wait { step: stretch.context.facts.index, topic: text.to_owned() });
        }
        // "Less than 24 hours" is a promise and `<15m` a band. Neither counts anything.
        let names_a_limit = text.starts_with('<') || text.contains(|c| ('1'..='9').contains(&c));
        let is_bound = phrase.seconds == 0 && phrase.unit > 1 && names_a_limit;
        // A stopwatch that stands still shows a length, such as a film's.
        let is_length = phrase.seconds > 2 && (phrase.is_bare || Phrase::read_stopwatch(text).is_some());
        let is_to_come = phrase.seconds < 0 || text.to_lowercase().starts_with("in ");
        if is_bound || is_length {
            vec![]
        } else if !is_to_come && stretch.follows(&self.young()) {
            Support::guess("it is an age no longer than the run, and a slower run would show a greater one")
                .of([self.young()])
        } else if stretch.saw_another_day() {
            vec![]
        } else if phrase.unit >= DAY {
            Support::guess("it may count from a fixed day; a moved clock would tell")
                .or_literal()
                .of(self.since())
        } else if !is_to_come {
            Support::guess("it is an age that goes back to before the run").of([Reading::Age(Age::Any)])
        } else {
            vec![]
        }
    }
}
