//! Running one step of any kind: preparing it, repeating it, binding from it, and walking its list.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use yardstick_golden::value::{KIND_KEY, insert_keeping_duplicates};
use yardstick_probes::Reader;
use yardstick_suite::{Action, Actor, Bind, Each, FurtherAction, Piece, Source, Step};

use crate::binding::{Reply, is_something, query, select, select_one};
use crate::{Failure, Runner, Sent, StepRun};

/// How long `until` polls, unless the step has a `timeout`.
const POLL_LIMIT: Duration = Duration::from_secs(10);

fn sends_a_date(step: &Step) -> bool {
    step.texts().iter().flat_map(|text| &text.pieces).any(|piece| matches!(piece, Piece::Date(_)))
}

/// The `kind` of a frozen step's observation: the one that its body was read as, or else its boundary's.
fn kind_of(step: &Step, observation: &Value) -> Value {
    let of_boundary = match step.action {
        _ if step.queued().is_some() => "messages",
        _ if matches!(step.further(), Some(FurtherAction::Files(_))) => "files",
        Action::Request(_) | Action::Reply(_) => "empty",
        Action::Browser(_) => "page",
        Action::Query { .. } => "rows",
        Action::Received(_) => "messages",
        Action::Command(_) => "output",
    };
    observation.get(KIND_KEY).cloned().unwrap_or(of_boundary.into())
}

