//! The little that must be known of a statement's text: its placeholders, and whether it sorts.
//!
//! Nothing here decides whether a statement may run. That is left to the engine.

use serde_json::{Number, Value};

use crate::format::Format;
use crate::{Engine, StoreError};

/// A name in double quotes, as all three engines take it from a [`Store`](crate::Store).
pub fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A value for a placeholder. Booleans are 1 and 0, which every engine's boolean accepts.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
}

impl Argument {
    pub fn list(args: &[Value]) -> Result<Vec<Self>, StoreError> {
        let convert = |(arg, position): (&Value, usize)| match arg {
            Value::Null => Ok(Self::Null),
            Value::Bool(flag) => Ok(Self::Bool(*flag)),
            Value::Number(number) => Ok(Self::Number(number.clone())),
            Value::String(text) if text.contains('\0') => {
                Err(StoreError::arguments(format!("argument {position} has a NUL character")))
            }
            Value::String(text) => Ok(Self::Text(text.clone())),
            _ => Err(StoreError::arguments(format!("argument {position} is a list or a map"))),
        };
        args.iter().zip(1..).map(convert).collect()
    }

    pub fn text(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(flag) => Some(u8::from(*flag).to_string()),
            Self::Number(number) => Some(number.to_string()),
            Self::Text(text) => Some(text.clone()),
        }
    }
}

/// A statement, split into words, quoted runs and signs. Spaces and comments are left out.
#[derive(Debug)]
pub(crate) struct Statement<'a> {
    pub sql: &'a str,
    engine: Engine,
    tokens: Vec<(usize, &'a str)>,
}

impl<'a> Statement<'a> {
    pub fn new(sql: &'a str, engine: Engine) -> Self {
        Self::in_format(sql, engine, Format::Current)
    }

    pub fn in_format(sql: &'a str, engine: Engine, format: Format) -> Self {
        let mut tokens = Vec::new();
        let mut at = 0;
        while at < sql.len() {
            let rest = &sql[at..];
            if let Some(length) = blank(rest, engine) {
                at += length;
            } else {
                let token = &rest[..token(rest, engine, format)];
                tokens.push((at, token));
                at += token.len();
            }
        }
        Self { sql, engine, tokens }
    }

    /// The same without a closing `;` or comment, so that it can stand inside another.
    pub fn without_end(&self) -> Self {
        let last = self.tokens.iter().rfind(|(_, token)| *token != ";");
        Self::new(&self.sql[..last.map_or(0, |(at, token)| at + token.len())], self.engine)
    }

    /// The text in which a comparison with a boolean also finds `t` and `f`, as some apps store them in SQLite.
    pub fn with_text_booleans(&self, args: &[Argument]) -> String {
        let (mut text, mut copied, mut args) = (String::new(), 0, args.iter());
        for (index, &(at, token)) in self.tokens.iter().enumerate() {
            let flag = match token {
                "?" => args
                    .next()
                    .and_then(|arg| if let Argument::Bool(flag) = arg { Some(*flag) } else { None }),
                word => word.to_ascii_lowercase().parse().ok(),
            };
            if let Some(flag) = flag
                && let Some((start, test)) = self.equality_with(index)
            {
                let spellings = if flag { "'t', 'true'" } else { "'f', 'false'" };
                text += &format!("{} {test} ({token}, {spellings})", &self.sql[copied..start]);
                copied = at + token.len();
            }
        }
        text + &self.sql[copied..]
    }

    /// If the token at `index` is the whole right side of `=` or `<>`: where that sign starts, and `in` or `not in`.
    fn equality_with(&self, index: usize) -> Option<(usize, &'static str)> {
        let ends_the_operand =
            |next: &str| [")", ",", ";"].contains(&next) || next.starts_with(char::is_alphabetic);
        if !self.tokens.get(index + 1).is_none_or(|(_, next)| ends_the_operand(next)) {
            return None;
        }
        match self.tokens[..index] {
            [.., (start, "!"), (_, "=")] | [.., (start, "<"), (_, ">")] => Some((start, "not in")),
            [.., (_, "<" | ">"), (_, "=")] => None,
            [.., (start, "="), (_, "=")] | [.., (start, "=")] => Some((start, "in")),
            _ => None,
        }
    }

    /// Whether the result as a whole is sorted, and not only a subquery, window or aggregate.
    pub fn is_ordered(&self) -> bool {
        let mut depth = 0;
        self.tokens.windows(2).any(|pair| {
            depth += i32::from(pair[0].1 == "(") - i32::from(pair[0].1 == ")");
            depth == 0 && pair[0].1.eq_ignore_ascii_case("order") && pair[1].1.eq_ignore_ascii_case("by")
        })
    }

    /// Only used to explain a failure: to the servers, a second statement is just a syntax error.
    pub fn is_several(&self) -> bool {
        self.tokens.windows(2).any(|pair| pair[0].1 == ";" && pair[1].1 != ";")
    }

