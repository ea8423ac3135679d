//! The controls of a page: what each is, which form owns it, and whether it is disabled.

use std::collections::HashMap;

use scraper::{ElementRef, Html};

use super::owners::ParsedPage;
use crate::body::squeeze;

/// How a control takes part in its form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Submit,
    Image,
    /// A button that sends nothing.
    Inert,
    Hidden,
    Checkbox,
    Radio,
    File,
    Select,
    TextArea,
    /// Any other `<input>`.
    Line,
}

pub(super) struct Control<'p> {
    pub element: ElementRef<'p>,
    pub role: Role,
    pub is_disabled: bool,
}

pub(super) fn tag<'e>(element: ElementRef<'e>) -> &'e str {
    element.value().name()
}

pub(super) fn ancestors(element: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    element.ancestors().filter_map(ElementRef::wrap)
}

/// The page's HTML elements in order, without those of a `<template>` or a drawing.
pub(super) fn elements(html: &Html) -> impl Iterator<Item = ElementRef<'_>> {
    let mut pending = vec![html.root_element()];
    let all = std::iter::from_fn(move || {
        let element = pending.pop()?;
        // A template's content hangs from a node that is no element, so it is not reached.
        pending.extend(element.children().rev().filter_map(ElementRef::wrap));
        Some(element)
    });
    all.filter(|element| element.value().name.ns == html5ever::ns!(html))
}

/// Each form with the controls that it owns.
pub(super) fn by_form(page: &ParsedPage) -> Vec<(ElementRef<'_>, Vec<Control<'_>>)> {
    let mut ids = HashMap::new();
    for element in elements(&page.html) {
        if let Some(id) = element.attr("id") {
            ids.entry(id).or_insert(element.id());
        }
    }
    let mut owned: HashMap<_, Vec<_>> = HashMap::new();
    for control in elements(&page.html).filter_map(Control::of) {
        let element = control.element;
        let around = || ancestors(element).find(|ancestor| tag(*ancestor) == "form").map(|form| form.id());
        let owner = match element.attr("form") {
            Some(id) => ids.get(id).copied(),
            None => page.open_forms.get(&element.id()).copied().or_else(around),
        };
        owned.entry(owner).or_default().push(control);
    }
    let forms = elements(&page.html).filter(|element| tag(*element) == "form");
    forms.map(|form| (form, owned.remove(&Some(form.id())).unwrap_or_default())).collect()
}

/// Whether a disabled `<fieldset>` holds `element` anywhere but in its first `<legend>`.
fn is_in_disabled_fieldset(element: ElementRef) -> bool {
    let children = std::iter::once(element).chain(ancestors(element));
    children.zip(ancestors(element)).any(|(child, parent)| {
        tag(parent) == "fieldset"
            && parent.attr("disabled").is_some()
            && parent.child_elements().find(|legend| tag(*legend) == "legend") != Some(child)
    })
}

impl<'p> Control<'p> {
    fn of(element: ElementRef<'p>) -> Option<Self> {
        let role = match (tag(element), element.attr("type").unwrap_or("").to_ascii_lowercase().as_str()) {
            ("input" | "button", "button" | "reset") => Role::Inert,
            ("button", _) | ("input", "submit") => Role::Submit,
            ("input", "image") => Role::Image,
            ("input", "hidden") => Role::Hidden,
            ("input", "checkbox") => Role::Checkbox,
            ("input", "radio") => Role::Radio,
            ("input", "file") => Role::File,
            ("input", _) => Role::Line,
            ("select", _) => Role::Select,
            ("textarea", _) => Role::TextArea,
            _ => return None,
        };
        let is_disabled = element.attr("disabled").is_some() || is_in_disabled_fieldset(element);
        Some(Control { element, role, is_disabled })
    }

    pub fn name(&self) -> &'p str {
        self.element.attr("name").unwrap_or("")
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.element.attr(attribute).is_some()
    }

    /// Its `value`, or what Chromium takes in place of a missing one.
    pub fn value(&self) -> &'p str {
        self.element.attr("value").unwrap_or(match self.role {
            Role::Checkbox | Role::Radio => "on",
            Role::Submit if tag(self.element) == "input" => "Submit",
            _ => "",
        })
    }

    /// What a button reads.
    pub fn label(&self) -> String {
        let text = squeeze(&self.element.text().collect::<String>());
        if text.is_empty() {
            squeeze(self.element.attr("aria-label").or(self.element.attr("alt")).unwrap_or(self.value()))
        } else {
            text
        }
    }
}
