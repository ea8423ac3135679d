//! Numbers: ids, Unix times, ports, durations and noise.

use yardstick_golden::time::Anchor;
use yardstick_golden::value::is_digits;
use yardstick_golden::{Form, Hole, OriginPart, Reading, Shape, Symbol};

use super::{Inference, Place, Seen, is_constant, names};

/// Names for how long the server worked, which no two runs agree on except by luck.
const TIMINGS: [&str; 9] = [
    "took",
    "latency",
    "rendertime",
    "responsetime",
    "querytime",
    "executiontime",
    "processingtime",
    "elapsedms",
    "durationms",
];
const DURATIONS: [&str; 7] = ["spent", "elapsed", "age", "duration", "since", "ago", "seconds"];
/// Words that make a duration something that is set, and not measured.
const SETTINGS: [&str; 7] = ["max", "min", "limit", "estimated", "default", "timeout", "interval"];
const LONG_UNITS: [&str; 6] = ["minutes", "hours", "days", "weeks", "months", "years"];
const COUNTDOWNS: [&str; 3] = ["expires", "ttl", "seconds"];

impl Inference<'_> {
    /// The meaning of a number, or of a number inside text. `None` leaves it literal.
    pub(super) fn number(&mut self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let whole = texts.iter().all(|(_, text)| is_digits(text));
        let port =
            |(sample, text): &(usize, &str)| self.samples[*sample].origin.get(OriginPart::Port) == *text;
        if texts.iter().all(port) && (!is_constant(texts) || names::has_word(place.key, &["port"])) {
            return Some(Hole::new(
                vec![Reading::Origin(OriginPart::Port, Form::Plain)],
                "it is the target's port",
            ));
        }
        let symbol = Symbol::new("sink:smtp_port");
        let sinks =
            |(sample, text): &(usize, &str)| self.samples[*sample].value(&symbol).as_deref() == Some(*text);
        if texts.iter().all(sinks) && (!is_constant(texts) || names::has_word(place.key, &["port"])) {
            let reading = Reading::Symbol { symbol, shape: None, form: Form::Plain };
            return Some(Hole::new(vec![reading], "it is the port of the sink for mail"));
        }
        self.time(texts, place)
            .or_else(|| whole.then(|| self.id(texts, place)).flatten())
            .or_else(|| self.part_of_today(texts, place))
            .or_else(|| self.elapsed(texts, place))
            .or_else(|| self.noise(texts, place))
    }

    fn elapsed(&self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let (first, constant) = (texts[0].1, is_constant(texts));
        let value: f64 = first.parse().ok()?;
        let counts_down = names::has_word(place.key, &COUNTDOWNS) && value >= 30.0;
        if !(counts_down || names::has_word(place.key, &DURATIONS))
            || is_timing(place)
            || (constant && (!self.in_body() || names::has_word(place.key, &SETTINGS)))
            || (constant
                && (names::has_word(place.key, &LONG_UNITS)
                    || (place.key == "age" && value >= 1.0 && self.is_calibrated())))
            || (constant
                && (self.sending.typed(place.key, first)
                    || (first.contains('.') && value != 0.0 && self.is_calibrated())
                    || (value <= 1.0 && self.survey.is_resting(place.key, place.siblings))))
        {
            return None;
        }
        let millis = names::has_word(place.key, &["ms", "millis", "milliseconds"]);
        let from = counts_down.then(|| ((value / 60.0).ceil() * 60.0) as i64);
        let holds = |reading: &Reading| self.holds_by_the_clock(reading, texts);
        let short = Reading::Elapsed { anchor: Anchor::Now, millis, from };
        let timeline = self.samples[0].timeline();
        let is_seeds_age = value * if millis { 1.0 } else { 1000.0 }
            >= (timeline.now.start - timeline.seed.end - 1000) as f64;
        // Any other constant is less than the run's length only because the run is long.
        if constant && !holds(&short) && (counts_down || !is_seeds_age) {
            return None;
        }
        // Whether two passes agree on a short duration is luck, and must not change how it is frozen. A
        // clock may tick once in any run, so 0 and 1 need no literal beside them.
        let reading = Some(Reading::Elapsed { anchor: Anchor::Run, millis, from }).filter(holds)?;
        let literal = (constant && (value > 1.0)).then(|| Reading::Literal(first.to_owned()));
        Some(Hole::new(
            literal.into_iter().chain([reading]).collect(),
            "it is named like a duration, and is no longer than the run",
        ))
    }

    pub(super) fn holds_by_the_clock(&self, reading: &Reading, texts: &Seen<&str>) -> bool {
        texts.iter().all(|(sample, text)| {
            reading.clock_length(text, self.samples[*sample].timeline()) == Some(text.len())
        })
    }

    /// Whether a number that is named like a timing is a setting or a stored length, and measures nothing here.
    fn is_set_duration(&self, texts: &Seen<&str>, place: Place) -> bool {
        let (value, run) =
            (texts[0].1.parse().unwrap_or(0.0), Anchor::Run.window(self.samples[0].timeline()));
        let outlasts_the_run =
            names::has_word(place.key, &["ms"]) && value > (run.end - run.start).max(1000) as f64;
        // Passes agree on a short time by luck, and the greatest of some timings is a timing too.
        let is_agreed =
            self.is_calibrated() && (value >= 1000.0 || names::has_word(place.key, &["max", "min"]));
        let is_limit = names::has_word(place.key, &["limit", "timeout", "threshold", "budget"]);
        is_constant(texts) && (is_limit || outlasts_the_run || is_agreed)
    }

    fn noise(&mut self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let first = texts[0].1;
        if is_timing(place) && !self.sending.typed(place.key, first) && !self.is_set_duration(texts, place) {
            return Some(Hole::new(
                vec![Reading::Any(Shape::Number)],
                "it is named like a measure of the server's speed",
            ));
        } else if is_constant(texts) {
            return None;
        }
        let whole = texts.iter().all(|(_, text)| Shape::Integer.fits(text));
        let is_code =
            whole && names::has_word(place.key, &["code", "pin", "otp", "token", "nonce", "key", "secret"]);
        if let Some(hole) = is_code.then(|| self.random(texts, place)).flatten() {
            return Some(hole);
        }
        Some(Hole::new(
            vec![Reading::Any(if whole { Shape::Integer } else { Shape::Number })],
            "it changed between passes, and nothing explains how",
        ))
    }
}

fn is_timing(place: Place) -> bool {
    let name = names::words(place.key).concat();
    TIMINGS.iter().any(|timing| name.contains(timing))
}
