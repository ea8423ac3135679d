//! Chai's words as the assertions that a page can be asked about.

use serde_json::{Value, json};

use super::interpreter::Interpreter;
use super::syntax::Node;
use super::values::{Js, Operation, Query};

/// Words that only make a sentence.
const FILLERS: &str = "to be been is that which and has have with at of same but does still also deep";

/// The usual name of an assertion, and whether it is negated. `None` if the words assert nothing.
fn read(chainer: &str) -> Option<(String, bool)> {
    let words: Vec<_> = chainer
        .split('.')
        .filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|it| it == *word))
        .collect();
    let synonym = |word: &&str| {
        match *word {
            "eq" | "eql" | "equals" => "equal",
            "include" | "includes" | "contains" | "match" | "string" => "contain",
            "gt" | "greaterThan" => "above",
            "lt" | "lessThan" => "below",
            "gte" => "least",
            "lte" => "most",
            "lengthOf" => "length",
            "focus" => "focused",
            other => other,
        }
        .to_owned()
    };
    let name: Vec<_> = words.iter().filter(|word| **word != "not").map(synonym).collect();
    (!name.is_empty()).then(|| (name.join(" "), words.contains(&"not")))
}

/// The assertion that `cypress.js` knows for `name` of `property`, which is empty for the elements themselves.
fn for_page(property: &str, name: &str, mut values: Vec<Value>) -> Option<(String, Vec<Value>)> {
    let name = match (property, name) {
        ("", "contain text") | ("text", "contain") => "contain",
        ("", "contain value") | ("val", "contain") => "value containing",
        ("", "id") => {
            values.insert(0, "id".into());
            "attr"
        }
        ("", "exist" | "visible" | "length" | "contain" | "text" | "empty" | "value" | "class" | "attr") => {
            name
        }
        ("", "checked" | "selected" | "disabled" | "enabled" | "focused") => name,
        ("", _) => {
            name.strip_prefix("length ").filter(|it| ["above", "below", "least", "most"].contains(it))?
        }
        ("text", "equal") => "text",
        ("val", "equal") => "value",
        ("text" | "val", "empty") => {
            values = vec!["".into()];
            if property == "text" { "text" } else { "value" }
        }
        ("length", "equal") => "length",
        ("length", "above" | "below" | "least" | "most") => name,
        (_, "equal" | "contain") => {
            values.insert(0, property.strip_prefix("attr ")?.into());
            if name == "equal" { "attr" } else { "attr containing" }
        }
        _ => return None,
    };
    Some((name.to_owned(), values))
}

/// Whether `actual` meets an assertion of a text.
pub(super) fn holds_of(actual: &str, assertion: &Value) -> bool {
    let wanted = &assertion["values"][0];
    let text = wanted.as_str().map_or_else(|| wanted.to_string(), str::to_owned);
    let holds = match (assertion["name"].as_str(), wanted["regex"].as_str()) {
        (_, Some(source)) => {
            let ignores_case = wanted["flags"].as_str().is_some_and(|flags| flags.contains('i'));
            regex::RegexBuilder::new(source)
                .case_insensitive(ignores_case)
                .build()
                .is_ok_and(|it| it.is_match(actual))
        }
        (Some("equal"), _) => actual == text,
        (Some("empty"), _) => actual.is_empty(),
        _ => actual.contains(&text),
    };
    holds != (assertion["negated"] == true)
}

impl Interpreter {
    /// Takes back the assertion that `query` finds something, for a command that says more of it.
    pub fn builds_on(&mut self, query: &Query) {
        self.operations.pop_if(
            |last| matches!(last, Operation::Assert { query: own, is_implied: true, .. } if own == query),
        );
    }

    /// Adds the assertion that `chainer`, such as `not.have.text`, makes of `subject`.
    pub fn assert(&mut self, subject: &Js, chainer: &str, arguments: &[Js], node: &Node) {
        let Some((mut name, mut negated)) = read(chainer) else { return };
        if name == "hidden" {
            (name, negated) = ("visible".to_owned(), !negated);
        }
        let what = node.quoted();
        let unread = |why: String| Operation::Unread { what: what.clone(), why };
        let of = |name: &str, values: &[Value]| json!({"name": name, "negated": negated, "values": values});
        let values =
            arguments.iter().map(|argument| argument.to_json().ok_or_else(|| argument.why_unknown()));
        let operation = match (subject, values.collect::<Result<Vec<_>, _>>()) {
            (Js::Unknown(why), _) => unread(why.clone()),
            (_, Err(why)) => unread(why),
            (Js::Elements(query) | Js::Property(query, _), Ok(values)) => {
                let property = if let Js::Property(_, property) = subject { property.as_str() } else { "" };
                // `match` of elements takes a selector.
                let is_selector = property.is_empty() && chainer.ends_with("match");
                match for_page(property, &name, values).filter(|_| !is_selector) {
                    Some((name, values)) => {
                        self.builds_on(query);
                        Operation::Assert {
                            query: query.clone(),
                            assertion: of(&name, &values),
                            what,
                            is_implied: false,
                        }
                    }
                    None => unread(format!("a flow has no such check: `{chainer}`")),
                }
            }
            (Js::Address(_) | Js::Title, Ok(values))
                if ["equal", "contain", "empty"].contains(&name.as_str()) =>
            {
                let part = if let Js::Address(part) = subject { part.clone() } else { "title".to_owned() };
                Operation::AssertPage { part, assertion: of(&name, &values), what }
            }
            (Js::Response, Ok(_)) => Operation::AssertResponse { what },
            (_, Ok(values))
                if name == "equal"
                    && subject.to_json().is_some_and(|own| (values.first() == Some(&own)) == negated) =>
            {
                Operation::Fail(what)
            }
            _ => unread("it is not about the page".to_owned()),
        };
        self.operations.push(operation);
    }
}
