//! Which endpoints read, remove or undo what another one makes, and which belong in one probe.

use std::collections::BTreeMap;

use yardstick_vocabulary::is_plural;

use super::catalog::{Catalog, Source};
use super::endpoint::Endpoint;

impl Catalog {
    /// The endpoints with this method that name one of the resources that `maker` makes, likeliest first.
    fn of_item(&self, method: &str, maker: usize) -> Vec<usize> {
        let made = &self.endpoints[maker];
        let items = self.matching(|it| it.method == method && it.is_item());
        let is_own = |at: &&usize| self.endpoints[**at].collection() == made.collection();
        let is_alike = |at: &&usize| match self.sources[**at].last().and_then(|sources| sources.first()) {
            Some(Source::Reply(other)) if !self.endpoints[**at].collection().contains(&"{}") => {
                let other = &self.endpoints[*other];
                other.noun == self.endpoints[**at].noun
                    && if made.returns.is_empty() {
                        other.noun == made.noun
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

    /// The endpoints that may read one of the resources that `maker` makes.
    pub fn item_readers(&self, maker: usize) -> Vec<usize> {
        let mut reads = self.of_item("get", maker);
        let is_fed = |at: &usize| {
            self.sources[*at].last().and_then(|it| it.first()) == Some(&Source::Reply(maker))
                && self.endpoints[*at].noun == self.endpoints[maker].noun
        };
        reads.extend(self.matching(|it| it.method == "get" && it.is_item()).into_iter().filter(is_fed));
        reads.dedup();
        reads
    }

    /// The writes that may have to come first for the write `at` to have an effect: a removal before an
    /// addition, an addition before a removal, or a link elsewhere, as joining a team makes a member.
    pub fn enablers(&self, at: usize) -> Vec<usize> {
        let write = &self.endpoints[at];
        let mut others = self.matching(|it| match &*write.method {
            "delete" => matches!(&*it.method, "post" | "put") && it.collection() == write.collection(),
            _ => it.method == "delete" && it.shape() == write.shape(),
        });
        others.sort_by_key(|it| !self.is_maker(*it));
        // Removing a resource does not undo a change to it.
        let is_change = write.method != "delete"
            && write.is_item()
            && !self.makers_that(|it| it.collection() == write.collection()).is_empty();
        others.truncate(usize::from(!is_change && write.method != "patch"));
        let links = self.matching(|it| {
            it.method == "put"
                && it.is_item()
                && it.noun == write.noun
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
