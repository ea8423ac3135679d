//! Where a replay must let the target's clock tick.

use std::collections::{BTreeSet, HashMap};

use crate::{Golden, Path, Reading, Symbol};

impl Golden {
    /// The frozen steps, counted from 0, after which a replay waits for a second.
    ///
    /// Within one second, a time that is set again looks like one that stays. So the clock ticks once after a
    /// tied time first shows, if a later step shows it again or replaces it.
    pub fn ticks(&self) -> BTreeSet<usize> {
        let (mut first_shown, mut ticks) = (HashMap::<&Symbol, usize>::new(), BTreeSet::new());
        for (number, step) in self.steps.iter().enumerate() {
            step.pattern.walk(&mut Path::default(), &mut |_, pattern| {
                for hole in pattern.own_holes() {
                    let Some(Reading::Time(time)) = hole.definite() else { continue };
                    let Some(tie) = time.tie() else { continue };
                    let earlier = first_shown.get(&tie.name).or_else(|| first_shown.get(tie.after.as_ref()?));
                    ticks.extend(earlier.filter(|earlier| **earlier < number));
                    first_shown.entry(&tie.name).or_insert(number);
                }
            });
        }
        ticks
    }
}
