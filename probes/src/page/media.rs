//! The images, frames and players that a page loads.

use std::sync::LazyLock;

use regex::Regex;
use scraper::ElementRef;
use serde_json::{Map, Value};

use super::elements::{Elements, keyword};
use super::put;
use crate::body::squeeze;

/// A file of the app's own build, with the fingerprint that a build tool put in its name or after it.
static FINGERPRINTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(.*/(?:assets|static|build|dist|packs)/[^?]*?)(?:[-.][0-9a-f]{8,64})?(\.\w+)(?:\?(?:v=|ver=|id=)?[0-9a-f.]+)?$").ok()
});

fn source(element: ElementRef, elements: &Elements) -> Option<String> {
    let of_set =
        || element.attr("srcset")?.split_whitespace().next().map(|first| first.trim_end_matches(','));
    let source = element.attr("src").or(element.attr("data")).or_else(of_set)?.trim();
    // A picture that is written into the page differs by the library that encoded it.
    if let Some(inline) = source.strip_prefix("data:") {
        return Some(format!("data:{}", inline.split([';', ',']).next().unwrap_or("")));
    }
    let url = if source.is_empty() { String::new() } else { elements.resolve(source) };
    Some(FINGERPRINTED.as_ref()?.replace(&url, "$1$2").into_owned())
}

/// The address of each image, video and sound. An image's `alt` is in the page's text.
pub(super) fn images(elements: &Elements) -> Vec<String> {
    let all = elements.named(&["img", "video", "audio", "source", "track", "input"]);
    let loaded =
        all.filter(|(element, _)| element.value().name() != "input" || keyword(*element, "type") == "image");
    loaded.filter_map(|(element, _)| source(element, elements)).collect()
}

pub(super) fn frames(elements: &Elements) -> Vec<Value> {
    let frame = |(element, _): (ElementRef, _)| {
        let mut frame = Map::new();
        put(&mut frame, "url", source(element, elements));
        put(&mut frame, "content", element.attr("srcdoc").map(squeeze));
        if let Some(sandbox) = element.attr("sandbox") {
            let mut allowed: Vec<_> = sandbox.split_whitespace().map(str::to_ascii_lowercase).collect();
            allowed.sort();
            frame.insert("sandbox".into(), allowed.join(" ").into());
        }
        frame.into()
    };
    elements.named(&["iframe", "frame", "embed", "object"]).map(frame).collect()
}
