//! A user who has a part in the seed's things, and so may do more to them than a stranger and less than their owner.

use serde_json::Value;

use super::explorer::Explorer;
use super::input::Input;
use super::labels::labels_in;
use super::offer::Offer;
use super::world::Thing;

/// That user's name and label.
pub(super) const MEMBER: &str = "insiderperson";
/// The most offers by which that user is tied to things.
const MAX_GRANTS: usize = 6;

impl Explorer<'_> {
    /// The user whom `offer` ties to another thing.
    fn user_in(&self, offer: &Offer) -> Option<&Thing> {
        let (labels, vocabulary) = (offer.labels(), &self.bench.vocabulary);
        let things =
            labels.iter().filter_map(|label| self.world.thing(label)).filter(|it| it.maker.is_some());
        let (users, others): (Vec<_>, Vec<_>) = things.partition(|it| it.is_user);
        let takes_away = offer.deletes(vocabulary) || vocabulary.is_unsafe_link(&offer.words());
        users.first().copied().filter(|_| users.len() == 1 && !others.is_empty() && !takes_away)
    }

    /// The same, if `offer` is a form in which that user is chosen, and which has no text to edit.
    fn user_chosen_in(&self, offer: &Offer) -> Option<&Thing> {
        let is_a_choice = !offer.before.is_empty() && !offer.inputs.iter().any(Input::is_text);
        self.user_in(offer).filter(|user| is_a_choice && !labels_in(offer.calls()).contains(&user.label))
    }

    /// `offer` for the person with `name` in place of `user`. The seed has that person's id.
    fn for_person(offer: &Offer, user: &Thing, name: &str) -> Offer {
        let mut offer = offer.relabelled(&user.label, name);
        for input in &mut offer.inputs {
            input.bind.take_if(|(symbol, _)| symbol.ends_with(&format!(":{name}")));
        }
        offer
    }

    /// Finds the id of the person with `name` among the options of a form, unless a link has shown it.
    pub async fn find_among_options(&mut self, name: &str) {
        let finder = |offer: &Offer| {
            let offer = offer.relabelled(&self.user_chosen_in(offer)?.label, name);
            let mut binds = offer.inputs.iter().filter_map(|input| input.bind.as_ref());
            let (symbol, source) = binds.find(|(symbol, _)| symbol.ends_with(&format!(":{name}")))?;
            offer.page()?.bare().adding("bind", symbol, source.clone())
        };
        let is_unknown = self.world.thing(name).is_some_and(|person| person.symbol.is_none());
        let Some(page) = self.writes.iter().find_map(finder).filter(|_| is_unknown) else { return };
        if !self.bench.send(&page).await.failed
            && let Some(person) = self.world.things.iter_mut().find(|it| it.label == name)
        {
            self.bench.keep_binds(&page);
            person.symbol = page.binds().next().cloned();
            person.calls.push(page);
        }
    }

    /// The offers that tie a user to another thing, each for the member. Some have `made` a relation already.
    pub fn grants(&self, made: &[(Offer, Thing)]) -> Vec<Offer> {
        let relations = made.iter().filter(|(_, thing)| thing.is_relation || thing.symbol.is_none());
        let relations = relations.filter_map(|(offer, _)| Some((offer, self.user_in(offer)?)));
        let forms = self.writes.iter().filter_map(|offer| Some((offer, self.user_chosen_in(offer)?)));
        relations
            .chain(forms)
            .map(|(offer, user)| Self::for_person(offer, user, MEMBER))
            .take(MAX_GRANTS)
            .collect()
    }

    /// Lets the waiting forms in which a user is chosen choose the one with `name`. Tests can act as that user, and
    /// need make none that the app may be unable to remove.
    pub fn choose_in_forms(&mut self, name: &str) {
        let for_them = |offer: &Offer| match self.user_chosen_in(offer).zip(self.world.thing(name)) {
            Some((user, _)) => Self::for_person(offer, user, name),
            None => offer.clone(),
        };
        self.writes = self.writes.iter().map(for_them).collect();
    }

    /// Takes `grants`, and keeps those that work in the seed. False if none does.
    pub async fn make_a_member(&mut self, grants: &[Offer]) -> bool {
        let (count, errors) = (self.world.things.len(), self.errors.clone());
        for offer in grants {
            let label = self.world.new_label();
            let Some(deed) = self.attempt(offer, &label).await else { continue };
            let (maker, sort) = (Some(offer.name.clone()), offer.key.clone());
            let thing = Thing { label, calls: deed.calls, maker, sort, ..Thing::default() };
            let names_them =
                thing.calls.iter().any(|call| Value::from(call.0.clone()).to_string().contains(MEMBER));
            self.world.things.extend((names_them && deed.has_effect != Some(false)).then_some(thing));
        }
        self.bench.close(&[]).await;
        (self.locals, self.errors) = (Vec::new(), errors);
        self.world.things.len() > count
    }
}
