//! The reports that can be written to a file.

use std::str::FromStr;

use yardstick_guards::TrendPoint;

use crate::Outcome;

/// A format that `--report` can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    /// For programs; also what `merge` reads.
    Json,
    /// JUnit XML, for CI dashboards.
    Junit,
    /// One page that needs no other file.
    Html,
    /// For a comment on a pull request.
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
    /// The text of the report.
    pub fn render(self, outcome: &Outcome) -> String {
        self.render_with_trend(outcome, &[])
    }

    /// The same, with the `trend` of earlier runs in the HTML report.
    pub fn render_with_trend(self, outcome: &Outcome, trend: &[TrendPoint]) -> String {
        match self {
            ReportKind::Json => crate::json::render(outcome),
            ReportKind::Junit => crate::junit::render(outcome),
            ReportKind::Html => crate::html::render(outcome, trend),
            ReportKind::Markdown => crate::markdown::render(outcome),
        }
    }
}
