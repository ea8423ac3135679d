//! The elements of a page, each with whether it is shown.

use ego_tree::iter::Edge;
use scraper::ElementRef;
use url::Url;

/// Whether a reader sees something. Of an element and those around it, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    #[default]
    Shown,
    Hidden,
    InTemplate,
}

impl Visibility {
    /// What the element itself says. Stylesheets are not read.
    pub fn of(element: ElementRef) -> Visibility {
        if tag(element) == "template" {
            Visibility::InTemplate
        } else if has(element, "hidden")
            || (tag(element) == "dialog" && !has(element, "open"))
            || element.attr("style").is_some_and(hides)
        {
            Visibility::Hidden
        } else {
            Visibility::Shown
        }
    }
}

fn hides(style: &str) -> bool {
    let style: String = style.split_whitespace().collect::<String>().to_ascii_lowercase();
    style.split([';', '!']).any(|declaration| matches!(declaration, "display:none" | "visibility:hidden"))
}

pub(super) fn tag<'h>(element: ElementRef<'h>) -> &'h str {
    element.value().name()
}

pub(super) fn has(element: ElementRef, attribute: &str) -> bool {
    element.attr(attribute).is_some()
}

/// An attribute whose case does not count, such as `type`; empty if it is missing.
pub(super) fn keyword(element: ElementRef, attribute: &str) -> String {
    element.attr(attribute).unwrap_or("").trim().to_ascii_lowercase()
}

/// The elements around this one, nearest first.
pub(super) fn around<'h>(element: ElementRef<'h>) -> impl Iterator<Item = ElementRef<'h>> {
    element.ancestors().filter_map(ElementRef::wrap)
}

/// An element and all those inside it, in the page's order.
pub(super) struct Elements<'h> {
    all: Vec<(ElementRef<'h>, Visibility)>,
    base: Url,
}

impl<'h> Elements<'h> {
    pub fn within(root: ElementRef<'h>, base: Url) -> Self {
        let (mut all, mut open) = (Vec::new(), Vec::<Visibility>::new());
        for edge in root.traverse() {
            match edge {
                Edge::Open(node) if let Some(element) = ElementRef::wrap(node) => {
                    let visibility = Visibility::of(element).max(open.last().copied().unwrap_or_default());
                    open.push(visibility);
                    all.push((element, visibility));
                }
                Edge::Close(node) if node.value().is_element() => drop(open.pop()),
                _ => {}
            }
        }
        Elements { all, base }
    }

    pub fn all(&self) -> impl Iterator<Item = (ElementRef<'h>, Visibility)> {
        self.all.iter().copied()
    }

    pub fn named(&self, tags: &[&str]) -> impl Iterator<Item = (ElementRef<'h>, Visibility)> {
        self.all().filter(|(element, _)| tags.contains(&tag(*element)))
    }

    /// `reference` as an absolute URL, or as it is if it is no URL or stays on the page.
    pub fn resolve(&self, reference: &str) -> String {
        let reference = reference.trim();
        match self.base.join(reference) {
            Ok(url) if !reference.starts_with('#') => url.into(),
            _ => reference.to_owned(),
        }
    }
}
