//! Turning a request that a browser or a form sent into a probe's step, with its ids and tokens bound afresh.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use yardstick_golden::time::{Found, Zone, scan};
use yardstick_golden::value::is_digits;
use yardstick_probes::{Media, Outgoing, read_multipart};
use yardstick_runtime::Secrets;
use yardstick_suite::spec::{JsonTemplate, Template};
use yardstick_vocabulary::{Vocabulary, singular};

use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::{Call, Place, Slot, add_pair, kind, reference};
use crate::infer::Palette;

/// A value this long is no chance match.
pub(crate) const DISTINCT: usize = 6;
/// A date this near is taken to follow the calendar.
const NEAR_DAYS: i64 = 366;

/// What the values on one instance stood for at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub origin: String,
    pub palette: Palette,
    /// The instance's time in milliseconds, and the zone in which it writes dates.
    pub clock: Option<(i64, Zone)>,
    /// Symbols with their values, the latest last.
    pub symbols: Vec<(String, String)>,
}

/// A value of a request that belongs to its instance, and that no symbol has yet.
#[derive(Debug)]
pub(crate) struct Loose {
    pub slot: Slot,
    /// The kind for its symbol.
    pub kind: String,
    /// It cannot stay as it is. Otherwise it may be a constant.
    pub is_certain: bool,
}

fn literal(text: &str) -> Value {
    Template::literal(text).into_source().into()
}

fn pairs(encoded: &[u8]) -> Map<String, Value> {
    let mut pairs = Map::new();
    for (name, value) in url::form_urlencoded::parse(encoded) {
        add_pair(&mut pairs, Template::literal(&name).into_source(), literal(&value));
    }
    pairs
}

fn body(request: &Outgoing) -> Option<(&'static str, Value)> {
    let bytes = request.body.as_deref()?;
    let media = Media::parse(&request.headers.iter().find(|(name, _)| name == "content-type")?.1);
    if let Some(parts) = read_multipart(&media, bytes).filter(|_| media.essence.starts_with("multipart")) {
        let mut fields = Map::new();
        for part in parts {
            let value = match part.file {
                Some((name, _)) if name.is_empty() => continue,
                Some((name, _)) => json!({"content": "Sample text", "filename": literal(&name)}),
                None => literal(&String::from_utf8_lossy(&part.value)),
            };
            add_pair(&mut fields, Template::literal(&part.name).into_source(), value);
        }
        return Some(("multipart", fields.into()));
    }
    Some(match serde_json::from_slice(bytes) {
        Ok(data) if media.essence.contains("json") => {
            ("json", JsonTemplate::literal(&data).as_source().clone())
        }
        _ if media.essence.contains("urlencoded") => ("form", pairs(bytes).into()),
        _ => ("body", literal(&String::from_utf8_lossy(bytes))),
    })
}

fn looks_random(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    text.len() >= 20 && text.bytes().all(is_plain) && text.bytes().filter(u8::is_ascii_digit).count() >= 3
}

fn has_a_credentials_form(text: &str) -> bool {
    static FINDER: LazyLock<Secrets> = LazyLock::new(Secrets::default);
    !FINDER.find("", text).is_empty()
}

