//! The headers that make a difference even where only the rewrite sends them.

use serde_json::Value;
use yardstick_golden::value::KIND_KEY;
use yardstick_golden::{Difference, DifferenceKind, Path, Pattern, Segment, Sides};

/// Whether sending this header changes what a browser or a cache does with a reply of this media type.
fn changes_behaviour(name: &str, value: &Value, media_type: &str) -> bool {
    let is_asset = ["css", "javascript", "font"].iter().any(|word| media_type.contains(word));
    let lets_caches_keep = |directive: &str| match directive.split_once('=') {
        Some(("max-age" | "s-maxage", seconds)) => seconds != "0",
        _ => directive == "public",
    };
    match name {
        "clear-site-data" | "content-disposition" | "content-security-policy" | "refresh" => true,
        "x-frame-options" | "x-robots-tag" => true,
        "cache-control" => !is_asset && value.as_str().unwrap_or("").split(", ").any(lets_caches_keep),
        "expires" => !is_asset,
        _ => name.starts_with("access-control-allow-"),
    }
}

/// A difference for each such header that `observation` has, and its `pattern` of format 2 lacks.
pub(crate) fn added_headers(pattern: &Pattern, observation: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    if pattern.get(KIND_KEY).is_some() {
        collect(pattern, observation, &[], &mut found);
    }
    found
}

fn collect(pattern: &Pattern, reply: &Value, here: &[Segment], found: &mut Vec<Difference>) {
    let key = |name: &str| Segment::Key(name.to_owned());
    if let (Some(frozen @ Pattern::Map { .. }), Some(headers)) =
        (pattern.get("headers"), reply["headers"].as_object())
    {
        let media_type = reply["headers"]["content-type"].as_str().unwrap_or("");
        for (name, value) in headers {
            if frozen.get(name).is_none() && changes_behaviour(name, value, media_type) {
                found.push(Difference {
                    path: Path([here, &[key("headers"), key(name)]].concat()),
                    kind: DifferenceKind::Extra,
                    expected: "nothing".to_owned(),
                    actual: value.to_string(),
                    sides: Some(Sides { frozen: None, seen: Some(value.clone()) }.into()),
                });
            }
        }
    }
    for part in ["pages", "each"] {
        let Some(Pattern::List(rows, _)) = pattern.get(part) else { continue };
        for (index, (row, seen)) in rows.iter().zip(reply[part].as_array().into_iter().flatten()).enumerate()
        {
            let here = [here, &[key(part), Segment::Index(index)]].concat();
            if part == "pages" {
                collect(row, seen, &here, found);
                continue;
            }
            for (label, read) in seen.as_object().into_iter().flatten() {
                if let Some(frozen) = row.get(label) {
                    collect(frozen, read, &[&here[..], &[key(label)]].concat(), found);
                }
            }
        }
    }
}
