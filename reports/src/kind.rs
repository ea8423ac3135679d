//! The reports that can be written to a file.

use std::str::FromStr;

use crate::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    Json,
}

impl FromStr for ReportKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "json" => Ok(ReportKind::Json),
            _ => {
                Err(format!("`{name}` is no kind of report; {}", yardstick_suite::suggestion(name, ["json"])))
            }
        }
    }
}

impl ReportKind {
    pub fn render(self, outcome: &Outcome) -> String {
        match self {
            ReportKind::Json => crate::json::render(outcome),
        }
    }
}
