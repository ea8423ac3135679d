//! An HTML page as what its users depend on. Wrappers, classes and spacing leave no trace in it.

mod attributes;
mod controls;
mod elements;
mod head;
mod media;
mod options;
mod own;
mod region;
mod scripts;
mod sent;
mod tables;
mod text;

use scraper::{ElementRef, Html};
use serde_json::{Map, Value, json};
use url::Url;
use yardstick_golden::value::PROSE_KEY;

use self::elements::{Elements, tag};
pub use self::options::{PageError, PageOptions, Sifting};
pub(crate) use self::sent::SentTexts;
use self::text::Texts;

/// Where the markup came from, which decides the parts that it has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// A response, or a region of one. It has `links` and `forms` even if they are empty.
    Document,
    /// Text inside another format.
    Fragment,
    /// What a browser shows. A flow tests where forms go by using them, so only their controls are listed.
    Browser,
}

/// The model of what is inside `root`. A part with nothing to say is left out.
pub(crate) fn read(html: &Html, root: ElementRef, url: &Url, source: Source, sent: &SentTexts) -> Value {
    let elements = Elements::within(root, base_of(html, url));
    let Texts { shown, hidden, templates } = Texts::of(root);
    let prose = |text: String| if text.is_empty() { Value::Null } else { json!({PROSE_KEY: text}) };

    let mut page = Map::new();
    page.extend(head::title(&elements).map(|title| ("title".to_owned(), title.into())));
    page.insert(PROSE_KEY.into(), shown.into());
    put(&mut page, "images", media::images(&elements));
    put(&mut page, "frames", media::frames(&elements));
    put(&mut page, "emphasis", text::emphasis(&elements));
    put(&mut page, "sent_as_markup", sent.as_markup(&elements));
    if source == Source::Browser {
        page.insert("controls".into(), controls::in_browser(&elements).into());
        return page.into();
    }

    let (forms, outside_forms) = controls::forms(&elements, url);
    for (key, list) in [("links", controls::links(&elements)), ("forms", forms)] {
        if source == Source::Document || !list.is_empty() {
            page.insert(key.into(), list.into());
        }
    }
    put(&mut page, "outside_forms", outside_forms);
    put(&mut page, "hidden", prose(hidden));
    put(&mut page, "templates", prose(templates));
    put(&mut page, "refresh", head::refresh(&elements));
    put(&mut page, "head", head::facts(&elements));
    put(&mut page, "script_data", scripts::data(&elements));
    let attributes = attributes::of(&elements);
    put(&mut page, "data", attributes.data);
    put(&mut page, "htmx", attributes.htmx);
    put(&mut page, "attributes", attributes.others);
    page.into()
}

/// What relative URLs resolve against.
fn base_of(html: &Html, url: &Url) -> Url {
    let mut bases = html.root_element().descendent_elements().filter(|element| tag(*element) == "base");
    bases.find_map(|base| url.join(base.attr("href")?).ok()).unwrap_or_else(|| url.clone())
}

/// Adds an entry, unless its value is `null`, `false` or empty.
fn put(map: &mut Map<String, Value>, key: &str, value: impl Into<Value>) {
    let value = value.into();
    let says_nothing = match &value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    };
    if !says_nothing {
        map.insert(key.to_owned(), value);
    }
}
