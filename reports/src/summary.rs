//! The lines that close a replay in the terminal: its target, the ratchet and the verdict.

use console::style;
use yardstick_guards::RatchetStanding;
use yardstick_history::RunDetails;

use crate::Outcome;
use crate::terminal::{counted, printable};

/// The line that names what was replayed. Unless it is wanted `always`, it is there only for the legacy app.
pub(crate) fn target(outcome: &Outcome, always: bool) -> String {
    let is_legacy = outcome.last.details().target.as_ref().is_some_and(|target| target.is_recorded_from);
    match outcome.target() {
        Some(target) if is_legacy => {
            format!("{}  {}\n", style("TARGET").yellow().bold(), style(target).yellow())
        }
        Some(target) if always => format!("{}  {target}\n", style("TARGET").bold()),
        _ => String::new(),
    }
}

/// What the ratchet makes of a run.
fn ratchet(standing: &RatchetStanding, details: &RunDetails) -> String {
    let named = |ids: &[String]| {
        let lines = ids.iter().take(5).map(|id| format!("\n    {}", printable(id)));
        lines
            .chain((ids.len() > 5).then(|| format!("\n    … and {} more", ids.len() - 5)))
            .collect::<String>()
    };
    let mut text = format!("{}  {} passed before and still pass\n", style("RATCHET").bold(), standing.held);
    if details.steps_held > 0 {
        text += &format!("  and {} in tests that differ\n", counted(details.steps_held, "step"));
    }
    let tests = standing.broken.iter().filter(|id| !details.steps_broken.contains_key(*id));
    let steps = details
        .steps_broken
        .iter()
        .flat_map(|(id, steps)| steps.iter().map(move |step| format!("{step}, in {id}")));
    let (tests, steps): (Vec<_>, Vec<_>) = (tests.cloned().collect(), steps.collect());
    if !tests.is_empty() {
        text += &format!("  {} passed before and no longer pass:{}\n", tests.len(), named(&tests));
    }
    if !steps.is_empty() {
        text += &format!("  {} matched more before:{}\n", counted(steps.len(), "step"), named(&steps));
    }
    let next = if standing.is_updated { "now in the ratchet" } else { "`--update` adds them" };
    if details.steps_gained > 0 {
        text += &format!(
            "  {} newly matching, wholly or in some aspects ({next})\n",
            counted(details.steps_gained, "step")
        );
    }
    if !standing.newly_green.is_empty() {
        text += &format!(
            "  {} newly green ({next}):{}\n",
            standing.newly_green.len(),
            named(&standing.newly_green)
        );
    }
    text
}

pub(crate) fn summary(outcome: &Outcome) -> String {
    let heading = style(outcome.headline().to_uppercase()).bold();
    let heading = match outcome.exit() {
        crate::Exit::Success => heading.green(),
        crate::Exit::NoVerdict => heading.yellow(),
        _ => heading.red(),
    };
    let ratchet = outcome.ratchet.as_ref().map(|it| ratchet(it, outcome.last.details())).unwrap_or_default();
    let (tally, seconds) = (outcome.tally(), outcome.report.duration.as_secs_f64());
    format!("{ratchet}{heading}  {tally} ({seconds:.1} s){}\n", gated(outcome))
}

/// How much of each inventory the suite gates, after a run that passed. It is empty if that is all of it.
fn gated(outcome: &Outcome) -> String {
    let sections = outcome.coverage.sections.iter().map(|section| (section.kind.plural(), section.figures()));
    let partial = sections.filter(|(_, figures)| figures.tested() < figures.total);
    let shares: Vec<_> =
        partial.map(|(noun, it)| format!("{} of {} {noun}", it.tested(), it.total)).collect();
    if shares.is_empty() || outcome.exit() != crate::Exit::Success {
        return String::new();
    }
    style(format!("; the suite gates only {}", shares.join(" and "))).yellow().to_string()
}
