//! Reading YAML 1.2 into nodes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};
use serde_json::Value;
use yardstick_golden::value::{MAX_DEPTH, canonical_number, is_digits};

use crate::{Location, Node, NodeKind, SuiteError};

/// The most nodes that aliases may add to one file.
const MAX_ALIASED: usize = 1_000_000;
const CORE_TAGS: [&str; 7] = ["str", "int", "float", "bool", "null", "seq", "map"];

/// Parses one YAML document. An empty file gives a null node.
pub fn parse_yaml(file: &str, text: &str) -> Result<Node, SuiteError> {
    let mut reader = Reader {
        file: file.into(),
        text,
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        tagged_text: HashSet::new(),
        made: 0,
        aliased: 0,
    };
    let mut document =
        Node { at: Location::file(file), kind: NodeKind::Scalar(String::new(), Some(Value::Null)) };
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(document),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, at) => match reader.node(event, at, 0)? {
                node if node.is_null() => {}
                node if document.is_null() => document = node,
                node => {
                    return Err(node
                        .error("this file has a second YAML document")
                        .help("remove the `---` above, or split the file"));
                }
            },
        }
    }
}

struct Reader<'t> {
    file: Arc<str>,
    text: &'t str,
    parser: Parser<'t, StrInput<'t>>,
    /// Each anchor's node, and its size.
    anchors: HashMap<usize, (Node, usize)>,
    /// Where scalars have the tag `!!str`, with which the key `<<` merges nothing.
    tagged_text: HashSet<Location>,
    made: usize,
    aliased: usize,
}

impl<'t> Reader<'t> {
    fn location(&self, marker: &Marker) -> Location {
        Location { file: self.file.clone(), line: marker.line(), column: marker.col() + 1 }
    }

    fn next(&mut self) -> Result<(Event<'t>, Location), SuiteError> {
        match self.parser.next() {
            Some(Ok((event, span))) => Ok((event, self.location(&span.start))),
            Some(Err(error)) => {
                Err(self.explain(self.location(error.marker()), error.info()).or_pasted(self.text))
            }
            None => Ok((Event::StreamEnd, Location::file(&self.file))),
        }
    }

    /// A syntax error, with the cure for the mistakes that people usually make.
    fn explain(&self, at: Location, info: &str) -> SuiteError {
        let line = self.text.lines().nth(at.line.saturating_sub(1)).unwrap_or("");
        let before: String = line.chars().take(at.column).collect();
        let error = at.error(format!("this is not valid YAML: {info}"));
        if before.ends_with("${") || (info.contains("flow") && line.contains("${")) {
            at.error("an unquoted `${…}` cannot stand inside `{ }` or `[ ]`")
                .help("quote it, as in `{ id: \"${task:Launch}\" }`")
        } else if info.contains("flow") && line.contains("$") && before.ends_with('[') {
            at.error("a JSONPath with brackets cannot stand unquoted inside `{ }`")
                .help("quote it, as in `\"$[0].id\"`")
        } else if line.trim_start_matches(' ').starts_with(['\t', '\u{a0}']) {
            error.help("indent with plain spaces")
        } else if info.contains("mapping values") {
            error.help("check the indentation, and quote text that holds `: `")
        } else {
            error.help("check the indentation and quotes at and just above this line")
        }
    }

