//! A page's forms, as their model describes them.

use serde_json::{Map, Value};
use yardstick_golden::value::text_of;
use yardstick_suite::spec::Template;
use yardstick_vocabulary::Vocabulary;

use super::input::{Input, Sort};
use super::labels::has_label;

/// How many of a form's buttons are pressed, and how many of a field's options are tried.
const MAX_BUTTONS: usize = 4;
const MAX_CHOICES: usize = 50;
/// A hidden value of this length is a token, and no word that says what a form does.
const MAX_WORD: usize = 24;

pub(super) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// One form of a page, with one of its buttons.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form<'p> {
    page: &'p Value,
    /// Its place among the page's forms.
    pub index: usize,
    button: &'p Value,
}

fn text_on(button: &Value) -> &str {
    button.as_str().or(button["text"].as_str()).unwrap_or("")
}

/// Each way to send a form of `page`. Buttons that send the same count as one.
pub(super) fn forms(page: &Value) -> Vec<Form<'_>> {
    let mut forms = Vec::new();
    for (index, form) in
        one_or_many(&page["forms"]).iter().enumerate().filter(|(_, it)| it["method"] != "dialog")
    {
        let mut buttons: Vec<&Value> = Vec::new();
        for button in
            one_or_many(&form["buttons"]).iter().filter(|it| it["resets"] != true && it["disabled"] != true)
        {
            let is_alike =
                |other: &&Value| other["sends"] == button["sends"] && other["action"] == button["action"];
            buttons.extend((!buttons.iter().any(is_alike)).then_some(button));
        }
        buttons.extend(buttons.is_empty().then_some(&Value::Null));
        forms.extend(buttons.into_iter().take(MAX_BUTTONS).map(|button| Form { page, index, button }));
    }
    forms
}

/// Whether `page` asks for a password, as a login page does.
pub(super) fn asks_for_a_password(page: &Value) -> bool {
    let inputs = one_or_many(&page["forms"]).iter().filter_map(|form| form["inputs"].as_object());
    inputs.flat_map(Map::values).any(|input| input.as_str().is_some_and(|it| it.starts_with("password")))
}

