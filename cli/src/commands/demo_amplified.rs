//! `yardstick demo --amplify`.

use console::style;
use yardstick_demo::{Edition, OVERSIGHTS};
use yardstick_gate::Gate;
use yardstick_reports::{Exit, Outcome, terminal};

use super::amplify::Amplify;
use super::demo::{heading, start};
use super::record::Record;
use super::replay::Replay;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::Gated;
use crate::output::say;
use crate::problem::Problem;
use crate::selection::SelectionFlags;

/// Records and replays the tests of `selection`, before and after the suite is amplified.
pub async fn show(suite: &SuiteFlag, selection: &SelectionFlags) -> Result<Exit, Problem> {
    let target = |start: String| TargetFlags { start: Some(start), ..TargetFlags::default() };
    let (legacy, faithful) = (target(start(Edition::Legacy)), start(Edition::Faithful));
    let hasty = format!("{faithful} --hasty");
    let record = || Record {
        suite: suite.clone(),
        selection: selection.clone(),
        target: legacy.clone(),
        ..Record::default()
    };
    let replay = async |start: &str| -> Result<Outcome, Problem> {
        let loaded = suite.load()?;
        let replay = Replay {
            suite: suite.clone(),
            selection: selection.clone(),
            target: target(start.to_owned()),
            ..Replay::default()
        };
        let outcome = replay.outcome(&loaded, &Gate::new(&loaded)?).await?;
        say(&terminal::outcome(&outcome));
        Ok(outcome)
    };
    heading("1. Record the legacy app");
    record().run().await?;
    heading("2. Replay a hasty rewrite, which was built only as far as these tests reach");
    let before = replay(&hasty).await?;
    heading("3. Amplify the suite, and record the new tests");
    let only = selection.only.iter().filter(|glob| glob.contains('/')).cloned().collect();
    Amplify::of(suite.clone(), only, legacy.clone()).run().await?;
    record().run().await?;
    heading("4. Replay the faithful rewrite");
    let control = replay(&faithful).await?;
    heading("5. Replay the hasty rewrite again");
    let after = replay(&hasty).await?;

    heading("The bugs in that rewrite");
    let mut missed = 0;
    for (what, step) in OVERSIGHTS {
        let is_caught =
            after.report.tests.iter().flat_map(|test| &test.findings).any(|it| it.step.starts_with(step));
        missed += usize::from(!is_caught);
        say(&format!(
            "  {}  {what}\n",
            if is_caught { style("caught").green() } else { style("MISSED").red() }
        ));
    }
    if before.exit() != Exit::Success || control.exit() != Exit::Success || missed > 0 {
        let message = "the demo did not go as it should; if its folder was used before, try a new one".into();
        return Err(Problem { exit: Exit::Differs, message });
    }
    say("\nThe hasty rewrite passed the written tests, and failed the amplified ones. Nobody wrote those.\n");
    Ok(Exit::Success)
}