    fn node(&mut self, event: Event<'t>, at: Location, depth: usize) -> Result<Node, SuiteError> {
        if depth > MAX_DEPTH {
            return Err(at.error(format!("this nests deeper than the limit of {MAX_DEPTH} levels")));
        }
        if let Event::Scalar(.., Some(tag))
        | Event::SequenceStart(_, Some(tag))
        | Event::MappingStart(_, Some(tag)) = &event
            && !(tag.is_yaml_core_schema() && CORE_TAGS.contains(&tag.suffix.as_str()))
        {
            return Err(at
                .error(format!("the YAML tag `!{}` means nothing here", tag.suffix))
                .help("quote text that starts with `!`; use `${env:NAME}` for a variable, and `use` for shared steps"));
        }
        let before = self.made;
        self.made += 1;
        let (kind, anchor) = match event {
            Event::Alias(anchor) => {
                let (node, size) = self
                    .anchors
                    .get(&anchor)
                    .ok_or_else(|| at.error("this alias is inside its own anchor"))?;
                (self.made, self.aliased) = (self.made + size, self.aliased + size);
                if self.aliased > MAX_ALIASED {
                    return Err(at.error(format!(
                        "aliases add more than the limit of {MAX_ALIASED} values to this file"
                    )));
                }
                return Ok(node.clone());
            }
            Event::Scalar(text, style, anchor, tag) => {
                let is_tagged_text = tag.is_some_and(|tag| tag.suffix == "str");
                if is_tagged_text {
                    self.tagged_text.insert(at.clone());
                }
                let typed = style == ScalarStyle::Plain && !is_tagged_text;
                let value = if typed { resolve(&text) } else { None };
                (NodeKind::Scalar(text.into_owned(), value), anchor)
            }
            Event::SequenceStart(anchor, _) => (NodeKind::List(self.children(depth)?), anchor),
            Event::MappingStart(anchor, _) => (mapping(self.children(depth)?, &self.tagged_text)?, anchor),
            _ => return Err(at.error("this is not valid YAML: the file ends too soon")),
        };
        let at = if let NodeKind::Map(entries) = &kind {
            entries.first().map_or(at, |(key, _)| key.at.clone())
        } else {
            at
        };
        let node = Node { at, kind };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.made - before));
        }
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, SuiteError> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(children),
                (event, at) => children.push(self.node(event, at, depth + 1)?),
            }
        }
    }
}

/// Pairs keys with values, and resolves `<<` merges.
fn mapping(children: Vec<Node>, tagged_text: &HashSet<Location>) -> Result<NodeKind, SuiteError> {
    let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
    let mut seen = HashSet::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        if !matches!(key.kind, NodeKind::Scalar(..)) {
            return Err(key.expected("a plain key").help("quote it"));
        }
        if value.is_null() {
            value.at = key.at.clone();
        }
        if key.key() == "<<" && !tagged_text.contains(&key.at) {
            for source in value.one_or_many() {
                merged.extend_from_slice(source.entries()?);
            }
        } else if seen.insert(key.key().to_owned()) {
            entries.push((key, value));
        } else {
            return Err(key
                .error(format!("the key `{}` comes twice", key.key()))
                .help("remove one, or start a new item with `- `"));
        }
    }
    entries.extend(merged.into_iter().filter(|(key, _)| seen.insert(key.key().to_owned())));
    Ok(NodeKind::Map(entries))
}

/// The value of a plain scalar under YAML 1.2's core schema, unless it is a string.
fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Some(Value::Null),
        "true" | "True" | "TRUE" => return Some(true.into()),
        "false" | "False" | "FALSE" => return Some(false.into()),
        _ => {}
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Value::from);
        }
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    if !is_digits(&mantissa.replacen('.', "", 1))
        || !is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
    {
        return None;
    }
    // Keep the spelling where JSON allows it, so that `1.0` is sent as `1.0`.
    let respelled = || {
        canonical_number(&format!("{}{mantissa}e{exponent}", if text.starts_with('-') { "-" } else { "" }))
            .parse()
    };
    text.parse().or_else(|_| respelled()).ok().map(Value::Number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_follow_yaml_1_2_and_keys_are_strings() {
        let node = parse_yaml(
            "f",
            "{a: no, b: on, c: 012, d: 2026-01-05, 200: 1.0, e: .5, f: '7', g: 18446744073709551617}",
        );
        let expected = r#"{"200":1.0,"a":"no","b":"on","c":12,"d":"2026-01-05","e":0.5,"f":"7","g":18446744073709551617}"#;
        assert_eq!(node.unwrap().to_json().to_string(), expected);
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let mut text = "a0: &a0 [x, x, x, x, x, x, x, x]\n".to_owned();
        for level in 1..12 {
            text += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 8].join(", "));
        }
        assert!(parse_yaml("f", &text).unwrap_err().message.contains("limit"));
    }
}
