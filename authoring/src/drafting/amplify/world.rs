//! A copy of the seed with marked text and more rows, which every read is then asked about.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_inventory::Challenge;

use super::bench::Bench;
use super::call::{Call, kind};
use super::cast::person;
use super::catalog::Catalog;
use super::draft::{Check, Concern, Draft, Harvest, named};
use super::marks::{STEM, is_unescaped, marked, shows_a_mark};
use super::offers::links;
use super::options::AmplifyError;
use super::renaming::{Renaming, letters, suffixed};
use super::reply::Reply;
use super::transcription::Known;

/// The stem of the name of its file.
const GROUP: &str = "all-reads";
/// The most reads in one test.
const MAX_READS: usize = 90;
/// How many of a page's links to itself, which sort or filter it, are taken.
const MAX_LINKS: usize = 3;
/// More rows than most lists show on one page.
const MANY: usize = 32;
/// The names of a row's two siblings. They are made in this order, so that no order by name is the order by id.
const SIBLINGS: [&str; 2] = ["Zulu", "Alpha"];
/// What is searched for, beside what the suite searches for.
const SEARCHES: [&str; 4] = ["zULU", "%", "a_p", STEM];

struct World<'a, 's> {
    bench: &'a mut Bench<'s>,
    catalog: &'a Catalog,
    setup: Vec<Call>,
    cleanup: Vec<Call>,
    /// From the seed's things to their copies.
    renaming: Renaming,
    /// From the seed's people to theirs.
    people: Renaming,
    /// The copies' symbols and names.
    own: Vec<String>,
    /// For each operation that makes a thing under another, the step as it was before it got its marks.
    makers: BTreeMap<String, Call>,
}

impl World<'_, '_> {
    /// Sends the first of `variants` that the app takes.
    async fn add(&mut self, variants: impl IntoIterator<Item = Call>) -> Option<Call> {
        for call in variants {
            let before = self.bench.stored_state().await;
            let is_silent = !self.bench.sees_stores() || call.looks_like_a_read(&self.catalog.vocabulary);
            if self.bench.send(&call).await.is_accepted
                && (is_silent || self.bench.stored_state().await != before)
            {
                self.setup.push(call.clone());
                return Some(call);
            }
        }
        None
    }

    /// What removes the thing that `call` made, if it hangs on nothing. `None` if the suite does not show how.
    fn removal(&self, call: &Call) -> Option<Vec<Call>> {
        if self.catalog.handles(call).iter().any(|handle| self.own.contains(handle)) {
            return Some(Vec::new());
        }
        let removers: Vec<_> =
            self.catalog.made(call).iter().filter_map(|made| self.catalog.remover(made)).collect();
        (!removers.is_empty() || self.catalog.is_untidy()).then_some(removers)
    }

    /// Repeats a step of the seed for the copies.
    async fn copy(&mut self, original: &Call) {
        let catalog = self.catalog;
        let (is_write, call) =
            (!original.looks_like_a_read(&catalog.vocabulary), self.renaming.apply(original));
        let is_person = original.binds().any(|symbol| catalog.cast.is_standing(symbol));
        let is_below = catalog.handles(&call).iter().any(|handle| self.own.contains(handle));
        let is_maker = is_write && (is_person || !catalog.made(&call).is_empty());
        if !call.is_request() || !(is_below || is_maker) || self.removal(&call).is_none() {
            return;
        }
        let mut fresh = Renaming::default();
        fresh.symbols.extend(call.binds().map(|symbol| (symbol.clone(), format!("{symbol} copy"))));
        let names = if is_person {
            super::catalog::given_names([&call], &catalog.vocabulary)
        } else {
            catalog.new_names(&call)
        };
        fresh
            .texts
            .extend(names.iter().filter(|_| !is_below).map(|name| (name.clone(), suffixed(name, "copy"))));
        let plain = fresh.apply(&call);
        let purpose = original.binds().next().cloned().unwrap_or_default();
        let with_marks = marked(&plain, &purpose, &catalog.vocabulary).into_iter().filter(|_| is_write);
        let variants: Vec<_> = with_marks.chain([plain.clone()]).collect();
        // A step that makes nothing, such as one that grants a right, is for both a person and that person's copy.
        let for_copies: Vec<_> =
            variants.iter().map(|it| self.people.apply(it)).filter(|it| !variants.contains(it)).collect();
        let mut sent = self.add(for_copies).await;
        if sent.is_none() || !is_maker {
            sent = self.add(variants).await.or(sent);
        }
        let Some(sent) = sent else { return };
        self.cleanup.splice(..0, self.removal(&sent).unwrap_or_default());
        if is_person {
            return self.people.symbols.extend(fresh.symbols);
        }
        self.renaming.symbols.extend(fresh.symbols);
        self.renaming.learn_texts(original, &sent);
        self.own.extend(catalog.made(&sent));
        if let Some(operation) = call.operation(&catalog.names).filter(|_| is_maker && is_below) {
            self.makers.entry(operation).or_insert(call);
        }
    }

