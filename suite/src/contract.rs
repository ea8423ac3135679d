//! `[contract]` in `yardstick.toml`: how much a difference in each aspect weighs.

use yardstick_golden::{Aspect, Contract, Severity};

use crate::{CONFIG_FILE, Node, Suite, SuiteError, parse_toml, read_text, suggestion};

impl Suite {
    /// The severity of each aspect, as `yardstick.toml` sets it.
    ///
    /// It is read from the file on each call, so keep it. [`Suite::load`] has reported any mistake in it.
    pub fn contract(&self) -> Contract {
        let text = read_text(&self.root.join(CONFIG_FILE)).unwrap_or_default();
        parse_toml(CONFIG_FILE, &text).and_then(|config| parse(&config)).unwrap_or_default()
    }
}

/// Reads the `[contract]` table of a whole `yardstick.toml`.
pub(crate) fn parse(config: &Node) -> Result<Contract, SuiteError> {
    let mut contract = Contract::default();
    for (key, value) in config.get("contract").map_or(Ok(&[][..]), Node::entries)? {
        let aspect = key.key().parse().map_err(|_| {
            key.error(format!("`[contract]` has no aspect `{}`", key.key()))
                .help(suggestion(key.key(), Aspect::ALL.iter().map(<&str>::from)))
        })?;
        let word = value.str()?;
        let severity = word.parse().map_err(|_| {
            value
                .error(format!("an aspect cannot be set to `{word}`"))
                .help(suggestion(word, Severity::ALL.iter().map(<&str>::from)))
        })?;
        contract.set(aspect, severity);
    }
    Ok(contract)
}
