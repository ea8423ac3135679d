//! TypeScript expressions, and their layout.

use serde_json::Value;

const WIDTH: usize = 110;

/// An expression.
#[derive(Clone, Debug)]
pub(crate) enum Js {
    /// Code that stays on one line.
    Code(String),
    List(Vec<Js>),
    /// Each key is code.
    Object(Vec<(String, Js)>),
    /// What is called, and its arguments.
    Call(String, Vec<Js>),
    /// Code that stands before an expression and after it, such as `await `.
    Around(String, Box<Js>, String),
}

/// `text` as a string literal.
pub(crate) fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// `text` as it stands inside a template literal. Linters refuse any space there but the usual one.
pub(crate) fn in_template(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if c != ' ' && (c.is_whitespace() || c.is_control() || "\u{200b}\u{feff}\u{180e}".contains(c)) => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.chars().map(escape).collect::<String>().replace("${", "\\${")
}

/// `text` as it stands in a `//` comment.
pub(crate) fn in_comment(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `name` as the key of an object.
pub(crate) fn key(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match name {
        // Any other spelling would set the object's prototype.
        "__proto__" => format!("[{}]", quoted(name)),
        _ if is_plain => name.to_owned(),
        _ => quoted(name),
    }
}

/// The words of `name` in camel case, as an identifier for which `is_free` holds.
pub(crate) fn identifier(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
        eval export extends false finally for function if implements import in instanceof interface let new null \
        package private protected public return static super switch this throw true try typeof undefined var void \
        while with yield";
    let mut stem = String::new();
    for word in
        name.replace('\'', "").split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    {
        let (first, rest) = word.split_at(1);
        stem += &if stem.is_empty() { first.to_lowercase() } else { first.to_uppercase() };
        stem += rest;
    }
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
        stem.insert(0, '_');
    }
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    let is_usable = |name: &String| !RESERVED.split(' ').any(|word| word == name) && is_free(name);
    std::iter::once(stem.clone()).chain(numbered).find(is_usable).unwrap_or_default()
}

impl Js {
    pub fn code(code: impl ToString) -> Js {
        Js::Code(code.to_string())
    }

    pub fn string(text: &str) -> Js {
        Js::Code(quoted(text))
    }

    pub fn call(callee: impl Into<String>, arguments: impl IntoIterator<Item = Js>) -> Js {
        Js::Call(callee.into(), arguments.into_iter().collect())
    }

    pub fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Js)>) -> Js {
        Js::Object(entries.into_iter().map(|(name, value)| (key(name), value)).collect())
    }

    /// `null`, a boolean or a number. A number with more digits than JavaScript keeps is rounded as its parser does.
    pub fn scalar(value: &Value) -> Js {
        let text = value.to_string();
        if text.len() > 15 { Js::call("Number", [Js::string(&text)]) } else { Js::Code(text) }
    }

    pub fn after(self, before: impl Into<String>) -> Js {
        Js::Around(before.into(), self.into(), String::new())
    }

    pub fn awaited(self) -> Js {
        self.after("await ")
    }

    /// As the body of an arrow function with these parameters.
    pub fn arrow(self, parameters: &str) -> Js {
        let (open, close) = if matches!(self, Js::Object(_)) { ("(", ")") } else { ("", "") };
        Js::Around(format!("({parameters}) => {open}"), self.into(), close.to_owned())
    }

    /// A call of this expression's method.
    pub fn method(&self, name: &str, arguments: impl IntoIterator<Item = Js>) -> Js {
        Js::call(format!("{}.{name}", self.flat()), arguments)
    }

    /// On one line.
    pub fn flat(&self) -> String {
        let joined = |items: &[Js]| items.iter().map(Js::flat).collect::<Vec<_>>().join(", ");
        match self {
            Js::Code(code) => code.clone(),
            Js::List(items) => format!("[{}]", joined(items)),
            Js::Object(entries) if entries.is_empty() => "{}".to_owned(),
            Js::Object(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}: {}", value.flat())).collect();
                format!("{{ {} }}", entries.join(", "))
            }
            Js::Call(callee, arguments) => format!("{callee}({})", joined(arguments)),
            Js::Around(before, inner, after) => format!("{before}{}{after}", inner.flat()),
        }
    }

    /// Laid out for a line that is indented `depth` times, and on which `taken` columns are used besides.
    pub fn laid_out(&self, depth: usize, taken: usize) -> String {
        let flat = self.flat();
        if 2 * depth + taken + flat.chars().count() < WIDTH {
            return flat;
        }
        let lines = |entries: &mut dyn Iterator<Item = (String, &Js)>| {
            let inner = "  ".repeat(depth + 1);
            let line = |(key, value): (String, &Js)| {
                format!("\n{inner}{key}{},", value.laid_out(depth + 1, key.len()))
            };
            format!("{}\n{}", entries.map(line).collect::<String>(), "  ".repeat(depth))
        };
        let bare = |items: &[Js]| lines(&mut items.iter().map(|item| (String::new(), item)));
        match self {
            Js::List(items) if !items.is_empty() => format!("[{}]", bare(items)),
            Js::Object(entries) if !entries.is_empty() => {
                format!("{{{}}}", lines(&mut entries.iter().map(|(key, value)| (format!("{key}: "), value))))
            }
            Js::Call(callee, arguments) => match arguments.split_last() {
                Some((last @ (Js::List(_) | Js::Object(_)), rest))
                    if rest.iter().all(|it| it.flat().len() < 80) =>
                {
                    let rest: String = rest.iter().map(|argument| argument.flat() + ", ").collect();
                    format!("{callee}({rest}{})", last.laid_out(depth, WIDTH))
                }
                Some(_) => format!("{callee}({})", bare(arguments)),
                None => flat,
            },
            Js::Around(before, inner, after) => {
                format!("{before}{}{after}", inner.laid_out(depth, taken + before.len() + after.len()))
            }
            _ => flat,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_the_literal_or_the_comment_that_it_stands_in() {
        assert_eq!(in_template("a`${b}\\\u{a0}"), "a\\`\\${b}\\\\\\u00a0");
        assert_eq!(quoted("\"\u{2028}"), "\"\\\"\\u2028\"");
        assert_eq!(in_comment("a\n\u{2028}b"), "a b");
    }

    #[test]
    fn any_name_gives_an_identifier_that_is_free() {
        let names =
            ["alice-web", "delete", "2nd", "ümit", "page"].map(|name| identifier(name, |it| it != "page"));
        assert_eq!(names, ["aliceWeb", "delete2", "_2nd", "mit", "page2"]);
    }
}
