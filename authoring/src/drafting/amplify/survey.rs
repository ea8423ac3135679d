//! Running the suite's tests, to learn them as plain requests.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;
use yardstick_probes::Response;

use super::cast::Cast;
use super::options::AmplifyError;
use super::trace::{Move, Sight, Trace};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::{Call, kind, person, reference};
use crate::drafting::trying::sources::bind_of;
use crate::drafting::trying::transcription::{Known, Loose};

/// How the names of the symbols begin that stand for what a browser took from a page.
pub(super) const FROM_A_PAGE: &str = "seen";

/// A test as steps that have not run yet.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub test: String,
    pub covers: Vec<String>,
    pub cues: Vec<Cue>,
    pub finally: Vec<Call>,
}

#[derive(Clone, Debug)]
pub(super) struct Cue {
    pub call: Call,
    /// For a request that was made from a page, the status that it must get. 0 stands for any success.
    pub status: Option<u16>,
}

impl From<Call> for Cue {
    fn from(call: Call) -> Self {
        Cue { call, status: None }
    }
}

pub(super) struct Surveyor<'a> {
    pub cast: &'a Cast,
    /// The texts by which a path may name a thing.
    pub names: &'a BTreeSet<String>,
}

/// Gives each of `loose` a symbol, which the latest of `cues` that got its value then binds. `responses` has what
/// they got, by their index. `None` if a value that must be bound came from none of them.
pub(super) fn bind_loose(
    (mut call, loose): (Call, Vec<Loose>),
    cues: &mut [Cue],
    responses: &[(usize, &Response)],
    known: &mut Known,
) -> Option<Call> {
    for Loose { slot, kind, is_certain } in loose {
        let (value, taken) = (slot.text(), cues.iter().flat_map(|cue| cue.call.binds()).count());
        let is_own =
            |(symbol, own): &&(String, String)| *own == value && symbol.starts_with(&format!("{kind}:"));
        if let Some((symbol, _)) = known.symbols.iter().find(is_own) {
            call = call.with(&slot, reference(symbol));
            continue;
        }
        let source =
            |(index, response): &(usize, &Response)| Some((*index, bind_of(response, &slot.name, &value)?));
        match responses.iter().rev().find_map(source) {
            Some((index, bind)) => {
                let symbol = format!("{kind}:{FROM_A_PAGE} {}", taken + 1);
                cues[index].call = cues[index].call.adding("bind", &symbol, bind)?;
                call = call.with(&slot, reference(&symbol));
                known.symbols.push((symbol, value));
            }
            None if is_certain => return None,
            None => {}
        }
    }
    Some(call)
}

