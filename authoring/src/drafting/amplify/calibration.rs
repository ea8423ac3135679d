//! Sending an operation as its test does, to learn what it does and which reads show that.

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::control::Control;
use super::options::AmplifyError;
use super::spans::postponed;
use super::texts::is_file_name;
use super::trial::Trial;
use crate::drafting::trying::call::{Call, person};
use crate::drafting::trying::reply::Reply;

/// How many reads are looked at for one that shows an operation's effect, and how many more for each table that it
/// changes.
const MAX_CANDIDATES: usize = 10;
const CANDIDATES_FOR_A_TABLE: usize = 2;
/// How many further reads that show its effect are kept.
const MAX_WITNESSES: usize = 3;
/// A table or a further read that is longer, as JSON, is not read back.
const MAX_READ_BACK: usize = 8_000;

impl Trial<'_, '_, '_> {
    /// Sends the operation as it is, to learn its [`Control`]. False if it does not work here.
    pub async fn calibrate(&mut self) -> Result<bool, AmplifyError> {
        let (subject, catalog) = (self.subject, self.set.catalog);
        if !self.set.raise(false).await? {
            return Ok(false);
        }
        let own: Vec<_> =
            catalog.handles(&subject.call).into_iter().rev().chain(self.set.scene.own(catalog)).collect();
        let mut earlier = Vec::new();
        for call in if subject.is_write { self.candidates(&own) } else { Vec::new() } {
            earlier.push((self.set.send(&call).await, call));
        }
        let reply = self.set.send(&subject.call).await;
        let works = reply.is_accepted || (!reply.failed && reply.outcome == subject.outcome);
        let (digest, gist, is_page) = (reply.digest(), reply.gist(), reply.is_page());
        self.control = Control {
            digest,
            gist,
            is_page,
            outcome: reply.outcome,
            is_contained: true,
            ..Control::default()
        };
        if !subject.is_write || !works {
            return Ok(works);
        }
        self.set.is_touched = true;
        for finder in &subject.finders {
            self.set.send(finder).await;
        }
        self.set.pending.extend(subject.undo.iter().rev().cloned());
        self.choose_reads(earlier, &own).await;
        self.find_an_onlooker().await;
        for table in &subject.tables {
            let reply = self.set.send(table).await;
            self.control
                .tables
                .extend((!reply.failed && reply.text().len() <= MAX_READ_BACK).then(|| table.clone()));
        }
        self.repeat().await;
        self.drop_reads_that_follow_the_clock().await;
        self.control.is_contained = self.set.strike().await;
        Ok(true)
    }

    /// The reads about `own` that may show the operation's effect.
    fn candidates(&self, own: &[String]) -> Vec<Call> {
        let (subject, catalog) = (self.subject, self.set.catalog);
        let is_usable =
            |call: &&Call| call.symbols().iter().all(|it| own.contains(it) || catalog.is_global(call, it));
        let near = |name: &str| catalog.reads_near(name, own).into_iter().map(|(_, call)| call);
        let written = subject.reads.iter().chain(&subject.form_page).filter(is_usable).cloned();
        let by_table = subject.changed.iter().flat_map(|table| {
            near(table).filter(|call| !catalog.cast.has_login(call.actor())).take(CANDIDATES_FOR_A_TABLE)
        });
        let mut candidates = Vec::new();
        for call in written.chain(near(&subject.name)).take(MAX_CANDIDATES).chain(by_table) {
            candidates.extend((!candidates.contains(&call)).then_some(call));
        }
        candidates
    }

    /// Picks the reads that show most of what was sent, at the least cost.
    async fn choose_reads(&mut self, earlier: Vec<(Reply, Call)>, own: &[String]) {
        let (subject, catalog) = (self.subject, self.set.catalog);
        let slots = subject.call.slots();
        // A page that only begins or ceases to open says less than one that `opens_alike` and shows something else.
        let merit = |call: &Call, reply: &Reply, opens_alike: bool| {
            let text = reply.text();
            let shown = slots.iter().filter(|it| {
                it.is_in_body()
                    && (text.contains(&format!("\"{}\"", it.name))
                        || (it.text().len() > 3 && text.contains(&it.text())))
            });
            (
                call.is_request(),
                !reply.is_page() && text.len() <= MAX_READ_BACK,
                shown.count(),
                opens_alike,
                std::cmp::Reverse(text.len() / 2000),
            )
        };
        let (mut best, mut witnesses) = (None, Vec::new());
        for (before, call) in earlier.into_iter().filter(|(before, _)| before.status < 400 && !before.failed)
        {
            let after = self.set.send(&call).await;
            let is_its_form = Some(&call) == subject.form_page.as_ref();
            if is_its_form && after.is_accepted && shows_values(&after, &subject.call) {
                self.control.editor = Some(call.clone());
            }
            if after.digest() == before.digest() || after.is_crash() || !self.settles(&call, &after).await {
                continue;
            }
            let opens_alike = before.status == after.status;
            let merit = merit(&call, &after, opens_alike).max(merit(&call, &before, opens_alike));
            witnesses.extend((merit.0 && merit.1).then(|| call.clone()));
            if best.is_none_or(|best| merit > best) {
                (best, self.control.watcher) = (Some(merit), Some(call));
            }
        }
        witnesses.retain(|call| Some(call) != self.control.watcher.as_ref());
        self.control.witnesses = witnesses.into_iter().rev().take(MAX_WITNESSES).collect();
        self.control.watcher = self.control.watcher.take().or_else(|| self.control.editor.clone());

        let made: Vec<_> = subject.binds().cloned().collect();
        let viewers = catalog.reads_near(&subject.name, &[made.clone(), own.to_vec()].concat());
        let is_viewer = |call: &Call| call.symbols().iter().any(|it| made.contains(it));
        for call in viewers.into_iter().map(|(_, call)| call).filter(is_viewer).take(MAX_CANDIDATES / 2) {
            let reply = self.set.send(&call).await;
            let merit = merit(&call, &reply, true);
            if reply.is_accepted && best.is_none_or(|best| merit > best) {
                (best, self.control.viewer) = (Some(merit), Some(call));
            }
        }
    }

    /// Whether the read `call`, which gave `reply`, stops changing by itself. Its first reply may have a message more.
    async fn settles(&mut self, call: &Call, reply: &Reply) -> bool {
        let second = self.set.send(call).await.digest();
        second == reply.digest() || second == self.set.send(call).await.digest()
    }

    /// Finds a read by which somebody else may see what the operation has made or changed.
    async fn find_an_onlooker(&mut self) {
        let (catalog, subject) = (self.set.catalog, self.subject);
        let own: Vec<_> =
            subject.call.binds().cloned().chain(catalog.innermost_first(&subject.call)).collect();
        let is_about_it =
            |read: &Call| own.first().is_some_and(|thing| catalog.handles(read).contains(thing));
        let reads = catalog.reads_near(&subject.name, &own).into_iter().map(|(_, read)| read);
        let reads = self.control.watcher.clone().into_iter().chain(reads);
        for read in
            reads.filter(|it| subject.call.body_key().is_some() && is_about_it(it)).take(MAX_WITNESSES)
        {
            let others = catalog.people.iter().rev().filter(|name| *name != person(subject.call.actor()));
            for other in others.filter_map(|name| catalog.cast.counterpart(read.actor(), name)) {
                let read = read.having("as", other);
                if self.set.send(&read).await.is_accepted {
                    self.control.onlooker = Some(read);
                    return;
                }
            }
        }
    }

    /// Finds out whether the operation works again, as it is, under a new name or on other days.
    async fn repeat(&mut self) {
        let again = Attempt::new(Challenge::State, "again", self.subject.call.clone());
        self.control.is_single = true;
        // An app may store a file under a digest of its name and the second, which two attempts would share by chance.
        let names_a_file = self.subject.names.iter().any(|name| is_file_name(name));
        let has_dates = postponed(&again.call, 1) != again.call;
        let ways = [(false, false), (true, false), (false, true), (true, true)].into_iter();
        let is_possible = |(names, dates): &(bool, bool)| {
            (if *names { !self.subject.names.is_empty() } else { !names_a_file }) && (has_dates || !dates)
        };
        if self.set.catalog.is_delete(&again.call) {
            return;
        }
        for way in ways.filter(is_possible).collect::<Vec<_>>() {
            (self.control.needs_new_names, self.control.needs_new_dates) = way;
            let Some(tried) = self.make(&again).await.filter(|it| self.is_success(&it.reply)) else {
                continue;
            };
            self.control.takes_a_repeat = true;
            if tried.has_effect
                || self.subject.names.is_empty()
                || self.control.editor.is_some()
                || self.set.catalog.is_update(&self.subject.call)
            {
                self.control.is_single = false;
                return;
            }
        }
        (self.control.needs_new_names, self.control.needs_new_dates) = (false, false);
        self.control.is_single =
            !self.control.takes_a_repeat || self.subject.names.is_empty() || !self.subject.undo.is_empty();
    }
}

/// Whether a form of `page` holds something in each field that `call` has filled, as one for editing does and one for
/// adding does not.
fn shows_values(page: &Reply, call: &Call) -> bool {
    let texts: Vec<_> = call
        .slots()
        .into_iter()
        .filter(|it| it.is_in_body() && it.is_literal() && !it.text().is_empty())
        .collect();
    let holds = |form: &serde_json::Value| {
        let known: Vec<_> = texts.iter().filter_map(|it| form["fields"].get(&it.name)?.as_str()).collect();
        !known.is_empty() && known.iter().all(|shown| !shown.is_empty())
    };
    page.observation["body"]["forms"].as_array().into_iter().flatten().any(holds)
}
