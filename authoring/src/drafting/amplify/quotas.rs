//! A write that is repeated until the app refuses it, as it may a sixth loan or a fourth address.

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::draft::{Check, Expected};
use super::options::AmplifyError;
use super::trial::{Sorted, Trial};

/// How often a write is sent, which finds a quota of up to ten.
const MAX_REPEATS: usize = 11;
/// This status refuses for a while, so a replay at another speed would differ.
const TOO_MANY_REQUESTS: u16 = 429;

impl Trial<'_, '_, '_> {
    /// Keeps the operation's repeats if it adds something at least twice, and is then refused.
    pub async fn until_refused(&mut self, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        let (subject, catalog) = (self.subject, self.set.catalog);
        let may_add =
            subject.is_write && !catalog.is_update(&subject.call) && !catalog.is_delete(&subject.call);
        if !may_add || self.control.is_single || !self.set.raise(false).await? {
            return Ok(());
        }
        let mut all = Check::default();
        for count in 1..=MAX_REPEATS {
            let attempt = Attempt::new(
                Challenge::State,
                format!("until it is refused, no. {count}"),
                subject.call.clone(),
            );
            let Some(tried) = self.make(&attempt).await else { break };
            // The last that works must still do so after other attempts, or they have used a part of the quota.
            if let Some(works) = tried.check.expected.filter(|it| it.has_effect) {
                all.expected = Some(Expected { step: all.calls.len() + works.step, ..works });
            }
            all.calls.extend(tried.check.calls);
            all.cleanup.extend(tried.check.cleanup);
            if !tried.has_effect {
                all.calls.extend(self.control.watcher.clone().filter(|it| all.calls.last() != Some(it)));
                let is_a_quota = count > 2 && tried.reply.status != TOO_MANY_REQUESTS;
                if self.set.strike().await && is_a_quota {
                    sorted.essential.push(all);
                }
                return Ok(());
            }
        }
        self.set.strike().await;
        Ok(())
    }
}
