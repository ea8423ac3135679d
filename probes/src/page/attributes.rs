//! The attributes that carry data or meaning, by their names and whichever element has them.

use scraper::ElementRef;
use serde_json::{Map, Value};
use yardstick_golden::value::parse_json;

use super::controls::{METHODS, QUESTIONS};
use super::elements::{Elements, tag};
use super::scripts::{is_csrf, without_csrf};
use super::text::label;
use crate::body::{append, squeeze};

/// What follows `data-` in the attributes by which frameworks and test tools wire a page up. Each also stands for
/// the longer names that begin with it and a dash.
const WIRING: [&str; 31] = [
    "action",
    "astro",
    "backdrop",
    "bs",
    "controller",
    "cy",
    "disable",
    "dismiss",
    "drupal",
    "emotion",
    "keyboard",
    "parent",
    "phx",
    "placement",
    "qa",
    "react-checksum",
    "reactid",
    "reactroot",
    "remote",
    "ride",
    "server-rendered",
    "spy",
    "styled",
    "svelte",
    "target",
    "test",
    "testid",
    "toggle",
    "turbo",
    "turbolinks",
    "v",
];
/// Other attributes that tell a reader something.
const TELLING: [&str; 6] = ["title", "placeholder", "datetime", "dir", "aria-current", "aria-valuenow"];

#[derive(Default)]
pub(super) struct Attributes {
    /// Those that begin with `data-`, without that.
    pub data: Map<String, Value>,
    /// Those of htmx, and what a Turbo stream does.
    pub htmx: Map<String, Value>,
    pub others: Map<String, Value>,
}

fn is_wiring(name: &str) -> bool {
    let begins =
        |word: &&str| name.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    // `data-parent` names an element, and `data-parent-id` a row. `data-test-id` is a test tool's.
    let is_a_row =
        name.ends_with("-id") && ["action-", "parent-", "target-"].iter().any(|it| name.starts_with(it));
    let is_an_address = name.ends_with("-url") || name.ends_with("-href");
    (name.ends_with("-target") || WIRING.iter().any(begins)) && !is_a_row && !is_an_address
}

/// An attribute's value: JSON as its value, and a path as a URL.
fn value_of(text: &str, elements: &Elements) -> Value {
    let text = text.trim();
    if text.starts_with(['{', '['])
        && let Ok(value) = parse_json(text)
    {
        // It stays a string, so that a list is not taken for an attribute that comes twice.
        without_csrf(value).to_string().into()
    } else if text.starts_with('/') && !text.contains(char::is_whitespace) {
        elements.resolve(text).into()
    } else {
        squeeze(text).into()
    }
}

fn tells_something(element: ElementRef, name: &str, value: &str) -> bool {
    match (tag(element), name) {
        ("link" | "style" | "script", _) => false,
        ("progress" | "meter", "value" | "max") | ("ol", "start") | ("html", "lang") => true,
        (_, "title") => {
            element.descendants().nth(MAX_NODES_IN_A_LABEL).is_some() || squeeze(value) != label(element)
        }
        (_, "dir") => value.eq_ignore_ascii_case("rtl"),
        _ => TELLING.contains(&name),
    }
}

/// A larger element is not read to see whether its title only repeats its text.
const MAX_NODES_IN_A_LABEL: usize = 20;

pub(super) fn of(elements: &Elements) -> Attributes {
    let mut found = Attributes::default();
    for (element, _) in elements.all() {
        for (name, text) in element.value().attrs().filter(|(_, text)| !text.trim().is_empty()) {
            let short = name.strip_prefix("data-");
            let is_taken_in = || {
                let is_control = matches!(tag(element), "a" | "form" | "input" | "button");
                (is_control && QUESTIONS.contains(&name)) || (tag(element) == "a" && METHODS.contains(&name))
            };
            match short {
                _ if short.unwrap_or(name).starts_with("hx-") => {
                    let value = value_of(text, elements);
                    if value != "{}" {
                        append(&mut found.htmx, short.unwrap_or(name), value);
                    }
                }
                Some(short) if is_wiring(short) || is_csrf(short, text) || is_taken_in() => {}
                Some(short) => append(&mut found.data, short, value_of(text, elements)),
                None if tag(element) == "turbo-stream" => {
                    append(&mut found.htmx, &format!("turbo-{name}"), text.into())
                }
                None if tells_something(element, name, text) => {
                    append(&mut found.others, name, squeeze(text).into())
                }
                None => {}
            }
        }
    }
    found
}
