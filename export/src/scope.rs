//! What the code of one function may refer to, and the suite's texts as expressions there.

use std::collections::BTreeSet;
use std::path::Path;

use yardstick_golden::Symbol;
use yardstick_suite::{Actor, Body, Data, DateRef, Piece, Text};

use crate::js::{Js, in_template, key, quoted};

/// An expression, or why there is none.
pub(crate) type Exported<T = Js> = Result<T, String>;

/// What some code uses from outside itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// What it imports from `support`.
    pub helpers: BTreeSet<&'static str>,
    pub fixtures: BTreeSet<String>,
    /// The suite's files that it sends.
    pub files: BTreeSet<String>,
}

impl Needs {
    /// Adds what `other` needs of its module.
    pub fn add(&mut self, other: &Needs) {
        self.helpers.extend(&other.helpers);
        self.files.extend(other.files.iter().cloned());
    }

    /// The statement that imports the helpers from the project's folder `root`.
    pub fn import(&self, root: &str) -> String {
        let mut names: Vec<_> = self.helpers.iter().collect();
        names.sort_by_key(|name| name.trim_start_matches("type ").to_lowercase());
        let flat = names.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match flat.len() {
            0 => String::new(),
            1..75 => format!("import {{ {flat} }} from \"{root}support\";\n"),
            _ => format!("import {{\n  {},\n}} from \"{root}support\";\n", flat.replace(", ", ",\n  ")),
        }
    }

    /// The parameter by which a function takes the fixtures.
    pub fn parameter(&self) -> String {
        let names: Vec<_> = self.fixtures.iter().map(String::as_str).collect();
        if names.is_empty() { String::new() } else { format!("{{ {} }}", names.join(", ")) }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub needs: Needs,
    /// The symbols that have a value here.
    pub bound: BTreeSet<Symbol>,
    /// The variable of the identity that acts now, and the symbols that its login binds.
    pub own: Option<(String, BTreeSet<Symbol>)>,
}

/// The symbols that signing in as `actor` binds.
pub(crate) fn bound_by_login(actor: &Actor) -> BTreeSet<Symbol> {
    let binds = actor.login.iter().chain(&actor.browser_login).flat_map(|step| &step.binds);
    binds.map(|bind| bind.symbol.clone()).collect()
}

impl Scope {
    pub fn with(bound: BTreeSet<Symbol>) -> Scope {
        Scope { bound, ..Scope::default() }
    }

    /// A call of one of the project's helpers.
    pub fn helper(&mut self, name: &'static str, arguments: impl IntoIterator<Item = Js>) -> Js {
        self.needs.helpers.insert(name);
        Js::call(name, arguments)
    }

    pub fn constant(&mut self, name: &'static str) -> Js {
        self.needs.helpers.insert(name);
        Js::code(name)
    }

    pub fn fixture(&mut self, name: &str) -> Js {
        self.needs.fixtures.insert(name.to_owned());
        Js::code(name)
    }

    /// The value of `symbol`. `form` is a method of the project's `Symbols`.
    pub fn symbol(&mut self, symbol: &Symbol, form: &str) -> Exported {
        let variable =
            if symbol.as_str() == "data_dir" { Some("YARDSTICK_DATA_DIR") } else { symbol.variable() };
        if let Some(name) = variable {
            let value = self.helper("env", [Js::string(name)]);
            return Ok(match form {
                "encoded" => Js::call("encodeURIComponent", [value]),
                "number" => Js::call("Number", [value]),
                _ => value,
            });
        }
        let holder = match &self.own {
            Some((actor, own)) if own.contains(symbol) => Js::code(format!("{actor}.symbols")),
            _ if self.bound.contains(symbol) || symbol.as_str() == "unique" => self.fixture("symbols"),
            _ if symbol.kind() == "sink" => return Err("there is no sink for mail or webhooks".to_owned()),
            _ => return Err(format!("no exported step binds `{symbol}`")),
        };
        Ok(holder.method(form, [Js::string(symbol.as_str())]))
    }

    fn date(&mut self, date: &DateRef) -> Exported {
        let format = date.format.replace("%T", "%H:%M:%S");
        let is_known = |rest: &str| {
            rest.starts_with(":z")
                || rest.trim_start_matches('-').starts_with(['Y', 'm', 'd', 'H', 'M', 'S', 's', 'F'])
        };
        if !format.split('%').skip(1).all(is_known) {
            return Err(format!("the helpers cannot write a date as `{format}`"));
        }
        let offset = [("months", i64::from(date.offset.months)), ("seconds", date.offset.seconds)];
        let amount = |count: i64| match count % 86_400 {
            0 => Js::code(format!("{} * 86_400", count / 86_400)),
            _ => Js::code(count),
        };
        let offset: Vec<_> =
            offset.into_iter().filter(|it| it.1 != 0).map(|(unit, it)| (unit, amount(it))).collect();
        let offset = (!offset.is_empty()).then(|| Js::object(offset));
        Ok(self.helper(
            if date.whole_day { "today" } else { "now" },
            [Js::string(&format)].into_iter().chain(offset),
        ))
    }

