//! The frozen form of an observation.

use serde_json::Value;

use crate::{Encoding, Hole, Path, Segment, Symbol, Template};

/// An observation with each volatile value replaced by its meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// `null`, a boolean or a number.
    Scalar(Value),
    /// A number with a meaning.
    Number(Hole),
    /// A string.
    Text(Template),
    /// A page's text, a template for each line. Where the lines break is up to the markup, and free.
    Prose(Vec<Template>),
    /// A list: its rows, and how their order counts.
    List(Vec<Pattern>, Order),
    /// An object.
    Map {
        /// Literal keys in sorted order, then the keys with holes.
        entries: Vec<(Template, Pattern)>,
        /// Whether further keys are allowed.
        open: bool,
    },
    /// A string that wraps another value.
    Encoded(Encoding, Box<Pattern>),
    /// The value of a key that may be missing.
    Optional(Box<Pattern>),
    /// Any value of this type; only a rule makes this.
    Typed(JsonType),
    /// Anything, or nothing; only a rule makes this.
    Ignored,
}

/// What a list's order must be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// The recorded order.
    Fixed,
    /// Any order.
    Free,
    /// Sorted by a field of its rows; free among rows that tie.
    SortedBy {
        /// The field.
        key: String,
        /// Whether the greatest comes first.
        descending: bool,
    },
    /// These rows in any order, among any others; only a rule makes this.
    Among,
}

/// The type of a JSON value.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::EnumString,
    strum::IntoStaticStr,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum JsonType {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A number.
    Number,
    /// A string.
    String,
    /// An array.
    List,
    /// An object.
    Object,
}

