//! Submitting a form of a page, as Chromium does.

mod controls;
mod encoding;
mod entries;
mod format_1;
mod owners;
mod values;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use scraper::ElementRef;
use url::Url;

use self::controls::{Control, Role, elements, tag};
use self::encoding::{Charset, Enctype};
pub(crate) use self::format_1::submit as submit_as_format_1;
use self::owners::ParsedPage;
use crate::body::squeeze;
use crate::{FormField, Response};

/// How many forms an error lists.
const MAX_LISTED: usize = 12;
const NO_PAGE: &str = "no HTML page so far";

/// The request that submitting a form makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Submission {
    /// `GET` or `POST`.
    pub method: String,
    /// Where it goes. That may be another host than the page's.
    pub url: Url,
    /// The headers that say where it comes from.
    pub headers: Vec<(String, String)>,
    /// The body and its media type.
    pub content: Option<(Vec<u8>, String)>,
}

/// What a page's forms have in common.
struct Surroundings<'p> {
    url: &'p Url,
    base: Url,
    charset: Charset,
}

/// A form, and the button that sends it, if any does.
#[derive(Clone, Copy)]
struct Choice<'p> {
    form: ElementRef<'p>,
    controls: &'p [Control<'p>],
    button: Option<&'p Control<'p>>,
}

/// Submits the form of `page` that has a button which reads `name`, or whose action's path ends with `name`. Of
/// several, the one that has all the fields of `given` is meant. The error says what the page has.
pub(crate) fn submit(page: &Response, name: &str, given: &[FormField]) -> Result<Submission, String> {
    let text = page.text().ok_or(NO_PAGE)?;
    let parsed = ParsedPage::parse(&text);
    let surroundings = Surroundings::of(page, &parsed);
    let forms = controls::by_form(&parsed);
    let all: Vec<_> =
        forms.iter().map(|(form, controls)| Choice { form: *form, controls, button: None }).collect();

    let mut found: Vec<_> = all.iter().filter_map(|form| form.named(name, &surroundings)).collect();
    let has_the_fields = |choice: &Choice| {
        given.iter().all(|field| choice.controls.iter().any(|control| control.name() == field.name))
    };
    if found.iter().any(has_the_fields) {
        found.retain(has_the_fields);
    }
    let is_enabled = |choice: &Choice| choice.button.is_none_or(|button| !button.is_disabled);
    if found.iter().any(is_enabled) {
        found.retain(is_enabled);
    }
    let list = |choices: &[Choice]| {
        choices
            .iter()
            .take(MAX_LISTED)
            .map(|choice| choice.summary(&surroundings))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let mut submissions: Vec<_> = found.iter().map(|choice| choice.submit(given, &surroundings)).collect();
    submissions.dedup();
    match submissions.len() {
        1 => submissions.remove(0),
        0 if all.is_empty() => Err(format!("the page at {} has no forms", page.url.path())),
        0 => Err(format!("the page at {} has these forms: {}", page.url.path(), list(&all))),
        count => Err(format!("{count} such forms, so name one by its action: {}", list(&found))),
    }
}

/// `Origin` and `Referer`. Some apps refuse a form that does not say where it came from.
fn provenance(page: &Url) -> [(String, String); 2] {
    [("origin".to_owned(), page.origin().ascii_serialization()), ("referer".to_owned(), page.to_string())]
}

impl<'p> Surroundings<'p> {
    fn of(page: &'p Response, parsed: &ParsedPage) -> Self {
        let href = elements(&parsed.html)
            .filter(|element| tag(*element) == "base")
            .find_map(|base| base.attr("href"));
        // Chromium takes a page that declares nothing for Windows-1252. The values of one that is plainly UTF-8
        // come back as the same bytes either way.
        let is_utf_8 = !page.body.is_ascii() && str::from_utf8(&page.body).is_ok();
        let encoding = Encoding::for_bom(&page.body).map(|(encoding, _)| encoding);
        let encoding = encoding.or_else(|| page.media().encoding(&page.body));
        Surroundings {
            url: &page.url,
            base: href.and_then(|href| page.url.join(href).ok()).unwrap_or_else(|| page.url.clone()),
            charset: Charset::new(encoding.unwrap_or(if is_utf_8 { UTF_8 } else { WINDOWS_1252 })),
        }
    }
}

impl<'p> Choice<'p> {
    fn buttons(&self) -> impl Iterator<Item = &'p Control<'p>> + use<'p> {
        self.controls.iter().filter(|control| matches!(control.role, Role::Submit | Role::Image))
    }

    /// This form as `name` picks it, if it does.
    fn named(self, name: &str, surroundings: &Surroundings) -> Option<Self> {
        let text = squeeze(name);
        let button =
            self.buttons().filter(|button| button.label() == text).min_by_key(|button| button.is_disabled);
        let by_action = || {
            name.starts_with('/') && self.action(surroundings).is_some_and(|url| url.path().ends_with(name))
        };
        (button.is_some() || by_action()).then_some(Choice { button, ..self })
    }

    /// The form's attribute `name`, unless the button overrules it.
    fn setting(&self, name: &str) -> &'p str {
        let own = self.button.and_then(|button| button.element.attr(&format!("form{name}")));
        own.or(self.form.attr(name)).unwrap_or("")
    }

    fn action(&self, surroundings: &Surroundings) -> Option<Url> {
        match self.setting("action").trim_ascii() {
            "" => Some(surroundings.url.clone()),
            action => surroundings.charset.resolve(&surroundings.base, action),
        }
    }

    fn summary(&self, surroundings: &Surroundings) -> String {
        let buttons: Vec<_> = self.buttons().map(|button| format!("'{}'", button.label())).collect();
        format!("{} ({})", self.action(surroundings).as_ref().map_or("", Url::path), buttons.join(", "))
    }

    fn submit(&self, given: &[FormField], surroundings: &Surroundings) -> Result<Submission, String> {
        if let Some(button) = self.button.filter(|button| button.is_disabled) {
            return Err(format!("the button '{}' is disabled", button.label()));
        }
        let mut url = self.action(surroundings).ok_or("a form whose action is no URL")?;
        url.set_fragment(None);
        let accepted = self.form.attr("accept-charset").unwrap_or("").split([' ', ',']);
        let accepted =
            accepted.filter_map(|label| Encoding::for_label_no_replacement(label.as_bytes())).next();
        let charset = accepted.map_or(surroundings.charset, Charset::new);
        let fields = entries::list(self.controls, self.button, given, charset);
        let [origin, referer] = provenance(surroundings.url);
        match self.setting("method").to_ascii_lowercase().as_str() {
            "dialog" => Err("a form that only closes its dialog, and sends nothing".to_owned()),
            "post" => {
                let content = Some(Enctype::named(self.setting("enctype")).content(&fields, charset));
                Ok(Submission { method: "POST".to_owned(), url, headers: vec![origin, referer], content })
            }
            _ => {
                url.set_query(Some(&charset.urlencoded(&fields)));
                Ok(Submission { method: "GET".to_owned(), url, headers: vec![referer], content: None })
            }
        }
    }
}
