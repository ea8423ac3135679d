//! Finding unbound references before any request is sent.

use std::collections::BTreeSet;
use std::sync::Arc;

use yardstick_golden::Symbol;

use crate::boundaries::sinks::ADDRESSES;
use crate::facts::Login;
use crate::{Actor, Channel, Step, SuiteError, Test, Text, suggestion};

/// What is bound at one point of one test.
struct Scope<'s> {
    seeded: &'s BTreeSet<Symbol>,
    own: BTreeSet<Symbol>,
    /// Who has signed in, and by which login.
    signed_in: Vec<(Actor, Login)>,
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
        let Some(login) = step.action.facts().traits().login else { return self.references(step) };
        if !self.signed_in.iter().any(|(actor, known)| Arc::ptr_eq(actor, &step.actor) && *known == login) {
            self.signed_in.push((step.actor.clone(), login));
            self.sign_in(&step.actor, login).map_err(|mut error| {
                error.message += &format!(", where {} acts as {}", step.at, step.actor.name);
                error
            })?;
        }
        self.references(step)
    }

    fn sign_in(&mut self, actor: &Actor, login: Login) -> Result<(), SuiteError> {
        // A browser that signs in by its own steps is not given the credentials of the API.
        if login == Login::Browser && !actor.browser_login.is_empty() {
            return actor.browser_login.iter().try_for_each(|step| self.references(step));
        }
        actor.login.iter().try_for_each(|step| self.references(step))?;
        actor.credentials().try_for_each(|text| self.text(text))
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
