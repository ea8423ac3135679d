//! One field that a request takes, and the values that a person might give it. None names a real host.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::{Value, json};
use yardstick_vocabulary::Vocabulary;

use crate::drafting::generate::samples::{HOST, PASSWORD};

/// A GIF of one pixel. All its bytes are ASCII, so a suite's file can hold it as text.
const IMAGE: &str = "GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
/// The most digits that are tried for a field with a pattern.
const MAX_DIGITS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sort {
    Name,
    Prose,
    Password,
    Email,
    Url,
    Host,
    Number,
    Flag,
    Date,
    Time,
    DateTime,
    Month,
    Colour,
    Phone,
    File,
    /// The name of a file that a call sends as text, and its content.
    FileName,
    Base64,
    /// Only one of its choices will do.
    Choice,
    Checkbox,
    List,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Input {
    /// Its key in the request's body, after those of the objects around it.
    pub path: Vec<String>,
    pub sort: Sort,
    pub is_required: bool,
    /// What its form shows in it, unless that is nothing.
    pub current: Option<Value>,
    /// Values that are known to suit it, the likeliest first.
    pub choices: Vec<Value>,
    /// The symbol and the source of a choice that only the form's page can give.
    pub bind: Option<(String, Value)>,
    /// Its constraints by their names in HTML, such as `maxlength`.
    pub limits: BTreeMap<String, String>,
    /// It takes a list of such values.
    pub is_repeated: bool,
    /// Its choices are boxes to tick.
    pub has_boxes: bool,
    /// It is filled only if the app refuses without it.
    pub is_spare: bool,
    /// It gets the first of its choices, though it shows another.
    pub is_changed: bool,
    /// What it gets if the app takes no made-up value, such as the name of a user who exists.
    pub last_resort: Option<Value>,
}

impl Sort {
    /// What a field with this `name` seems to take.
    pub fn of_name(name: &str, words: &Vocabulary) -> Sort {
        let letters = name.to_lowercase().replace(['_', '-'], "");
        match name {
            _ if letters == "filename" => Sort::FileName,
            _ if letters == "blob" || letters.contains("base64") => Sort::Base64,
            _ if words.is_password(name) => Sort::Password,
            _ if words.is_id(name) => Sort::Choice,
            _ if words.is_email(name) => Sort::Email,
            _ if words.is_url(name) => Sort::Url,
            _ if words.is_host(name) => Sort::Host,
            _ if words.is_date(name) => Sort::Date,
            _ if words.is_colour(name) => Sort::Colour,
            _ if words.is_choice(name) => Sort::Unknown,
            _ if words.is_naming(name) || words.is_label(name) || words.is_login_field(name) => Sort::Name,
            _ if words.is_prose(name) || words.is_caption(name) => Sort::Prose,
            _ if words.is_amount(name) => Sort::Number,
            _ => Sort::Unknown,
        }
    }
}

impl Input {
    pub fn named(name: &str, vocabulary: &Vocabulary) -> Input {
        Input { path: vec![name.to_owned()], sort: Sort::of_name(name, vocabulary), ..Input::default() }
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Whether it takes words that a person makes up.
    pub fn is_text(&self) -> bool {
        matches!(self.sort, Sort::Name | Sort::Prose)
    }

    /// Whether it takes somebody's name or address.
    pub fn names_a_person(&self, vocabulary: &Vocabulary) -> bool {
        self.sort == Sort::Email
            || vocabulary.is_username(self.name())
            || vocabulary.subject(self.name()).is_some_and(|it| vocabulary.is_person(&it))
    }

    fn limit(&self, name: &str) -> Option<i64> {
        self.limits.get(name)?.parse().ok()
    }

    /// `text` within its bounds of length. The end of a label is what tells it from others.
    fn fitted(&self, text: String) -> String {
        let length = |name| self.limit(name).and_then(|it| usize::try_from(it).ok()).map(|it| it.min(10_000));
        let padded = format!("{text:x<width$}", width = length("minlength").unwrap_or(0));
        padded[padded.len().saturating_sub(length("maxlength").unwrap_or(usize::MAX))..].to_owned()
    }

    fn texts(&self, label: &str) -> Vec<String> {
        let long = format!("Some notes on {label}, which go on for a while so that they are not too short");
        let own = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
        let texts = match self.sort {
            Sort::Name => vec![label.to_owned(), label.to_uppercase(), long],
            Sort::Prose => vec![format!("Notes on {label}"), long],
            Sort::Unknown => {
                vec![
                    format!("Any{label}"),
                    "12".to_owned(),
                    "1".to_owned(),
                    "12345".to_owned(),
                    label.to_uppercase(),
                ]
            }
            Sort::FileName => vec![format!("{label}.gif"), label.to_owned()],
            Sort::Base64 => vec![BASE64_STANDARD.encode(IMAGE)],
            Sort::Password => own(&[PASSWORD]),
            Sort::Email => vec![format!("{label}@{HOST}")],
            Sort::Url => vec![format!("https://{HOST}/{label}")],
            Sort::Host => vec![format!("{label}.{HOST}")],
            Sort::Date => {
                own(&["2036-02-03", "02/03/2036", "03.02.2036", "2036-02-03T04:05:06Z", "1996-02-03"])
            }
            Sort::Time => own(&["14:35"]),
            Sort::DateTime => own(&["2036-02-03T14:35", "2036-02-03T14:35:00Z"]),
            Sort::Month => own(&["2036-02"]),
            Sort::Colour => own(&["#00aabb", "blue"]),
            Sort::Phone => own(&["2025550143", "+1 202 555 0143"]),
            Sort::Number | Sort::Flag | Sort::File | Sort::Choice | Sort::Checkbox | Sort::List => Vec::new(),
        };
        let mut texts: Vec<_> = texts.into_iter().map(|text| self.fitted(text)).collect();
        if let Some(pattern) =
            self.limits.get("pattern").and_then(|it| Regex::new(&format!("^(?:{it})$")).ok())
        {
            let runs = (1..=MAX_DIGITS).flat_map(|length| ["1", "A", "a"].map(|it| it.repeat(length)));
            texts.extend(runs);
            texts.retain(|text| pattern.is_match(text));
        }
        texts
    }

    fn files(&self, label: &str) -> Vec<Value> {
        let file = |end: &str, content: &str, media: &str| json!({"content": content, "filename": format!("{label}.{end}"), "type": media});
        let mut files = vec![
            file("txt", "Sample text", "text/plain"),
            file("gif", IMAGE, "image/gif"),
            file("csv", "a,b\n1,2\n", "text/csv"),
        ];
        let wanted = format!("{} {}", self.limits.get("accept").map_or("", String::as_str), self.name());
        let is_image = wanted.contains("image") || Vocabulary::english().is_image(&wanted);
        files.rotate_left(if is_image { 1 } else { 2 * usize::from(wanted.contains("csv")) });
        files
    }

    /// The nearest to `number` within its bounds.
    pub fn bounded(&self, number: i64) -> Value {
        number.min(self.limit("max").unwrap_or(number)).max(self.limit("min").unwrap_or(i64::MIN)).into()
    }

    /// The values to try for the thing with `label`, the likeliest first.
    pub fn values(&self, label: &str) -> Vec<Value> {
        let made = match self.sort {
            Sort::Number => [1, 10, 100].map(|it| self.bounded(it)).into(),
            Sort::Flag => vec![true.into(), false.into()],
            Sort::File => self.files(label),
            Sort::List => vec![json!([label]), json!({"sample": label}), json!([])],
            _ => self.texts(label).into_iter().map(Value::from).collect(),
        };
        let all = self.choices.iter().cloned().chain(made).chain(self.last_resort.clone());
        all.map(|value| if self.is_repeated { json!([value]) } else { value }).collect()
    }
}
