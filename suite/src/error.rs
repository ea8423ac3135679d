//! What is wrong with a suite, and where.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A place in one of a suite's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// Relative to the suite's folder, with `/` on every system.
    pub file: Arc<str>,
    /// Counted from 1; 0 for the file as a whole.
    pub line: usize,
    /// Counted from 1.
    pub column: usize,
}

impl Location {
    /// A file as a whole.
    pub fn file(file: &str) -> Self {
        Location { file: file.into(), line: 0, column: 0 }
    }

    /// An error at this place.
    pub fn error(&self, message: impl Into<String>) -> SuiteError {
        SuiteError { at: self.clone(), message: message.into(), help: None, excerpt: None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.line == 0 { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// One mistake in a suite.
#[derive(Clone, Debug, thiserror::Error)]
pub struct SuiteError {
    /// Where the mistake is.
    pub at: Location,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    excerpt: Option<String>,
}

impl SuiteError {
    /// Adds what to do about it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// For a syntax error in `text`, names what pasting from a page or a chat left there, if anything.
    pub(crate) fn or_pasted(self, text: &str) -> Self {
        // A parser may notice one line late.
        let mut near = text.lines().take(self.at.line).skip(self.at.line.saturating_sub(2));
        if text.trim_start().starts_with("```") {
            self.help("remove the Markdown fence (```) around the file")
        } else if near.any(|line| line.contains('\u{a0}')) {
            self.help("there is a no-break space at or just above this line; use plain spaces")
        } else {
            self
        }
    }

    /// Adds the offending line, unless it may hold a credential.
    pub fn quoting(self, root: &Path) -> Self {
        let text = crate::read_text(&root.join(&*self.at.file)).unwrap_or_default();
        self.quoting_text(&text)
    }

    /// As [`quoting`](Self::quoting), given the text of the file.
    pub(crate) fn quoting_text(mut self, text: &str) -> Self {
        let line = self.at.line.checked_sub(1).and_then(|index| text.lines().nth(index)).unwrap_or("");
        // `token:alice`, with no space, names a symbol and shows no value.
        let lower = line.to_lowercase().replace("token: ", "token ").replace("token:", "");
        let sensitive = crate::is_credential_name(&lower.replace("author:", "")) || lower.contains("://");
        if !sensitive && !line.trim().is_empty() && line.len() < 200 {
            self.excerpt = Some(line.replace(char::is_control, " "));
        }
        self
    }
}

impl fmt::Display for SuiteError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n  --> {}", self.message, self.at)?;
        if self.at.line > 0 {
            write!(f, ":{}", self.at.column)?;
        }
        if let Some(excerpt) = &self.excerpt {
            write!(f, "\n   | {excerpt}\n   | {}^", " ".repeat(self.at.column.saturating_sub(1).min(200)))?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

/// All the mistakes found in a suite; at least one.
#[derive(Debug, thiserror::Error)]
pub struct Invalid(pub Vec<SuiteError>);

impl From<SuiteError> for Invalid {
    fn from(error: SuiteError) -> Self {
        Invalid(vec![error])
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(SuiteError::to_string).collect::<Vec<_>>().join("\n\nerror: "))
    }
}
