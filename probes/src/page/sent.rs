//! Finding where text that the suite sent has become markup or code.
//!
//! A page's own handlers and scripts are free, so only those are listed that a sent text accounts for.

use scraper::{ElementRef, Html};

use super::elements::{Elements, keyword, tag};
use super::scripts::{Lexeme, lexemes};
use crate::body::{parse_html, squeeze};

/// The most texts that are kept, and the most bytes of each. The latest texts count.
const MAX_TEXTS: usize = 200;
const MAX_TEXT_BYTES: usize = 10_000;
/// The most elements and attributes that are sought for one text.
const MAX_PIECES: usize = 100;
/// A shorter text, or a shorter start of an element's text, could be in a page by chance.
const MIN_LENGTH: usize = 4;
/// Elements that any page has. With no text and no attribute, nothing shows where one came from.
const COMMON: [&str; 24] = [
    "a", "b", "body", "br", "div", "em", "form", "head", "hr", "html", "i", "img", "input", "li", "p",
    "script", "span", "strong", "svg", "table", "tbody", "td", "tr", "ul",
];
const URL_ATTRIBUTES: [&str; 5] = ["href", "src", "action", "formaction", "data"];
const SCRIPT_SCHEMES: [&str; 3] = ["javascript:", "vbscript:", "data:text/html"];

/// An element that a text would make if it were not escaped.
#[derive(Clone, Debug)]
struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    text: String,
}

impl Element {
    fn of(element: ElementRef) -> Element {
        let attributes = element.value().attrs().map(|(name, value)| (name.to_owned(), value.to_owned()));
        Element { name: tag(element).to_owned(), attributes: attributes.collect(), text: text_of(element) }
    }

    fn is(&self, element: ElementRef) -> bool {
        if self.name != tag(element) {
            false
        } else if self.text.len() >= MIN_LENGTH {
            // An element that the text left open takes in what follows it.
            text_of(element).starts_with(&self.text)
        } else if !self.text.is_empty() {
            text_of(element) == self.text
        } else if self.attributes.is_empty() {
            !COMMON.contains(&self.name.as_str())
        } else {
            self.attributes.iter().any(|(name, value)| name != "class" && element.attr(name) == Some(value))
        }
    }
}

fn text_of(element: ElementRef) -> String {
    squeeze(&element.text().take(MAX_PIECES).collect::<String>())
}

fn is_handler(attribute: &str) -> bool {
    attribute.starts_with("on")
}

/// One text, and what it would become where it was not escaped.
#[derive(Clone, Debug)]
struct SentText {
    text: String,
    elements: Vec<Element>,
    /// The handlers of its elements, and the attributes that it would add by ending the one that it is in.
    attributes: Vec<(String, String)>,
}

impl SentText {
    fn new(text: &str) -> SentText {
        let inside = |html: &Html| -> Vec<_> {
            let made = html
                .root_element()
                .descendent_elements()
                .filter(|it| !matches!(tag(*it), "html" | "head" | "body"));
            made.take(MAX_PIECES).map(Element::of).collect()
        };
        let parsed = |markup: String| parse_html(&markup).as_ref().map(inside).unwrap_or_default();
        let elements = parsed(format!("<body>{text}"));
        let own = elements.iter().flat_map(|element| &element.attributes);
        let mut attributes: Vec<_> =
            own.filter(|(name, _)| is_handler(name) || name == "style").cloned().collect();
        for quote in ["\"", "'", ""] {
            let outer = parsed(format!("<p sent={quote}{text}{quote} {quote}>")).into_iter().next();
            let added = outer.into_iter().flat_map(|outer| outer.attributes);
            attributes.extend(added.filter(|(name, _)| name != "sent").take(MAX_PIECES));
        }
        for (_, value) in &mut attributes {
            *value = value.trim_matches(['"', '\'', ' ']).to_owned();
        }
        attributes.retain(|(_, value)| !value.is_empty());
        SentText { text: text.to_owned(), elements, attributes }
    }