    /// The text in PostgreSQL's spelling: `$1` for `?`, and its own `?` operator for `??`.
    pub fn numbered(&self) -> String {
        let (mut text, mut copied, mut number) = (String::new(), 0, 0);
        for &(at, token) in self.tokens.iter().filter(|(_, token)| token.starts_with('?')) {
            text += &self.sql[copied..at];
            copied = at + token.len();
            if token == "?" {
                number += 1;
                text += &format!(" ${number} ");
            } else {
                text.push('?');
            }
        }
        text + &self.sql[copied..]
    }

    /// For each placeholder, whether it is a count in LIMIT or OFFSET, where MySQL takes no string.
    pub fn row_counts(&self) -> Vec<bool> {
        let mut counts = Vec::new();
        let mut counting = false;
        for &(_, token) in &self.tokens {
            if token == "?" {
                counts.push(counting);
            } else if token != "," && !token.bytes().all(|byte| byte.is_ascii_digit()) {
                counting = ["limit", "offset"].iter().any(|word| token.eq_ignore_ascii_case(word));
            }
        }
        counts
    }
}

/// The length of the space or comment that `rest` starts with.
fn blank(rest: &str, engine: Engine) -> Option<usize> {
    let line_comment = match (rest.as_bytes(), engine) {
        ([b'-', b'-', next, ..], Engine::Mysql) => next.is_ascii_whitespace(),
        ([b'-', b'-', ..], _) | ([b'#', ..], Engine::Mysql) => true,
        ([b'/', b'*', ..], Engine::Postgres) => return Some(nested_comment(rest.as_bytes())),
        ([b'/', b'*', ..], _) => return Some(through(rest, 2, "*/")),
        ([first, ..], _) if first.is_ascii_whitespace() => return Some(1),
        _ => false,
    };
    line_comment.then(|| through(rest, 1, "\n"))
}

/// The length of the token that `rest` starts with. An unclosed quote runs to the end.
fn token(rest: &str, engine: Engine, format: Format) -> usize {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii();
    match (rest.as_bytes(), engine) {
        ([b'\'', ..], Engine::Mysql) if format == Format::First => escaped_string(rest.as_bytes(), 1),
        ([b'e' | b'E', b'\'', ..], Engine::Postgres) => escaped_string(rest.as_bytes(), 2),
        ([b'\'' | b'"', ..], _) | ([b'`', ..], Engine::Sqlite | Engine::Mysql) => {
            through(rest, 1, &rest[..1])
        }
        ([b'[', ..], Engine::Sqlite) => through(rest, 1, "]"),
        ([b'?', b'?', ..], Engine::Postgres) => 2,
        ([b'$', ..], Engine::Postgres) => match rest[1..].find(|c| !is_word(c)) {
            Some(tag) if rest[1 + tag..].starts_with('$') => through(rest, tag + 2, &rest[..tag + 2]),
            _ => 1,
        },
        _ => rest.find(|c| !is_word(c) && c != '$').unwrap_or(rest.len()).max(1),
    }
}

fn through(text: &str, from: usize, end: &str) -> usize {
    text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
}

fn escaped_string(text: &[u8], mut at: usize) -> usize {
    while at < text.len() {
        match text[at..] {
            [b'\\', ..] | [b'\'', b'\'', ..] => at += 2,
            [b'\'', ..] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

fn nested_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while at < text.len() && depth > 0 {
        match text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_top_level_order_by_orders_the_result() {
        for (sql, ordered) in [
            ("select * from t ORDER /* c */\n BY id;", true),
            ("(select 1) union (select 2) order by 1", true),
            ("select * from (select * from t order by id) s", false),
            ("select rank() over (order by id) from t", false),
            ("select 'order by', \"order by\" from t -- order by id", false),
        ] {
            for engine in [Engine::Sqlite, Engine::Postgres, Engine::Mysql] {
                assert_eq!(Statement::new(sql, engine).is_ordered(), ordered, "{sql}");
            }
        }
    }

    #[test]
    fn question_marks_in_quotes_and_comments_are_not_placeholders() {
        let quoted = r#"'?''?\', "?", E'''\'?', $$?$$, $é$ $$ ? $é$ /* /* ? */ ? */ -- ?"#;
        let sql = format!("select ?, {quoted}\n, j ?? 'k' limit?");
        let expected = format!("select  $1 , {quoted}\n, j ? 'k' limit $2 ");
        assert_eq!(Statement::new(&sql, Engine::Postgres).numbered(), expected);
    }

    #[test]
    fn placeholders_in_limit_and_offset_are_row_counts() {
        let sql = "select ?, '\\'?' from (select 1 limit 5, ?) t where a = ? # ?\n limit ? offset ?";
        assert_eq!(
            Statement::in_format(sql, Engine::Mysql, Format::First).row_counts(),
            [false, true, false, true, true]
        );
    }

    #[test]
    fn text_cut_off_anywhere_is_still_split_into_its_own_pieces() {
        let sql = "é'\\é' E'\\é' $é$ é $é$ `é` [é] \"é\" /*é/*é*/*/ --é\n#é\n $1 \u{a0}?";
        for (end, _) in sql.char_indices() {
            for engine in [Engine::Sqlite, Engine::Postgres, Engine::Mysql] {
                let tokens = Statement::new(&sql[..end], engine).tokens;
                assert!(tokens.iter().all(|(at, token)| !token.is_empty() && at + token.len() <= end));
            }
        }
    }
}
