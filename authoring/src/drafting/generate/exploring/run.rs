//! One exploration, from the first page to the drafts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use yardstick_inventory::{AMPLIFIED_FOLDER, Inventory, Item, Kind, SpecSource};
use yardstick_runtime::{Runner, Target};
use yardstick_suite::{Suite, SuiteFiles, read_text};

use super::actors::{Actors, login_page};
use super::draft::Draft;
use super::explorer::{Explorer, Page};
use super::furnishing::Listed;
use super::graphql;
use super::offer::Offer;
use super::output::{arrange, files, removal_of};
use super::people::Identities;
use super::procedures::Procedure;
use crate::drafting::generate::drafts::{Drafts, Explored};
use crate::drafting::generate::error::GenerateError;
use crate::drafting::generate::files::{FLOWS_FILE, PROBES_DIR, SEED_FILE, is_users};
use crate::drafting::generate::hints::Hints;
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::variables::with_identities;

/// As how many identities a page about a thing is opened.
const MAX_USERS: usize = 4;
/// The parts of a time limit after which no more things are made, and no more writes are tried. Checking takes the rest.
const END_OF_MAKING: f32 = 0.3;
const END_OF_TRYING: f32 = 0.55;

/// The suite without what an earlier run drafted, and with the `drafts` from a spec. Also says whether it lacks a seed.
fn base(suite: &Suite, drafts: &Drafts) -> Result<(SuiteFiles, Suite, bool), GenerateError> {
    let is_drafted = |path: &str| !is_users(&suite.root.join(path));
    let mut files = SuiteFiles::on_disk(&suite.root);
    for path in Suite::files(&suite.root, "probes", &["yaml", "yml"]).unwrap_or_default() {
        if path.starts_with(AMPLIFIED_FOLDER) || (path.starts_with(PROBES_DIR) && is_drafted(&path)) {
            files.remove(&path);
        }
    }
    if is_drafted(FLOWS_FILE) {
        files.remove(FLOWS_FILE);
    }
    for (path, text) in &drafts.files {
        files.put_text(path, text);
    }
    let has_a_seed = !is_drafted(SEED_FILE)
        || suite.root.join("seed.yml").exists()
        || drafts.files.iter().any(|it| it.0 == SEED_FILE);
    let mut unseeded = files.clone();
    // A drafted seed stays as it is once other tests use its symbols.
    match unseeded.remove(SEED_FILE).load() {
        Ok(loaded) if !has_a_seed => Ok((unseeded, loaded, true)),
        _ => Ok((files.clone(), files.load().map_err(GenerateError::Invalid)?, false)),
    }
}

/// The items of `kind` that no reason excludes.
fn wanted(inventory: &Inventory, kind: Kind) -> impl Iterator<Item = &Item> {
    inventory
        .list(kind)
        .into_iter()
        .flat_map(|list| list.items.iter().filter(|item| list.excuse(item).is_none()))
}

impl Explorer<'_> {
    /// The operations of the API inventory, as `caller` would call them.
    async fn listed(&mut self, suite: &Suite, inventory: &Inventory, caller: &str) -> Vec<Procedure> {
        let (vocabulary, items) = (suite.vocabulary(), || wanted(inventory, Kind::Operation));
        let mut procedures: Vec<_> =
            items().filter_map(|item| Procedure::listed(item, caller, &vocabulary)).collect();
        if items().any(|item| item.id.starts_with("query ") || item.id.starts_with("mutation ")) {
            let saved = match inventory.list(Kind::Operation).and_then(|list| list.spec.as_ref()) {
                Some(SpecSource::File(file)) => {
                    read_text(&suite.root.join(file)).ok().and_then(|it| serde_json::from_str(&it).ok())
                }
                _ => None,
            };
            let asked = self
                .bench
                .send(&Call::default().having("graphql", graphql::INTROSPECTION).having("as", caller))
                .await;
            let schema =
                if asked.is_accepted { asked.observation["body"].clone() } else { saved.unwrap_or_default() };
            let fields = graphql::procedures(&schema, caller, &vocabulary).into_iter();
            procedures.extend(fields.filter(|field| items().any(|item| item.id == field.0.name)));
        }
        procedures
    }

    /// A draft for each page that opens. Of two that differ only in their things, the one about the seed's counts,
    /// since it needs no set-up.
    fn reads(&self) -> Vec<Draft> {
        let mut open: Vec<_> = self.pages.iter().filter(|page| page.is_open).collect();
        open.sort_by_cached_key(|page| {
            self.world.subject(&page.offer.address()).is_some() != self.world.is_seed
        });
        let mut keys = BTreeSet::new();
        let draft = |(number, page): (usize, &Page)| Draft {
            calls: vec![page.fullest.as_ref().unwrap_or(&page.offer.call).clone()],
            ..self.draft_for(&page.offer, number)
        };
        open.into_iter().filter(|page| keys.insert(&page.offer.key)).enumerate().map(draft).collect()
    }
}

