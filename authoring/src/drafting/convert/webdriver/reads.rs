//! The commands that find and read, which become checks.

use serde_json::{Value, json};
use yardstick_golden::{digest, shortened};

use super::driver::{Reply, element_id};
use super::scripts::{found_by, text_sought};
use super::transcript::{Found, Pending, Surroundings, Transcript};
use crate::drafting::convert::locators::all_of;
use crate::drafting::convert::old_test::{Deed, Event, Finding, Page};

/// What all questions of whether something is there are filed under.
const PRESENCE: &str = "presence";

/// A search for elements, and its result.
pub(super) struct Search {
    selector: String,
    /// The element that it was made in.
    parent: Option<String>,
    found: Vec<String>,
    /// Whether it asked for all matches.
    is_for_all: bool,
    /// The locator that the selector suggests.
    guess: Option<Value>,
}

impl Search {
    /// `None` if it failed for another reason than that nothing matches.
    pub fn by_selector(
        body: &Value,
        parent: Option<&str>,
        is_for_all: bool,
        reply: &Reply,
    ) -> Option<Search> {
        let (using, selector) = (body["using"].as_str()?, body["value"].as_str()?);
        let found = match reply.value() {
            Some(Value::Array(all)) => all.iter().filter_map(element_id).map(str::to_owned).collect(),
            Some(one) => vec![element_id(one)?.to_owned()],
            None if reply.says("no such element") => vec![],
            None => return None,
        };
        let guess = text_sought(using, selector).filter(|_| parent.is_none());
        let selector = format!("{} {selector}", using.trim_end_matches(" selector"));
        Some(Search { selector, parent: parent.map(str::to_owned), found, is_for_all, guess })
    }

    /// `None` if the script is no search.
    pub fn by_script(script: &str, arguments: &[Value], result: &Value) -> Option<Search> {
        let found = found_by(script, result)?.into_iter().map(str::to_owned).collect();
        let texts: Vec<_> =
            arguments.iter().filter_map(Value::as_str).filter(|text| !text.is_empty()).collect();
        let selector = format!("script {} {}", &digest(script)[..6], texts.join(", ")).trim_end().to_owned();
        let parent = arguments.iter().find_map(element_id).map(str::to_owned);
        Some(Search { selector, parent, found, is_for_all: result.is_array(), guess: None })
    }
}

impl Transcript {
    pub async fn searched(&mut self, surroundings: &mut Surroundings, search: Search) {
        let Search { mut selector, parent, found, is_for_all, guess } = search;
        let mut peers = if found.len() > 1 { found.clone() } else { vec![] };
        if let Some(parent) = &parent {
            self.uses(parent);
            let outer = self.elements.get(parent).cloned().unwrap_or_default();
            selector = format!("{} >> {selector}", outer.selector);
            peers = if peers.is_empty() { outer.peers } else { peers };
        }
        for id in &found {
            self.elements.insert(id.clone(), Found { selector: selector.clone(), peers: peers.clone() });
        }
        let (ask, key) = if is_for_all || found.is_empty() {
            ("count", all_of(&selector))
        } else {
            (PRESENCE, selector.clone())
        };
        let Ok(answer) = self.ask(surroundings, ask, "", &key, &found).await else { return };
        if answer.is_root {
            return;
        }
        let finding = answer.finding(&selector, guess);
        let what = match found.len() {
            0 => format!("that there is no {selector}"),
            count if is_for_all => format!("that there are {count} of {selector}"),
            _ => format!("that there is {selector}"),
        };
        let is_wait = found.len() == 1 || answer.is_option || matches!(finding, Finding::Left { .. });
        let event = Event::read(what, finding, &answer.page);
        self.read(Pending { key: (PRESENCE.to_owned(), selector), elements: found, is_wait, event });
    }

