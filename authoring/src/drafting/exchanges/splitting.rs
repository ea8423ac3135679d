//! Cutting one long journey into tests that need nothing of each other, so that a failure stops only its own.

use std::collections::HashMap;
use std::ops::Range;

use yardstick_suite::spec::StepSpec;
use yardstick_vocabulary::Vocabulary;

use super::provenance::is_a_read;
use super::replies::subject;
use super::traffic::{ActorExchange, Exchange};

/// A shorter text that a request wrote says nothing by showing up again.
const SHORTEST_MARK: usize = 3;

fn writes(vocabulary: &Vocabulary, exchange: &Exchange) -> bool {
    !["GET", "HEAD", "OPTIONS"].contains(&exchange.method.as_str())
        && !is_a_read(vocabulary, subject(exchange))
}

/// All that an exchange sent and got, as text to search.
fn content(exchange: &Exchange) -> String {
    let sent = exchange.fields().into_iter().map(|(_, value)| value);
    let got = exchange.response.as_ref().and_then(|response| response.text()).map(String::from);
    sent.chain([exchange.url.path().to_owned()]).chain(got).collect::<Vec<_>>().join("\n")
}

/// For each step, the last one that needs it: by a symbol, a cookie, a page's form, a stream, or a text that it wrote.
fn last_needs(vocabulary: &Vocabulary, steps: &[StepSpec], exchanges: &[ActorExchange]) -> Vec<usize> {
    let spelled: Vec<_> = steps.iter().map(StepSpec::to_yaml).collect();
    let contents: Vec<_> = exchanges.iter().map(|it| content(&it.exchange)).collect();
    let mut last: Vec<_> = (0..steps.len()).collect();
    let (mut cookies, mut pages) = (HashMap::new(), HashMap::new());
    for (index, (step, ActorExchange { exchange, actor })) in steps.iter().zip(exchanges).enumerate() {
        let mut needed: Vec<usize> = exchange
            .cookies_sent()
            .into_iter()
            .filter_map(|(name, _)| cookies.get(&(actor, name)).copied())
            .collect();
        needed.extend(pages.get(actor).filter(|_| step.to_value().get("submit").is_some()));
        needed.into_iter().for_each(|earlier| last[earlier] = last[earlier].max(index));
        cookies.extend(exchange.cookies_set().map(|(name, _)| ((actor, name), index)));
        if exchange.response.as_ref().is_some_and(|response| response.media().essence.contains("html")) {
            pages.insert(actor, index);
        }

        let uses =
            step.binds.iter().filter_map(|(symbol, _)| spelled.iter().rposition(|it| it.contains(symbol)));
        let marks = exchange.payload.fields().into_iter().map(|(_, text)| text).filter(|text| {
            writes(vocabulary, exchange)
                && text.len() >= SHORTEST_MARK
                && !contents[..index].iter().any(|earlier| earlier.contains(text))
        });
        let shows = marks.filter_map(|mark| contents.iter().rposition(|it| it.contains(&mark)));
        let is_same_stream = |it: &ActorExchange| exchange.turn.is_some() && it.exchange.url == exchange.url;
        last[index] =
            uses.chain(shows).chain(exchanges.iter().rposition(is_same_stream)).fold(index, usize::max);
    }
    last
}

/// The stretches of `steps` that become tests, in order. Reads stay with the write before them, which they may
/// read back. So does a change to a thing that the stretch did not make, whose effect nothing here can trace.
pub(super) fn split(
    vocabulary: &Vocabulary,
    steps: &[StepSpec],
    exchanges: &[ActorExchange],
) -> Vec<Range<usize>> {
    let (mut pieces, mut start, mut reach) = (Vec::<Range<usize>>::new(), 0, 0);
    for (index, last) in last_needs(vocabulary, steps, exchanges).into_iter().enumerate() {
        reach = reach.max(last);
        if reach == index {
            pieces.push(start..index + 1);
            start = index + 1;
        }
    }
    let first_write =
        |piece: &Range<usize>| piece.clone().find(|index| writes(vocabulary, &exchanges[*index].exchange));
    let mut tests = Vec::<Range<usize>>::new();
    for piece in pieces {
        let makes_its_own = first_write(&piece).is_some_and(|index| !steps[index].binds.is_empty());
        match tests.last_mut() {
            Some(test) if !makes_its_own || first_write(test).is_none() => test.end = piece.end,
            _ => tests.push(piece),
        }
    }
    tests
}