/// Adds to `drafts` tests for what the pages of `target` offer, and for the operations of `inventory` that no spec
/// describes. It writes to `target`. After about `time_limit`, it ends with what it has reached.
pub async fn explore(
    suite: &Suite,
    inventory: &Inventory,
    hints: &Hints,
    target: &Target<'_>,
    time_limit: Option<Duration>,
    drafts: &mut Drafts,
    report: &mut dyn FnMut(Stage),
) -> Result<(), GenerateError> {
    let (base_files, base, lacks_a_seed) = base(suite, drafts)?;
    let environment = with_identities(&base, Runner::environment(&base, [&base.seed].into_iter())?)?;
    let mut explorer = Explorer::new(Bench::new(&base, target.clone(), environment), hints, report);
    explorer.world.is_seed = lacks_a_seed;
    explorer.bench.target.set_mail_sink(true);
    let outcome = Box::pin(work(&mut explorer, &base, &base_files, inventory, time_limit, drafts)).await;
    explorer.bench.leave().await;
    outcome
}

async fn work(
    explorer: &mut Explorer<'_>,
    suite: &Suite,
    base: &SuiteFiles,
    inventory: &Inventory,
    time_limit: Option<Duration>,
    drafts: &mut Drafts,
) -> Result<(), GenerateError> {
    let (start, identities) = (Instant::now(), Identities::of(suite));
    let deadline = |share| time_limit.and_then(|limit| start.checked_add(limit.mul_f32(share)));
    let (mut actors, vocabulary) = (Actors::of(suite, &identities), suite.vocabulary());
    let noise = explorer.bench.idle_changes(&actors.users, &suite.config.target.ready_path).await?;
    explorer.bench.add_noise(&noise);
    let has_a_spec = drafts.probes > 0;
    let mut procedures =
        if has_a_spec { Vec::new() } else { explorer.listed(suite, inventory, &actors.callers[0]).await };
    explorer.choose_a_caller(&mut procedures, &mut actors).await;
    let users = actors.users;
    explorer.users = users.iter().filter(|user| *user != "anonymous").take(MAX_USERS).cloned().collect();
    let starts = users
        .iter()
        .flat_map(|user| ["/", &suite.config.target.ready_path].map(|path| (user.as_str(), path)));
    let login =
        login_page(suite).filter(|path| !["/", &suite.config.target.ready_path].contains(&path.as_str()));
    for (user, path) in starts.chain(login.as_deref().map(|path| ("anonymous", path))) {
        let start = Procedure::listed(&Item::new(path, "", ""), user, &vocabulary);
        let key = format!("{path} as {user}");
        start.into_iter().for_each(|Procedure(offer)| explorer.queue(Offer { key: key.clone(), ..offer }));
    }
    explorer.taken.entry("GET / ".to_owned()).or_default().has_shared = true;
    explorer.learn_noise_of_calls(&procedures).await;
    let journey = |item: &Item| {
        let user = users.iter().find(|user| item.identities.contains(user)).unwrap_or(&users[0]);
        Procedure::listed(item, user, &vocabulary).filter(|_| item.id.starts_with('/'))
    };
    let journeys: Vec<_> = wanted(inventory, Kind::Journey).filter_map(journey).collect();

    explorer.deadline = deadline(END_OF_MAKING);
    let made = explorer.furnish(Listed { procedures: &procedures, journeys: &journeys }).await?;
    explorer.deadline = deadline(END_OF_TRYING);
    let people =
        if explorer.world.is_seed { explorer.make_people(&made, &identities).await? } else { String::new() };
    explorer.find_accounts(&identities.given).await;
    let (count, end) = (explorer.pages.len(), explorer.halve_the_time());
    let mut tests = explorer.run_scripts().await;
    explorer.crawl(count).await?;
    explorer.deadline = end;
    let writes = explorer.try_writes(&made).await?;
    explorer.seed_the_chains().await?;
    tests.extend(explorer.reads().into_iter().chain(writes));
    arrange(&mut tests);
    explorer.leave_out_what_counts_seconds(&mut tests).await?;
    explorer.run_all(&mut tests).await?;

    let (default, stays) = (&suite.config.default_actor.name, !explorer.bench.target.renews());
    if stays {
        explorer.bench.close(&removal_of(&explorer.world)).await;
    } else if !tests.is_empty() {
        explorer.rehearse(&mut tests, base, default).await?;
    }
    let files = files(&explorer.world, &tests, default, stays).map_err(GenerateError::invalid)?;
    let seeded =
        explorer.world.things.iter().filter(|_| explorer.world.is_seed).filter_map(|it| it.maker.clone());
    let unread = tests.iter().filter(|it| {
        it.is_write
            && it.read_backs.is_empty()
            && it.calls.last().is_some_and(|call| call.method() != Some("get"))
    });
    let explored = Explored {
        reached: tests.iter().map(|test| test.operation.clone()).chain(seeded).collect(),
        left_out: std::mem::take(&mut explorer.left_out),
        errors: std::mem::take(&mut explorer.errors),
        unread: unread.filter(|it| !it.is_flow()).map(|test| test.name.clone()).collect(),
        pages: tests.iter().filter(|test| !test.is_write).count(),
        writes: tests.iter().filter(|test| test.is_write).count(),
        in_snapshot: tests.iter().filter(|test| test.is_in_snapshot).count(),
        identities: people,
        is_cut_short: explorer.is_cut_short,
    };
    drafts.add(inventory, files, explored, has_a_spec)
}
