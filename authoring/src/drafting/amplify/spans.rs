//! Other times for an operation that sends dates: shorter and longer spans, and spans that touch or enclose its own.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, ToSpan};

use super::edit::Edit;
use crate::drafting::trying::call::{Call, Slot};

pub(super) const LONG_AGO: &str = "long ago";

/// A field with a date such as `2040-03-05`, which a time and a zone may follow.
struct Moment {
    slot: Slot,
    at: DateTime,
    has_time: bool,
}

impl Moment {
    fn of(slot: Slot) -> Option<Moment> {
        let text = slot.text();
        let time = text.get(11..16).and_then(|time| Time::strptime("%H:%M", time).ok());
        let date = jiff::civil::Date::strptime("%F", text.get(..10)?).ok()?;
        Some(Moment { at: date.to_datetime(time.unwrap_or_default()), has_time: time.is_some(), slot })
    }

    /// The same field at another time, which is spelled as its own is.
    fn moved_to(&self, at: DateTime) -> Edit {
        let mut text = self.slot.text();
        text.replace_range(..10, &at.strftime("%F").to_string());
        if self.has_time {
            text.replace_range(11..16, &at.strftime("%H:%M").to_string());
        }
        Edit { slot: self.slot.clone(), value: Some(text.into()) }
    }

    fn moved_by(&self, duration: SignedDuration) -> Edit {
        self.moved_to(self.at.saturating_add(duration))
    }
}

fn moments(call: &Call) -> Vec<Moment> {
    call.slots().into_iter().filter(Slot::is_in_body).filter_map(Moment::of).collect()
}

/// The first two dates of `call`, the earlier one first, and the least step between two such.
fn span(call: &Call) -> Option<(Moment, Moment, SignedDuration)> {
    let mut both: Vec<_> = moments(call).into_iter().take(2).collect();
    both.sort_by_key(|moment| moment.at);
    let (end, start) = (both.pop()?, both.pop()?);
    let step = SignedDuration::from_mins(if end.has_time { 30 } else { 24 * 60 });
    Some((start, end, step))
}

/// `call` with each of its dates so many `days` later.
pub(super) fn postponed(call: &Call, days: i64) -> Call {
    let later = |moment: Moment| moment.moved_to(moment.at.saturating_add(days.days()));
    let all = call.slots().into_iter().filter(|slot| slot.is_in_body() || slot.is_under("query"));
    all.filter_map(Moment::of).map(later).fold(call.clone(), |call, edit| edit.made_to(&call))
}

/// `call` with today for each of its dates. `None` if it sends a time of day, which is past for only a part of today.
pub(super) fn on_today(call: &Call) -> Option<Call> {
    let is_a_time = |slot: &Slot| {
        slot.text().split_once(':').is_some_and(|(hour, _)| hour.ends_with(|c: char| c.is_ascii_digit()))
    };
    let today = |call: Call, moment: Moment| call.with(&moment.slot, "${today}");
    let has_a_time = call.slots().iter().filter(|slot| slot.is_literal()).any(is_a_time);
    (!has_a_time).then(|| moments(call).into_iter().fold(call.clone(), today))
}

/// `text`, if it is a date such as `${today+3d}`, over a year before today and in the same format.
pub(super) fn a_year_back(text: &str) -> Option<String> {
    let clock = ["${today", "${now"].into_iter().find(|it| text.starts_with(it))?;
    let format = &text[text.find([' ', '}'])?..];
    Some(format!("{clock}-400d{format}"))
}

/// The edits to the dates of `call`, each under the word for what is odd about it.
pub(super) fn other_times(call: &Call) -> Vec<(&'static str, Edit)> {
    let mut edits = Vec::new();
    for moment in moments(call) {
        edits.push((LONG_AGO, moment.moved_to(moment.at.saturating_sub(56.years()))));
        let elsewhere = moment.slot.text().strip_suffix('Z').map(|time| format!("{time}+02:00").into());
        edits.extend(
            elsewhere.map(|value| ("in another zone", Edit { slot: moment.slot, value: Some(value) })),
        );
    }
    if let Some((start, end, step)) = span(call) {
        edits.push(("at its start", end.moved_to(start.at)));
        edits.push(("before its start", end.moved_to(start.at.saturating_sub(step))));
        edits.push(("a little later", end.moved_by(step)));
        edits.push(("much later", end.moved_to(start.at.saturating_add(step * 8))));
        edits.push(("far later", end.moved_to(start.at.saturating_add(step * 100))));
    }
    edits
}

/// `call` for spans that meet its own in some way, each with the words for that.
pub(super) fn neighbours(call: &Call) -> Vec<(&'static str, Call)> {
    let Some((start, end, step)) = span(call) else { return Vec::new() };
    let during = |from: Edit, to: Edit| to.made_to(&from.made_to(call));
    vec![
        ("around itself", during(start.moved_by(-step), end.moved_by(step))),
        ("partly during itself", during(start.moved_by(step), end.moved_by(step))),
        ("from its own end", during(start.moved_to(end.at), end.moved_by(step * 2))),
    ]
}
