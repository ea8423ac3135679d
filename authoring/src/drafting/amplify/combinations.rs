//! Attempts that join two things which the app takes one by one.

use std::collections::BTreeMap;

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::edit::{Edit, edited};
use super::form_fields::is_a_checkbox;
use super::options::AmplifyError;
use super::renaming::Renaming;
use super::trial::{Sorted, Trial};
use super::values::{ON_OPTION, is_a_flip};

/// The edits that the app has taken, by the word for what is odd about them.
type Taken = BTreeMap<String, Vec<Edit>>;

impl Trial<'_, '_, '_> {
    /// Leaves fields blank on other options, by which the app may choose their defaults.
    async fn blank_on_other_options(
        &mut self,
        taken: &Taken,
        sorted: &mut Sorted,
    ) -> Result<(), AmplifyError> {
        let under = |word: &str| taken.get(word).into_iter().flatten();
        let options: Vec<_> = under(&format!("{ON_OPTION} 1")).collect();
        let blanks: Vec<_> = under("blank")
            .filter(|it| options.iter().all(|other| other.slot.place != it.slot.place))
            .collect();
        if options.is_empty() || blanks.is_empty() {
            return Ok(());
        }
        let tried = self.edit("blank or on other options", &[blanks, options].concat()).await?;
        if let Some(tried) = tried.filter(|tried| self.is_taken(tried)) {
            self.keep(tried.check, sorted);
        }
        Ok(())
    }

    /// Sets the flags the other way on another's thing, which that person then reads. A flag may keep it from them.
    async fn flags_on_anothers_thing(
        &mut self,
        taken: &Taken,
        sorted: &mut Sorted,
    ) -> Result<(), AmplifyError> {
        let subject = self.subject;
        let is_a_flag = |word: &str, edit: &Edit| {
            is_a_flip(word) || (word == format!("{ON_OPTION} 1") && is_a_checkbox(subject, &edit.slot.name))
        };
        let flags: Vec<_> =
            taken.iter().flat_map(|(word, edits)| edits.iter().filter(|it| is_a_flag(word, it))).collect();
        let has_a_reader = self.twin_watcher().is_some_and(|read| read.actor() != subject.call.actor());
        if flags.is_empty() || !has_a_reader {
            return Ok(());
        }
        let theirs = Renaming { actors: Default::default(), ..self.set.twin.renaming.clone() };
        let call = theirs.apply(&edited(&subject.call, flags.into_iter()));
        let attempt = Attempt::new(Challenge::Who, "with its flags the other way, on another's thing", call);
        let tried = self.make_afresh(&attempt).await?;
        sorted.essential.extend(tried.filter(|tried| tried.has_effect).map(|tried| tried.check));
        Ok(())
    }

    pub async fn combine(&mut self, taken: &Taken, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        self.blank_on_other_options(taken, sorted).await?;
        self.flags_on_anothers_thing(taken, sorted).await
    }
}
