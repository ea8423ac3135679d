//! Feature lists, as spreadsheets, documents and other tools hold them.

mod columns;
mod covers;
mod ids;
mod outline;
mod sheet;
mod tree;

use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError, read_text};

pub use self::covers::{confirm, proposals};
use crate::drafting::discover::Found;

/// How many folders deep an extraction is searched.
const DEEPEST: usize = 5;

/// The features in a CSV, Markdown, YAML or JSON file, or in the folder of a business-rules extraction.
pub fn import(path: &Path) -> Result<Found, SuiteError> {
    let name = path.to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut warnings = Vec::new();
    let items = match extension.as_str() {
        _ if path.is_dir() => extraction(path, &mut warnings)?,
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
    Ok(Found { items: ids::assign(items, &mut warnings)?, warnings })
}

/// Reads a file with its accents composed, so that an id made from a title is the same on every system.
fn text(path: &Path) -> Result<String, SuiteError> {
    let unreadable =
        |error| Location::file(&path.to_string_lossy()).error(format!("cannot read this: {error}"));
    Ok(read_text(path).map_err(unreadable)?.nfc().collect())
}

/// Each `domain-<slug>/features.md` under `folder`. Their numbers start again, so each id gets its slug.
fn extraction(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<Item>, SuiteError> {
    let mut items = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).max_depth(DEEPEST).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                warnings.push(format!("skipped what cannot be read: {error}"));
                continue;
            }
        };
        let is_domain = entry.path().is_dir() && entry.file_name().to_string_lossy().starts_with("domain-");
        if is_domain && (!entry.path().join("features.md").is_file() || entry.depth() == DEEPEST) {
            let why = if entry.depth() == DEEPEST { "lies too deep" } else { "has no features.md" };
            warnings.push(format!("{} {why}, so none of its features is listed", entry.path().display()));
        }
        let parent = entry.path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let Some(slug) = parent.strip_prefix("domain-") else { continue };
        if entry.file_name() != "features.md" {
            continue;
        }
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