    /// Makes another thing as `maker` does, under `name`.
    async fn sibling(&mut self, maker: &Call, name: &str) -> Option<Call> {
        let mut renaming = Renaming::default();
        renaming.symbols.extend(maker.binds().map(|symbol| (symbol.clone(), format!("{symbol} {name}"))));
        let renamed = |old: String| match old.rsplit_once('.') {
            _ if old.contains('@') => (old.clone(), suffixed(&old, &name.replace(' ', ""))),
            Some((_, extension)) if !extension.is_empty() => (old.clone(), format!("{name}.{extension}")),
            _ => (old, name.to_owned()),
        };
        renaming.texts.extend(self.catalog.new_names(maker).into_iter().map(renamed));
        let call = renaming.apply(maker);
        self.add((!renaming.texts.is_empty()).then_some(call)).await
    }

    /// Gives each sort of thing two siblings. The first is closed or switched off, where that can be done.
    async fn add_siblings(&mut self) {
        let catalog = self.catalog;
        for maker in self.makers.clone().into_values() {
            let Some(first) = self.sibling(&maker, SIBLINGS[0]).await else { continue };
            self.sibling(&maker, SIBLINGS[1]).await;
            let Some(decoy) = self.sibling(&maker, &format!("{} off", SIBLINGS[0])).await else { continue };
            let own = [catalog.made(&decoy), catalog.handles(&first)].concat();
            let is_about =
                |call: &Call| own.first().is_some_and(|decoy| catalog.handles(call).contains(decoy));
            let switches = catalog.switches.iter().filter(|(name, _)| catalog.vocabulary.is_switch_off(name));
            let switches = switches.filter_map(|(_, call)| catalog.retarget(call, &own)).filter(is_about);
            self.add(switches.collect::<Vec<_>>()).await;
        }
    }

    /// The read `call` about the copies.
    fn about_copies(&self, call: &Call) -> Option<Call> {
        let call = self.catalog.retarget(&self.renaming.apply(call), &self.own)?;
        let is_of_another = call.symbols().iter().any(|it| {
            self.people.symbols.contains_key(it)
                && self.catalog.cast.named_by(it) != Some(person(call.actor()))
        });
        Some(if is_of_another { self.people.apply(&call) } else { call })
    }

    fn is_paging(&self, parameter: &str) -> bool {
        self.catalog.vocabulary.is_offset(parameter) || self.catalog.vocabulary.is_page_number(parameter)
    }

    /// The links of the page that `call` got which lead to the same page with a further parameter.
    fn links_to_itself(&self, call: &Call, reply: &Reply) -> Vec<Call> {
        let (catalog, known) = (self.catalog, Known::on(self.bench, &self.setup));
        let steps = links(&reply.observation["body"])
            .filter_map(|link| known.step(&link, &call.0["as"], &catalog.vocabulary));
        let steps = steps.filter(|(_, loose)| loose.is_empty()).map(|(step, _)| step);
        let is_variant = |link: &Call| {
            let has =
                |name: &str| link.slots().iter().any(|slot| slot.is_under("query") && name == slot.name);
            let is_for_lists = link.slots().iter().any(|it| {
                has(&it.name) && (catalog.vocabulary.is_sort(&it.name) || self.is_paging(&it.name))
            });
            is_for_lists && link != call && link.looks_like_a_read(&catalog.vocabulary)
        };
        steps.filter(is_variant).collect()
    }