impl Known {
    /// The global symbols of `bench`, and those that `calls` have bound there.
    pub fn on<'c>(bench: &Bench, calls: impl IntoIterator<Item = &'c Call>) -> Known {
        let names =
            bench.global_symbols().into_iter().chain(calls.into_iter().flat_map(Call::binds).cloned());
        let symbols = names.filter_map(|name| bench.value(&name).map(|value| (name, value))).collect();
        Known { origin: bench.origin(), palette: bench.palette.clone(), clock: bench.clock(), symbols }
    }

    /// `request` as a step of `actor`, and its values that need a symbol of their own. `None` if it goes to
    /// another site.
    pub fn step(
        &self,
        request: &Outgoing,
        actor: &Value,
        vocabulary: &Vocabulary,
    ) -> Option<(Call, Vec<Loose>)> {
        let path = request.url[..url::Position::AfterPath].strip_prefix(&self.origin)?;
        let mut call = Call(Map::from_iter([(request.method.to_lowercase(), literal(path))]));
        let mut query = pairs(request.url.query().unwrap_or("").as_bytes());
        // A time in milliseconds only keeps a reply from being cached.
        query.retain(|_, value| !value.as_str().is_some_and(|text| text.len() == 13 && is_digits(text)));
        let own_headers =
            request.headers.iter().filter(|(name, _)| name.starts_with("x-") || name == "hx-request");
        let headers: Map<_, _> = own_headers.map(|(name, value)| (name.clone(), literal(value))).collect();
        for (key, fields) in [("query", query), ("headers", headers)] {
            call.0.extend((!fields.is_empty()).then(|| (key.to_owned(), fields.into())));
        }
        call.0.extend(body(request).map(|(key, value)| (key.to_owned(), value)));
        call.0.insert("as".into(), actor.clone());
        call.method().filter(|_| path.starts_with('/'))?;

        let mut loose = Vec::new();
        for slot in call.slots().into_iter().filter(|slot| !slot.is_routing()) {
            match self.spelling(&slot, vocabulary) {
                Some(text) => call = call.with(&slot, text),
                None => loose.extend(self.loose(slot, vocabulary)),
            }
        }
        // An id can stand in a field's name too, as in `member[7]`.
        if let Some(Value::Object(form)) = call.0.get_mut("form") {
            *form =
                std::mem::take(form).into_iter().map(|(name, value)| (self.within(&name), value)).collect();
        }
        Some((call, loose))
    }

    fn table_of(&self, text: &str) -> Option<&str> {
        self.palette.table_of(text.parse().ok()?)
    }

    /// The value of `slot` with references in it, if it holds something that is known.
    fn spelling(&self, slot: &Slot, vocabulary: &Vocabulary) -> Option<String> {
        let (text, subject) = (slot.text(), vocabulary.subject(&slot.name));
        let may_be_id = vocabulary.is_id(&slot.name) || matches!(slot.place, Place::Segment(_));
        let is_meant = |symbol: &str| {
            let is_named = subject.as_ref().map(|subject| vocabulary.means(subject, kind(symbol)));
            // With no colours, a path such as `/board/7` does not say what its number is.
            let is_likely =
                self.palette.is_empty() && (subject.is_none() || matches!(slot.place, Place::Segment(_)));
            // A row from install time has no colour, and the suite may call its sort by another word.
            let is_installed = !self.palette.is_empty()
                && self.table_of(&text).is_none()
                && !vocabulary.is_person(kind(symbol))
                && subject.iter().any(|subject| {
                    let is_a_kind =
                        self.symbols.iter().any(|(other, _)| vocabulary.means(subject, kind(other)));
                    vocabulary.is_id(&slot.name) && !vocabulary.is_person(subject) && is_a_kind
                });
            text.len() >= DISTINCT || (may_be_id && (is_named == Some(true) || is_likely || is_installed))
        };
        let equal = || self.symbols.iter().rev().filter(|(symbol, value)| *value == text && is_meant(symbol));
        let is_named = |symbol: &str| subject.as_ref().is_some_and(|it| vocabulary.means(it, kind(symbol)));
        if let Some((symbol, _)) = equal().find(|(symbol, _)| is_named(symbol)).or_else(|| equal().next()) {
            return Some(reference(symbol));
        }
        self.near_date(&text).or_else(|| Some(self.within(&text)).filter(|new| *new != text))
    }

    /// `text` as so many days from today, if it is a date that near. A page that offers it will offer another tomorrow.
    fn near_date(&self, text: &str) -> Option<String> {
        let (now, zone) = self.clock.as_ref()?;
        let reading = |found: Found| {
            let is_a_date = found.length == text.len() && found.stamp.has_date() && !is_digits(text);
            let start = found.stamp.span(zone, None).filter(|_| is_a_date)?.start;
            let days = zone.civil(start)?.date().duration_since(zone.civil(*now)?.date()).as_hours() / 24;
            let base = if found.stamp.has_clock() && (now - start).abs() < 120_000 { "now" } else { "today" };
            Some((days, base, found.format.as_str().replace("%?", "%")))
        };
        let (days, base, format) = scan(text).into_iter().filter_map(reading).min_by_key(|it| it.0.abs())?;
        let offset = if days == 0 { String::new() } else { format!("{days:+}d") };
        let format = if format == "%Y-%m-%d" { String::new() } else { format!(" as {format}") };
        (days.abs() <= NEAR_DAYS).then(|| reference(&format!("{base}{offset}{format}")))
    }

    /// `text` with a reference for each distinct value in it.
    fn within(&self, text: &str) -> String {
        let distinct = self.symbols.iter().rev().filter(|(_, value)| value.len() >= DISTINCT);
        let text = text.replace(&self.origin, "${origin}");
        distinct.fold(text, |text, (symbol, value)| text.replace(value, &reference(symbol)))
    }

    fn loose(&self, slot: Slot, vocabulary: &Vocabulary) -> Option<Loose> {
        let text = slot.text();
        let is_number = is_digits(&text) && text != "0";
        let may_be_id = is_number && self.palette.is_empty() && vocabulary.is_id(&slot.name);
        let (kind, is_certain) = if vocabulary.is_csrf_field(&slot.name) && !text.is_empty() {
            ("csrf".to_owned(), true)
        } else if let Some(table) = self.table_of(&text) {
            let subject = vocabulary.subject(&slot.name).filter(|_| vocabulary.is_id(&slot.name));
            (subject.or_else(|| vocabulary.subject(table)).unwrap_or_else(|| singular(table)), true)
        } else if looks_random(&text) {
            ("token".to_owned(), matches!(slot.place, Place::Field("query" | "headers", _)))
        } else if vocabulary.holds_credential(&slot.name, &text) || has_a_credentials_form(&text) {
            // One that a page holds is bound from there, so that no draft spells it out.
            ("token".to_owned(), false)
        } else if is_number && text.len() == 10 {
            ("time".to_owned(), true)
        } else if may_be_id
            || (is_number && self.palette.is_empty() && matches!(slot.place, Place::Segment(_)))
        {
            (vocabulary.subject(&slot.name).unwrap_or_else(|| "id".to_owned()), false)
        } else {
            return None;
        };
        Some(Loose {
            slot,
            kind: if kind.starts_with(char::is_alphabetic) { kind } else { "id".into() },
            is_certain,
        })
    }
}
