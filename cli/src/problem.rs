//! What keeps a command from doing its job.

use yardstick_gate::GateError;
use yardstick_reports::Exit;
use yardstick_runtime::{RunError, TargetError};
use yardstick_suite::{Invalid, SuiteError};

#[derive(Debug)]
pub struct Problem {
    pub exit: Exit,
    pub message: String,
}

impl Problem {
    pub fn usage(message: impl Into<String>) -> Self {
        Problem { exit: Exit::Usage, message: message.into() }
    }

    pub fn no_verdict(message: impl Into<String>) -> Self {
        Problem { exit: Exit::NoVerdict, message: message.into() }
    }

    /// A file that could not be written.
    pub fn unwritable(path: &std::path::Path, error: &std::io::Error) -> Self {
        Problem::usage(format!("cannot write {}: {error}", path.display()))
    }

    pub fn show(self) -> Exit {
        crate::output::error(&self.message);
        self.exit
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Problem::usage(invalid.to_string())
    }
}

impl From<SuiteError> for Problem {
    fn from(error: SuiteError) -> Self {
        Problem::usage(error.to_string())
    }
}

impl From<TargetError> for Problem {
    fn from(error: TargetError) -> Self {
        match error {
            TargetError::Usage(message) => Problem::usage(message),
            TargetError::Unreachable(message) => Problem::no_verdict(message),
        }
    }
}

impl From<RunError> for Problem {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Target(error) => error.into(),
            RunError::NothingSelected(message) => Problem::no_verdict(message),
        }
    }
}

impl From<GateError> for Problem {
    fn from(error: GateError) -> Self {
        match error {
            GateError::Invalid(invalid) => invalid.into(),
            GateError::Unreadable(error) => error.into(),
            GateError::Run(error) => error.into(),
            other => Problem::no_verdict(other.to_string()),
        }
    }
}