    fn piece(&mut self, piece: &Piece, form: &str) -> Exported {
        match piece {
            Piece::Literal(text) => Ok(Js::string(text)),
            Piece::Symbol(symbol) => self.symbol(symbol, form),
            Piece::Origin => Ok(self.helper("baseUrl", [])),
            Piece::Date(date) if form == "encoded" => Ok(Js::call("encodeURIComponent", [self.date(date)?])),
            Piece::Date(date) => self.date(date),
            Piece::Totp { .. } => Err("the helpers make no one-time passwords".to_owned()),
        }
    }

    /// `later` is the form of the references after the first piece.
    fn joined(&mut self, text: &Text, later: &str) -> Exported {
        match text.pieces.as_slice() {
            [] => return Ok(Js::string("")),
            [piece] => return self.piece(piece, "text"),
            _ => {}
        }
        let mut code = String::new();
        for piece in &text.pieces {
            code += &match piece {
                Piece::Literal(text) => in_template(text),
                _ => format!(
                    "${{{}}}",
                    self.piece(piece, if code.is_empty() { "text" } else { later })?.flat()
                ),
            };
        }
        Ok(Js::Code(format!("`{code}`")))
    }

    pub fn text(&mut self, text: &Text) -> Exported {
        self.joined(text, "text")
    }

    /// A path, in which each reference but a leading one is a single component.
    pub fn path(&mut self, path: &Text) -> Exported {
        self.joined(path, "encoded")
    }

    pub fn key(&mut self, name: &Text) -> Exported<String> {
        match name.as_literal() {
            Some(name) => Ok(key(name)),
            None => Ok(format!("[{}]", self.text(name)?.flat())),
        }
    }

    pub fn data(&mut self, data: &Data) -> Exported {
        match data {
            Data::Scalar(value, _) => Ok(Js::scalar(value)),
            Data::Text(text) => match text.pieces.as_slice() {
                [Piece::Symbol(symbol)] => self.symbol(symbol, "value"),
                [Piece::Date(date)] if date.format == "%s" => Ok(Js::call("Number", [self.date(date)?])),
                _ => self.text(text),
            },
            Data::List(items) => {
                items.iter().map(|item| self.data(item)).collect::<Exported<_>>().map(Js::List)
            }
            Data::Map(entries) => {
                let entry = |(name, value): &(Text, Data)| Ok((self.key(name)?, self.data(value)?));
                entries.iter().map(entry).collect::<Exported<_>>().map(Js::Object)
            }
        }
    }

    /// Names and values as an object, with a list for a name that has several.
    pub fn fields<T>(&mut self, pairs: &[(Text, T)], value: impl Fn(&mut Scope, &T) -> Exported) -> Exported {
        let mut entries: Vec<(String, Vec<Js>)> = Vec::new();
        for (name, given) in pairs {
            let (name, given) = (self.key(name)?, value(self, given)?);
            match entries.iter_mut().find(|(known, _)| *known == name) {
                Some((_, values)) => values.push(given),
                None => entries.push((name, vec![given])),
            }
        }
        let entry = |(name, mut values): (String, Vec<Js>)| {
            (name, if values.len() == 1 { values.remove(0) } else { Js::List(values) })
        };
        Ok(Js::Object(entries.into_iter().map(entry).collect()))
    }

    /// The content of one of the suite's files, which is copied into the project's `data` folder.
    pub fn file(&mut self, path: &Path) -> Js {
        let path = path.to_string_lossy().replace('\\', "/");
        let content = self.helper("file", [Js::Code(quoted(&format!("data/{path}")))]);
        self.needs.files.insert(path);
        content
    }

    /// A file as Playwright takes it.
    pub fn upload(&mut self, filename: &Text, media_type: Option<&String>, content: &Body) -> Exported {
        let buffer = match content {
            Body::File(path) => self.file(path),
            Body::Text(text) => Js::call("Buffer.from", [self.text(text)?]),
            _ => return Err("its content is no file".to_owned()),
        };
        let media_type = media_type.map(|it| ("mimeType", Js::string(it)));
        Ok(Js::object(
            [("name", self.text(filename)?)].into_iter().chain(media_type).chain([("buffer", buffer)]),
        ))
    }
}