    /// `command` is the rest of the path after the element, such as `text` or `attribute/href`.
    pub async fn read_element(
        &mut self,
        surroundings: &mut Surroundings,
        id: &str,
        command: &str,
        value: &Value,
    ) {
        let (kind, name) = command.split_once('/').unwrap_or((command, command));
        let (ask, what) = match kind {
            // A client's helper for lists asks these of every list.
            "attribute" if ["multiple", "index"].contains(&name) => return,
            "name" | "screenshot" | "shadow" | "equals" => return,
            "text" => ("text", "the text of".to_owned()),
            "displayed" if *value == true => (PRESENCE, "the visibility of".to_owned()),
            "displayed" => ("absence", "the visibility of".to_owned()),
            "attribute" | "property" | "selected" | "enabled" => ("attribute", format!("`{name}` of")),
            "computedlabel" | "computedrole" => (PRESENCE, "the role or label of".to_owned()),
            _ => ("page", format!("the {} of", command.replace('/', " "))),
        };
        let (found, elements) = (self.elements.get(id).cloned().unwrap_or_default(), [id.to_owned()]);
        let Ok(answer) = self.ask(surroundings, ask, name, &found.selector, &elements).await else { return };
        if answer.is_root && kind != "text" {
            return;
        }
        let is_wait = answer.is_option || *value == true && ["displayed", "enabled"].contains(&kind);
        let place = found.peers.iter().position(|peer| peer == id).map(|index| format!(" [{}]", index + 1));
        let selector = format!("{}{}", found.selector, place.unwrap_or_default());
        let finding = match ask {
            "page" => Finding::left("styles and positions are not checked"),
            _ => answer.finding(&found.selector, None),
        };
        let link = (name == "href")
            .then(|| answer.check.get("snapshot").cloned().zip(value.as_str().map(str::to_owned)));
        let link = link.flatten().filter(|(locator, _)| locator["role"] == "link");
        let event = Event {
            deed: Deed::Read { what: format!("{what} {selector}"), finding, link },
            page: answer.page,
        };
        if kind != "enabled" {
            self.uses(id);
        }
        // Elements that were found in different rows have one selector.
        let apart = if found.peers.len() > 1 && !found.peers.contains(&elements[0]) { id } else { "" };
        let key =
            (if kind == "displayed" { PRESENCE } else { command }.to_owned(), format!("{selector}{apart}"));
        self.read(Pending { key, elements: elements.into(), is_wait, event });
    }

    /// `command` is `url`, `title` or `source`.
    pub async fn read_page(&mut self, surroundings: &mut Surroundings, command: &str, value: &Value) {
        let text = value.as_str().unwrap_or_default();
        let Ok(answer) = self.ask(surroundings, "page", "", "", &[]).await else { return };
        if !answer.page.url.is_empty() && !answer.page.url.starts_with("http") {
            return;
        }
        let (what, finding) = match command {
            "url" => ("the address", Finding::Url(text.to_owned())),
            "title" if text.trim().is_empty() => ("the title", Finding::left("the page has none")),
            "title" => ("the title", Finding::Check(json!({"see": {"role": "document", "name": text}}))),
            _ => ("the page's source", Finding::Check(json!({"snapshot": "page"}))),
        };
        self.note(command, Event::read(what.to_owned(), finding, &answer.page));
    }

    fn note(&mut self, key: &str, event: Event) {
        self.read(Pending { key: (key.to_owned(), String::new()), elements: vec![], is_wait: false, event });
    }

    /// Notes a read that no check can carry.
    pub fn read_in_vain(&mut self, what: &str, why: &str) {
        self.note(what, Event::read(what.to_owned(), Finding::left(why), &Page::default()));
    }

    /// Notes a script that is of no known kind.
    pub fn ran(&mut self, script: &str, result: &Value) {
        let what = format!(
            "the script `{}`",
            shortened(script.split_whitespace().collect::<Vec<_>>().join(" "), 80)
        );
        if result.is_null() {
            self.push([Deed::Skipped { what, why: "a flow runs no scripts".to_owned() }.into()]);
        } else {
            self.read_in_vain(&what, "a flow runs no scripts");
        }
    }
}