impl Runner<'_> {
    /// Runs `step` as `actor`, and says whether the target accepted it. What it observed and bound goes into
    /// `run` even if it then fails.
    pub(crate) async fn perform(
        &mut self,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<bool, Failure> {
        self.prepare(step, actor, run).await?;
        tracing::debug!("step {} ({})", self.secrets().hide_for_log(&step.label), step.at);
        self.context.prepare_codes(step, actor).await?;
        if !self.context.instance.clock.is_known() && sends_a_date(step) {
            self.context.learn_the_clock().await;
        }
        if self.context.is_recording {
            let values = self.context.values(actor);
            let sent = |(name, text)| Some(Sent { value: values.text(&text).ok()?, name, text });
            run.sent.extend(step.named_values().into_iter().filter_map(sent));
        }

        self.context.prepare_pages(step, actor);
        self.context.prepare_sifting(step, actor);
        let polled = self.poll(step, actor, run).await;
        self.boundaries.mailbox.note_step(&self.context, step);
        // With its broker gone, the app may answer anything.
        self.context.instance.sinks.queues.check_watches()?;
        let mut reply = polled?;
        let mut outcome = match reply.shortfall.take() {
            Some(failure) => Err(failure),
            None => self.bind(step, actor, &reply, run),
        };
        self.context.note_made(run);
        let summary = (outcome.is_err() && self.context.pages.sifting.is_some()).then(|| reply.summary());
        if outcome.is_ok() && (step.pages.is_some() || step.each.is_some()) {
            outcome = Box::pin(self.walk(step, actor, &mut reply, run)).await;
        }

        run.sifted = self.context.sift(&mut reply);
        if let (Some(whole), Err(Failure::Target { actual, .. })) = (summary, &mut outcome) {
            *actual = actual.replace(&whole, &reply.summary());
        }

        if step.is_frozen() && self.context.reader != Reader::Format1 {
            reply.observation[KIND_KEY] = kind_of(step, &reply.observation);
        }

        let accepted = !reply.is_refusal();
        if self.has_to_settle(step, actor) {
            reply.settle(&self.context);
            for (_, value, place) in &mut run.bound {
                place.take_if(|place| place.get(&reply.observation) != Some(value));
            }
        }
        if let Some(kept) = &mut run.hook.reply {
            **kept = reply.clone();
        }
        run.observation = Some(reply.observation.into());
        if let Some(response) = reply.response {
            self.boundaries.http.keep_page(actor, response);
        }
        outcome.map(|()| accepted)
    }

    /// Whether the observation of `step` is one that settling can change, and that is frozen or compared.
    fn has_to_settle(&self, step: &Step, actor: &Actor) -> bool {
        let is_plain_data = matches!(step.action, Action::Query { .. } | Action::Command(_));
        self.context.is_judged && step.is_frozen() && !is_plain_data && !self.context.is_signing_in(actor)
    }

    /// Drives `step` once, or until its `until` holds or its time is up.
    async fn poll(&mut self, step: &Step, actor: &Actor, run: &mut StepRun) -> Result<Reply, Failure> {
        let (began, limit) = (Instant::now(), run.hook.wait(step.timeout.unwrap_or(POLL_LIMIT)));
        loop {
            let mut reply = match run.hook.stand_in.take() {
                Some(study) => Box::pin(self.play_back(&study, step, actor, run)).await?,
                None => self.boundaries.drive(&mut self.context, step, actor, run).await?,
            };
            let Some(until) = &step.until else { return Ok(reply) };
            let path = query(&until.path, &self.context.values(actor))?;
            let holds = |reply: &Reply| path.select(reply.body()).into_iter().any(is_something);
            if holds(&reply) || self.context.with_old_keys(step, &reply).is_some_and(|it| holds(&it)) {
                return Ok(reply);
            }
            if began.elapsed() >= limit {
                let expected = format!("{} to match within {limit:?}", until.path.source);
                reply.shortfall = Some(Failure::target(expected, reply.summary()));
                return Ok(reply);
            }
            let pause = (began.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(250));
            tokio::time::sleep(pause).await;
        }
    }

    /// Binds all that can be bound, and fails with the first that cannot.
    fn bind(&mut self, step: &Step, actor: &Actor, reply: &Reply, run: &mut StepRun) -> Result<(), Failure> {
        let mut result = Ok(());
        for bind in &step.binds {
            let mut select = |bind: &Bind, reply: &Reply| {
                select_one(bind, reply, self.boundaries.http.jar(actor), &self.context.values(actor))
            };
            let mut selected = select(bind, reply).or_else(|failure| {
                let moved = self.context.with_old_keys(step, reply).and_then(|it| select(bind, &it).ok());
                moved.map(|(value, _)| (value, None)).ok_or(failure)
            });
            if let (Err(_), Source::Field(name), false) = (&selected, &bind.source, self.context.is_recording)
                && let Some(own) = reply.csrf_field_for(name, self.context.instance.secrets.vocabulary())
            {
                selected = select(&Bind { source: Source::Field(own.clone()), ..bind.clone() }, reply);
                self.context.instance.csrf_fields.insert(name.clone(), own);
            }
            match selected {
                Ok((value, place)) => {
                    self.context.bind(&bind.symbol, &value, actor);
                    run.bound.push((bind.symbol.clone(), value, place));
                }
                Err(failure) => result = result.and(Err(failure)),
            }
        }
        result
    }

    /// Adds a list's further pages, and the reads for each of its items, to the step's own observation as
    /// `pages` and `each`. There they are aligned like any list.
    async fn walk(
        &mut self,
        step: &Step,
        actor: &Actor,
        first: &mut Reply,
        run: &mut StepRun,
    ) -> Result<(), Failure> {
        let mut further = self.boundaries.http.further_pages(&mut self.context, step, first, actor).await?;
        if let Some(each) = &step.each {
            let mut items = Vec::new();
            for page in [&*first].into_iter().chain(&further) {
                let moved = self.context.with_old_keys(step, page);
                items.extend(self.read_each(each, moved.as_ref().unwrap_or(page), actor, run).await?);
            }
            first.observation["each"] = items.into();
            self.context.prepare_sifting(step, actor);
        }
        if step.pages.is_some() {
            further.iter_mut().for_each(|page| _ = self.context.sift(page));
            if self.has_to_settle(step, actor) {
                further.iter_mut().for_each(|page| page.settle(&self.context));
            }
            first.observation["pages"] = further.into_iter().map(|page| page.observation).collect();
        }
        Ok(())
    }

    /// For each item of `page`, an object with the observation of each read under its label.
    async fn read_each(
        &mut self,
        each: &Each,
        page: &Reply,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Vec<Value>, Failure> {
        let (jar, values) = (&*self.boundaries.http.jar(actor), self.context.values(actor));
        let columns: Vec<_> =
            each.binds.iter().map(|bind| select(bind, page, jar, &values)).collect::<Result<_, _>>()?;
        let count = columns.first().map_or(0, Vec::len);
        if columns.iter().any(|column| column.len() != count) {
            return Err(Failure::target("as many values for each of `each`'s binds", page.summary()));
        }
        let mut items = Vec::new();
        for item in 0..count {
            for (bind, column) in each.binds.iter().zip(&columns) {
                self.context.bind(&bind.symbol, &column[item].0, actor);
            }
            let mut reads = Map::new();
            for step in &each.steps {
                let mut own = StepRun::default();
                self.perform(step, &step.actor, &mut own).await?;
                run.sent.append(&mut own.sent);
                run.unordered |= own.unordered;
                insert_keeping_duplicates(&mut reads, step.label.replace("${", "{"), own.take_observation());
            }
            items.push(reads.into());
        }
        Ok(items)
    }
}

/// How the target refused a step, in words.
pub(crate) fn refusal(run: &StepRun) -> String {
    let observation = run.observation.as_deref().cloned().unwrap_or_default();
    format!("status {} with {}", observation["status"].clone(), Reply::of(observation).summary())
}
