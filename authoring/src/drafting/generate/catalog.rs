//! Which operations give the values that others need, judged by paths and names alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::endpoint::{Endpoint, collection};
use crate::infer::names::is_plural;
use crate::infer::names::{means, subject, words};

/// Words that say which field of a thing is meant, and not which thing.
const GENERIC: [&str; 7] = ["name", "index", "number", "key", "slug", "code", "iid"];
/// Last segments of the path that tells who is signed in.
const SELF: [&str; 6] = ["me", "user", "whoami", "self", "myself", "account"];

/// Where a parameter's value may come from. A number is that of an endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// What this endpoint makes, or the first thing that it lists.
    Reply(usize),
    /// A name that the probe makes up.
    Fresh,
}

#[derive(Debug)]
pub(super) struct Catalog {
    pub endpoints: Vec<Endpoint>,
    /// The endpoints that make a thing.
    makers: Vec<usize>,
    /// The read of the signed-in user.
    pub me: Option<usize>,
    /// For each slot of each endpoint, likeliest first.
    pub sources: Vec<Vec<Vec<Source>>>,
}

/// The kind of thing that a parameter's name speaks of: `user` for `username`, nothing for `id`.
pub(super) fn kind_of(name: &str) -> Option<String> {
    let mut words = words(name);
    words.pop_if(|last| GENERIC.contains(&last.as_str()));
    subject(&words.join("_")).map(|word| word.strip_suffix("name").map_or(word.clone(), str::to_owned))
}

impl Catalog {
    pub fn new(endpoints: Vec<Endpoint>) -> Catalog {
        let mut catalog = Catalog { endpoints, makers: vec![], me: None, sources: vec![] };
        let has_items = |it: &Endpoint| {
            catalog.endpoints.iter().any(|other| other.is_item() && other.collection() == it.shape())
        };
        catalog.makers =
            catalog.those(|it| it.method == "post" && !it.is_item() && (it.names_many() || has_items(it)));
        let named = catalog.those(|it| catalog.makes_by_name(it));
        catalog.makers.extend(named);
        let is_me = |it: &Endpoint| it.shape().last().is_some_and(|last| SELF.contains(last));
        let selves = catalog.those(|it| it.method == "get" && it.slots.is_empty() && is_me(it));
        catalog.me = selves.into_iter().min_by_key(|it| catalog.endpoints[*it].path.len());
        let of_slots =
            |at: usize| (0..catalog.endpoints[at].slots.len()).map(|slot| catalog.find(at, slot)).collect();
        catalog.sources = (0..catalog.endpoints.len()).map(of_slots).collect();
        catalog
    }

    pub fn those(&self, test: impl Fn(&Endpoint) -> bool) -> Vec<usize> {
        (0..self.endpoints.len()).filter(|at| test(&self.endpoints[*at])).collect()
    }

    fn makers_that(&self, test: impl Fn(&Endpoint) -> bool) -> Vec<usize> {
        self.makers.iter().copied().filter(|at| test(&self.endpoints[*at])).collect()
    }

    pub fn is_maker(&self, at: usize) -> bool {
        self.makers.contains(&at)
    }

    /// Whether it makes a thing under a name that the caller chooses, and does not link one that exists.
    fn makes_by_name(&self, it: &Endpoint) -> bool {
        let Some(slot) = it.slots.last().filter(|_| it.is_item()) else { return false };
        let links = || kind_of(&slot.name).is_some_and(|kind| !self.makers_of(&kind, it).is_empty());
        let is_posted = |other: &Endpoint| other.method == "post" && other.collection() == it.collection();
        match &*it.method {
            "post" => !slot.is_number() && !links(),
            "put" => !links() && !self.endpoints.iter().any(is_posted),
            _ => false,
        }
    }

    /// The makers of `kind`, those nearest to `user` first.
    pub fn makers_of(&self, kind: &str, user: &Endpoint) -> Vec<usize> {
        let is_person = means(kind, "user");
        let mut found = self.makers_that(|it| {
            it.id != user.id
                && means(kind, &it.noun())
                && (!is_person || it.collection().iter().all(|it| *it != "{}"))
        });
        found.sort_by_cached_key(|at| {
            let it = &self.endpoints[*at];
            let is_shared =
                |name: &str| kind_of(name).is_some() && user.slots.iter().any(|own| own.name == name);
            let shared = it.slots.iter().filter(|slot| is_shared(&slot.name)).count();
            (Reverse(it.common(user)), Reverse(shared), it.slots.len(), it.path.len())
        });
        found
    }

    /// The endpoint that makes an account.
    pub fn person_maker(&self) -> Option<usize> {
        let has_password = |it: &Endpoint| it.fields().iter().any(|field| field.name.contains("passw"));
        self.makers_that(|it| it.slots.is_empty() && means(&it.noun(), "user") && has_password(it))
            .first()
            .copied()
    }

