//! Warnings about the leaves that inference could not settle.

use std::collections::BTreeMap;

use yardstick_golden::{Golden, Path};

use super::draft::Draft;
use super::explain::is_unsure;
use super::passes::Passes;
use crate::infer::Remark;

/// The most places that are named for one remark, unless each needs a cure of its own.
const SHOWN: usize = 3;

pub(super) fn warnings(passes: &Passes, draft: &Draft) -> Vec<String> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for test in &passes.tests {
        for (remark, step, path) in draft.notes.get(&test.id).into_iter().flat_map(|notes| &notes.remarks) {
            places.entry(remark).or_default().push((&test.steps[*step].at, path));
        }
    }
    let mut warnings = Vec::new();
    for (remark, mut places) in places {
        let (all, most) = (places.len(), if *remark == Remark::Calendar { 20 } else { SHOWN });
        places.sort_by_key(|(_, path)| *path);
        places.dedup_by_key(|(_, path)| *path);
        places.truncate(most);
        for (number, (at, path)) in places.iter().enumerate() {
            let others = all - places.len();
            let more = if others > 0 && number + 1 == places.len() {
                format!(" (and {others} more)")
            } else {
                String::new()
            };
            warnings.push(format!("{at}: {path}{more} {}", in_words(remark)));
        }
    }
    warnings
}

/// The warning that `goldens` hold guesses or noise, behind which a wrong value could pass.
pub(super) fn unsure(passes: &Passes, goldens: &[Golden]) -> Option<String> {
    let (mut count, mut places) = (0, Vec::new());
    let tests: BTreeMap<_, _> = passes.tests.iter().map(|test| (&test.id, test)).collect();
    let steps = goldens.iter().flat_map(|golden| tests[&golden.test].frozen_steps().zip(&golden.steps));
    for (step, frozen) in steps {
        frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
            let holes = pattern.own_holes().into_iter().filter(|hole| is_unsure(hole)).count();
            count += holes;
            if holes > 0 && places.len() < SHOWN && !places.iter().any(|(known, _)| *known == path.general())
            {
                places.push((path.general(), &step.at));
            }
        });
    }
    let places: Vec<_> = places.iter().map(|(path, at)| format!("{path} ({at})")).collect();
    let values = if count == 1 { "1 value:".to_owned() } else { format!("{count} values, such as") };
    (count > 0).then(|| {
        format!(
            "record is unsure of {values} {}; a wrong one may pass there. `yardstick explain --unsure` says why",
            places.join(", ")
        )
    })
}

fn in_words(remark: &Remark) -> String {
    match remark {
        Remark::Constant(what) => format!(
            "looks like {what}, but no experiment changed it, so it is frozen as it is; if a rewrite may give \
             another, bind it or give it a rule"
        ),
        Remark::Calendar => "follows the calendar in a way that fits no reading, so record is unsure of it and checks \
                             only that it is there; send dates as `${today+30d}`, or give it a rule with its reason"
            .to_owned(),
        Remark::Zone(zone) => format!(
            "keeps summer time as {zone} does; set `zone` under `[time]` to the app's own, and record again"
        ),
        Remark::Order => "may be sorted by a random id, and record is unsure of its order; let the test make five \
                          rows, or give the list an `unordered` rule"
            .to_owned(),
    }
}
