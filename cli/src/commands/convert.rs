//! What `yardstick capture --webdriver` and `yardstick import cypress` share: from an old suite's tests to proven flows.

use std::path::PathBuf;
use std::process::Stdio;

use clap::Args;
use console::style;
use yardstick_authoring::convert::{Conversion, CypressSpecs, Delivery, Leftover, Mapping, OldSuite, Tally};
use yardstick_authoring::exchanges::file_stem;
use yardstick_reports::Exit;
use yardstick_reports::terminal::{counted, printable};
use yardstick_runtime::{Runner, Session, Target};
use yardstick_suite::{Suite, TestBuilder};

use super::import_traffic::say_needs;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::drafts::say_written;
use crate::output::{Progress, say};
use crate::problem::Problem;

#[derive(Clone, Debug, Args)]
pub struct ProofFlags {
    /// Write the flows, but neither record them nor try their mutants
    #[arg(long)]
    pub no_record: bool,
    /// Record the flows, but do not try their mutants
    #[arg(long)]
    pub no_mutate: bool,
}

#[derive(Debug, Args)]
pub struct Cypress {
    /// A spec, or a folder with specs under it
    path: PathBuf,
    #[command(flatten)]
    suite: SuiteFlag,
    /// What to call the file under flows/
    #[arg(long, default_value = "cypress")]
    name: String,
    /// Agree that the app at --base-url may be written to and left with stray data
    #[arg(long)]
    disposable: bool,
    #[command(flatten)]
    proof: ProofFlags,
    #[command(flatten)]
    target: TargetFlags,
}

/// A session on a fresh instance that has run the seed.
async fn seeded<'s>(suite: &'s Suite, target: &mut Target<'_>) -> Result<Session<'s>, Problem> {
    Runner::environment(suite, [&suite.seed].into_iter())?;
    let runner = Runner::new(suite, target.fresh().await?, &Runner::whole_environment());
    let mut session = Session::new(runner, TestBuilder::without_fragments(suite));
    session.seed(&suite.seed).await.map_err(|error| Problem::no_verdict(error.to_string()))?;
    Ok(session)
}

impl Cypress {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let converter = Converter::new(&suite, &self.name, &self.proof, &self.target)?;
        let specs = CypressSpecs::read(&self.path)?;
        if specs.count() == 0 {
            let help = "give a spec, or a folder with `*.cy.js` or `*.cy.ts` files under it";
            return Err(Problem::no_verdict(format!("{} has no test\n  help: {help}", self.path.display())));
        }
        let mut target = Target::new(&suite, self.target.options()?)?;
        if !target.renews() && !self.disposable {
            return Err(Problem::usage(
                "`import cypress` does the specs' steps on the target\n  help: give `--start` or `--reset`, or `--disposable` if this instance can be thrown away",
            ));
        }
        let (mut session, progress) = (seeded(&suite, &mut target).await?, Progress::new());
        progress.begin("following the specs", specs.count());
        let old = specs.run(&suite, &mut session, |name| progress.test(name)).await;
        session.finish().await;
        drop((session, progress));
        converter.convert(old?, target, "did not fail on the app").await
    }
}

/// Makes flows of an old suite's tests, and proves them as far as its flags and its target allow.
pub struct Converter<'c> {
    suite: &'c Suite,
    name: String,
    proof: &'c ProofFlags,
    target: &'c TargetFlags,
}

impl<'c> Converter<'c> {
    pub fn new(
        suite: &'c Suite,
        name: &str,
        proof: &'c ProofFlags,
        target: &'c TargetFlags,
    ) -> Result<Self, Problem> {
        match file_stem(name) {
            name if name == "locators" => {
                Err(Problem::usage("`locators` names the file of kept locators; give another `--name`"))
            }
            name => Ok(Converter { suite, name, proof, target }),
        }
    }

    /// Runs this program's `record` or `mutate` on `tests`. What came of it is read from the suite afterwards.
    async fn run(&self, arguments: &[&str], tests: &[String], delivery: &Delivery) -> Result<(), Problem> {
        let failed = |error| Problem::no_verdict(format!("cannot run `yardstick {}`: {error}", arguments[0]));
        say(&format!("\n{}\n", style(format!("yardstick {}", arguments.join(" "))).dim()));
        let mut command = tokio::process::Command::new(std::env::current_exe().map_err(failed)?);
        command.args(arguments).arg("--suite").arg(&self.suite.root).args(self.target.arguments());
        command
            .args(tests.iter().map(|test| format!("--only={test}")))
            .envs(delivery.environment.iter().cloned());
        command.stdin(Stdio::null()).kill_on_drop(true).status().await.map(drop).map_err(failed)
    }

