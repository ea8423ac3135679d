//! A PDF as its text in reading order, its links and its filled-in fields.

mod fonts;
mod lines;
mod painter;

use lopdf::{Dictionary, Document, LoadOptions, Object, decode_text_string};
use serde_json::{Map, Value, json};
use yardstick_golden::value::PROSE_KEY;

use self::painter::Painter;
use super::limits::{Budget, Unread};

/// The most that one page's instructions, or one font's table of letters, may unpack to. Parsed, they take up to
/// a hundred times as much.
const MAX_STREAM: usize = 2 << 20;
/// The most that all compressed lists of objects may unpack to.
const MAX_OBJECTS: usize = 4 << 20;
/// How far the search for an inherited entry goes.
const MAX_PARENTS: usize = 32;

fn unread(error: lopdf::Error) -> Unread {
    match error {
        lopdf::Error::Decompress(lopdf::DecompressError::MemoryLimitExceeded { .. }) => {
            Unread::TooLarge(MAX_STREAM)
        }
        _ => Unread::Damaged,
    }
}

/// The entry `key` of `dictionary`, behind any references.
fn entry<'d>(document: &'d Document, dictionary: &'d Dictionary, key: &str) -> Option<&'d Object> {
    dictionary.get_deref(key.as_bytes(), document).ok()
}

/// The same, from the nearest parent that has it.
fn inherited<'d>(document: &'d Document, dictionary: &'d Dictionary, key: &str) -> Option<&'d Object> {
    let parent = |child: &&'d Dictionary| entry(document, child, "Parent")?.as_dict().ok();
    std::iter::successors(Some(dictionary), parent)
        .take(MAX_PARENTS)
        .find_map(|node| entry(document, node, key))
}

fn text_of(object: &Object) -> Option<String> {
    let name = || object.as_name().ok().map(|name| String::from_utf8_lossy(name).into_owned());
    decode_text_string(object).ok().or_else(name)
}

pub(super) fn read(bytes: &[u8], budget: &Budget) -> Result<Value, Unread> {
    // The parser keeps every list of objects, and limits only the size of each.
    let lists = bytes.windows(7).filter(|window| window == b"/ObjStm").count();
    let options =
        LoadOptions { max_decompressed_size: Some(MAX_OBJECTS / lists.max(1)), ..LoadOptions::default() };
    let document = Document::load_mem_with_options(bytes, options).map_err(unread)?;
    if document.is_encrypted() {
        return Err(Unread::Encrypted);
    }
    let mut painter = Painter::new(&document, budget);
    let (mut lines, mut links, mut fields) = (Vec::new(), Vec::new(), Map::new());
    for id in document.page_iter() {
        budget.spend_values(1)?;
        let page = document.get_dictionary(id).map_err(unread)?;
        let content = document.get_page_content_with_limit(id, MAX_STREAM).map_err(unread)?;
        let resources =
            inherited(&document, page, "Resources").and_then(|resources| resources.as_dict().ok());
        lines.extend(lines::read(painter.page(&content, resources)?));
        for annotation in document.get_page_annotations(id).unwrap_or_default() {
            let text = |key| inherited(&document, annotation, key).and_then(text_of);
            let action = entry(&document, annotation, "A").and_then(|action| action.as_dict().ok());
            let link = action.and_then(|action| text_of(entry(&document, action, "URI")?));
            let (name, value) = (text("T"), text("V"));
            budget.spend_values(1)?;
            budget.spend_bytes([&link, &name, &value].into_iter().flatten().map(String::len).sum())?;
            links.extend(link);
            fields.extend(name.zip(value.map(Value::from)));
        }
    }
    if lines.is_empty() && fields.is_empty() {
        return Err(Unread::NoText);
    }
    // A link that runs over two lines has an annotation for each.
    links.dedup();
    Ok(json!({PROSE_KEY: lines.join("\n"), "links": links, "fields": fields}))
}