    async fn sweep(&mut self, harvest: &mut Harvest, random: &mut fastrand::Rng) -> Vec<Check> {
        let (catalog, mut checks, mut followed) = (self.catalog, Vec::new(), BTreeSet::new());
        for (name, call) in catalog.reads().filter(|(name, _)| catalog.is_chosen(name)) {
            let Some(call) = self.about_copies(call) else { continue };
            let reply = self.bench.send(&call).await;
            if is_unescaped(&reply) {
                harvest.note(Concern::Unescaped, name, "with marked text in the seed's things");
            }
            let is_about_copies = catalog.handles(&call).iter().any(|handle| self.own.contains(handle));
            if !reply.is_accepted
                || reply.is_crash()
                || !(shows_a_mark(&reply) || (is_about_copies && !reply.is_page()))
            {
                continue;
            }
            let challenge = if shows_a_mark(&reply) { Challenge::Text } else { Challenge::Rows };
            checks.push(Check::of([named(&call, challenge, name, "among more rows, with marked text")]));
            let mut variants = self.links_to_itself(&call, &reply);
            variants.retain(|link| {
                followed.insert(format!("{:?}{:?}", link.method().map(|it| &link.0[it]), link.0.get("query")))
            });
            random.shuffle(&mut variants);
            let mut variants: Vec<_> =
                variants.into_iter().take(MAX_LINKS).map(|it| (it, "in another order".to_owned())).collect();
            for slot in call
                .slots()
                .iter()
                .filter(|slot| catalog.vocabulary.is_search(&slot.name) && slot.value.is_string())
            {
                variants
                    .extend(SEARCHES.map(|text| (call.with(slot, text), format!("searching for {text}"))));
            }
            for (variant, manner) in variants {
                let reply = self.bench.send(&variant).await;
                checks.extend(
                    (reply.is_accepted && !reply.is_crash())
                        .then(|| Check::of([named(&variant, Challenge::Rows, name, &manner)])),
                );
            }
        }
        checks
    }

    /// Makes many of the sort of thing that most reads are about, and reads the lists that then have a second page.
    async fn overflow(&mut self) -> Vec<Check> {
        let catalog = self.catalog;
        let readers = |maker: &&Call| {
            let is_about =
                |read: &Call| read.symbols().iter().any(|it| maker.binds().any(|own| kind(own) == kind(it)));
            catalog.reads().filter(|(_, read)| is_about(read)).count()
        };
        let Some(maker) = self.makers.values().max_by_key(readers).cloned() else { return Vec::new() };
        for number in 0..MANY {
            self.sibling(&maker.lacking(&["bind"]), &format!("Row {}", letters(26 + number * 7 % MANY)))
                .await;
        }
        let mut checks = Vec::new();
        for (name, call) in catalog.reads().filter(|(name, _)| catalog.is_chosen(name)) {
            let Some(call) = self.about_copies(call) else { continue };
            let reply = self.bench.send(&call).await;
            let text = reply.text();
            let shown =
                (0..MANY).filter(|number| text.contains(&format!("Row {}", letters(26 + number)))).count();
            if !reply.is_accepted || shown == 0 || shown == MANY {
                continue;
            }
            let is_next =
                |link: &Call| link.slots().iter().any(|it| self.is_paging(&it.name) && it.text() != "1");
            let next = self.links_to_itself(&call, &reply).into_iter().find(is_next);
            let next = next.or_else(|| {
                call.adding("query", "page", 2).filter(|_| call.method().is_some() && !reply.is_page())
            });
            checks.push(Check::of([named(&call, Challenge::Rows, name, "with more rows than it shows")]));
            checks.extend(
                next.map(|next| Check::of([named(&next, Challenge::Rows, name, "on its second page")])),
            );
        }
        checks
    }
}

/// The tests that read a marked copy of the seed.
pub(super) async fn explore(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    seed: u64,
) -> Result<Harvest, AmplifyError> {
    let before = bench.state().await;
    let (setup, cleanup, renaming, people, own, makers) = Default::default();
    let (mut world, mut harvest) =
        (World { bench, catalog, setup, cleanup, renaming, people, own, makers }, Harvest::default());
    for step in &catalog.seed {
        world.copy(step).await;
    }
    let copies = world.setup.len();
    world.add_siblings().await;
    let with_siblings = world.setup.len();
    let checks = if copies > 0 {
        world.sweep(&mut harvest, &mut fastrand::Rng::with_seed(seed)).await
    } else {
        Vec::new()
    };
    let paged = world.overflow().await;
    let World { bench, setup, cleanup, .. } = world;
    bench.close(&cleanup).await;
    let leftovers = catalog.tolerated(&catalog.traces[..catalog.written]);
    bench.has_leaked(&before, &leftovers).await;
    let draft = |name: String, checks: &[Check], end: usize| Draft {
        name,
        group: GROUP.to_owned(),
        covers: Vec::new(),
        setup: vec![setup[..with_siblings].to_vec(), setup[with_siblings..end].to_vec()],
        checks: checks.to_vec(),
        cleanup: cleanup.clone(),
        leftovers: leftovers.clone(),
    };
    for (index, checks) in checks.chunks(MAX_READS).enumerate() {
        harvest.drafts.push(draft(
            format!("marked text and more rows, part {}", index + 1),
            checks,
            with_siblings,
        ));
    }
    harvest.drafts.push(draft("more rows than a page shows".to_owned(), &paged, setup.len()));
    Ok(harvest)
}