impl JsonType {
    /// The type of `value`.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Number(_) => JsonType::Number,
            Value::String(_) => JsonType::String,
            Value::Array(_) => JsonType::List,
            Value::Object(_) => JsonType::Object,
        }
    }

    /// The type as goldens and reports spell it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Pattern {
    /// The pattern that matches `value` and nothing else.
    pub fn literal(value: &Value) -> Pattern {
        match value {
            Value::String(text) => Pattern::Text(Template::literal(text)),
            Value::Array(items) => Pattern::List(items.iter().map(Pattern::literal).collect(), Order::Fixed),
            Value::Object(map) => Pattern::map(
                map.iter().map(|(key, value)| (Template::literal(key), Pattern::literal(value))).collect(),
            ),
            scalar => Pattern::Scalar(scalar.clone()),
        }
    }

    /// A closed map. Literal keys are sorted, and come before keys with holes, which keep their order.
    pub fn map(mut entries: Vec<(Template, Pattern)>) -> Pattern {
        fn rank(key: &Template) -> (bool, Option<&str>) {
            (key.as_literal().is_none(), key.as_literal())
        }
        entries.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)));
        Pattern::Map { entries, open: false }
    }

    /// A number leaf; one whose only reading is literal becomes a scalar.
    pub fn number(hole: Hole) -> Pattern {
        match hole.definite() {
            Some(crate::Reading::Literal(text)) => {
                text.parse().map_or(Pattern::Number(hole), |n| Pattern::Scalar(Value::Number(n)))
            }
            _ => Pattern::Number(hole),
        }
    }

    /// Whether the key that has this pattern may be missing.
    pub(crate) fn may_be_absent(&self) -> bool {
        matches!(self, Pattern::Ignored | Pattern::Optional(_))
    }

    /// The type of the values that it matches; `None` if it matches any.
    pub(crate) fn json_type(&self) -> Option<JsonType> {
        match self {
            Pattern::Scalar(value) => Some(JsonType::of(value)),
            Pattern::Number(_) => Some(JsonType::Number),
            Pattern::Text(_) | Pattern::Prose(_) | Pattern::Encoded(..) => Some(JsonType::String),
            Pattern::List(..) => Some(JsonType::List),
            Pattern::Map { .. } => Some(JsonType::Object),
            Pattern::Optional(inner) => inner.json_type(),
            Pattern::Typed(json_type) => Some(*json_type),
            Pattern::Ignored => None,
        }
    }

    /// The entry of a map under a literal key.
    pub fn get(&self, key: &str) -> Option<&Pattern> {
        let Pattern::Map { entries, .. } = self else { return None };
        entries.iter().find(|(name, _)| name.as_literal() == Some(key)).map(|(_, pattern)| pattern)
    }

    /// The pattern one step down. Wrappers such as JSON in a string are looked through.
    pub fn child_mut(&mut self, segment: &Segment) -> Option<&mut Pattern> {
        match (self, segment) {
            (Pattern::Encoded(_, inner), _) => inner.child_mut(segment),
            (Pattern::List(items, _), Segment::Index(index)) => items.get_mut(*index),
            (Pattern::Map { entries, .. }, Segment::Key(key)) => {
                entries.iter_mut().find(|(name, _)| name.as_key() == *key).map(|(_, pattern)| pattern)
            }
            _ => None,
        }
    }

    /// The pattern at `path`.
    pub fn at_mut(&mut self, path: &Path) -> Option<&mut Pattern> {
        path.0.iter().try_fold(self, |pattern, segment| pattern.child_mut(segment))
    }

    /// Calls `visit` with this pattern and each one inside it, parents first.
    pub fn walk<'p>(&'p self, path: &mut Path, visit: &mut impl FnMut(&Path, &'p Pattern)) {
        visit(path, self);
        let mut descend = |segment, child: &'p Pattern| {
            path.0.push(segment);
            child.walk(path, visit);
            path.0.pop();
        };
        match self {
            Pattern::List(items, _) => {
                items.iter().enumerate().for_each(|(i, item)| descend(Segment::Index(i), item))
            }
            Pattern::Map { entries, .. } => {
                entries.iter().for_each(|(key, item)| descend(Segment::Key(key.as_key()), item))
            }
            Pattern::Encoded(_, inner) | Pattern::Optional(inner) => inner.walk(path, visit),
            _ => {}
        }
    }

    /// Whether `test` holds of this pattern or of one inside it. It is quicker than a walk, which makes paths.
    pub fn any(&self, test: &mut impl FnMut(&Pattern) -> bool) -> bool {
        test(self)
            || match self {
                Pattern::List(items, _) => items.iter().any(|item| item.any(test)),
                Pattern::Map { entries, .. } => entries.iter().any(|(_, item)| item.any(test)),
                Pattern::Encoded(_, inner) | Pattern::Optional(inner) => inner.any(test),
                _ => false,
            }
    }

    /// Like [`walk`](Self::walk), for changing patterns.
    pub fn walk_mut(&mut self, path: &mut Path, visit: &mut impl FnMut(&Path, &mut Pattern)) {
        visit(path, self);
        let mut descend = |segment, child: &mut Pattern| {
            path.0.push(segment);
            child.walk_mut(path, visit);
            path.0.pop();
        };
        match self {
            Pattern::List(items, _) => {
                items.iter_mut().enumerate().for_each(|(i, item)| descend(Segment::Index(i), item))
            }
            Pattern::Map { entries, .. } => {
                entries.iter_mut().for_each(|(key, item)| descend(Segment::Key(key.as_key()), item))
            }
            Pattern::Encoded(_, inner) | Pattern::Optional(inner) => inner.walk_mut(path, visit),
            _ => {}
        }
    }

    /// The templates of this pattern itself: its text, its lines or its keys.
    pub fn own_templates(&self) -> Vec<&Template> {
        match self {
            Pattern::Text(template) => vec![template],
            Pattern::Prose(lines) => lines.iter().collect(),
            Pattern::Map { entries, .. } => entries.iter().map(|(key, _)| key).collect(),
            _ => vec![],
        }
    }

    /// The holes of this pattern itself, not of those inside it.
    pub fn own_holes(&self) -> Vec<&Hole> {
        match self {
            Pattern::Number(hole) => vec![hole],
            _ => self.own_templates().into_iter().flat_map(Template::holes).collect(),
        }
    }

    /// Changes each hole of this pattern itself, given with its number in its template.
    pub fn edit_own_holes(&mut self, mut edit: impl FnMut(usize, &mut Hole)) {
        match self {
            Pattern::Number(hole) => {
                edit(0, hole);
                *self = Pattern::number(hole.clone());
            }
            Pattern::Text(template) => template.edit_holes(edit),
            Pattern::Prose(lines) => lines.iter_mut().for_each(|line| line.edit_holes(&mut edit)),
            Pattern::Map { entries, .. } => entries.iter_mut().for_each(|(key, _)| key.edit_holes(&mut edit)),
            _ => {}
        }
    }

    /// Every symbol that the pattern names, in order, with repeats.
    pub fn symbols(&self) -> Vec<&Symbol> {
        let mut symbols = Vec::new();
        self.walk(&mut Path::default(), &mut |_, pattern| {
            let readings = pattern.own_holes().into_iter().flat_map(|hole| &hole.readings);
            symbols.extend(readings.filter_map(crate::Reading::as_symbol));
        });
        symbols
    }

    /// The pattern as plain JSON with no wrappers, for JSONPath queries and for display.
    pub fn view(&self) -> Value {
        match self {
            Pattern::Text(template) => template.as_key().into(),
            Pattern::Prose(lines) => lines.iter().map(Template::as_key).collect::<Vec<_>>().join("\n").into(),
            Pattern::List(items, _) => items.iter().map(Pattern::view).collect(),
            Pattern::Map { entries, .. } => {
                entries.iter().map(|(key, item)| (key.as_key(), item.view())).collect()
            }
            Pattern::Encoded(_, inner) | Pattern::Optional(inner) => inner.view(),
            leaf => leaf.to_json(),
        }
    }
}

impl Template {
    /// The template as a key in a path: its text if it has no holes, else its spelling.
    pub fn as_key(&self) -> String {
        self.as_literal().map_or_else(|| self.to_string(), str::to_owned)
    }
}