impl<'p> Form<'p> {
    fn model(&self) -> &'p Value {
        &self.page["forms"][self.index]
    }

    fn fields(&self) -> impl Iterator<Item = (&'p String, &'p Value)> {
        self.model()["fields"].as_object().into_iter().flatten().filter(|(name, _)| *name != "(no name)")
    }

    /// The words that describe the field `name`, such as `text` and `required`. A hidden one has none.
    fn description(&self, name: &str) -> Vec<&'p str> {
        let words = one_or_many(&self.model()["inputs"][name]).first().and_then(Value::as_str);
        words.into_iter().flat_map(|words| words.split(", ")).collect()
    }

    pub fn title(&self) -> &'p str {
        text_on(self.button)
    }

    pub fn only_asks(&self) -> bool {
        self.button.get("method").unwrap_or(&self.model()["method"]) == "get"
    }

    /// The method that it names in a hidden field, since a form can send only `POST`.
    pub fn stated_method(&self) -> Option<&'p str> {
        self.model()["fields"]["_method"].as_str()
    }

    pub fn action(&self) -> Option<url::Url> {
        self.button.get("action").unwrap_or(&self.model()["action"]).as_str()?.parse().ok()
    }

    /// The text by which a `submit` step can name it, if no other form has such a button.
    pub fn selector(&self) -> Option<&'p str> {
        let has_it =
            |form: &&Value| one_or_many(&form["buttons"]).iter().any(|it| text_on(it) == self.title());
        Some(self.title()).filter(|it| {
            !it.is_empty() && one_or_many(&self.page["forms"]).iter().filter(has_it).count() == 1
        })
    }

    /// What it sends as it stands.
    pub fn pairs(&self) -> Vec<(String, String)> {
        // A field that is only shown often has a hidden one beside it.
        let enabled = self.fields().filter_map(|(name, values)| match one_or_many(values) {
            _ if !self.description(name).contains(&"disabled") => Some((name, values)),
            all if all.len() > one_or_many(&self.model()["inputs"][name]).len() => Some((name, &all[0])),
            _ => None,
        });
        let sent = enabled.chain(self.button["sends"].as_object().into_iter().flatten());
        let pairs = sent.flat_map(|(name, values)| {
            one_or_many(values).iter().filter_map(text_of).map(|it| (name.clone(), it.into()))
        });
        pairs.collect()
    }

    /// What tells it from another form with the same action: the hidden words that say what to do, and the first that a
    /// person fills in.
    pub fn signature(&self) -> String {
        let is_a_word = |value: &str| {
            !value.is_empty()
                && !has_label(value)
                && value.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
        };
        let hidden = self.fields().filter(|(name, _)| self.description(name).is_empty());
        let wiring = hidden.filter_map(|(name, value)| {
            value.as_str().filter(|it| is_a_word(it) && it.len() < MAX_WORD).map(|it| format!("{name}={it}"))
        });
        let shown = self.fields().map(|(name, _)| name).filter(|name| !self.description(name).is_empty());
        let pressed = self.button["sends"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| format!("{name}={value}"));
        let parts: Vec<_> = wiring.chain(shown.take(2).cloned()).chain(pressed).collect();
        parts.join(" ").replace(|c: char| c.is_ascii_digit(), "")
    }

    /// The options of the field `name` that stand for something, each with its place among them all.
    pub fn options(&self, name: &str) -> impl Iterator<Item = (usize, &'p str)> {
        let all = one_or_many(&self.model()["options"][name]).iter().filter_map(Value::as_str).enumerate();
        all.filter(|(_, option)| !is_blank(option))
    }

    /// The JSONPath of the option of `name` with this `index`.
    pub fn path_of_option(&self, name: &str, index: usize) -> String {
        let place =
            if self.model()["options"][name].is_array() { format!("[{index}]") } else { String::new() };
        format!("$.forms[{}].options[{}]{place}", self.index, Value::from(name))
    }

    fn input(&self, name: &str, value: &Value, vocabulary: &Vocabulary) -> Option<Input> {
        let (words, mut input) = (self.description(name), Input::named(name, vocabulary));
        let is_closed = ["disabled", "readonly"].iter().any(|word| words.contains(word));
        // A script may put an id there, such as that of a thing which is picked by its name.
        if words.is_empty() && value == "" && vocabulary.is_id(name) {
            return Some(Input { is_spare: true, ..input });
        }
        let kind = *words.first().filter(|it| **it != "hidden" && !is_closed)?;
        input.sort = match kind {
            "select" | "radio" | "checkbox" => Sort::Choice,
            "textarea" if !matches!(input.sort, Sort::Url | Sort::Host | Sort::Email) => Sort::Prose,
            "password" => Sort::Password,
            "email" => Sort::Email,
            "url" => Sort::Url,
            "number" | "range" => Sort::Number,
            "date" => Sort::Date,
            "time" => Sort::Time,
            "datetime-local" => Sort::DateTime,
            "month" => Sort::Month,
            "color" => Sort::Colour,
            "tel" => Sort::Phone,
            "file" => Sort::File,
            _ => input.sort,
        };
        let shown = one_or_many(value).first().and_then(Value::as_str);
        let shown =
            shown.filter(|it| !(it.trim().is_empty() || (input.sort == Sort::Choice && is_blank(it))));
        input.current = shown.map(|text| Template::literal(text).into_source().into());
        input.is_required = words.contains(&"required");
        input.limits =
            words.iter().filter_map(|word| word.split_once('=')).map(|(a, b)| (a.into(), b.into())).collect();
        let options = self.options(name).take(MAX_CHOICES);
        input.choices = options.map(|(_, option)| Template::literal(option).into_source().into()).collect();
        input.has_boxes = kind == "checkbox";
        // A single box is a choice that a person seldom makes, and it may take a right away.
        if kind == "checkbox" && !input.is_required && !self.model()["options"][name].is_array() {
            input.sort = Sort::Checkbox;
        }
        Some(input)
    }

    /// The fields that a person can fill in.
    pub fn inputs(&self, vocabulary: &Vocabulary) -> Vec<Input> {
        self.fields().filter_map(|(name, value)| self.input(name, value, vocabulary)).collect()
    }
}

/// Whether an option stands for no choice.
fn is_blank(option: &str) -> bool {
    ["", "0", "-1"].contains(&option)
}

/// Whether a form with these `inputs` is for a new thing: it has a text or a file to give, and its first text is empty.
/// One that sets a password beside a text that it shows is somebody's own account. If its button `says_new`, its first
/// field may be any that is typed, such as a barcode.
pub(super) fn is_for_a_new_thing(inputs: &[Input], says_new: bool) -> bool {
    let is_blank = |input: &Input| match input.sort {
        _ if input.current.is_some() => false,
        Sort::Name | Sort::Prose | Sort::File => true,
        Sort::Choice | Sort::Checkbox | Sort::Password => false,
        _ => input.is_required,
    };
    let texts = inputs.iter().filter(|input| input.is_text());
    let count = if inputs.iter().any(|input| input.sort == Sort::Password) { inputs.len() } else { 1 };
    let first = inputs.iter().find(|input| input.sort != Sort::Choice);
    let is_a_key = first.is_some_and(|input| input.sort == Sort::Unknown && input.current.is_none());
    (inputs.iter().any(is_blank) || (says_new && is_a_key))
        && texts.take(count).all(|input| input.current.is_none())
}

/// Lets a form with no text to edit choose another option in its first select. Sent as it stands, it would do nothing.
pub(super) fn choose_anew(inputs: &mut [Input]) {
    let has_a_text = inputs.iter().any(Input::is_text);
    let can_change = |input: &&mut Input| {
        let has_another = input.choices.iter().any(|it| Some(it) != input.current.as_ref());
        input.sort == Sort::Choice && !input.is_spare && has_another && !has_a_text
    };
    if let Some(input) = inputs.iter_mut().find(can_change) {
        input.choices.sort_by_key(|it| Some(it) == input.current.as_ref());
        input.is_changed = true;
    }
}
