//! The last word on each find: it is recorded as `record` would, and must then differ on a fresh rewrite.

use std::collections::BTreeMap;

use yardstick_golden::Golden;
use yardstick_runtime::{TestResult, Verdict};
use yardstick_suite::spec::FileSpec;
use yardstick_suite::{Suite, SuiteError, SuiteFiles, Test};

use super::cause::causes;
use super::shrink::Find;
use super::sides::{FOUND_FOLDER, Sides, invalid, shared_tests};
use crate::drafting::amplify::{AmplifyError, Stage};
use crate::drafting::trying::recording::record_without;
use crate::record::{Experiment, Progress};

/// How often the finds are recorded, if a guard ends the recording for some of them.
const MAX_RECORDINGS: usize = 3;
/// How many words of its operation a file's name has.
const MAX_WORDS: usize = 6;

/// A find as a file.
struct Probe<'f> {
    find: &'f Find,
    /// The file's path without its extension.
    stem: String,
    id: String,
    text: String,
    /// An earlier run wrote it, and it has only been tried again.
    is_old: bool,
}

#[derive(Default)]
pub(super) struct Confirmed {
    /// Of the seed and the snapshot, if they differ.
    pub shared: Vec<TestResult>,
    /// The finds that held, each with its result.
    pub finds: Vec<(Find, TestResult)>,
    /// The path and the text of each of those that no earlier run wrote.
    pub probes: Vec<(String, String)>,
}

impl<'f> Probe<'f> {
    fn of(find: &'f Find) -> Result<Self, SuiteError> {
        let links = &find.sequence.links;
        let title = |index: usize| {
            let manner = links[index].departure.iter().map(|it| format!(" {}", it.manner));
            format!("{}{}", links[index].operation, manner.collect::<String>())
        };
        let last = links.len() - 1;
        let before = links[..last].iter().rposition(|link| link.is_write);
        let after = before.map(|index| format!(" after {}", title(index))).unwrap_or_default();
        let name = format!("{}{after}", title(last)).replace("${", "{");
        let words =
            links[last].operation.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let words = words.take(MAX_WORDS).collect::<Vec<_>>().join("-").to_lowercase();
        let stem = format!("{FOUND_FOLDER}{words}-{}", find.cause.key());
        let source = links[last].source.as_str();
        let is_old = source.starts_with(FOUND_FOLDER) && links.iter().all(|link| link.departure.is_none());
        let (stem, name) = source.split_once(": ").filter(|_| is_old).unwrap_or((&stem, &name));
        let mut file = FileSpec::default();
        file.probes.push(find.sequence.spec(name)?);
        Ok(Probe { find, id: format!("{stem}: {name}"), text: file.to_yaml(), stem: stem.to_owned(), is_old })
    }

    fn path(&self) -> String {
        format!("{}.yaml", self.stem)
    }
}

/// `suite` as it will be with `probes` in it.
fn suite_with(suite: &Suite, probes: &[Probe]) -> Result<Suite, AmplifyError> {
    let mut files = SuiteFiles::on_disk(&suite.root);
    for probe in probes {
        // A draft's stamp will stand in the first line.
        files.put_text(&probe.path(), &format!("#\n{}", probe.text));
    }
    files.load().map_err(|error| AmplifyError::Invalid(format!("the new tests are not valid: {error}")))
}

/// The goldens of those `probes` that can be recorded, with those of the seed and the snapshot.
async fn record(
    sides: &Sides<'_>,
    suite: &Suite,
    probes: &[Probe<'_>],
    is_untidy: bool,
    report: &dyn Fn(Stage),
) -> Result<BTreeMap<String, Golden>, AmplifyError> {
    let mut ids: Vec<_> = probes.iter().map(|probe| probe.id.clone()).collect();
    let mut tell = |progress: Progress| match progress {
        Progress::Pass(_, tests) => report(Stage::Pass("recording what was found", tests)),
        Progress::Test(test) => report(Stage::Item(test)),
    };
    for _ in 0..MAX_RECORDINGS {
        // The seed cannot be recorded by itself.
        let any = suite.tests.first().filter(|_| ids.is_empty());
        let shared = shared_tests(suite).into_iter().chain(any).map(|test| test.id.clone());
        let (all, mut target) = (shared.chain(ids.iter().cloned()).collect(), sides.legacy.clone());
        let (skipped, is_impatient) = (vec![Experiment::Pause], !is_untidy && target.renews());
        let trial = Box::pin(record_without(skipped, suite, &mut target, all, is_impatient, &mut tell)).await;
        let trial = trial
            .map_err(|reason| AmplifyError::Target(format!("the legacy app cannot be recorded: {reason}")))?;
        if let Some(shared) = ["seed", "snapshot"].into_iter().find(|id| trial.blamed.contains_key(*id)) {
            return Err(AmplifyError::Target(format!(
                "the {shared} cannot be recorded, so no difference can be confirmed\n  help: `yardstick record` shows why"
            )));
        }
        ids.retain(|id| !trial.blamed.contains_key(id));
        if trial.unproven.is_empty() {
            let steady = trial.goldens.into_iter().filter(|golden| !trial.blamed.contains_key(&golden.test));
            return Ok(steady.map(|golden| (golden.test.clone(), golden)).collect());
        }
    }
    Err(AmplifyError::Target("what was found cannot be recorded, since a guard fails each time".to_owned()))
}

/// The `finds` that record with no rule, and still show their causes.
pub(super) async fn confirm(
    sides: &mut Sides<'_>,
    finds: &[Find],
    is_untidy: bool,
    report: &dyn Fn(Stage),
) -> Result<Confirmed, AmplifyError> {
    let probes: Vec<_> = finds.iter().map(Probe::of).collect::<Result<_, _>>().map_err(invalid)?;
    let suite = &suite_with(sides.suite, &probes)?;
    let goldens = record(sides, suite, &probes, is_untidy, report).await?;
    let test_of = |probe: &Probe| suite.tests.iter().find(|test| test.id == probe.id);
    let heirs: Vec<_> = probes.iter().filter_map(|it| Some((test_of(it)?, &it.find.sequence))).collect();
    let (intended, shared) = (sides.allowances.intended(&heirs).map_err(invalid)?, shared_tests(suite));

    report(Stage::Pass("confirming", probes.len()));
    let mut confirmed = Confirmed::default();
    let at_first = Box::pin(sides.replay(suite, &shared, &goldens, &intended)).await?.into_values();
    confirmed.shared.extend(at_first.map(|(result, _)| result).filter(|it| it.verdict == Verdict::Differs));
    for probe in &probes {
        report(Stage::Item(&probe.id));
        let place = suite.tests.iter().position(|test| test.id == probe.id);
        let Some((place, golden)) = place.zip(goldens.get(&probe.id)) else { continue };
        let is_needed =
            |test: &&Test| golden.needs_file_order && !test.is_shared() && goldens.contains_key(&test.id);
        let before = suite.tests[..place].iter().filter(is_needed);
        let tests: Vec<_> = shared.iter().copied().chain(before).chain([&suite.tests[place]]).collect();
        let mut results = Box::pin(sides.replay(suite, &tests, &goldens, &intended)).await?;
        let Some((result, _)) = results.remove(&probe.id) else { continue };
        if causes(&probe.find.sequence, &result).iter().any(|(_, cause)| probe.find.causes.contains(cause)) {
            confirmed.finds.push((probe.find.clone(), result));
            confirmed.probes.extend((!probe.is_old).then(|| (probe.path(), probe.text.clone())));
        }
    }
    Ok(confirmed)
}
