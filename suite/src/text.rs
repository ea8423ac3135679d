//! Text and data that are filled in when a step runs.

use serde_json::Value;
use yardstick_golden::Symbol;
use yardstick_golden::time::Offset;

use crate::{Location, Node, NodeKind, SuiteError};

/// A date relative to the target's clock.
#[derive(Clone, Debug, PartialEq)]
pub struct DateRef {
    /// `today`, which is a midnight, and not `now`.
    pub whole_day: bool,
    /// How far it lies from now, or from today.
    pub offset: Offset,
    /// `strftime` directives.
    pub format: String,
}

/// A piece of a [`Text`].
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Text that is sent as it is.
    Literal(String),
    /// A bound symbol, or one that the run gives: `env:NAME`, `unique`, `data_dir`.
    Symbol(Symbol),
    /// The target's base URL.
    Origin,
    /// A date or a time.
    Date(DateRef),
    /// The one-time password of a secret, so many seconds from now.
    Totp {
        /// The symbol that holds the secret.
        secret: Symbol,
        /// How far from now the code is valid.
        seconds: i64,
    },
}

/// A string with `${…}` references.
#[derive(Clone, Debug)]
pub struct Text {
    /// Its literal parts and its references, in order.
    pub pieces: Vec<Piece>,
    /// The text as it was written.
    pub source: String,
    /// Where it is written.
    pub at: Location,
}

/// Reads `kind:name` as a symbol that a step may bind.
pub(crate) fn bindable(node: &Node) -> Result<Symbol, SuiteError> {
    let name = node.key().trim();
    let name = name.strip_prefix("${").and_then(|name| name.strip_suffix('}')).unwrap_or(name);
    match symbol(name) {
        Some(symbol) if !symbol.is_given() && symbol.kind() != "input" => Ok(symbol),
        Some(symbol) => {
            Err(node.error(format!("the kind `{}` is reserved", symbol.kind())).help("choose another kind"))
        }
        None => Err(node
            .error(format!("`{name}` is not a symbol"))
            .help("write a kind and a name, as in `task:Launch`")),
    }
}

fn symbol(text: &str) -> Option<Symbol> {
    let (kind, name) = text.split_once(':')?;
    let is_kind = kind.starts_with(char::is_alphabetic)
        && kind.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_kind && !name.trim().is_empty() && !name.contains('}')).then(|| Symbol::new(text))
}

fn reference(text: &str) -> Result<Piece, &'static str> {
    const KINDS: &str = "write `${kind:name}`, `${env:NAME}`, `${unique}`, `${data_dir}`, `${origin}` or `${today+30d}`; for a literal `${`, write `$${`";
    if let Some(symbol) = symbol(text) {
        return Ok(Piece::Symbol(symbol));
    }
    if let Some(rest) = text.strip_prefix("totp") {
        const FORM: &str = "write `${totp of kind:name}`, or `${totp+30s of kind:name}` for the next code";
        let (offset, secret) = rest.split_once(" of ").ok_or(FORM)?;
        let offset = Offset::parse(offset).filter(|offset| offset.months == 0).ok_or(FORM)?;
        return Ok(Piece::Totp { secret: symbol(secret.trim()).ok_or(FORM)?, seconds: offset.seconds });
    }
    let (when, format) =
        text.split_once(" as ").map_or((text, None), |(when, format)| (when, Some(format.trim())));
    let (base, offset) = when.split_at(when.find(['+', '-', ' ']).unwrap_or(when.len()));
    match (base, text) {
        (_, "unique" | "data_dir") => Ok(Piece::Symbol(Symbol::new(text))),
        (_, "origin") => Ok(Piece::Origin),
        ("today" | "now", _) => {
            let offset = Offset::parse(offset).ok_or(
                "write an offset like `+30d`, `-1mo` or `+2h`; the units are y, mo, w, d, h, m and s",
            )?;
            let format = match format {
                Some("unix") => "%s",
                Some(format) => format,
                None if base == "today" => "%Y-%m-%d",
                None => "%Y-%m-%dT%H:%M:%S%:z",
            };
            jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::default())
                .map_err(|_| "after `as`, write `unix` or strftime directives such as `%m/%d/%Y`")?;
            Ok(Piece::Date(DateRef { whole_day: base == "today", offset, format: format.to_owned() }))
        }
        _ => Err(KINDS),
    }
}

