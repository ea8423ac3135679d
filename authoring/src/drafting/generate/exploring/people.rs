//! Further users with other roles, and the identities that sign in as them.

use serde_json::{Map, Value};
use yardstick_runtime::TargetError;
use yardstick_suite::{CONFIG_FILE, Suite, parse_toml, read_text};
use yardstick_vocabulary::{Vocabulary, words};

use super::explorer::Explorer;
use super::input::{Input, Sort};
use super::members::MEMBER;
use super::offer::Offer;
use super::world::Thing;
use crate::drafting::generate::samples::PASSWORD;
use crate::drafting::trying::words::letters;

/// The most users that are made for identities.
const MAX_PEOPLE: usize = 3;

/// The identities of `yardstick.toml`, as that file spells them.
#[derive(Debug, Default)]
pub(super) struct Identities {
    /// Those that the suite's owner wrote.
    pub given: Map<String, Value>,
    /// The names of those that an earlier run added.
    drafted: Vec<String>,
}

impl Identities {
    pub fn of(suite: &Suite) -> Self {
        let config = read_text(&suite.root.join(CONFIG_FILE))
            .ok()
            .and_then(|text| parse_toml(CONFIG_FILE, &text).ok());
        let all = config
            .and_then(|config| config.get("identities")?.to_json().as_object().cloned())
            .unwrap_or_default();
        let (drafted, given): (Map<_, _>, _) =
            all.into_iter().partition(|(_, it)| it.to_string().contains(PASSWORD));
        Identities { given, drafted: drafted.into_iter().map(|(name, _)| name).collect() }
    }
}

fn inline_toml(value: &Value) -> String {
    let key = |key: &String| match key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
        true => key.clone(),
        false => Value::from(key.as_str()).to_string(),
    };
    match value {
        Value::Object(map) => {
            let entries: Vec<_> =
                map.iter().map(|(name, it)| format!("{} = {}", key(name), inline_toml(it))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(inline_toml).collect::<Vec<_>>().join(", ")),
        scalar => scalar.to_string(),
    }
}

/// The table of `yardstick.toml` for an identity.
fn table(name: &str, identity: &Map<String, Value>) -> String {
    let line = |(key, value): (&String, &Value)| match value.as_array() {
        Some(steps) => format!(
            "{key} = [\n{}]\n",
            steps.iter().map(|it| format!("  {},\n", inline_toml(it))).collect::<String>()
        ),
        None => format!("{key} = {}\n", inline_toml(value)),
    };
    format!(
        "\n# The seed makes this user.\n[identities.{name}]\n{}",
        identity.iter().map(line).collect::<String>()
    )
}

/// `offer`, which makes a user, once for each role that it has, with a name for that user.
fn by_role(offer: &Offer, vocabulary: &Vocabulary) -> Vec<(String, Offer)> {
    let is_a_role = |input: &Input| {
        words(input.name()).contains(&"role".to_owned()) && vocabulary.is_choice(input.name())
    };
    // An option such as a language would change every page for that user.
    let mut offer = offer.clone();
    offer
        .inputs
        .iter_mut()
        .for_each(|input| input.is_spare |= matches!(input.sort, Sort::Choice | Sort::Unknown));
    let Some(at) = offer.inputs.iter().position(|input| is_a_role(input) && !input.choices.is_empty()) else {
        return vec![("plainperson".to_owned(), offer.clone())];
    };
    let with_role = |(number, role): (usize, &Value)| {
        let mut offer = offer.clone();
        offer.inputs[at] = Input {
            is_required: true,
            current: None,
            choices: vec![role.clone()],
            ..offer.inputs[at].clone()
        };
        let word = role.as_str().filter(|it| !it.contains("${")).and_then(|it| words(it).pop());
        let word = word.filter(|it| it.bytes().all(|byte| byte.is_ascii_lowercase()));
        (format!("{}person", word.unwrap_or_else(|| letters(number))), offer)
    };
    let roles = &offer.inputs[at].choices;
    let is_taken = |(number, _): &(usize, &Value)| number + 1 < MAX_PEOPLE || number + 1 == roles.len();
    roles.iter().enumerate().filter(is_taken).map(with_role).collect()
}

impl Explorer<'_> {
    /// Makes further users by one of the offers that `made` a thing. Gives what `yardstick.toml` needs to act as them.
    pub async fn make_people(
        &mut self,
        made: &[(Offer, Thing)],
        identities: &Identities,
    ) -> Result<String, TargetError> {
        let vocabulary = self.bench.vocabulary.clone();
        let offers =
            made.iter().filter(|(_, thing)| thing.is_user).map(|(offer, _)| by_role(offer, &vocabulary));
        let (mut tables, mut people) = (String::new(), offers.max_by_key(Vec::len).unwrap_or_default());
        let grants = self.grants(made);
        // Roles are listed by rank, upwards or downwards.
        let falls = people.first().is_some_and(|(name, _)| name.starts_with("admin"));
        let lowest = if falls { people.last() } else { people.first() }.cloned();
        people.extend(
            lowest.clone().filter(|_| !grants.is_empty()).map(|(_, offer)| (MEMBER.to_owned(), offer)),
        );
        for (name, offer) in people {
            let Some(thing) = self.make(&offer, &name).await? else {
                let error = self.errors.remove(&offer.name);
                self.errors
                    .extend(error.map(|error| (format!("{}, for the user {name}", offer.name), error)));
                continue;
            };
            // Every test may act as this user, so none gets a copy.
            self.world.things.pop();
            self.world.things.push(Thing { can_be_copied: false, ..thing });
            self.find_among_options(&name).await;
            if name == MEMBER && !self.make_a_member(&grants).await {
                if self.bench.target.renews() {
                    self.world.forget(MEMBER);
                    self.start_afresh(true).await?;
                }
                continue;
            }
            let ways = self.entrances(&name, &identities.given).await;
            for way in &ways {
                let name =
                    if way.has_login() && ways.len() > 1 { format!("{name}-web") } else { name.clone() };
                if !identities.drafted.contains(&name) && !identities.given.contains_key(&name) {
                    tables += &table(&name, &way.identity);
                }
            }
        }
        lowest.iter().for_each(|(name, _)| self.choose_in_forms(name));
        Ok(tables)
    }
}