    fn find(&self, at: usize, slot: usize) -> Vec<Source> {
        let it = &self.endpoints[at];
        let (name, place) = (&it.slots[slot].name, collection(it.before(slot)));
        let kind = kind_of(name);
        let noun = place.last().and_then(|last| subject(last)).unwrap_or_default();
        let parents = place.iter().filter(|segment| **segment == "{}").count();
        let lists = |test: &dyn Fn(&Endpoint) -> bool| {
            let is_beside =
                |list: &Endpoint| list.slots.len() == parents && list.common(it) >= parent_length(&place);
            let mut found =
                self.those(|list| list.method == "get" && !list.is_item() && test(list) && is_beside(list));
            found.sort_by_key(|list| self.endpoints[*list].path.len());
            found
        };
        let mut found = self.makers_that(|maker| maker.collection() == place);
        // What is made under a name is found by that name alone.
        found.sort_by_key(|maker| !self.endpoints[*maker].is_item());
        if let Some(kind) = &kind {
            found.extend(self.makers_of(kind, it).into_iter().take(1));
            found.extend(self.me.filter(|_| means(kind, "user")));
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

    /// The endpoints with this method that name one of the things that `maker` makes, likeliest first.
    fn of_item(&self, method: &str, maker: usize) -> Vec<usize> {
        let made = &self.endpoints[maker];
        let items = self.those(|it| it.method == method && it.is_item());
        let is_own = |at: &&usize| self.endpoints[**at].collection() == made.collection();
        let is_alike = |at: &&usize| match self.sources[**at].last().and_then(|sources| sources.first()) {
            Some(Source::Reply(other)) if !self.endpoints[**at].collection().contains(&"{}") => {
                let other = &self.endpoints[*other];
                other.noun() == self.endpoints[**at].noun()
                    && if made.returns.is_empty() {
                        other.noun() == made.noun()
                    } else {
                        other.returns == made.returns
                    }
            }
            _ => false,
        };
        items.iter().filter(is_own).chain(items.iter().filter(is_alike)).copied().collect()
    }

    /// The endpoint that removes what `maker` makes.
    pub fn deleter(&self, maker: usize) -> Option<usize> {
        self.of_item("delete", maker).first().copied()
    }

    /// The endpoints that may read one of the things that `maker` makes.
    pub fn item_readers(&self, maker: usize) -> Vec<usize> {
        let mut reads = self.of_item("get", maker);
        let is_fed = |at: &usize| {
            self.sources[*at].last().and_then(|it| it.first()) == Some(&Source::Reply(maker))
                && self.endpoints[*at].noun() == self.endpoints[maker].noun()
        };
        reads.extend(self.those(|it| it.method == "get" && it.is_item()).into_iter().filter(is_fed));
        reads.dedup();
        reads
    }

    /// The writes that may give the write `at` something to do: a removal for an addition, and the other
    /// way round; or else one that links such a thing elsewhere, as joining a team makes a member.
    pub fn enablers(&self, at: usize) -> Vec<usize> {
        let write = &self.endpoints[at];
        let mut others = self.those(|it| match &*write.method {
            "delete" => matches!(&*it.method, "post" | "put") && it.collection() == write.collection(),
            _ => it.method == "delete" && it.shape() == write.shape(),
        });
        others.sort_by_key(|it| !self.is_maker(*it));
        // Removing a thing does not undo a change to it.
        let is_change = write.method != "delete"
            && write.is_item()
            && !self.makers_that(|it| it.collection() == write.collection()).is_empty();
        others.truncate(usize::from(!is_change && write.method != "patch"));
        let links = self.those(|it| {
            it.method == "put"
                && it.is_item()
                && it.noun() == write.noun()
                && it.collection() != write.collection()
        });
        others.extend(
            links.into_iter().filter(|it| write.is_item() && !is_change && !self.is_maker(*it)).take(2),
        );
        others
    }

    /// The endpoints, in groups that make one probe each: the writes to one collection, and the reads near it.
    pub fn families(&self) -> BTreeMap<Vec<&str>, Vec<usize>> {
        fn home(it: &Endpoint) -> Vec<&str> {
            let mut place = it.collection();
            if let [.., "{}", _, verb] = place[..]
                && !is_plural(verb)
            {
                place.pop();
            }
            place
        }
        let homes: Vec<_> = self.endpoints.iter().filter(|it| !it.is_read()).map(home).collect();
        let base = self.endpoints.iter().map(|it| it.common(&self.endpoints[0])).min().unwrap_or(0);
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for (at, it) in self.endpoints.iter().enumerate() {
            let shape = it.shape();
            let nearest = homes.iter().filter(|home| shape.starts_with(home)).max_by_key(|home| home.len());
            let key = match nearest {
                _ if !it.is_read() => home(it),
                Some(home) => home.clone(),
                None => shape.into_iter().take(base + 1).collect(),
            };
            families.entry(key).or_default().push(at);
        }
        families
    }
}

/// How many segments of `place` it takes to name its last parent.
fn parent_length(place: &[&str]) -> usize {
    place.iter().rposition(|segment| *segment == "{}").map_or(0, |at| at + 1)
}