    /// `passed` says what is known of the old tests that count as passed.
    pub async fn convert(
        &self,
        old: OldSuite,
        mut target: Target<'_>,
        passed: &str,
    ) -> Result<Exit, Problem> {
        let (mut conversion, renews) = (Conversion::new(self.suite, old), target.renews());
        if renews && conversion.flows() > 0 {
            let (mut session, progress) = (seeded(self.suite, &mut target).await?, Progress::new());
            progress.begin("trying the flows on a fresh instance", conversion.flows());
            let tried = conversion.try_on(&mut session, |name| progress.test(name)).await;
            session.finish().await;
            tried.map_err(Problem::no_verdict)?;
        }
        drop(target);
        let delivery = conversion.write(&self.name).map_err(|error| Problem::usage(error.to_string()))?;
        delivery.written.iter().for_each(say_written);
        say_needs(&delivery.draft);
        let Some(mapping) = &delivery.mapping else { return Ok(Exit::Success) };
        let tally = || Ok::<_, Problem>(mapping.tally(&Suite::load(&self.suite.root)?)?);
        let (records, flows) = (renews && !self.proof.no_record, tally()?.flows);
        let mutates = records && !self.proof.no_mutate;
        if records && !flows.is_empty() {
            // The seed is always recorded. A suite's first recording needs its snapshot too.
            let unrecorded =
                self.suite.tests.iter().filter(|test| test.is_shared() && self.suite.golden(test).is_err());
            let tests: Vec<_> = unrecorded.map(|test| test.id.clone()).chain(flows).collect();
            self.run(&["record", "--keep-going"], &tests, &delivery).await?;
        }
        let recorded = tally()?.recorded;
        if mutates && !recorded.is_empty() {
            self.run(&["mutate"], &recorded, &delivery).await?;
        }
        let tally = tally()?;
        say(&summary(&tally, &delivery, passed, (records, mutates)));
        if !renews {
            say(
                "  the flows are untried: with `--start` or `--reset`, they are tried, recorded and mutated\n",
            );
        }
        if !mapping.leftovers(&Suite::load(&self.suite.root)?)?.is_empty() {
            say("\n`yardstick next` prints a card for what is left.\n");
        }
        match tally.flows.len() {
            0 => Err(Problem::no_verdict("no test was converted")),
            _ => Ok(Exit::Success),
        }
    }
}

fn summary(tally: &Tally, delivery: &Delivery, passed: &str, (records, mutates): (bool, bool)) -> String {
    let mut text = "\n".to_owned();
    for (heading, tests) in [("NOT PASSED", &tally.unpassed), ("NOT CONVERTED", &tally.unconverted)] {
        for (test, why) in tests {
            text += &format!("{}  {}\n  {}\n", style(heading).yellow(), printable(test), printable(why));
        }
    }
    let unless = |is_tried: bool, count: usize, what: &str, command: &str| match is_tried || count > 0 {
        true => format!("{count} {what}"),
        false => format!("`yardstick {command}` has not run"),
    };
    let in_part = match tally.proven_in_part {
        0 => String::new(),
        count => format!(", {count} of them without a check for something that the old test read"),
    };
    text += &format!(
        "\n{}  {} of {} done{in_part}\n  {} {passed}, {} became flows, {}, {}\n",
        style("CONVERTED").green().bold(),
        tally.proven,
        counted(tally.tests, "test"),
        tally.tests - tally.unpassed.len(),
        tally.flows.len(),
        unless(records, tally.recorded.len(), "recorded", "record"),
        unless(mutates, tally.proven, "kill their mutants", "mutate"),
    );
    let left: usize = tally.left.iter().map(|(_, count)| count).sum();
    text += &format!(
        "  checks carry {} of the {} of those flows\n",
        tally.carried,
        counted(tally.carried + left, "read")
    );
    for (reason, count) in &tally.left {
        text += &format!("  {count:>5} left: {}\n", printable(reason));
    }
    if tally.skipped > 0 {
        text += &format!(
            "  the flows go without {}, such as scripts, which the mapping lists\n",
            counted(tally.skipped, "other step")
        );
    }
    text += &format!(
        "  {} kept for later, {} reused\n",
        counted(delivery.locators.0, "new locator"),
        delivery.locators.1
    );
    if let Some((count, old, new)) = delivery.times {
        let (old, new) = (old.as_secs_f64(), new.as_secs_f64());
        text += &format!(
            "  the {} that passed on both sides took {old:.1} s, and now take {new:.1} s\n",
            counted(count, "test")
        );
    }
    text
}

/// What is left of all conversions into `suite`.
pub fn leftovers(suite: &Suite) -> Result<Vec<Leftover>, Problem> {
    let each = Mapping::all(suite)?.into_iter().map(|mapping| mapping.leftovers(suite));
    Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
}
