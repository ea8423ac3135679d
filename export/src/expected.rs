//! A golden's patterns as expected values.
//!
//! A hole for a bound symbol keeps its meaning. Any other only keeps its shape.

use yardstick_golden::{
    Alphabet, Form, Hole, JsonType, Order, OriginPart, Part, Pattern, Reading, Shape, Template,
};

use crate::js::{Js, in_template, key};
use crate::scope::Scope;

/// The marks by which a golden shows cells, line breaks and spaces.
const LAYOUT_MARKS: [char; 4] = ['│', '↵', '␣', '⇥'];

impl Scope {
    fn shape(&mut self, shape: Shape) -> Js {
        match shape {
            Shape::Integer => self.constant("anyInteger"),
            Shape::Number => Js::code(r"/-?[\d.]+/"),
            Shape::Uuid { .. } => Js::code(r"/[\da-fA-F-]{36}/"),
            Shape::Run { alphabet, min, max } => {
                let class = match alphabet {
                    Alphabet::Digits => r"\d",
                    Alphabet::Hex => r"[\da-f]",
                    Alphabet::UpperHex => r"[\dA-F]",
                    Alphabet::Token => r"[\w+/=-]",
                };
                Js::code(if min == max {
                    format!("/{class}{{{min}}}/")
                } else {
                    format!("/{class}{{{min},{max}}}/")
                })
            }
            Shape::PasswordHash | Shape::Cursor | Shape::Text => self.constant("anyText"),
        }
    }

    /// The text that `reading` stands for, if a test can know it.
    fn known(&mut self, reading: &Reading, form: &str) -> Option<Js> {
        match reading {
            Reading::Literal(text) if form == "number" => Some(Js::scalar(&text.parse().ok()?)),
            Reading::Literal(text) => Some(Js::string(text)),
            Reading::Symbol { symbol, form: Form::Plain, .. } if symbol.as_str() != "data_dir" => {
                self.symbol(symbol, form).ok()
            }
            Reading::Origin(OriginPart::Base, Form::Plain) => Some(self.helper("baseUrl", [])),
            _ => None,
        }
    }

    /// The value of each reading, if all are known.
    fn all_known(&mut self, hole: &Hole, form: &str) -> Option<Vec<Js>> {
        let mut trial = self.clone();
        let values = hole.readings.iter().map(|reading| trial.known(reading, form)).collect::<Option<_>>()?;
        *self = trial;
        Some(values)
    }

    /// What stands for `reading` inside a `like` template.
    fn text_reading(&mut self, reading: &Reading) -> Js {
        if let Some(value) = self.known(reading, "text") {
            return value;
        }
        match reading {
            Reading::Symbol { shape: Some(shape), form: Form::Plain, .. } | Reading::Any(shape) => {
                self.shape(*shape)
            }
            Reading::Symbol { symbol, shape: None, form: Form::Plain } if symbol.is_generated() => {
                self.constant("anyInteger")
            }
            Reading::Time(_) | Reading::Age(_) | Reading::Elapsed { .. } => self.constant("anyTime"),
            Reading::Origin(OriginPart::Prefix, _) => Js::code(r"/\S*?/"),
            _ => self.constant("anyText"),
        }
    }

    fn template(&mut self, template: &Template, literal: impl Fn(&str) -> String) -> Js {
        if let Some(text) = template.as_literal() {
            return Js::string(literal(text).as_str());
        }
        let (mut code, mut is_exact) = (String::new(), true);
        for part in template.parts() {
            code += &match part {
                Part::Text(text) => in_template(&literal(text)),
                Part::Hole(hole) => {
                    is_exact &= hole.definite().is_some() && self.clone().all_known(hole, "text").is_some();
                    let mut options: Vec<_> = hole.readings.iter().map(|it| self.text_reading(it)).collect();
                    options.dedup_by_key(|option| option.flat());
                    format!(
                        "${{{}}}",
                        if options.len() == 1 { options.remove(0) } else { Js::List(options) }.flat()
                    )
                }
            };
        }
        let tag = if is_exact { String::new() } else { self.constant("like").flat() };
        Js::Code(format!("{tag}`{code}`"))
    }

    /// The lines of a page's text, for `toRead`.
    pub fn lines(&mut self, lines: &[Template]) -> Js {
        let plain = |text: &str| text.replace(LAYOUT_MARKS, " ").replace("  ", " ");
        let line = |line: &Template| match line.as_literal() {
            Some(text) => Js::string(&plain(text).split_whitespace().collect::<Vec<_>>().join(" ")),
            None => self.template(line, plain),
        };
        Js::List(lines.iter().map(line).filter(|line| line.flat() != "\"\"").collect())
    }

    fn any(&mut self, class: &str) -> Js {
        self.constant("expect").method("any", [Js::code(class)])
    }

    /// What `toEqual` takes for `pattern`.
    pub fn expected(&mut self, pattern: &Pattern) -> Js {
        match pattern {
            Pattern::Scalar(value) => Js::scalar(value),
            Pattern::Number(hole) => match self.all_known(hole, "number") {
                Some(mut values) if values.len() == 1 => values.remove(0),
                Some(values) => self.helper("oneOf", values),
                None => self.any("Number"),
            },
            Pattern::Text(template) => self.template(template, str::to_owned),
            Pattern::Prose(_) | Pattern::Encoded(..) | Pattern::Typed(JsonType::String) => self.any("String"),
            Pattern::List(rows, order) => {
                let rows = Js::List(rows.iter().map(|row| self.expected(row)).collect());
                match order {
                    Order::Fixed => rows,
                    Order::Free | Order::SortedBy { .. } => self.helper("inAnyOrder", [rows]),
                    Order::Among => {
                        self.helper("inAnyOrder", [rows, Js::object([("amongOthers", Js::code(true))])])
                    }
                }
            }
            Pattern::Map { entries, open } => self.object(entries, *open),
            Pattern::Optional(inner) => {
                let inner = self.expected(inner);
                self.helper("optional", [inner])
            }
            Pattern::Typed(JsonType::Null) => Js::code("null"),
            Pattern::Typed(JsonType::Boolean) => self.any("Boolean"),
            Pattern::Typed(JsonType::Number) => self.any("Number"),
            Pattern::Typed(JsonType::List) => self.any("Array"),
            Pattern::Typed(JsonType::Object) => self.any("Object"),
            Pattern::Ignored => self.constant("ignored"),
        }
    }

    /// An entry whose key no test can know is left out, and the object may then have further keys.
    fn object(&mut self, entries: &[(Template, Pattern)], is_open: bool) -> Js {
        let is_known = |name: &Template| {
            let is_definite =
                |hole: &Hole| hole.definite().is_some() && self.clone().all_known(hole, "text").is_some();
            name.holes().all(is_definite)
        };
        let (known, unknown): (Vec<_>, Vec<_>) = entries.iter().partition(|(name, _)| is_known(name));
        let is_open = is_open || !unknown.is_empty();
        let mut written = Vec::new();
        for (name, value) in known {
            // `objectContaining` wants each of its keys to be there.
            if is_open && matches!(value, Pattern::Ignored | Pattern::Optional(_)) {
                continue;
            }
            let name = match name.as_literal() {
                Some(name) => key(name),
                None => format!("[{}]", self.template(name, str::to_owned).flat()),
            };
            written.push((name, self.expected(value)));
        }
        if is_open {
            self.constant("expect").method("objectContaining", [Js::Object(written)])
        } else {
            Js::Object(written)
        }
    }
}