impl Text {
    /// Reads the scalar `node` as a text.
    pub fn parse(node: &Node) -> Result<Text, SuiteError> {
        Text::from_source(node.str()?, &node.at)
    }

    /// Reads `source`, which is written at `at`.
    pub fn from_source(source: &str, at: &Location) -> Result<Text, SuiteError> {
        let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), source);
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                literal += before;
                literal.push('{');
                rest = after;
                continue;
            }
            let (inside, after) = after.split_once('}').ok_or_else(|| {
                at.error("a `${` has no closing `}`").help("for a literal `${`, write `$${`")
            })?;
            let piece = reference(inside.trim())
                .map_err(|help| at.error(format!("`${{{inside}}}` is not a reference")).help(help))?;
            pieces.extend([Piece::Literal(std::mem::take(&mut literal) + before), piece]);
            rest = after;
        }
        pieces.push(Piece::Literal(literal + rest));
        pieces.retain(|piece| !matches!(piece, Piece::Literal(text) if text.is_empty()));
        pieces.shrink_to_fit();
        Ok(Text { pieces, source: source.to_owned(), at: at.clone() })
    }

    /// The text, if it has no references.
    pub fn as_literal(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [] => Some(""),
            [Piece::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The symbols that it refers to.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Symbol(symbol) | Piece::Totp { secret: symbol, .. } => Some(symbol),
            _ => None,
        })
    }

    /// The names and values of a mapping such as `query`. A list gives its name once for each item.
    pub(crate) fn pairs(node: &Node) -> Result<Vec<(Text, Text)>, SuiteError> {
        let mut pairs = Vec::new();
        for (key, value) in node.entries()? {
            let name = Text::from_source(key.key(), &key.at)?;
            if value.is_null() {
                pairs.push((name, Text::from_source("", &key.at)?));
                continue;
            }
            for item in value.one_or_many() {
                pairs.push((name.clone(), Text::parse(item)?));
            }
        }
        Ok(pairs)
    }
}

/// JSON whose strings and keys may hold references.
#[derive(Clone, Debug)]
pub enum Data {
    /// `null`, a boolean or a number.
    Scalar(Value, Location),
    /// A string.
    Text(Text),
    /// A list.
    List(Vec<Data>),
    /// An object.
    Map(Vec<(Text, Data)>),
}

impl Data {
    /// Reads any node as data.
    pub fn parse(node: &Node) -> Result<Data, SuiteError> {
        Ok(match &node.kind {
            NodeKind::Scalar(_, Some(value)) => Data::Scalar(value.clone(), node.at.clone()),
            NodeKind::Scalar(..) => Data::Text(Text::parse(node)?),
            NodeKind::List(items) => Data::List(items.iter().map(Data::parse).collect::<Result<_, _>>()?),
            NodeKind::Map(entries) => {
                let entry = |(key, value): &(Node, Node)| {
                    Ok((Text::from_source(key.key(), &key.at)?, Data::parse(value)?))
                };
                Data::Map(entries.iter().map(entry).collect::<Result<_, _>>()?)
            }
        })
    }

    /// Every key and string.
    pub fn texts(&self) -> Vec<&Text> {
        match self {
            Data::Scalar(..) => vec![],
            Data::Text(text) => vec![text],
            Data::List(items) => items.iter().flat_map(Data::texts).collect(),
            Data::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key].into_iter().chain(value.texts())).collect()
            }
        }
    }

    /// Every string and number as a text, each with the key nearest to it.
    pub(crate) fn named_values(&self) -> Vec<(String, Text)> {
        let mut found = Vec::new();
        self.collect_values("", &mut found);
        found
    }

    fn collect_values(&self, name: &str, found: &mut Vec<(String, Text)>) {
        match self {
            Data::Scalar(Value::Number(number), at) => {
                found.extend(Text::from_source(number.as_str(), at).map(|text| (name.to_owned(), text)));
            }
            Data::Scalar(..) => {}
            Data::Text(text) => found.push((name.to_owned(), text.clone())),
            Data::List(items) => items.iter().for_each(|item| item.collect_values(name, found)),
            Data::Map(entries) => {
                entries.iter().for_each(|(key, value)| value.collect_values(&key.source, found))
            }
        }
    }
}
