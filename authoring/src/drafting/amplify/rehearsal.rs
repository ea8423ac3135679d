//! Recording the drafts on trial, so that those which are written can be recorded with no rule.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_suite::{Suite, Test};

use super::catalog::Catalog;
use super::crew::Crew;
use super::draft::{Check, Draft};
use super::options::{AmplifyError, Stage};
use super::output::{id_of, suite_with};
use super::verify::{mend, run};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::{Call, kind};
use crate::drafting::trying::recording::{Blamed, record};
use crate::record::Progress;

/// How often the drafts that were cut down are recorded again.
const MAX_ROUNDS: usize = 4;
/// If more than one test in so many has noise, the app has it everywhere, and it is no reason to leave a step out.
const RARITY: usize = 5;

/// Lets the attempts among the `steps` of `draft` end at their redirects, and gives the other steps.
fn stop_following(draft: &mut Draft, mut steps: Vec<usize>) -> Vec<usize> {
    let first = draft.setup.iter().map(Vec::len).sum::<usize>();
    for (call, step) in draft.checks.iter_mut().flat_map(|check| &mut check.calls).zip(first..) {
        if steps.contains(&step) && call.binds().next().is_none() && call.0.shift_remove("follow").is_some() {
            steps.retain(|it| *it != step);
        }
    }
    steps
}

/// Takes out of `draft` the checks with the steps of these `numbers`, and the pages of its set-up that only give a
/// token. Of a step that follows a redirect, it first takes only that. Says whether all that it took were reads.
/// `None` if the draft cannot do without one of them.
fn cut(draft: &mut Draft, numbers: &BTreeSet<usize>, catalog: &Catalog) -> Option<bool> {
    let is_read = |call: &Call| call.looks_like_a_read(&catalog.vocabulary);
    let steps: Vec<_> = numbers.iter().map(|number| number.checked_sub(1)).collect::<Option<_>>()?;
    let (count, steps) = (steps.len(), stop_following(draft, steps));
    let checks: BTreeSet<_> = steps.iter().filter_map(|step| draft.check_at(*step)).collect();
    let (mut step, mut pages) = (0.., Vec::new());
    for part in &mut draft.setup {
        pages.extend(part.extract_if(.., |_| step.next().is_some_and(|step| steps.contains(&step))));
    }
    let tokens: Vec<_> = pages.iter().flat_map(Call::binds).collect();
    let needs_a_token = |call: &Call| call.symbols().iter().any(|it| tokens.contains(&it));
    let is_spare = pages.iter().all(is_read)
        && tokens.iter().all(|it| catalog.vocabulary.is_csrf(kind(it)))
        && !draft.setup.iter().flatten().chain(&draft.cleanup).any(needs_a_token);
    let is_cut =
        |(index, check): &(usize, &Check)| checks.contains(index) || check.calls.iter().any(needs_a_token);
    let cut: BTreeMap<_, _> = draft.checks.iter().enumerate().filter(is_cut).collect();
    let only_reads = cut.values().flat_map(|check| &check.calls).all(is_read);
    let cut: BTreeSet<_> = cut.into_keys().collect();
    draft.retain(|index| !cut.contains(&index));
    (is_spare && (pages.len() + cut.len() > 0 || steps.len() < count)).then_some(only_reads)
}

/// The writes of the set-up of `draft` with these `numbers`, if it has more set-up than its checks need.
fn spare_writes(draft: &Draft, numbers: &BTreeSet<usize>, catalog: &Catalog) -> Vec<Call> {
    let steps = draft.setup.iter().flatten().zip(1..).filter(|(_, number)| numbers.contains(number));
    let is_spare = |call: &&Call| draft.has_spare_setup && !call.looks_like_a_read(&catalog.vocabulary);
    steps.map(|(call, _)| call).filter(is_spare).cloned().collect()
}

/// Takes out of the drafts that have lost a write the checks that now leave something behind. An attempt that was
/// refused beside that write may work without it, and has no clean-up.
async fn stop_leaks(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    drafts: &mut Vec<Draft>,
    shortened: &[String],
) -> Result<(), AmplifyError> {
    for draft in std::mem::take(drafts) {
        if shortened.contains(&id_of(&draft)) && draft.leftovers.is_empty() {
            let faults = run(bench, catalog, &draft).await?;
            if faults.has_leaked {
                drafts.extend(mend(bench, catalog, draft, faults).await?);
                continue;
            }
        }
        drafts.push(draft);
    }
    bench.leave().await;
    Ok(())
}

/// The ids of the `drafts` that leave something behind which few others do. What many leave, each lane meets anyway,
/// and the copy of the seed runs last.
fn rare_litterers(drafts: &[Draft]) -> BTreeSet<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    drafts.iter().flat_map(|draft| &draft.litter).for_each(|change| *counts.entry(change).or_default() += 1);
    let is_rare = |draft: &&Draft| draft.litter.iter().any(|change| counts[change] * RARITY <= drafts.len());
    drafts.iter().filter(|draft| !draft.has_spare_setup).filter(is_rare).map(id_of).collect()
}

