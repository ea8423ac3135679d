//! The forms of an HTML page, with the values that a browser would send.

use encoding_rs::{Encoding, UTF_8};
use scraper::{ElementRef, Html};
use url::Url;

use crate::Response;
use crate::body::{parse_html, squeeze};

/// One field of a form that is being sent.
#[derive(Clone, Debug)]
pub struct FormField {
    /// The field's name.
    pub name: String,
    /// Its value, or an upload's content.
    pub value: Vec<u8>,
    /// For an upload, its file name and media type.
    pub file: Option<(String, String)>,
}

#[derive(Clone, Debug)]
struct Button {
    text: String,
    /// What pressing it adds to the form's values.
    value: Option<(String, String)>,
    action: Option<Url>,
}

/// A form of an HTML page.
#[derive(Clone, Debug)]
pub struct Form {
    /// The method, in upper case.
    pub method: String,
    /// Where it is sent.
    pub action: Url,
    /// Whether it is sent as `multipart/form-data`.
    pub multipart: bool,
    /// What is sent if the user changes nothing.
    pub values: Vec<(String, String)>,
    /// The fields that send nothing as they stand, such as a box that is not checked.
    pub(crate) unset: Vec<String>,
    buttons: Vec<Button>,
}

/// What later steps need of a page.
#[derive(Clone, Debug)]
pub struct Page {
    /// Where the page came from.
    pub url: Url,
    pub(crate) base: Url,
    encoding: &'static Encoding,
    pub(crate) forms: Vec<Form>,
    /// Every named field and `<meta>` tag, inside a form or not.
    named: Vec<(String, String)>,
}

fn tag<'e>(element: &ElementRef<'e>) -> &'e str {
    element.value().name()
}

/// The values that a control sends as it stands.
fn values_of(control: ElementRef) -> Vec<String> {
    let own = |default: &str| vec![control.attr("value").unwrap_or(default).to_owned()];
    match (tag(&control), control.attr("type").unwrap_or("").to_ascii_lowercase().as_str()) {
        _ if control.attr("disabled").is_some() => vec![],
        ("textarea", _) => vec![control.text().collect()],
        ("select", _) => {
            let options = || control.descendent_elements().filter(|element| tag(element) == "option");
            let mut chosen: Vec<_> = options().filter(|option| option.attr("selected").is_some()).collect();
            if control.attr("multiple").is_none() {
                chosen = chosen.pop().or_else(|| options().next()).into_iter().collect();
            }
            chosen
                .iter()
                .map(|option| {
                    option
                        .attr("value")
                        .map_or_else(|| squeeze(&option.text().collect::<String>()), str::to_owned)
                })
                .collect()
        }
        (_, "checkbox" | "radio") if control.attr("checked").is_some() => own("on"),
        (_, "checkbox" | "radio" | "file") => vec![],
        _ => own(""),
    }
}

impl Page {
    /// The page that `response` holds, if it is HTML.
    pub fn read(response: &Response) -> Option<Page> {
        let page = Page::of(&parse_html(&response.text()?).ok()?, &response.url);
        Some(Page { encoding: response.media().encoding(&response.body).unwrap_or(UTF_8), ..page })
    }

