//! The reports that can be written to a file.

use std::str::FromStr;

use crate::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    Json,
    Junit,
    Html,
    Markdown,
}

impl FromStr for ReportKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "json" => Ok(ReportKind::Json),
            "junit" => Ok(ReportKind::Junit),
            "html" => Ok(ReportKind::Html),
            "markdown" => Ok(ReportKind::Markdown),
            _ => Err(format!(
                "`{name}` is no kind of report; {}",
                yardstick_suite::suggestion(name, ["json", "junit", "html", "markdown"])
            )),
        }
    }
}

impl ReportKind {
    pub fn render(self, outcome: &Outcome) -> String {
        match self {
            ReportKind::Json => crate::json::render(outcome),
            ReportKind::Junit => crate::junit::render(outcome),
            ReportKind::Html => crate::html::render(outcome),
            ReportKind::Markdown => crate::markdown::render(outcome),
        }
    }
}