impl Surveyor<'_> {
    /// Runs `script`. A flow and a form's submission run once more, as the plain requests that they sent.
    pub async fn trace(&self, bench: &mut Bench<'_>, script: &Script) -> Result<Trace, AmplifyError> {
        if script.cues.iter().all(|cue| !needs_transcribing(&cue.call)) {
            return Ok(self.walk(bench, script).await);
        }
        let before = bench.state().await;
        let script = Script { cues: self.transcribe(bench, script).await, ..script.clone() };
        bench.has_leaked(&before, &BTreeSet::new()).await;
        bench.freshen().await?;
        Ok(self.walk(bench, &script).await)
    }

    /// Runs `script`, and gives the plain requests that it sent.
    pub async fn transcribe(&self, bench: &mut Bench<'_>, script: &Script) -> Vec<Cue> {
        let (mut cues, mut responses) = (Vec::<Cue>::new(), Vec::<(usize, Response)>::new());
        let mut from_pages = Vec::new();
        'steps: for Cue { call, .. } in &script.cues {
            let mut known = Known::on(bench, cues.iter().map(|cue| &cue.call));
            known.symbols.splice(..0, from_pages.clone());
            let reply = bench.send(call).await;
            if !needs_transcribing(call) {
                responses.extend(reply.transcript.last().map(|it| (cues.len(), it.response.clone())));
                cues.push(call.clone().into());
            }
            let is_submission = call.0.contains_key("submit");
            for sent in reply.transcript.iter().filter(|_| needs_transcribing(call)) {
                let actor = self.sender(call, is_submission);
                let Some(step) = known.step(&sent.request, &actor, &bench.vocabulary) else { continue };
                let earlier: Vec<_> = responses.iter().map(|(index, response)| (*index, response)).collect();
                let count = known.symbols.len();
                let Some(mut plain) = bind_loose(step, &mut cues, &earlier, &mut known) else {
                    if sent.request.method == "GET" {
                        continue;
                    }
                    break 'steps;
                };
                from_pages.extend(known.symbols[count..].iter().cloned());
                plain = with_own_files(plain, script);
                let mut status = sent.response.status;
                if is_submission {
                    plain = with_own_values(plain, call);
                    status = reply.status;
                }
                responses.push((cues.len(), sent.response.clone()));
                cues.push(Cue { call: plain, status: Some(status) });
            }
            if reply.failed {
                break;
            }
        }
        bench.close(&script.finally).await;
        cues
    }

    /// Who sends the requests of `call` in a probe. That must be an identity which signs in without a browser.
    fn sender(&self, call: &Call, is_submission: bool) -> Value {
        let with_session = self.cast.identity_of(person(call.actor()), true).filter(|_| !is_submission);
        with_session.map_or_else(|| call.0.get("as").cloned().unwrap_or_default(), Value::from)
    }

    /// Runs a script of plain requests as far as it goes as it should.
    pub async fn walk(&self, bench: &mut Bench<'_>, script: &Script) -> Trace {
        let (before, mut moves) = (bench.state().await, Vec::<Move>::new());
        let mut state = bench.stored_state().await;
        for Cue { call, status } in &script.cues {
            let (mut call, reads) = (call.clone(), call.looks_like_a_read(&bench.vocabulary));
            let mut reply = None;
            // With the token of the login, no page has to be fetched first.
            let is_written = status.is_none() && has_a_bound_token(&call, bench);
            if let Some(shorter) =
                self.with_login_token(&call, bench).filter(|_| status.is_some() || is_written)
            {
                let tried = bench.send(&shorter).await;
                let has_changed = !bench.sees_stores() || bench.stored_state().await != state;
                let is_alike = status.filter(|it| *it != 0).map_or(has_changed, |it| it == tried.status);
                if tried.is_accepted && is_alike {
                    (call, reply) = (shorter, Some(tried));
                }
            }
            let mut reply = match reply {
                Some(reply) => reply,
                None => bench.send(&call).await,
            };
            if reply.failed || status.is_some_and(|status| status != 0 && status != reply.status) {
                tracing::debug!("{} ends at {}", script.test, serde_json::Value::from(call.0.clone()));
                if reads && call.binds().next().is_none() {
                    continue;
                }
                break;
            }
            let now = bench.stored_state().await;
            let changes = bench.changes(&std::mem::replace(&mut state, now), &state);
            reply.list_all_options();
            let sight = reply.transcript.pop().filter(|_| reply.is_accepted).map(|sent| {
                let known = Known::on(bench, moves.iter().map(|it| &it.call).chain([&call]));
                Rc::new(Sight { response: sent.response, body: reply.observation["body"].take(), known })
            });
            // Signing up leads to the login page, as a refusal does.
            let has_worked = !reads && reply.status < 400 && !changes.is_empty();
            let is_accepted =
                (reply.is_accepted || (has_worked && reply.status / 100 == 3)) && !reply.is_crash();
            let (operation, outcome) = (call.operation(self.names), reply.outcome);
            moves.push(Move { call, operation, is_accepted, outcome, is_write: !reads, changes, sight });
        }
        let finally = self.clean_up(bench, &script.finally).await;
        let after = bench.state().await;
        let leftovers = bench.changes(&before, &after);
        bench.is_dirty |= !leftovers.is_empty();
        drop_idle_binds(&mut moves, &finally);
        Trace { test: script.test.clone(), covers: script.covers.clone(), moves, finally, leftovers }
    }

    /// Runs the steps of `finally`, and gives them with the login's token wherever that works, and without the pages that
    /// then give nothing.
    async fn clean_up(&self, bench: &mut Bench<'_>, finally: &[Call]) -> Vec<Call> {
        let mut calls = Vec::new();
        for call in finally {
            if let Some(shorter) =
                self.with_login_token(call, bench).filter(|_| has_a_bound_token(call, bench))
            {
                let (reply, has_effect) = bench.watch(&shorter).await;
                if reply.is_accepted && has_effect != Some(false) {
                    calls.push(shorter);
                    continue;
                }
            }
            bench.send(call).await;
            calls.push(call.clone());
        }
        bench.close(&[]).await;
        let (needed, words): (BTreeSet<_>, _) =
            (calls.iter().flat_map(Call::symbols).collect(), &bench.vocabulary);
        let is_idle = |symbol: &String| words.is_csrf(kind(symbol)) && !needed.contains(symbol);
        calls.retain(|it| {
            !it.looks_like_a_read(words) || it.binds().next().is_none() || !it.binds().all(is_idle)
        });
        calls
    }

    /// `call` with the CSRF token that its identity's login binds, in place of one from a page.
    fn with_login_token(&self, call: &Call, bench: &Bench) -> Option<Call> {
        let token = reference(self.cast.token(call.actor())?);
        let tokens = call.slots().into_iter().filter(|slot| slot.is_token(&bench.vocabulary));
        Some(tokens.fold(call.clone(), |call, slot| call.with(&slot, token.as_str())))
            .filter(|new| new != call)
    }
}

