//! Which operations give the values that others need, judged by paths and names alone.

use std::cmp::Reverse;

use yardstick_vocabulary::{Vocabulary, words};

use super::endpoint::{Endpoint, collection};

/// Where a parameter's value may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// What the endpoint with this index makes, or the first resource that it lists.
    Reply(usize),
    /// A name that the probe makes up.
    Fresh,
}

/// The endpoints of a spec, and how they depend on each other. An endpoint is known by its index.
#[derive(Debug)]
pub(super) struct Catalog {
    pub vocabulary: Vocabulary,
    pub endpoints: Vec<Endpoint>,
    /// The endpoints that make a resource.
    makers: Vec<usize>,
    /// The read of the signed-in user.
    pub me: Option<usize>,
    /// The sources of each slot of each endpoint, likeliest first.
    pub sources: Vec<Vec<Vec<Source>>>,
}

/// The kind of resource that a parameter's name speaks of: `user` for `username`, nothing for `id`.
pub(super) fn kind_of(vocabulary: &Vocabulary, name: &str) -> Option<String> {
    let mut words = words(name);
    words.pop_if(|last| vocabulary.is_qualifier(last));
    vocabulary
        .subject(&words.join("_"))
        .map(|word| word.strip_suffix("name").map_or(word.clone(), str::to_owned))
}

impl Catalog {
    pub fn new(vocabulary: Vocabulary, endpoints: Vec<Endpoint>) -> Catalog {
        let mut catalog = Catalog { vocabulary, endpoints, makers: vec![], me: None, sources: vec![] };
        let has_items = |it: &Endpoint| {
            catalog.endpoints.iter().any(|other| other.is_item() && other.collection() == it.shape())
        };
        catalog.makers =
            catalog.matching(|it| it.method == "post" && !it.is_item() && (it.names_many() || has_items(it)));
        let named = catalog.matching(|it| catalog.makes_by_name(it));
        catalog.makers.extend(named);
        let is_me =
            |it: &Endpoint| it.shape().last().is_some_and(|last| catalog.vocabulary.is_current_user(last));
        let selves = catalog.matching(|it| it.method == "get" && it.slots.is_empty() && is_me(it));
        catalog.me = selves.into_iter().min_by_key(|it| catalog.endpoints[*it].path.len());
        let of_slots =
            |at: usize| (0..catalog.endpoints[at].slots.len()).map(|slot| catalog.find(at, slot)).collect();
        catalog.sources = (0..catalog.endpoints.len()).map(of_slots).collect();
        catalog
    }

    /// The indices of the endpoints that pass `test`.
    pub fn matching(&self, test: impl Fn(&Endpoint) -> bool) -> Vec<usize> {
        (0..self.endpoints.len()).filter(|at| test(&self.endpoints[*at])).collect()
    }

    pub fn makers_that(&self, test: impl Fn(&Endpoint) -> bool) -> Vec<usize> {
        self.makers.iter().copied().filter(|at| test(&self.endpoints[*at])).collect()
    }

    pub fn is_maker(&self, at: usize) -> bool {
        self.makers.contains(&at)
    }

    /// Whether it makes a resource under a name that the caller chooses, and does not link one that exists.
    fn makes_by_name(&self, it: &Endpoint) -> bool {
        let Some(slot) = it.item_slot() else { return false };
        let links = || {
            kind_of(&self.vocabulary, &slot.name).is_some_and(|kind| !self.makers_of(&kind, it).is_empty())
        };
        let is_posted = |other: &Endpoint| other.method == "post" && other.collection() == it.collection();
        match &*it.method {
            "post" => !slot.is_number() && !links(),
            "put" => !links() && !self.endpoints.iter().any(is_posted),
            _ => false,
        }
    }

    /// The makers of `kind`, those nearest to `user` first.
    pub fn makers_of(&self, kind: &str, user: &Endpoint) -> Vec<usize> {
        let is_person = self.vocabulary.means(kind, "user");
        let mut found = self.makers_that(|it| {
            it.id != user.id
                && self.vocabulary.means(kind, &it.noun)
                && (!is_person || it.collection().iter().all(|it| *it != "{}"))
        });
        found.sort_by_cached_key(|at| {
            let it = &self.endpoints[*at];
            let is_shared = |name: &str| {
                kind_of(&self.vocabulary, name).is_some() && user.slots.iter().any(|own| own.name == name)
            };
            let shared = it.slots.iter().filter(|slot| is_shared(&slot.name)).count();
            (Reverse(it.common(user)), Reverse(shared), it.slots.len(), it.path.len())
        });
        found
    }

    /// The endpoint that makes an account.
    pub fn person_maker(&self) -> Option<usize> {
        let has_password =
            |it: &Endpoint| it.fields().iter().any(|field| self.vocabulary.is_password(&field.name));
        self.makers_that(|it| {
            it.slots.is_empty() && self.vocabulary.means(&it.noun, "user") && has_password(it)
        })
        .first()
        .copied()
    }

    /// The sources for one slot of the endpoint `at`, likeliest first.
    fn find(&self, at: usize, slot: usize) -> Vec<Source> {
        let it = &self.endpoints[at];
        let (name, place) = (&it.slots[slot].name, collection(it.before(slot)));
        let kind = kind_of(&self.vocabulary, name);
        let noun = place.last().and_then(|last| self.vocabulary.subject(last)).unwrap_or_default();
        let parents = place.iter().filter(|segment| **segment == "{}").count();
        let lists = |test: &dyn Fn(&Endpoint) -> bool| {
            let is_beside =
                |list: &Endpoint| list.slots.len() == parents && list.common(it) >= parent_length(&place);
            let mut found = self
                .matching(|list| list.method == "get" && !list.is_item() && test(list) && is_beside(list));
            found.sort_by_key(|list| self.endpoints[*list].path.len());
            found
        };
        let mut found = self.makers_that(|maker| maker.collection() == place);
        // What is made under a name is found by that name alone.
        found.sort_by_key(|maker| !self.endpoints[*maker].is_item());
        if let Some(kind) = &kind {
            found.extend(self.makers_of(kind, it).into_iter().take(1));
            if self.vocabulary.means(kind, "user") {
                found.extend(self.me);
            }
        }
        if found.is_empty() || kind.is_none() {
            found.extend(self.makers_of(&noun, it).into_iter().take(1));
        }
        if found.len() < 2 && !it.leads(slot) {
            found.extend(
                self.makers_that(|maker| parents > 0 && maker.collection() == place[..place.len() - 1]),
            );
        }
        let is_naming = self.is_maker(at) && it.is_item() && slot + 1 == it.slots.len();
        if is_naming {
            found.clear();
        }
        if kind.is_some() {
            found.extend(lists(&|list| list.columns.contains(name)).into_iter().take(2));
        }
        if !is_naming {
            found.extend(lists(&|list| list.shape() == place));
            let is_namesake = |maker: &Endpoint| maker.slots.last().is_some_and(|last| last.name == *name);
            found.extend(self.makers_that(|maker| kind.is_some() && maker.is_item() && is_namesake(maker)));
        }
        let mut sources = Vec::new();
        for source in found.into_iter().filter(|other| *other != at).map(Source::Reply) {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        sources.extend(is_naming.then_some(Source::Fresh));
        sources
    }
}

/// How many segments of `place` it takes to name its last parent.
fn parent_length(place: &[&str]) -> usize {
    place.iter().rposition(|segment| *segment == "{}").map_or(0, |at| at + 1)
}
