//! Steps that act in a browser, and what they need.

mod locator;
mod role;
mod settings;
mod step;
pub(crate) mod vacuity;

use std::path::Path;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Login, Subject, Traits};
use crate::spec::{ActionSpec, BrowserSpec};
use crate::step_reader::StepReader;
use crate::{Action, Step, SuiteError, Text};

pub use locator::{By, Containing, Locator, Nth};
pub use settings::BrowserSettings;
pub use step::{BrowserStep, Dialog, Expectation, Gesture, Reading, STATES, Tab};

pub(crate) const GESTURE: StepKind = StepKind {
    verbs: &step::VERBS,
    read: read_gesture,
    read_spec: |verb, map| Ok(ActionSpec::Browser(BrowserSpec::read(verb, map)?.into())),
};

fn read_gesture(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source
        .fields(&[&BrowserStep::keys(source.verb)[..], &["as", "name", "timeout", "waive"]].concat())?;
    let browser = BrowserStep::parse(source.verb, fields)?;
    let label = browser.label();
    let step = reader.step(fields, Action::Browser(browser.into()), label, source.actor)?;
    vacuity::check_binds(&step)?;
    Ok(vec![step])
}

impl Facts for BrowserStep {
    fn traits(&self) -> Traits {
        Traits {
            is_frozen: self.is_frozen(),
            is_check: self.is_check(),
            only_looks: self.is_check() && self.is_read(),
            login: Some(Login::Browser),
            sink: None,
        }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        BrowserStep::is_read(self)
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        BrowserStep::texts(self)
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        BrowserStep::named_values(self)
    }

    fn files(&self) -> Vec<&Path> {
        BrowserStep::files(self)
    }
}

impl Step {
    /// What it does in the browser, if it is a browser step.
    pub fn browser(&self) -> Option<&BrowserStep> {
        match &self.action {
            Action::Browser(step) if self.further().is_none() => Some(step),
            _ => None,
        }
    }
}
