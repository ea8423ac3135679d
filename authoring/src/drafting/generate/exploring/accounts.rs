//! Signing in as the user whom a write is about. No page of an admin shows whether a disabled user still gets in, or
//! whether an edit has lost the password.

use serde_json::{Map, Value};
use yardstick_vocabulary::{Vocabulary, words};

use super::draft::Draft;
use super::explorer::Explorer;
use super::forms::asks_for_a_password;
use super::labels::{Copies, labels_in};
use super::people::Identities;
use super::world::Thing;
use crate::drafting::generate::samples::{HOST, PASSWORD};
use crate::drafting::trying::call::Call;

/// How many reads are tried for one that is closed to strangers.
const MAX_READS: usize = 12;

/// One way in which a user can sign in.
#[derive(Clone, Debug)]
pub(super) struct Entrance {
    /// As `yardstick.toml` would have it.
    pub identity: Map<String, Value>,
    /// A read that is open to that identity, and closed to strangers.
    read: Call,
}

impl Entrance {
    pub fn has_login(&self) -> bool {
        self.identity.contains_key("login")
    }

    /// The login and then the read as steps of a stranger, so that a test can go on after a refusal.
    fn step_by_step(&self) -> Vec<Call> {
        let steps = self.identity.get("login").and_then(Value::as_array).into_iter().flatten();
        let steps = steps.filter_map(|step| Some(Call(step.as_object()?.clone())));
        steps.chain([self.read.clone()]).map(|step| step.having("as", "anonymous")).collect()
    }
}

/// `value`, a part of an identity, with the user `name` and the sample password in place of its own.
fn signing_in_as(name: &str, key: &str, value: &Value, vocabulary: &Vocabulary) -> Value {
    let last = words(key).pop().unwrap_or_default();
    match value {
        _ if key == "bind" => value.clone(),
        Value::Object(map) => {
            map.iter().map(|(key, it)| (key.clone(), signing_in_as(name, key, it, vocabulary))).collect()
        }
        Value::Array(items) => items.iter().map(|item| signing_in_as(name, key, item, vocabulary)).collect(),
        Value::String(_) if vocabulary.is_password(key) => PASSWORD.into(),
        Value::String(own) if own.contains('@') && !own.contains(' ') => format!("{name}@{HOST}").into(),
        Value::String(_) if vocabulary.is_login_field(&last) || vocabulary.is_username(key) => name.into(),
        _ => value.clone(),
    }
}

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
    pub async fn entrances(&mut self, name: &str, identities: &Identities) -> Vec<Entrance> {
        let (vocabulary, mut found) = (self.bench.vocabulary.clone(), Vec::<Entrance>::new());
        for (actor, given) in &identities.given {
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
    pub async fn find_accounts(&mut self, identities: &Identities) {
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
