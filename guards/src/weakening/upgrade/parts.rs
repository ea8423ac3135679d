//! The parts of an observation: its status, headers and body, and those of the messages and pages in it.

use yardstick_golden::{Pattern, Segment};

use super::words::Pool;
use super::{Place, Upgrade};

/// The parts that do not come from a response's body.
const BESIDE_THE_BODY: [&str; 5] = ["status", "headers", "redirects", "pages", "each"];
/// The directives of `Cache-Control` that say who may keep a reply. Format 2 leaves out others that are idle.
const CACHING: [&str; 3] = ["private", "public", "immutable"];

fn entries(map: &Pattern) -> Vec<(String, &Pattern)> {
    let Pattern::Map { entries, .. } = map else { return vec![] };
    entries.iter().map(|(key, value)| (key.as_key(), value)).collect()
}

fn header<'p>(parts: &'p Pattern, name: &str) -> Option<&'p Pattern> {
    parts.get("headers")?.get(name)
}

fn text(pattern: Option<&Pattern>) -> String {
    pattern.and_then(|it| it.view().as_str().map(str::to_owned)).unwrap_or_default()
}

/// Whether two values of `Cache-Control` allow the same.
fn caches_alike(old: &str, new: &str) -> bool {
    let is_alike = |directive: &str| old.contains(directive) == new.contains(directive);
    let was_said =
        |directive: &str| old.contains(directive) || (directive == "no-cache" && old.contains("max-age=0"));
    is_alike("no-store")
        && (new.contains("no-store") || (CACHING.into_iter().all(is_alike) && new.split(", ").all(was_said)))
}

impl Upgrade {
    pub(super) fn parts(&mut self, old: &Pattern, new: &Pattern) {
        let is_redirect = text(new.get(yardstick_golden::value::KIND_KEY)).starts_with("redirect");
        let media = text(header(old, "content-type"));
        let is_laid_out_anew = ["xml", "event-stream", "multipart"].iter().any(|word| media.contains(word));
        for (name, was) in entries(old) {
            let place = match name.as_str() {
                name if is_redirect && !BESIDE_THE_BODY.contains(&name) => continue,
                "body" if is_laid_out_anew => Place::Words,
                "body" => Place::Data,
                _ => Place::Parts,
            };
            match new.get(&name) {
                Some(_) if name == "headers" => self.below(Segment::Key(name), |it| it.headers(was, new)),
                Some(is) => self.below(Segment::Key(name), |it| it.compare(was, is, place)),
                None if matches!(was, Pattern::Optional(_) | Pattern::Ignored) => {}
                None => self.report(format!("`{name}` is gone")),
            }
        }
    }

    /// Compares the `old` headers with those among the `new` parts. One that is now a habit may be anything.
    fn headers(&mut self, old: &Pattern, new: &Pattern) {
        for (name, was) in entries(old) {
            let is_habit = new.get("habits").is_some_and(|habits| header(habits, &name).is_some());
            let says_nothing = name == "content-disposition" && text(Some(was)) == "inline";
            if is_habit || says_nothing || matches!(was, Pattern::Optional(_) | Pattern::Ignored) {
                continue;
            }
            let Some(is) = header(new, &name) else {
                self.report(format!("`{name}` is gone"));
                continue;
            };
            self.below(Segment::Key(name.clone()), |it| match name.as_str() {
                "cache-control" if caches_alike(&text(Some(was)), &text(Some(is))) => {}
                // Of the names that it offers for a file, format 2 keeps one.
                "content-disposition" if Pool::of(was, None).has_all(is) => {}
                "cache-control" | "content-type" | "location" => it.compare(was, is, Place::Data),
                _ => it.compare(was, is, Place::Words),
            });
        }
    }
}
