//! Feature lists, as spreadsheets, documents and other tools hold them.

mod columns;
mod outline;
mod sheet;
mod tree;

use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError, read_text};

use crate::drafting::discover::Found;

/// The features in a CSV, Markdown, YAML or JSON file, or in the folder of a business-rules extraction.
pub fn import(path: &Path) -> Result<Found, SuiteError> {
    let name = path.to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut warnings = Vec::new();
    let items = match extension.as_str() {
        _ if path.is_dir() => extraction(path)?,
        "xlsx" | "xls" | "ods" | "docx" | "pdf" | "zip" => {
            return Err(Location::file(&name)
                .error("this is not a text file")
                .help("save it as CSV, or unpack it"));
        }
        "md" | "markdown" => outline::read(&name, &text(path)?, &mut warnings)?,
        "yaml" | "yml" | "json" => tree::read(&name, &text(path)?)?,
        "csv" | "tsv" => sheet::read(&name, &text(path)?, &mut warnings)?,
        _ => match text(path)? {
            text if text.trim_start().starts_with(['{', '[']) => tree::read(&name, &text)?,
            text if text.trim_start().starts_with('#') => outline::read(&name, &text, &mut warnings)?,
            text => sheet::read(&name, &text, &mut warnings)?,
        },
    };
    if items.is_empty() {
        return Err(Location::file(&name).error("this lists no features").help(
            "give a table with a `title` column, Markdown with a heading for each domain and a bullet for \
             each feature, or a folder with domain-*/features.md",
        ));
    }
    Ok(Found { items: identified(items, &mut warnings)?, warnings })
}

/// With accents composed, so that an id made from a title does not depend on who saved the file.
fn text(path: &Path) -> Result<String, SuiteError> {
    let unreadable =
        |error| Location::file(&path.to_string_lossy()).error(format!("cannot read this: {error}"));
    Ok(read_text(path).map_err(unreadable)?.nfc().collect())
}

/// Each `domain-<slug>/features.md` under `folder`. Their numbers start again, so each id gets its slug.
fn extraction(folder: &Path) -> Result<Vec<Item>, SuiteError> {
    let mut items = Vec::new();
    for entry in walkdir::WalkDir::new(folder).max_depth(5).sort_by_file_name().into_iter().flatten() {
        let parent = entry.path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let Some(slug) = parent.strip_prefix("domain-").filter(|_| entry.file_name() == "features.md") else {
            continue;
        };
        let mut letters = slug.chars().map(|c| if c == '-' || c == '_' { ' ' } else { c });
        let domain: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let file = entry.path().to_string_lossy();
        let found = outline::numbered(&file, &text(entry.path())?);
        if found.is_empty() {
            return Err(Location::file(&file)
                .error("this lists no features")
                .help("head each with `## F-001 Title`"));
        }
        items.extend(found.into_iter().map(|it| Item {
            id: format!("{slug}.{}", it.id),
            group: domain.clone(),
            ..it
        }));
    }
    Ok(items)
}

fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Gives each item an id of its own: from its title if it has none, and with its domain if ids repeat
/// from one domain to the next.
fn identified(items: Vec<Item>, warnings: &mut Vec<String>) -> Result<Vec<Item>, SuiteError> {
    let mut domains = HashMap::new();
    let mut numbered = items.iter().filter(|item| !item.id.is_empty());
    let ids_repeat = numbered.any(|item| *domains.entry(&item.id).or_insert(&item.group) != &item.group);
    let (mut unique, mut places) = (Vec::<Item>::new(), HashMap::new());
    for mut item in items {
        let needs_domain = !slug(&item.group).is_empty() && (ids_repeat || item.id.is_empty());
        if item.id.is_empty() {
            item.id = Some(slug(&item.title)).filter(|slug| !slug.is_empty()).unwrap_or(item.title.clone());
        }
        if needs_domain {
            item.id = format!("{}.{}", slug(&item.group), item.id);
        }
        match unique.get(*places.entry(item.id.clone()).or_insert(unique.len())) {
            None => unique.push(item),
            Some(first) if first.title == item.title => {
                warnings.push(format!("{}: `{}` comes twice, and is listed once", item.at, item.id));
            }
            Some(first) => {
                let message = format!("`{}` is the id of another feature too, at {}", item.id, first.at);
                return Err(item.at.error(message).help("give each feature an id of its own"));
            }
        }
    }
    Ok(unique)
}
