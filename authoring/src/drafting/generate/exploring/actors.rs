//! The identities as which the explorer acts.

use yardstick_suite::{Identity, Subject, Suite};

use super::explorer::Explorer;
use super::people::Identities;
use super::procedures::Procedure;
use crate::drafting::trying::call::person;

/// On how many reads the callers' rights are compared.
const MAX_READS: usize = 40;

/// Of the identities that the suite's owner wrote, the default one first. Neither list is empty.
pub(super) struct Actors {
    /// Those that use pages.
    pub users: Vec<String>,
    /// Those that can call the API.
    pub callers: Vec<String>,
}

impl Actors {
    pub fn of(suite: &Suite, identities: &Identities) -> Self {
        let default = &suite.config.default_actor.name;
        let mut given: Vec<_> =
            suite.config.identities.values().filter(|it| identities.given.contains_key(&it.name)).collect();
        given.sort_by_key(|it| (it.name != *default, !it.name.starts_with(default.as_str())));
        let those = |can: fn(&Identity) -> bool| {
            let names: Vec<_> = given.iter().filter(|it| can(it)).map(|it| it.name.clone()).collect();
            if names.is_empty() { vec![default.clone()] } else { names }
        };
        let mut users = those(|it| !it.login.is_empty());
        users.push("anonymous".to_owned());
        users.dedup();
        Actors {
            users,
            callers: those(|it| it.basic.is_some() || it.bearer.is_some() || !it.headers.is_empty()),
        }
    }
}

/// The address at which the first login of `suite` begins. Its page links to what else strangers may do.
pub(super) fn login_page(suite: &Suite) -> Option<String> {
    let first = suite.config.identities.values().find_map(|identity| identity.login.first())?;
    match first.subject().filter(|_| first.is_read())? {
        Subject::Path(path) if path.starts_with('/') && !path.contains("${") => Some(path.to_owned()),
        _ => None,
    }
}

impl Explorer<'_> {
    /// Gives `procedures` to the first of the callers who is let into the most of the reads that take nothing. That
    /// person is the first to use the pages too, since what a call makes may be closed to the others.
    pub async fn choose_a_caller(&mut self, procedures: &mut [Procedure], actors: &mut Actors) {
        let ([first, _, ..], [_, ..]) = (&actors.callers[..], &procedures) else { return };
        let (reads, mut best) = (self.plain_reads(procedures), (0, first));
        for caller in &actors.callers {
            let mut count = 0;
            for read in reads.iter().take(MAX_READS) {
                let reply = self.bench.send(&read.having("as", caller.as_str())).await;
                // An app may count wrong passwords.
                if reply.status == 401 {
                    break;
                }
                count += usize::from(reply.is_accepted);
            }
            if count > best.0 {
                best = (count, caller);
            }
        }
        self.bench.close(&[]).await;
        for Procedure(offer) in procedures {
            offer.call = offer.call.having("as", best.1.as_str());
        }
        actors.users.sort_by_key(|user| person(user) != person(best.1));
    }
}