    fn made_attribute(&self, name: &str, value: &str) -> bool {
        let is_same = |sent: &str| if is_handler(name) { value.starts_with(sent) } else { value == sent };
        // Plain words such as `a type=text` make an attribute only where none is quoted, so they need a handler.
        let may_escape = is_handler(name) || self.text.contains(['"', '\'', '<']);
        may_escape && self.attributes.iter().any(|(sent, start)| sent == name && is_same(start))
    }

    fn made_script_url(&self, url: &str) -> bool {
        let plain = |text: &str| text.split_whitespace().collect::<String>().to_ascii_lowercase();
        let url = plain(&percent_encoding::percent_decode_str(url).decode_utf8_lossy());
        SCRIPT_SCHEMES.iter().any(|scheme| url.starts_with(scheme)) && plain(&self.text).contains(&url)
    }

    /// Whether it stands in `script` as it was sent, and ends the string that it begins in.
    fn escapes_in(&self, script: &str) -> bool {
        script.match_indices(&self.text).take(MAX_PIECES).any(|(start, text)| {
            let mut from_quote =
                lexemes(script).skip_while(|(position, c, _)| position + c.len_utf8() < start);
            let Some((_, before, lexeme)) = from_quote.next() else { return false };
            let was_quoted =
                matches!(lexeme, Lexeme::Quoted(_)) || (lexeme == Lexeme::Code && "\"'`".contains(before));
            let mut within = from_quote.take_while(|(position, ..)| *position < start + text.len());
            was_quoted && within.any(|(.., lexeme)| lexeme == Lexeme::Code)
        })
    }

    /// Whether its `</script` is what ended `script`, in the middle of a string.
    fn ends(&self, script: &str) -> bool {
        let Some(end) = self.text.to_ascii_lowercase().find("</script") else { return false };
        let is_in_string = || matches!(lexemes(&format!("{script} ")).last(), Some((.., Lexeme::Quoted(_))));
        script.ends_with(&self.text[..end]) && is_in_string()
    }
}

/// The texts that the suite has sent, and that would do harm if a page did not escape them.
#[derive(Clone, Debug, Default)]
pub(crate) struct SentTexts(Vec<std::sync::Arc<SentText>>);

impl SentTexts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, text: &str) {
        let lower = text.to_ascii_lowercase();
        let has_handler = lower.contains(" on") && lower.contains('=');
        let is_risky = text.contains(['<', '"', '\'', '`'])
            || has_handler
            || SCRIPT_SCHEMES.iter().any(|it| lower.contains(it));
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        if is_risky && text.len() >= MIN_LENGTH && !self.has(text) {
            self.0.drain(..self.0.len().saturating_sub(MAX_TEXTS - 1));
            self.0.push(SentText::new(text).into());
        }
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.iter().any(|sent| sent.text == text)
    }

    /// In words, each element, attribute and piece of code that came from a text. Each is listed once.
    pub(super) fn as_markup(&self, elements: &Elements) -> Vec<String> {
        let mut found = std::collections::BTreeSet::new();
        for sent in &self.0 {
            for (element, _) in elements.all() {
                if sent.elements.iter().any(|made| made.is(element)) {
                    found.insert(format!("the element <{}>", tag(element)));
                }
                for (name, value) in element.value().attrs() {
                    if sent.made_attribute(name, value) {
                        found.insert(format!("the attribute {name}"));
                    } else if URL_ATTRIBUTES.contains(&name)
                        && value.contains(':')
                        && sent.made_script_url(value)
                    {
                        found.insert(format!("a script in {name}"));
                    } else if is_handler(name) && sent.escapes_in(value) {
                        found.insert(format!("code in {name}"));
                    }
                }
                let may_run = tag(element) == "script" && !keyword(element, "type").contains("template");
                if may_run && element.text().any(|script| sent.escapes_in(script) || sent.ends(script)) {
                    found.insert("code in a script".to_owned());
                }
            }
        }
        found.into_iter().collect()
    }
}
