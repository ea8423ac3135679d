//! Finding a region of a page by its role, its name or its id.

use ego_tree::NodeId;
use scraper::{ElementRef, Html};
use yardstick_golden::Region;

use super::elements::{around, keyword, tag};
use super::text::label;
use crate::body::squeeze;

fn role_of(element: ElementRef) -> String {
    let is_of_the_page = || {
        around(element).all(|outer| !matches!(tag(outer), "article" | "aside" | "main" | "nav" | "section"))
    };
    let implied = match tag(element) {
        _ if element.attr("role").is_some() => return keyword(element, "role"),
        "aside" => "complementary",
        "fieldset" => "group",
        "footer" if is_of_the_page() => "contentinfo",
        "header" if is_of_the_page() => "banner",
        "nav" => "navigation",
        "ol" | "ul" => "list",
        "section" => "region",
        name @ ("article" | "dialog" | "form" | "main" | "search" | "table") => name,
        _ => "",
    };
    implied.to_owned()
}

/// Its label, or else the text of its first caption, legend or heading.
fn name_of(element: ElementRef, html: &Html) -> String {
    let referred = || {
        let id = element.attr("aria-labelledby")?;
        html.root_element().descendent_elements().find(|other| other.attr("id") == Some(id))
    };
    let is_heading = |inner: &ElementRef| {
        matches!(tag(*inner), "caption" | "legend" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
    };
    match element.attr("aria-label") {
        Some(name) => squeeze(name),
        None => referred()
            .or_else(|| element.descendent_elements().find(is_heading))
            .map(label)
            .unwrap_or_default(),
    }
}

/// The elements that `region` names.
pub(super) fn find(region: &Region, html: &Html) -> Vec<NodeId> {
    let fits = |element: &ElementRef| match region {
        Region::Id(id) => element.attr("id") == Some(id),
        Region::Role { role, name } => {
            role_of(*element) == *role
                && name.as_ref().is_none_or(|name| name_of(*element, html) == squeeze(name))
        }
        _ => false,
    };
    html.root_element().descendent_elements().filter(fits).map(|element| element.id()).collect()
}