/// Takes out of `drafts` the checks whose replies differ from one instance or order to the next. Gives their number,
/// and the written tests that are not steady among the drafts.
pub(super) async fn rehearse(
    suite: &Suite,
    catalog: &Catalog,
    crew: &mut Crew<'_, '_>,
    drafts: &mut Vec<Draft>,
) -> Result<(usize, Vec<String>), AmplifyError> {
    if !crew.benches.iter().all(|bench| bench.target.renews()) {
        return Err(AmplifyError::Target("the target gives no fresh instances".to_owned()));
    }
    for bench in &mut crew.benches {
        bench.leave().await;
    }
    let count = |drafts: &[Draft]| drafts.iter().map(|draft| draft.checks.len()).sum::<usize>();
    let (before, mut doubtful) = (count(drafts), drafts.iter().map(id_of).collect::<Vec<_>>());
    let (is_untidy, mut is_noise_rare) = (catalog.is_untidy(), true);
    // A new test must be the same before and after the others that leave something behind.
    let written = catalog.traces[..catalog.written].iter();
    let mut litterers = rare_litterers(drafts);
    litterers.extend(written.filter(|it| !it.leftovers.is_empty()).map(|it| it.test.clone()));
    tracing::debug!("each lane also runs {litterers:?}");
    // The tests of the copy of the seed read the most, and so are the likeliest to see what one of them leaves.
    let on_the_copy: BTreeSet<_> = drafts.iter().filter(|it| it.has_spare_setup).map(id_of).collect();
    let mut disturbed = Vec::new();
    for round in 1..=MAX_ROUNDS {
        let trial = suite_with(suite, catalog, drafts)?;
        // What tests leave behind shows only when all of them run on one instance.
        let lanes = if is_untidy { 1 } else { crew.benches.len().min(doubtful.len()) };
        let is_seen = |test: &&Test| is_untidy || litterers.contains(&test.id);
        let others: Vec<_> = trial.tests.iter().filter(is_seen).map(|test| test.id.clone()).collect();
        let report = crew.report;
        let mut shares = vec![Vec::new(); lanes];
        for (index, id) in doubtful.iter().enumerate() {
            shares[if on_the_copy.contains(id) { 0 } else { index % lanes }].push(id.clone());
        }
        shares.retain(|share| !share.is_empty());
        let runs = crew.benches.iter_mut().zip(shares).enumerate().map(|(lane, (bench, share))| {
            let ids = [share, others.clone()].concat();
            let trial = &trial;
            Box::pin(async move {
                let mut tell = |progress: Progress| match progress {
                    _ if lane > 0 => {}
                    Progress::Pass(_, tests) => report(Stage::Pass("recording on trial", tests)),
                    Progress::Test(test) => report(Stage::Item(test)),
                };
                record(trial, &mut bench.target, ids, !is_untidy, &mut tell).await
            })
        });
        let (mut trials, mut blamed) =
            (try_join_all(runs).await.map_err(AmplifyError::Target)?, Blamed::new());
        for trial in &mut trials {
            if let Some(shared) = ["seed", "snapshot"].into_iter().find(|id| trial.blamed.contains_key(*id)) {
                return Err(AmplifyError::Target(format!("the {shared} cannot be recorded")));
            }
            trial.noisy.retain(|id, _| id.starts_with(AMPLIFIED_FOLDER));
        }
        doubtful.clear();
        is_noise_rare &= trials.iter().map(|it| it.noisy.len()).sum::<usize>() * RARITY <= drafts.len();
        for trial in trials {
            for (id, steps) in trial.noisy.into_iter().filter(|_| is_noise_rare).chain(trial.blamed) {
                blamed.entry(id).or_default().extend(steps);
            }
            doubtful.extend(trial.unproven);
            // The lanes share a thread, so a request may time out while another lane works out its many goldens.
            for id in trial.broken.into_iter().filter(|_| round == 1 && lanes > 1) {
                blamed.remove(&id);
                doubtful.push(id);
            }
        }
        disturbed =
            blamed.keys().filter(|id| is_untidy && !id.starts_with(AMPLIFIED_FOLDER)).cloned().collect();
        // A write that works on only one instance is not cleaned up there, and is to blame for the reads that show it.
        let is_a_write = |draft: &Draft, number: &usize| {
            let step = number.checked_sub(1).and_then(|index| draft.steps().nth(index));
            step.is_some_and(|call| !call.looks_like_a_read(&catalog.vocabulary))
        };
        let differs_in_a_write =
            |draft: &Draft| blamed.get(&id_of(draft)).into_iter().flatten().any(|it| is_a_write(draft, it));
        let spare = drafts.iter().filter_map(|it| Some(spare_writes(it, blamed.get(&id_of(it))?, catalog)));
        let spare: Vec<_> = spare.flatten().collect();
        // A few reads are cut all the same, since a further round may lack the test that disturbs them.
        let spares_reads =
            round == 1 && blamed.len() * RARITY > drafts.len() && drafts.iter().any(differs_in_a_write);
        let mut shortened = Vec::new();
        drafts.retain_mut(|draft| {
            if draft.has_spare_setup && draft.do_without(&spare) {
                shortened.push(id_of(draft));
                doubtful.push(id_of(draft));
                return round < MAX_ROUNDS;
            }
            let Some((id, steps)) = blamed.get_key_value(&id_of(draft)) else { return true };
            if spares_reads && !differs_in_a_write(draft) {
                doubtful.push(id.clone());
                return true;
            }
            tracing::debug!("{id} is unsteady at steps {steps:?}");
            // Taking reads away changes nothing for the other steps, so that needs no further round.
            match cut(draft, steps, catalog) {
                Some(true) => {}
                Some(false) if round < MAX_ROUNDS => shortened.push(id.clone()),
                _ => return false,
            }
            doubtful.extend(draft.has_attempts().then(|| id.clone()));
            draft.has_attempts()
        });
        stop_leaks(&mut crew.benches[0], catalog, drafts, &shortened).await?;
        let left: BTreeSet<_> = drafts.iter().map(id_of).collect();
        doubtful.retain(|id| left.contains(id) || !shortened.contains(id));
        if doubtful.is_empty() {
            break;
        }
    }
    Ok((before - count(drafts), disturbed))
}
