//! Adding to an inventory's file. Lines are added and removed, and none that a person has laid out is rewritten, so that
//! reasons, comments and order stay as their author left them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use yardstick_suite::{Invalid, Location, parse_yaml};

use crate::item::one_line;
use crate::load::{invalid, text_of};
use crate::{Exclusion, Item, Kind, List, SpecSource, route};

/// An inventory's file, which need not exist yet.
#[derive(Debug)]
pub struct Listing {
    /// What the file lists.
    pub list: List,
    text: String,
}

/// A listing with what was found merged in.
#[derive(Debug)]
pub struct Merged {
    /// The file's new text.
    pub text: String,
    /// The items that were added.
    pub new: Vec<Item>,
    /// The listed items that were not found, though items of their sort were.
    pub gone: Vec<Item>,
}

impl Listing {
    /// Reads one inventory of the suite at `root`.
    pub fn open(root: &Path, kind: Kind) -> Result<Listing, Invalid> {
        let header = || {
            format!(
                "# Each {} needs a test, or `excluded: <reason>`. With `partial: <reason>`, its tests leave something out.\n",
                kind.noun()
            )
        };
        let text = text_of(root, kind)?.unwrap_or_else(header);
        Ok(Listing { list: List::parse(kind, &text).map_err(|errors| invalid(root, errors))?, text })
    }

    /// Adds those of `found` that are not listed, and the descriptions that listed operations lack. With `prune`, removes the items that are gone.
    pub fn merge(&self, found: &[Item], spec: Option<&SpecSource>, prune: bool) -> Result<Merged, Invalid> {
        let (kind, listed) = (self.list.kind, &self.list.items);
        let key = |item: &Item| if kind == Kind::Feature { item.id.clone() } else { route::key(&item.id) };
        let sort = |item: &Item| (kind != Kind::Feature).then(|| route::protocol(&item.id));
        let mut known: HashSet<_> = listed.iter().map(key).collect();
        let new: Vec<_> = found.iter().filter(|item| known.insert(key(item))).cloned().collect();
        let (keys, sorts): (HashSet<_>, HashSet<_>) =
            found.iter().map(|item| (key(item), sort(item))).unzip();
        let is_gone = |item: &&Item| sorts.contains(&sort(item)) && !keys.contains(&key(item));
        let gone: Vec<_> = listed.iter().filter(is_gone).cloned().collect();

        let removed = if prune { gone.as_slice() } else { &[] };
        let mut lines: Vec<_> = self.text.lines().map(|line| format!("{line}\n")).collect();
        let descriptions: HashMap<_, _> = found.iter().map(|item| (key(item), &item.description)).collect();
        for item in listed.iter().filter(|item| kind == Kind::Operation && item.description.is_empty()) {
            if let Some((at, description)) = dash(&lines, &item.at).zip(descriptions.get(&key(item))) {
                let described = Item { description: (*description).clone(), ..item.clone() };
                lines[at] = lines[at].replacen(&line(kind, item), &line(kind, &described), 1);
            }
        }
        let dash = |item: &Item| dash(&lines, &item.at);
        let margin = listed.first().and_then(dash).map_or(2, |line| indent(&lines[line]));
        let spans: Vec<_> = removed.iter().filter_map(dash).map(|line| line..end(&lines, line, "")).collect();
        let added: String =
            new.iter().map(|item| format!("{:margin$}- {}\n", "", line(kind, item))).collect();
        match top_line(&lines, kind.plural()) {
            Some(top) if listed.is_empty() => lines[top] = format!("{}:\n{added}", kind.plural()),
            Some(top) => lines.insert(end(&lines, top, "-"), added),
            None => lines.push(format!("{}:\n{added}", kind.plural())),
        }
        spans.into_iter().flatten().for_each(|line| lines[line].clear());
        if let Some(spec) = spec.filter(|spec| Some(*spec) != self.list.spec.as_ref()) {
            let pointer = match spec {
                SpecSource::File(file) => format!("spec: {{ file: {} }}\n", scalar(file)),
                SpecSource::Get(path) => format!("spec: {{ get: {} }}\n", scalar(path)),
            };
            let old = top_line(&lines, "spec").map(|top| top..end(&lines, top, ""));
            let first = lines.iter().position(|line| !line.starts_with(['#', '-'])).unwrap_or(0);
            lines.splice(old.unwrap_or(first..first), [pointer]);
        }
        let text = lines.concat();
        match List::parse(kind, &text) {
            Ok(list) if list.items.len() + removed.len() == listed.len() + new.len() => {
                Ok(Merged { text, new, gone })
            }
            _ => Err(unextendable(kind, kind.plural())),
        }
    }