    /// `text` as a browser sends it from this page, which is in the page's own encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        self.encoding.encode(text).0.into_owned()
    }

    pub(crate) fn of(html: &Html, url: &Url) -> Page {
        let mut page = Page {
            url: url.clone(),
            base: url.clone(),
            encoding: UTF_8,
            forms: Vec::new(),
            named: Vec::new(),
        };
        let forms: Vec<_> =
            html.root_element().descendent_elements().filter(|element| tag(element) == "form").collect();
        // A form that is opened between a table's rows is left empty by the parser, but owns what follows.
        let mut adopting = None;
        for element in html.root_element().descendent_elements() {
            match tag(&element) {
                "base" => {
                    page.base = element.attr("href").and_then(|href| url.join(href).ok()).unwrap_or(page.base)
                }
                "meta" => page.named.extend(
                    element.attr("name").zip(element.attr("content")).map(|(a, b)| (a.into(), b.into())),
                ),
                "form" => {
                    adopting = (!element.has_children()).then_some(page.forms.len());
                    let action = element.attr("action").filter(|action| !action.is_empty());
                    page.forms.push(Form {
                        method: if element
                            .attr("method")
                            .is_some_and(|method| method.eq_ignore_ascii_case("post"))
                        {
                            "POST"
                        } else {
                            "GET"
                        }
                        .into(),
                        action: action
                            .and_then(|action| page.base.join(action).ok())
                            .unwrap_or_else(|| url.clone()),
                        multipart: element
                            .attr("enctype")
                            .is_some_and(|enctype| enctype.starts_with("multipart")),
                        values: Vec::new(),
                        unset: Vec::new(),
                        buttons: Vec::new(),
                    });
                }
                "input" | "select" | "textarea" | "button" => {
                    let owns = |form: &ElementRef| match element.attr("form") {
                        Some(id) => form.attr("id") == Some(id),
                        None => element.ancestors().any(|ancestor| ancestor.id() == form.id()),
                    };
                    page.add_control(element, forms.iter().position(owns).or(adopting));
                }
                _ => {}
            }
        }
        page
    }

    fn add_control(&mut self, control: ElementRef, form: Option<usize>) {
        let name = control.attr("name").filter(|name| !name.is_empty()).map(str::to_owned);
        let form = form.and_then(|form| self.forms.get_mut(form));
        let kind = control
            .attr("type")
            .unwrap_or(if tag(&control) == "button" { "submit" } else { "text" })
            .to_ascii_lowercase();
        match (kind.as_str(), name, form) {
            ("submit" | "image", name, Some(form)) => {
                let value = control.attr("value").unwrap_or("");
                let text = squeeze(&control.text().collect::<String>());
                form.buttons.push(Button {
                    text: if text.is_empty() {
                        squeeze(control.attr("aria-label").or(control.attr("alt")).unwrap_or(value))
                    } else {
                        text
                    },
                    value: name.map(|name| (name, value.to_owned())),
                    action: control.attr("formaction").and_then(|action| self.base.join(action).ok()),
                });
            }
            ("submit" | "image" | "button" | "reset", ..) | (_, None, _) => {}
            (_, Some(name), form) => {
                let values: Vec<_> =
                    values_of(control).into_iter().map(|value| (name.clone(), value)).collect();
                self.named.extend(values.iter().cloned());
                match form {
                    Some(form) if values.is_empty() => form.unset.push(name),
                    Some(form) => form.values.extend(values),
                    None => {}
                }
            }
        }
    }

    /// The value of the first field, or `<meta>` tag, with this name.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.named.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The form with a button that reads `name`, or whose action's path ends with `name`, as that button
    /// sends it. Of several, the one that has all of `fields` is meant. The error says what the page has.
    pub fn submission(&self, name: &str, fields: &[&str]) -> Result<Form, String> {
        let pressed = |form: &Form| {
            let button = form.buttons.iter().find(|button| button.text == squeeze(name));
            let by_action = name.starts_with('/') && form.action.path().ends_with(name);
            let mut form = (button.is_some() || by_action).then(|| form.clone())?;
            form.values.extend(button.and_then(|button| button.value.clone()));
            form.action = button.and_then(|button| button.action.clone()).unwrap_or(form.action);
            Some(form)
        };
        let mut found: Vec<_> = self.forms.iter().filter_map(pressed).collect();
        let has = |form: &Form, field: &str| {
            form.values.iter().map(|(name, _)| name).chain(&form.unset).any(|name| name == field)
        };
        if found.len() > 1 && found.iter().any(|form| fields.iter().all(|field| has(form, field))) {
            found.retain(|form| fields.iter().all(|field| has(form, field)));
        }
        found.dedup_by(|a, b| (&a.action, &a.values) == (&b.action, &b.values));
        let list = |forms: &[Form]| {
            let buttons = |form: &Form| {
                form.buttons.iter().map(|button| format!("'{}'", button.text)).collect::<Vec<_>>().join(", ")
            };
            forms
                .iter()
                .take(12)
                .map(|form| format!("{} ({})", form.action.path(), buttons(form)))
                .collect::<Vec<_>>()
                .join("; ")
        };
        match found.len() {
            1 => Ok(found.remove(0)),
            0 if self.forms.is_empty() => Err(format!("the page at {} has no forms", self.url.path())),
            0 => Err(format!("the page at {} has these forms: {}", self.url.path(), list(&self.forms))),
            count => Err(format!("{count} such forms, so name one by its action: {}", list(&found))),
        }
    }
}