/// Whether `call` sends a CSRF token that some step has bound.
pub(super) fn has_a_bound_token(call: &Call, bench: &Bench) -> bool {
    call.slots().iter().any(|slot| slot.is_token(&bench.vocabulary) && slot.symbol().is_some())
}

pub(super) fn needs_transcribing(call: &Call) -> bool {
    call.0.contains_key("as") && !call.is_request() && !call.holds_a_stream()
}

/// `plain`, with the values and options that the `submit` step `written` gave it.
fn with_own_values(mut plain: Call, written: &Call) -> Call {
    if let Some(Value::Object(own)) = written.0.get("form") {
        let key = plain.body_key().unwrap_or("query");
        if let Some(Value::Object(fields)) = plain.0.get_mut(key) {
            fields.extend(own.clone());
        }
    }
    plain.0.extend(
        ["follow", "bind"].iter().filter_map(|key| Some((key.to_string(), written.0.get(*key)?.clone()))),
    );
    plain
}

/// `plain`, with the files that `script` uploads. A browser does not show what it sends of them.
fn with_own_files(mut plain: Call, script: &Script) -> Call {
    let fields = plain.0.get_mut("multipart").and_then(Value::as_object_mut);
    for part in fields.into_iter().flat_map(|fields| fields.values_mut()) {
        let Some(name) = part.get("filename").and_then(Value::as_str) else { continue };
        let is_meant = |upload: &&Call| {
            let given = upload.0.get("filename").or(upload.0.get("file")).and_then(Value::as_str);
            upload.0.contains_key("upload") && given.is_some_and(|it| it.rsplit('/').next() == Some(name))
        };
        if let Some(upload) = script.cues.iter().map(|cue| &cue.call).find(is_meant) {
            let keys = ["file", "content", "filename", "type"];
            *part = keys.iter().filter_map(|key| Some((*key, upload.0.get(*key)?.clone()))).collect();
        }
    }
    plain
}

/// Takes out the binds from pages that no step turned out to need.
fn drop_idle_binds(moves: &mut [Move], finally: &[Call]) {
    let needed: BTreeSet<_> =
        moves.iter().map(|it| &it.call).chain(finally).flat_map(Call::symbols).collect();
    for Move { call, .. } in moves {
        if let Some(Value::Object(binds)) = call.0.get_mut("bind") {
            binds
                .retain(|symbol, _| needed.contains(symbol) || !symbol.contains(&format!(":{FROM_A_PAGE} ")));
            if binds.is_empty() {
                call.0.shift_remove("bind");
            }
        }
    }
}
