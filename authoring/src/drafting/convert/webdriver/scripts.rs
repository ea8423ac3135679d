//! What the scripts that WebDriver clients run are for.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::driver::element_id;

/// What a script does, as far as its text and its arguments tell.
#[derive(Debug, PartialEq)]
pub(super) enum Script {
    /// It stands for this command of the protocol on its first argument, such as `click` or `attribute/value`.
    Command(String),
    /// It opens this address.
    Navigation(String),
    /// It waits, scrolls or prepares the page, which a flow does by itself.
    Wait,
    /// It stands for a command on the page, `url` or `title`.
    PageRead(&'static str),
    Other,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap_or_else(|error| unreachable!("{error}"))
}

static NAVIGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["'](https?://[^"']+)"#)
});
static ON_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:return\s+)?arguments\[0\]\.(click\(\)|innerText|textContent|value|checked)\s*;?\s*$")
});
static WAIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"readyState|(jQuery|\$)\.active|activeRequestCount|[aA]ngular|scroll(IntoView|To|By)|\.focus\(\)",
    )
});
static FINDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"querySelectorAll|getElementsBy"));

impl Script {
    pub fn of(script: &str, arguments: &[Value]) -> Script {
        let has_element = arguments.first().and_then(element_id).is_some();
        // Older clients send Selenium's own scripts with no comment that names them.
        let is_atom = has_element
            && script.len() > 2000
            && script.trim_start().starts_with("return (function(){return");
        let name = arguments.get(1).and_then(Value::as_str);
        if let Some(name) = name.filter(|_| is_atom || script.starts_with("/* getAttribute */")) {
            Script::Command(format!("attribute/{name}"))
        } else if is_atom || script.starts_with("/* isDisplayed */") {
            Script::Command("displayed".to_owned())
        } else if script.starts_with("/* submitForm */") {
            Script::Command("submit".to_owned())
        } else if let Some(found) = ON_ELEMENT.captures(script).filter(|_| has_element) {
            Script::Command(if &found[1] == "click()" {
                "click".to_owned()
            } else {
                format!("property/{}", &found[1])
            })
        } else if let Some(found) = NAVIGATION.captures(script) {
            Script::Navigation(found[1].to_owned())
        } else if script.len() < 50 && script.contains("location.href") {
            Script::PageRead("url")
        } else if script.len() < 50 && script.contains("document.title") {
            Script::PageRead("title")
        } else if WAIT.is_match(script) {
            Script::Wait
        } else {
            Script::Other
        }
    }
}

/// The elements that a script looked for and gave, if it is of that kind.
pub(super) fn found_by<'v>(script: &str, result: &'v Value) -> Option<Vec<&'v str>> {
    match result {
        Value::Array(items) if items.is_empty() && !FINDS.is_match(script) => None,
        Value::Array(items) => items.iter().map(element_id).collect(),
        other => element_id(other).map(|id| vec![id]),
    }
}

static TEXT_TEST: LazyLock<Regex> = LazyLock::new(|| {
    let text = r"(?:text\(\)|\.|normalize-space\((?:\.|text\(\))?\))";
    pattern(&format!(r#"\[\s*(?:{text}\s*=|contains\(\s*{text}\s*,)\s*(?:"([^"]+)"|'([^']+)')\s*\)?\s*\]$"#))
});

/// The locator of the text that a selector looks for, anywhere on the page.
pub(super) fn text_sought(using: &str, selector: &str) -> Option<Value> {
    let text = match using {
        "link text" => return Some(serde_json::json!({"role": "link", "name": selector})),
        "partial link text" => return Some(serde_json::json!({"role": "link", "containing": selector})),
        "xpath" => TEXT_TEST.captures(selector).and_then(|found| found.get(1).or(found.get(2)))?.as_str(),
        _ => return None,
    };
    Some(serde_json::json!({"role": "document", "containing": text}))
}
