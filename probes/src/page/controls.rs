//! What links, forms and their controls would send, and what they allow.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use scraper::ElementRef;
use serde_json::{Map, Value};
use url::Url;

use super::elements::{Elements, Visibility, around, has, keyword, tag};
use super::put;
use super::text::label;
use crate::body::{append, squeeze};

/// The attribute in which a browser describes a control, as JSON.
const DESCRIPTION: &str = "yardstick-control";
/// Constraints that are there or not.
const FLAGS: [&str; 3] = ["required", "readonly", "multiple"];
/// Constraints that have a value.
const LIMITS: [&str; 7] = ["min", "max", "step", "minlength", "maxlength", "pattern", "accept"];
/// The types of `<input>` that are not `text`. A browser takes any other for that.
const TYPES: [&str; 21] = [
    "button",
    "checkbox",
    "color",
    "date",
    "datetime-local",
    "email",
    "file",
    "hidden",
    "image",
    "month",
    "number",
    "password",
    "radio",
    "range",
    "reset",
    "search",
    "submit",
    "tel",
    "time",
    "url",
    "week",
];
/// The attributes that [`links`] and [`forms`] have taken in.
pub(super) const METHODS: [&str; 2] = ["data-method", "data-turbo-method"];
pub(super) const QUESTIONS: [&str; 2] = ["data-confirm", "data-turbo-confirm"];

static CONFIRM: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"\bconfirm\(\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")"#).ok());

/// The question that is asked before the element acts.
fn question(element: ElementRef) -> Option<String> {
    let in_handler = || {
        let found = CONFIRM.as_ref()?.captures(element.attr("onclick").or(element.attr("onsubmit"))?)?;
        Some(found.get(1).or(found.get(2))?.as_str().replace('\\', ""))
    };
    QUESTIONS.iter().find_map(|name| element.attr(name)).map(squeeze).or_else(in_handler)
}

fn stated_method(element: ElementRef) -> Option<String> {
    METHODS.iter().map(|name| keyword(element, name)).find(|method| !method.is_empty() && method != "get")
}

fn is_disabled(control: ElementRef) -> bool {
    let disables =
        |outer: ElementRef| matches!(tag(outer), "fieldset" | "optgroup") && has(outer, "disabled");
    has(control, "disabled") || keyword(control, "aria-disabled") == "true" || around(control).any(disables)
}

pub(super) fn links(elements: &Elements) -> Vec<Value> {
    let link = |(anchor, visibility): (ElementRef, _)| {
        // A link to `#` or to a script is a button in all but name.
        let href = anchor.attr("href")?.trim();
        if href == "#" || keyword(anchor, "href").starts_with("javascript:") {
            return None;
        }
        let mut link = Map::new();
        link.insert("text".into(), label(anchor).into());
        link.insert("url".into(), elements.resolve(href).into());
        put(&mut link, "method", stated_method(anchor));
        put(&mut link, "confirm", question(anchor));
        put(&mut link, "new_tab", keyword(anchor, "target") == "_blank");
        put(
            &mut link,
            "download",
            anchor.attr("download").map(|name| if name.is_empty() { true.into() } else { Value::from(name) }),
        );
        put(&mut link, "disabled", keyword(anchor, "aria-disabled") == "true");
        put(&mut link, "hidden", visibility != Visibility::Shown);
        Some(link.into())
    };
    elements.named(&["a", "area"]).filter_map(link).collect()
}

/// The type of a control, such as `text`, `select` or `submit`.
fn kind_of(control: ElementRef) -> &'static str {
    let stated = keyword(control, "type");
    match (tag(control), stated.as_str()) {
        ("select", _) => "select",
        ("textarea", _) => "textarea",
        ("button", "button") => "button",
        ("button", "reset") => "reset",
        ("button", _) => "submit",
        _ => TYPES.into_iter().find(|known| *known == stated).unwrap_or("text"),
    }
}

/// A field's type and constraints, in words.
fn constraints(field: ElementRef) -> Vec<String> {
    let flags = FLAGS.into_iter().filter(|flag| has(field, flag)).map(str::to_owned);
    let limit = |name: &str| {
        let value = field.attr(name)?.trim();
        if name != "accept" {
            let is_default = (name, value) == ("step", "1") && matches!(kind_of(field), "number" | "range");
            return (!is_default).then(|| format!("{name}={value}"));
        }
        let mut types: Vec<_> = value.split(',').map(|kind| kind.trim().to_ascii_lowercase()).collect();
        types.sort();
        Some(format!("accept={}", types.join(" ")))
    };
    [kind_of(field).to_owned()].into_iter().chain(flags).chain(LIMITS.into_iter().filter_map(limit)).collect()
}

fn options_of<'h>(select: ElementRef<'h>) -> Vec<ElementRef<'h>> {
    select.descendent_elements().filter(|element| tag(*element) == "option").collect()
}

