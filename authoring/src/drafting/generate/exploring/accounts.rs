//! Signing in as the user whom a write is about. No page of an admin shows whether a disabled user still gets in, or
//! whether an edit has lost the password.

use serde_json::{Map, Value};

use super::draft::Draft;
use super::entrance::{Entrance, signing_in_as};
use super::explorer::Explorer;
use super::forms::asks_for_a_password;
use super::labels::{Copies, labels_in};
use super::world::Thing;
use crate::drafting::generate::samples::PASSWORD;
use crate::drafting::trying::call::Call;

/// How many reads are tried for one that is closed to strangers.
const MAX_READS: usize = 12;

impl Explorer<'_> {
    /// A page or call of `actor` that is open to `identity` too, and closed to strangers.
    async fn closed_read(&mut self, identity: &Map<String, Value>, actor: &str) -> Option<Call> {
        let open = self.pages.iter().filter(|page| page.is_open && page.offer.call.actor() == actor);
        for call in open.take(MAX_READS).map(|page| page.offer.call.clone()).collect::<Vec<Call>>() {
            let mut looks = Vec::new();
            for actor in [Value::from(identity.clone()), "anonymous".into()] {
                let reply = self.bench.send(&call.having("as", actor)).await;
                looks.push(reply.is_accepted && !asks_for_a_password(&reply.observation["body"]));
            }
            self.bench.close(&[]).await;
            if looks == [true, false] {
                return Some(call.bare());
            }
        }
        None
    }

    /// How the user `name` can sign in like the given `identities`: by a login, with each request, or both.
    pub async fn entrances(&mut self, name: &str, identities: &Map<String, Value>) -> Vec<Entrance> {
        let (vocabulary, mut found) = (self.bench.vocabulary.clone(), Vec::<Entrance>::new());
        for (actor, given) in identities {
            let fields = given.as_object().into_iter().flatten();
            let own = fields.filter(|(key, _)| ["basic", "login", "bearer"].contains(&key.as_str()));
            let identity: Map<_, _> =
                own.map(|(key, it)| (key.clone(), signing_in_as(name, key, it, &vocabulary))).collect();
            let is_new = found.iter().all(|it| it.has_login() != identity.contains_key("login"))
                && Value::from(identity.clone()).to_string().contains(PASSWORD);
            if is_new && let Some(read) = self.closed_read(&identity, actor).await {
                found.push(Entrance { identity, read });
            }
        }
        found
    }

    /// Learns how the users can sign in of whom tests get copies.
    pub async fn find_accounts(&mut self, identities: &Map<String, Value>) {
        let users = self.world.things.iter().filter(|it| it.is_user && it.can_be_copied);
        for label in users.map(|it| it.label.clone()).collect::<Vec<_>>() {
            let mut entrances = self.entrances(&label, identities).await;
            entrances.retain(|it| labels_in([&it.read]).is_empty());
            self.accounts.insert(label, entrances);
        }
    }

    /// Lets `draft` sign in as the copy of `subject`, if that is a user who could do so before its write.
    pub async fn sign_in_as(&mut self, subject: &Thing, copies: &Copies, draft: &mut Draft) {
        for entrance in self.accounts.get(&subject.label).cloned().unwrap_or_default() {
            let at_once = vec![entrance.read.having("as", entrance.identity.clone())];
            for steps in [at_once].into_iter().chain(entrance.has_login().then(|| entrance.step_by_step())) {
                let mut is_sound = true;
                for step in &steps {
                    let reply = self.bench.send(&copies.apply(step)).await;
                    is_sound &= !reply.failed && !reply.is_crash();
                }
                if is_sound {
                    draft.read_backs.extend(steps);
                    break;
                }
            }
        }
    }
}
