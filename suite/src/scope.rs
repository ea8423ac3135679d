//! Finding unbound references before any request is sent.

use std::collections::BTreeSet;
use std::sync::Arc;

use yardstick_golden::Symbol;

use crate::sinks::ADDRESSES;
use crate::{Action, Actor, Channel, Step, SuiteError, Test, Text, suggestion};

/// What is bound at one point of one test.
struct Scope<'s> {
    seeded: &'s BTreeSet<Symbol>,
    own: BTreeSet<Symbol>,
    /// Who has signed in, and whether in the browser.
    signed_in: Vec<(Actor, bool)>,
    needs: BTreeSet<Symbol>,
}

/// Checks every reference of `test`, and notes the symbols that it needs.
pub(crate) fn resolve(test: &mut Test, seeded: &BTreeSet<Symbol>) -> Result<(), SuiteError> {
    let mut scope = Scope { seeded, own: BTreeSet::new(), signed_in: Vec::new(), needs: BTreeSet::new() };
    test.steps.iter().try_for_each(|step| scope.step(step))?;
    // A clean-up is skipped if a symbol is missing, so it does not make the test need one from the seed.
    let needs = scope.needs.clone();
    test.finally.iter().try_for_each(|step| scope.step(step))?;
    test.needs =
        scope.needs.into_iter().filter(|symbol| symbol.is_given() || needs.contains(symbol)).collect();
    Ok(())
}

impl Scope<'_> {
    fn step(&mut self, step: &Step) -> Result<(), SuiteError> {
        let in_browser = match step.action {
            Action::Request(_) => false,
            Action::Browser(_) => true,
            _ => return self.references(step),
        };
        if !self
            .signed_in
            .iter()
            .any(|(actor, known)| Arc::ptr_eq(actor, &step.actor) && *known == in_browser)
        {
            self.signed_in.push((step.actor.clone(), in_browser));
            self.sign_in(&step.actor, in_browser).map_err(|mut error| {
                error.message += &format!(", where {} acts as {}", step.at, step.actor.name);
                error
            })?;
        }
        self.references(step)
    }

    fn sign_in(&mut self, actor: &Actor, in_browser: bool) -> Result<(), SuiteError> {
        // A browser that signs in by its own steps is not given the credentials of the API.
        let sends_credentials = !in_browser || actor.browser_login.is_empty();
        let login = if sends_credentials { &actor.login } else { &actor.browser_login };
        login.iter().try_for_each(|step| self.references(step))?;
        actor.credentials().filter(|_| sends_credentials).try_for_each(|text| self.text(text))
    }

    fn references(&mut self, step: &Step) -> Result<(), SuiteError> {
        step.texts().into_iter().try_for_each(|text| self.text(text))?;
        for bind in &step.binds {
            bind.path().into_iter().try_for_each(|path| self.text(path))?;
            self.own.insert(bind.symbol.clone());
        }
        if let Some(each) = &step.each {
            let outer = self.own.clone();
            each.binds.iter().filter_map(crate::Bind::path).try_for_each(|path| self.text(path))?;
            self.own.extend(each.binds.iter().map(|bind| bind.symbol.clone()));
            each.steps.iter().try_for_each(|step| self.step(step))?;
            self.own = outer;
        }
        Ok(())
    }

    fn text(&mut self, text: &Text) -> Result<(), SuiteError> {
        for symbol in text.symbols().filter(|symbol| !self.own.contains(symbol)) {
            if symbol.kind() == "sink" && Channel::of(symbol).is_none() {
                let help = suggestion(symbol.as_str(), ADDRESSES.map(|(name, _)| name));
                return Err(text.at.error(format!("`${{{symbol}}}` is no address of a sink")).help(help));
            } else if !self.seeded.contains(symbol) && (!symbol.is_given() || symbol.kind() == "secret") {
                let known = self.own.iter().chain(self.seeded).map(Symbol::as_str);
                let help = format!(
                    "bind it in the seed or in an earlier step of this test; {}",
                    suggestion(symbol.as_str(), known)
                );
                return Err(text.at.error(format!("`${{{symbol}}}` is not bound")).help(help));
            }
            self.needs.insert(symbol.clone());
        }
        Ok(())
    }
}