    /// The text with `new`, each a reason and its ids, in place of the exclusions that are `outdated`.
    pub fn exclude(
        &self,
        outdated: impl Fn(&Exclusion) -> bool,
        new: &[(String, Vec<&str>)],
    ) -> Result<String, Invalid> {
        let (kind, listed) = (self.list.kind, &self.list.exclusions);
        let mut lines: Vec<_> = self.text.lines().map(|line| format!("{line}\n")).collect();
        let margin =
            listed.first().and_then(|it| dash(&lines, &it.at)).map_or(2, |line| indent(&lines[line]));
        let entry = |(reason, ids): &(String, Vec<&str>)| {
            let ids: String = ids.iter().map(|id| format!("{:margin$}    - {}\n", "", scalar(id))).collect();
            format!("{0:margin$}- reason: {1}\n{0:margin$}  match:\n{ids}", "", scalar(reason))
        };
        let (added, old): (String, Vec<_>) =
            (new.iter().map(entry).collect(), listed.iter().filter(|it| outdated(it)).collect());
        let spans: Vec<_> = old
            .iter()
            .filter_map(|it| dash(&lines, &it.at))
            .map(|line| line..end(&lines, line, ""))
            .collect();
        let count = listed.len() - old.len() + new.len();
        match top_line(&lines, "exclude") {
            Some(top) if count == 0 && !old.is_empty() => lines[top].clear(),
            Some(top) => lines.insert(end(&lines, top, "-"), added),
            None if count > 0 => lines.push(format!("exclude:\n{added}")),
            None => {}
        }
        spans.into_iter().flatten().for_each(|line| lines[line].clear());
        let text = lines.concat();
        match List::parse(kind, &text) {
            Ok(list) if list.exclusions.len() == count && list.items.len() == self.list.items.len() => {
                Ok(text)
            }
            _ => Err(unextendable(kind, "exclude")),
        }
    }
}

fn unextendable(kind: Kind, key: &str) -> Invalid {
    Location::file(kind.file())
        .error("nothing can be added to this file as it is laid out")
        .help(format!("put `{key}:` on a line of its own, and start each item with `- `"))
        .into()
}

/// The line of the `-` that opens the entry at `at`.
fn dash(lines: &[String], at: &Location) -> Option<usize> {
    lines[..at.line.min(lines.len())].iter().rposition(|line| line.trim_start().starts_with('-'))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn top_line(lines: &[String], key: &str) -> Option<usize> {
    lines
        .iter()
        .position(|line| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':')))
}

/// The line after the block that `start` opens. Lines at its own depth belong to it if they begin with
/// `sibling`, as the items of a list may.
fn end(lines: &[String], start: usize, sibling: &str) -> usize {
    let depth = indent(&lines[start]);
    let is_inside = |line: &str| indent(line) > depth || (!sibling.is_empty() && line.starts_with(sibling));
    let content = lines.iter().enumerate().skip(start + 1);
    let content = content.filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    content.take_while(|(_, line)| is_inside(line)).last().map_or(start, |(last, _)| last) + 1
}

/// `text` as YAML reads it back, quoted only where it must be.
fn scalar(text: &str) -> String {
    let text = one_line(text);
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || " ./_-'()".contains(c))
        && parse_yaml("", &text).is_ok_and(|node| node.to_json().is_string());
    if is_plain { text } else { serde_json::Value::from(text).to_string() }
}

fn line(kind: Kind, item: &Item) -> String {
    let texts = [
        ("id", Some(&item.id)),
        (kind.group_key(), Some(&item.group)),
        ("title", Some(&item.title)),
        ("partial", item.partial.as_ref()),
        ("excluded", item.excluded.as_ref()),
        ("description", Some(&item.description)),
    ];
    let field = |(key, text): (&str, Option<&String>)| {
        text.filter(|text| !text.trim().is_empty()).map(|text| format!("{key}: {}", scalar(text)))
    };
    let mut fields: Vec<_> = texts.into_iter().filter_map(field).collect();
    if !item.identities.is_empty() {
        let names: Vec<_> = item.identities.iter().map(|name| scalar(name)).collect();
        fields.push(format!("as: [{}]", names.join(", ")));
    }
    format!("{{ {} }}", fields.join(", "))
}
