//! The habits in a response's headers and body.

use serde_json::{Map, Value};
use yardstick_golden::value::KIND_KEY;
use yardstick_vocabulary::Vocabulary;

use super::Asked;
use crate::Response;
use crate::cookies::seconds_until;

/// Headers that no current browser acts on, or that name the software.
const IDLE_HEADERS: [&str; 8] = [
    "p3p",
    "pragma",
    "x-download-options",
    "x-generator",
    "x-permitted-cross-domain-policies",
    "x-redirect-by",
    "x-ua-compatible",
    "x-xss-protection",
];
/// The parts of an observation that do not come from its body.
const BESIDE_THE_BODY: [&str; 5] = ["status", "headers", "redirects", "pages", "each"];
/// The most bytes in a framework's notice of a redirect, beside the target's URL.
const LONGEST_NOTICE: usize = 600;

pub(super) fn settle(
    parts: &mut Map<String, Value>,
    habits: &mut Map<String, Value>,
    asked: &Asked,
    response: &Response,
    vocabulary: &Vocabulary,
) {
    let location =
        response.headers("location").next().filter(|_| matches!(response.status, 301..=303 | 307 | 308));
    if let Some(Value::Object(headers)) = parts.get_mut("headers") {
        let mut moved = Map::new();
        headers.retain(|name, value| {
            let text = value.as_str().unwrap_or("");
            let is_habit = match name.as_str() {
                "content-type" => location.is_some() || (response.body.is_empty() && asked.method != "HEAD"),
                "allow" => response.status / 100 == 2 && asked.method != "OPTIONS",
                "expires" if seconds_until(text, response).is_none_or(|seconds| seconds <= 1) => {
                    *value = "(past)".into();
                    true
                }
                // What frameworks say by default, and a browser assumes of a reply that says nothing.
                "cache-control" => {
                    text == "no-cache, private" || (text == "no-cache" && response.status >= 300)
                }
                "link" => {
                    text.split(", <").all(|link| link.contains("preload\"") || link.contains("preconnect\""))
                }
                name => IDLE_HEADERS.contains(&name) || vocabulary.is_diagnostic_header(name),
            };
            if is_habit {
                moved.insert(name.clone(), value.take());
            }
            !is_habit
        });
        if !moved.is_empty() {
            habits.insert("headers".to_owned(), moved.into());
        }
    }

    if let Some(location) = location {
        let body = parts.shift_remove("body");
        parts.retain(|name, _| BESIDE_THE_BODY.contains(&name.as_str()));
        habits.extend(body.map(|body| ("body".to_owned(), body)));
        let is_notice = is_notice(&String::from_utf8_lossy(&response.body), location, vocabulary);
        parts
            .insert(KIND_KEY.to_owned(), if is_notice { "redirect" } else { "redirect with content" }.into());
    } else if response.body.ends_with(b"\n") && parts.get(KIND_KEY).is_some_and(|kind| kind == "text") {
        habits.insert("final_newline".to_owned(), true.into());
    }
}

/// Whether the body of a redirect says no more than where it leads.
fn is_notice(body: &str, location: &str, vocabulary: &Vocabulary) -> bool {
    let says_nothing = body.chars().filter(|c| c.is_alphanumeric()).count() <= "null".len();
    let tells_of_it = vocabulary.tells_of_redirect(body) || body.contains(&format!("\"{location}\""));
    // A notice may give its target four times, and escaped.
    says_nothing || (tells_of_it && body.len() <= LONGEST_NOTICE + 8 * location.len())
}
