//! Putting values in place of references.

use serde_json::Value;
use yardstick_golden::time::Zone;
use yardstick_golden::{Form, Origin, OriginPart, Symbol, Symbols};
use yardstick_suite::{Data, DateRef, Piece, Text};

use crate::Failure;
use crate::totp::Authenticator;

/// The values that one step can see.
pub(crate) struct Values<'v> {
    /// The symbols of the identity's login, of the test, and of the whole run.
    pub scopes: [Option<&'v Symbols>; 3],
    pub origin: &'v Origin,
    /// The target's time.
    pub now: i64,
    pub zone: &'v Zone,
}

pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// `text` filled from `given` alone, if that is enough.
pub(crate) fn given_text(text: &Text, given: &Symbols) -> Option<String> {
    let piece = |piece: &Piece| match piece {
        Piece::Literal(text) => Some(text.clone()),
        Piece::Symbol(symbol) => given.get(symbol).map(plain),
        Piece::Origin | Piece::Date(_) | Piece::Totp { .. } => None,
    };
    text.pieces.iter().map(piece).collect()
}

impl Values<'_> {
    pub fn symbol(&self, symbol: &Symbol) -> Result<&Value, Failure> {
        self.scopes.iter().flatten().find_map(|scope| scope.get(symbol)).ok_or_else(|| {
            match symbol.as_str() {
                "data_dir" => {
                    Failure::Invalid("`${data_dir}` is not known without `--start` or `--data-dir`".into())
                }
                _ => Failure::Unbound(symbol.clone()),
            }
        })
    }

    pub fn piece(&self, piece: &Piece) -> Result<String, Failure> {
        Ok(match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Symbol(symbol) => plain(self.symbol(symbol)?),
            Piece::Origin => self.origin.get(OriginPart::Base).to_owned(),
            Piece::Totp { secret, seconds } => Authenticator::of(secret, &plain(self.symbol(secret)?))?
                .code(self.now.saturating_add(seconds.saturating_mul(1000))),
            Piece::Date(date) => self
                .date(date)
                .ok_or_else(|| Failure::Invalid("a date in this step is out of range".into()))?,
        })
    }

    fn date(&self, date: &DateRef) -> Option<String> {
        let now = self.zone.civil(self.now)?;
        let moved = date.offset.after(if date.whole_day { now.start_of_day() } else { now }, false)?;
        let zoned = jiff::ZonedDateTime::new(
            jiff::Timestamp::from_millisecond(self.zone.millis(moved)?).ok()?,
            self.zone.time_zone().clone(),
        );
        let text = jiff::fmt::strtime::format(&date.format, &zoned).ok()?;
        match text.strip_suffix("+00:00") {
            Some(utc) if date.format.ends_with("T%H:%M:%S%:z") => Some(format!("{utc}Z")),
            _ => Some(text),
        }
    }

    pub fn text(&self, text: &Text) -> Result<String, Failure> {
        text.pieces.iter().map(|piece| self.piece(piece)).collect()
    }

    /// A request's path, with each value percent-encoded. A value that opens the path and is itself a
    /// path or a URL, as a bound `Location` is, stays as it is; the flag says so.
    pub fn path(&self, text: &Text) -> Result<(String, bool), Failure> {
        let (mut path, mut is_link) = (String::new(), false);
        for piece in &text.pieces {
            let value = self.piece(piece)?;
            match piece {
                Piece::Literal(_) => path += &value,
                _ if path.is_empty() && (value.starts_with('/') || value.contains("://")) => {
                    (path, is_link) = (value, true)
                }
                _ => path += &Form::Encoded.apply(&value),
            }
        }
        Ok((path, is_link))
    }

    /// A string that is one whole symbol keeps the type that was bound, and a Unix time is a number.
    pub fn data(&self, data: &Data) -> Result<Value, Failure> {
        Ok(match data {
            Data::Scalar(value, _) => value.clone(),
            Data::Text(text) => match text.pieces.as_slice() {
                [Piece::Symbol(symbol)] => self.symbol(symbol)?.clone(),
                [Piece::Date(date)] if date.format == "%s" => {
                    self.text(text)?.parse().map_or(Value::Null, Value::Number)
                }
                _ => self.text(text)?.into(),
            },
            Data::List(items) => items.iter().map(|item| self.data(item)).collect::<Result<_, _>>()?,
            Data::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((self.text(key)?, self.data(value)?)))
                .collect::<Result<_, Failure>>()?,
        })
    }

    pub fn pairs(&self, pairs: &[(Text, Text)]) -> Result<Vec<(String, String)>, Failure> {
        pairs.iter().map(|(name, value)| Ok((self.text(name)?, self.text(value)?))).collect()
    }
}