fn value_of_option(option: ElementRef) -> String {
    option.attr("value").map_or_else(|| label(option), str::to_owned)
}

/// The values of a list's options, unless each is its own text and so is in the page's text already.
fn option_values(select: ElementRef) -> Vec<Value> {
    let options = options_of(select);
    if options.iter().all(|option| value_of_option(*option) == label(*option)) {
        return vec![];
    }
    options.into_iter().map(|option| value_of_option(option).into()).collect()
}

/// What a field holds as it stands. An unchecked box holds nothing.
fn values_of(field: ElementRef) -> Vec<String> {
    let own = |default: &str| vec![field.attr("value").unwrap_or(default).to_owned()];
    match kind_of(field) {
        "textarea" => vec![field.text().collect()],
        "select" => {
            let options = options_of(field);
            let mut chosen: Vec<_> =
                options.iter().copied().filter(|option| has(*option, "selected")).collect();
            if !has(field, "multiple") {
                let first = || options.iter().copied().find(|option| !has(*option, "disabled"));
                chosen = chosen.pop().or_else(first).into_iter().collect();
            }
            chosen.into_iter().map(value_of_option).collect()
        }
        "checkbox" | "radio" if has(field, "checked") => own("on"),
        "checkbox" | "radio" | "file" => vec![],
        _ => own(""),
    }
}

/// The controls of one form, or those that are in none.
#[derive(Default)]
struct Controls {
    /// By name, what each field holds.
    fields: Map<String, Value>,
    /// The names of the fields that hold nothing.
    unset: Vec<String>,
    /// By name, the type, constraints and state of each field that is more than plain text.
    inputs: Map<String, Value>,
    /// By name, the values that can be chosen.
    options: Map<String, Value>,
    /// The type and the name of each field that a user fills in, in the page's order.
    sequence: Vec<(&'static str, String)>,
    buttons: Vec<Map<String, Value>>,
}

impl Controls {
    fn add_field(&mut self, field: ElementRef, visibility: Visibility) {
        let kind = kind_of(field);
        let name = match field.attr("name").filter(|name| !name.is_empty()) {
            Some(name) => name,
            None if kind == "hidden" => return,
            None => "(no name)",
        };
        let values = values_of(field);
        if values.is_empty() {
            self.unset.push(name.to_owned());
        }
        values.into_iter().for_each(|value| append(&mut self.fields, name, value.into()));

        self.sequence.extend((kind != "hidden").then(|| (kind, name.to_owned())));

        let mut words = constraints(field);
        words.extend(is_disabled(field).then(|| "disabled".to_owned()));
        words.extend((visibility != Visibility::Shown && kind != "hidden").then(|| "not shown".to_owned()));
        let mut choices = vec![];
        if kind == "select" {
            choices = option_values(field);
            let disabled = options_of(field).into_iter().zip(1..).filter(|(option, _)| is_disabled(*option));
            words.extend(disabled.map(|(_, number): (_, usize)| format!("option {number} disabled")));
        } else if matches!(kind, "checkbox" | "radio") {
            choices.push(field.attr("value").unwrap_or("on").into());
        }
        choices.into_iter().for_each(|choice| append(&mut self.options, name, choice));

        // A field that is not described is hidden. So the fields that frameworks add show in `fields` alone.
        let words = Value::from(words.join(", "));
        if words != "hidden" && self.inputs.get(name) != Some(&words) {
            append(&mut self.inputs, name, words);
        }
    }

    fn add_button(&mut self, control: ElementRef, submits: bool, elements: &Elements) {
        let mut button = Map::new();
        if submits {
            if let Some(name) = control.attr("name").filter(|name| !name.is_empty()) {
                put(&mut button, "sends", Value::from_iter([(name, control.attr("value").unwrap_or(""))]));
            }
            put(&mut button, "action", control.attr("formaction").map(|action| elements.resolve(action)));
            put(&mut button, "method", keyword(control, "formmethod"));
            put(&mut button, "encoding", keyword(control, "formenctype"));
            put(&mut button, "skips_validation", has(control, "formnovalidate"));
        }
        put(&mut button, "resets", kind_of(control) == "reset");
        put(&mut button, "confirm", question(control));
        put(&mut button, "disabled", is_disabled(control));
        // Any other button is only its text, as a link to `#` is.
        if submits || !button.is_empty() {
            button.insert("text".into(), label(control).into());
            self.buttons.push(button);
        }
    }

