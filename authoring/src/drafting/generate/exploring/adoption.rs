//! Turning a lead into a step, whose ids and tokens are symbols.

use serde_json::{Value, json};
use yardstick_probes::Response;

use super::explorer::Explorer;
use super::forms::one_or_many;
use super::labels::{has_label, labels_in};
use super::leads::Lead;
use super::world::Thing;
use crate::drafting::trying::call::{Call, kind, reference};
use crate::drafting::trying::sources::{bind_of, bind_of_new};
use crate::drafting::trying::transcription::{DISTINCT, Known, Loose};

/// A reply, and how it was come by.
pub(super) struct Source<'r> {
    /// The steps so far. The last got the reply.
    pub trail: Vec<Call>,
    pub response: &'r Response,
    /// The model of its body.
    pub body: &'r Value,
    pub referrer: Option<Call>,
    /// How many writes are among those steps. Only where there is none is the instance as the world has it.
    pub depth: usize,
}

/// Whether a value of this kind holds only for one page or session.
pub(super) fn is_fleeting(kind: &str) -> bool {
    ["csrf", "token", "time"].contains(&kind)
}

impl Explorer<'_> {
    /// The ids that have a symbol now, each with its value.
    pub fn known(&self) -> Known {
        let mut known = Known::on(&self.bench, []);
        known.symbols.retain(|(symbol, _)| {
            let is_a_things = self.world.things.iter().any(|thing| thing.symbol.as_ref() == Some(symbol));
            is_a_things || (!has_label(symbol) && !self.bench.vocabulary.is_csrf(kind(symbol)))
        });
        let locals = self.locals.iter().filter(|symbol| !is_fleeting(kind(symbol)));
        known.symbols.extend(locals.filter_map(|symbol| Some((symbol.clone(), self.bench.value(symbol)?))));
        known
    }

    /// `lead` as a step of `actor`, and its values that have no symbol yet. A short id counts as known only under the
    /// same kind, since on a fresh instance every table has a row 1.
    pub fn transcribe(&self, lead: &Lead, actor: &Value, known: &Known) -> Option<(Call, Vec<Loose>)> {
        let mut distinct = known.clone();
        distinct.symbols.retain(|(_, value)| value.len() >= DISTINCT);
        let (mut call, mut loose) = distinct.step(&lead.request, actor, &self.bench.vocabulary)?;
        loose.retain(|Loose { slot, kind: own, .. }| {
            let is_its = |(symbol, value): &&(String, String)| *value == slot.text() && kind(symbol) == own;
            let symbol = known.symbols.iter().rfind(is_its);
            symbol.inspect(|(symbol, _)| call = call.with(slot, reference(symbol))).is_none()
        });
        Some((call, loose))
    }

    /// A bind for the `token` that the link of `lead` has under a name, which goes by the ids that `call` has too. A
    /// token may hold for one row only, and other rows may come before it.
    fn bind_in_link(
        &self,
        lead: &Lead,
        call: &Call,
        source: &Source,
        (name, token): (&str, &str),
    ) -> Option<Value> {
        let is_settled =
            |symbol: &String| source.trail.last().is_some_and(|page| page.binds().all(|it| it != symbol));
        let symbols = Some(call.symbols()).filter(|all| !all.is_empty() && all.iter().all(is_settled))?;
        let ids: Vec<_> = symbols
            .iter()
            .filter_map(|symbol| Some((self.bench.value(symbol)?, reference(symbol))))
            .collect();
        let (start, end) = lead.address(&self.bench.origin())?.split_once(&format!("{name}={token}"))?;
        let links = one_or_many(&source.body["links"]).iter().filter_map(|link| link["url"].as_str());
        let alike: Vec<_> = links.filter(|url| url.contains(start) && url.ends_with(end)).collect();
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || alike.is_empty() || alike.iter().any(|url| !url.contains(token)) {
            return None;
        }
        let general = |word: &str| match ids
            .iter()
            .find(|(id, _)| id == word || (id.len() >= DISTINCT && word.contains(id)))
        {
            Some((id, reference)) => word.replace(id, reference),
            None => word.to_owned(),
        };
        let pattern = |text: &str| {
            text.split(|c: char| !c.is_ascii_alphanumeric()).map(general).collect::<Vec<_>>().join(".")
        };
        let path = format!("$.links[?match(@.url, '.*{}{name}=[^&]*{}')].url", pattern(start), pattern(end));
        Some(json!({"path": path, "regex": format!("{name}=([^&#]+)")}))
    }

    /// Gives the id `value` of a row of `table` to the thing that was made there with no page to show its id, if
    /// `source` has it beside that thing's label, as a queue for moderation does. Gives its symbol.
    fn claim(&mut self, kind: &str, value: &str, table: String, source: &Source) -> Option<String> {
        let page = source.trail.last().filter(|_| source.depth == 0)?.bare();
        let its_bind = |(at, thing): (usize, &Thing)| {
            let lineage = self.world.lineage([thing.label.clone()].into());
            let can_look = labels_in([&page]).iter().all(|label| lineage.iter().any(|it| it.label == *label));
            let is_open = thing.symbol.is_none() && !thing.is_relation && thing.tables.contains(&table);
            let bind = (is_open && can_look && has_label(&thing.label))
                .then(|| bind_of_new(source.response, value, &thing.label))??;
            bind.to_string().contains(&thing.label).then_some((at, bind))
        };
        let (at, bind) = self.world.things.iter().enumerate().find_map(its_bind)?;
        let thing = &mut self.world.things[at];
        let symbol = format!("{kind}:{}", thing.label);
        thing.calls.push(page.adding("bind", &symbol, bind)?);
        (thing.symbol, thing.sort, thing.can_be_copied) = (Some(symbol.clone()), table, true);
        self.bench.define(&symbol, value.into());
        Some(symbol)
    }

    /// `lead` as a step. Its new ids become things of the world where `source` allows, and all else that it takes
    /// from its page is bound by the last step of the trail.
    pub fn adopt(&mut self, lead: &Lead, source: &mut Source) -> Option<Call> {
        let page = source.trail.last()?.clone();
        let (mut call, mut loose) = self.transcribe(lead, &page.0["as"], &self.known())?;
        // A token is found by the ids beside it.
        loose.sort_by_key(|it| is_fleeting(&it.kind));
        let mut bound = Vec::<(String, String)>::new();
        for Loose { slot, kind, is_certain } in loose {
            let value = slot.text();
            let table = value.parse().ok().and_then(|id| self.bench.palette.table_of(id));
            if table.is_some_and(|table| self.bench.is_noisy_table(table)) {
                return None;
            }
            let kind = self.world.kind_for(kind, table);
            if let Some((symbol, _)) =
                bound.iter().find(|(it, own)| *own == value && it.starts_with(&format!("{kind}:")))
            {
                call = call.with(&slot, reference(symbol));
                continue;
            }
            if let Some(symbol) =
                table.map(str::to_owned).and_then(|it| self.claim(&kind, &value, it, source))
            {
                call = call.with(&slot, reference(&symbol));
                bound.push((symbol, value));
                continue;
            }
            let by_link = || {
                self.bind_in_link(lead, &call, source, (&slot.name, &value)).filter(|_| is_fleeting(&kind))
            };
            let Some(bind) = by_link().or_else(|| bind_of(source.response, &slot.name, &value)) else {
                if is_certain {
                    return None;
                }
                continue;
            };
            let label = self.world.new_label();
            let symbol = format!("{kind}:{label}");
            if source.depth == 0 && !is_fleeting(&kind) {
                let can_be_copied = self.world.subject([&page]).is_some();
                let calls = vec![page.bare().adding("bind", &symbol, bind)?];
                self.world.things.push(Thing {
                    label,
                    calls,
                    symbol: Some(symbol.clone()),
                    can_be_copied,
                    ..Thing::default()
                });
            } else {
                let last = source.trail.last_mut()?;
                *last = last.adding("bind", &symbol, bind)?;
            }
            self.bench.define(&symbol, value.clone().into());
            call = call.with(&slot, reference(&symbol));
            bound.push((symbol, value));
        }
        Some(call)
    }

    /// The ids in the address of `lead` that have no symbol, each after its kind.
    pub fn loose_ids(&self, lead: &Lead, known: &Known) -> Vec<(String, String)> {
        let loose = self.transcribe(&Lead::link(lead.request.url.clone(), ""), &Value::Null, known);
        let ids = loose.into_iter().flat_map(|(_, loose)| loose).filter(|it| !is_fleeting(&it.kind));
        ids.map(|it| (it.kind, it.slot.text())).collect()
    }
}
