//! `[record]` in `yardstick.toml`: what a suite asks of its recordings.

use crate::{CONFIG_FILE, Node, Suite, SuiteError, parse_toml, read_text};

impl Suite {
    /// The most guesses that its goldens may hold in all; `None` if it sets no cap.
    ///
    /// It is read from the file on each call. [`Suite::load`] has reported any mistake in it.
    pub fn max_guesses(&self) -> Option<usize> {
        let text = read_text(&self.root.join(CONFIG_FILE)).unwrap_or_default();
        parse_toml(CONFIG_FILE, &text).and_then(|config| max_guesses(&config)).unwrap_or_default()
    }
}

/// Reads the `[record]` table of a whole `yardstick.toml`.
pub(crate) fn max_guesses(config: &Node) -> Result<Option<usize>, SuiteError> {
    let Some(table) = config.get("record") else { return Ok(None) };
    table.fields("`[record]`", &["max_guesses"])?.optional("max_guesses", Node::count)
}