    fn write(mut self, into: &mut Map<String, Value>) {
        for name in self.unset {
            self.fields.entry(name).or_insert(Value::Null);
        }
        // A form's only button tells the app nothing by sending its own text.
        if let [only] = self.buttons.as_mut_slice()
            && only
                .get("sends")
                .and_then(Value::as_object)
                .is_some_and(|sent| sent.values().eq([&only["text"]]))
        {
            only.shift_remove("sends");
        }
        let shortest =
            |mut button: Map<_, Value>| if button.len() == 1 { button["text"].take() } else { button.into() };
        into.insert("fields".into(), self.fields.into());
        put(into, "inputs", self.inputs);
        put(into, "options", self.options);
        // Two like fields that trade names under their labels show only by their order.
        self.sequence.dedup();
        let has_its_like = |(index, (kind, _)): &(usize, &(&str, String))| {
            let neighbours = [index.wrapping_sub(1), index + 1].map(|at| self.sequence.get(at));
            neighbours.into_iter().flatten().any(|(other, _)| other == kind)
        };
        let alike = self.sequence.iter().enumerate().filter(has_its_like);
        put(into, "order", alike.map(|(_, (_, name))| name.as_str()).collect::<Value>());
        put(into, "buttons", self.buttons.into_iter().map(shortest).collect::<Value>());
    }
}

fn form(element: ElementRef, controls: Controls, elements: &Elements, url: &Url) -> Value {
    let method = match (keyword(element, "method").as_str(), controls.fields.get("_method")) {
        ("post", Some(Value::String(stated))) => stated.to_ascii_lowercase(),
        (method @ ("post" | "dialog"), _) => method.to_owned(),
        _ => "get".to_owned(),
    };
    let action =
        element.attr("action").filter(|action| !action.trim().is_empty() && !action.starts_with('#'));
    let encoding = keyword(element, "enctype");
    let has_encoding = method != "get" && matches!(encoding.as_str(), "multipart/form-data" | "text/plain");

    let mut form = Map::new();
    form.insert("method".into(), method.into());
    form.insert(
        "action".into(),
        action.map_or_else(|| url.to_string(), |action| elements.resolve(action)).into(),
    );
    put(&mut form, "encoding", has_encoding.then_some(encoding));
    put(&mut form, "confirm", question(element));
    put(&mut form, "skips_validation", has(element, "novalidate"));
    controls.write(&mut form);
    if let Some(Value::Object(fields)) = form.get_mut("fields")
        && let Some(Value::String(stated)) = fields.get_mut("_method")
    {
        stated.make_ascii_lowercase();
    }
    form.into()
}

/// The page's forms, and the controls that belong to none.
pub(super) fn forms(elements: &Elements, url: &Url) -> (Vec<Value>, Map<String, Value>) {
    let mut forms: Vec<_> = elements.named(&["form"]).map(|(form, _)| (form, Controls::default())).collect();
    let by_node: HashMap<_, _> =
        forms.iter().enumerate().map(|(number, (form, _))| (form.id(), number)).collect();
    let ids =
        forms.iter().enumerate().rev().filter_map(|(number, (form, _))| Some((form.attr("id")?, number)));
    let by_id: HashMap<_, _> = ids.collect();
    // A form that is opened between a table's rows is left empty by the parser, but owns what follows.
    let (mut adopting, mut outside) = (None, Controls::default());
    for (element, visibility) in elements.named(&["form", "input", "select", "textarea", "button"]) {
        if tag(element) == "form" {
            let in_table =
                around(element).next().is_some_and(|outer| matches!(tag(outer), "table" | "tbody" | "tr"));
            adopting = if in_table { by_node.get(&element.id()) } else { None };
            continue;
        }
        let owner = match element.attr("form") {
            Some(id) => by_id.get(id),
            None => element.ancestors().find_map(|outer| by_node.get(&outer.id())).or(adopting),
        };
        let controls = owner.map_or(&mut outside, |number| &mut forms[*number].1);
        match kind_of(element) {
            "submit" | "image" => controls.add_button(element, owner.is_some(), elements),
            "button" | "reset" => controls.add_button(element, false, elements),
            _ => controls.add_field(element, visibility),
        }
    }
    let mut outside_forms = Map::new();
    outside.write(&mut outside_forms);
    outside_forms.retain(|_, part| part.as_object().is_none_or(|entries| !entries.is_empty()));
    (
        forms.into_iter().map(|(element, controls)| form(element, controls, elements, url)).collect(),
        outside_forms,
    )
}

/// The controls as the browser describes them, each field with its type, constraints and options' values.
pub(super) fn in_browser(elements: &Elements) -> Vec<Value> {
    let control = |(element, _): (ElementRef, _)| {
        let mut control: Map<_, _> = serde_json::from_str(element.attr(DESCRIPTION)?).ok()?;
        if matches!(tag(element), "input" | "select" | "textarea") {
            // Its role tells these types already.
            let is_told = |word: &String| {
                ["text", "select", "checkbox", "radio", "submit", "button", "image", "reset"]
                    .contains(&word.as_str())
            };
            let words: Vec<_> = constraints(element).into_iter().filter(|word| !is_told(word)).collect();
            put(&mut control, "input", words.join(", "));
            put(&mut control, "option_values", option_values(element));
        }
        Some(control.into())
    };
    elements.all().filter_map(control).collect()
}
