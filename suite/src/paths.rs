//! Paths that an HTTP client changes before it sends them.

use crate::{Call, Invalid, Piece, Step, Suite, Test, Text};

/// Why `path` would not reach the app as it is written, with what to write instead.
pub fn path_problem(path: &str) -> Option<&'static str> {
    let route = path.split(['?', '#']).next().unwrap_or("");
    let is_dots = |segment: &str| matches!(&*segment.to_ascii_lowercase().replace("%2e", "."), "." | "..");
    if route.contains('\\') {
        Some("a `\\` would be sent as `/`; write `%5C`")
    } else if route.split('/').any(is_dots) {
        Some(
            "clients resolve `.` and `..`, even as `%2e`; write the path that is meant, or `..%2F` to pass it on",
        )
    } else {
        None
    }
}

fn path_of(step: &Step) -> Option<&Text> {
    match step.call()? {
        Call::Http { path, .. } => Some(path),
        Call::Rpc { path, .. } | Call::Graphql { path, .. } => path.as_ref(),
        Call::Submit { .. } => None,
    }
}

/// `text` with a letter in place of each reference.
fn outline(text: &Text) -> String {
    text.pieces
        .iter()
        .map(|piece| if let Piece::Literal(text) = piece { text.as_str() } else { "x" })
        .collect()
}

impl Suite {
    /// Refuses the paths that cannot be sent as they are written. Loading does not, so that the goldens of format 1
    /// which have such a step can still be replayed.
    pub fn check_paths(&self) -> Result<(), Invalid> {
        let error = |path: &Text| {
            let problem = path_problem(&outline(path))?;
            Some(path.at.error("this path cannot be sent as it is written").help(problem).quoting(&self.root))
        };
        let paths = self.all_tests().flat_map(Test::steps_and_logins).filter_map(path_of);
        let mut errors: Vec<_> = paths.filter_map(error).collect();
        errors.sort_by(|a, b| a.at.cmp(&b.at));
        errors.dedup_by(|a, b| a.at == b.at);
        if errors.is_empty() { Ok(()) } else { Err(Invalid(errors)) }
    }
}
