//! Drafting a flow that opens each journey's page. This needs no target.

use serde_json::{Map, Value};
use yardstick_golden::Symbol;
use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_suite::Suite;
use yardstick_suite::spec::{ActorSpec, GestureSpec, Template, TestSpec};
use yardstick_vocabulary::{Vocabulary, is_plural, words};

use crate::drafting::related::uncovered;

/// The symbol for the parameter that follows the segments `before`, on a page with this `title`.
fn fitting_symbol<'s>(
    vocabulary: &Vocabulary,
    symbols: &[&'s Symbol],
    before: &[&str],
    parameter: &str,
    title: &str,
) -> Option<&'s Symbol> {
    let of_kind = |segment: &&str| {
        let kind = vocabulary.subject(segment)?;
        symbols.iter().copied().find(|symbol| vocabulary.means(&kind, symbol.kind()))
    };
    let named = symbols.iter().copied().find(|symbol| parameter == format!("{{{symbol}}}"));
    let route: Vec<_> =
        before.iter().copied().rev().take_while(|it| !it.is_empty() && !it.contains('{')).collect();
    // `/tasks/7` is a task, but `/export/tasks/7` may be the tasks of something else.
    let nearest = route.first().filter(|nearest| route.len() == 1 || !is_plural(nearest));
    let is_in_title = |symbol: &&Symbol| {
        let name = symbol.as_str().split_once(':').map(|(_, name)| words(name)).unwrap_or_default();
        !name.is_empty()
            && !before.iter().any(|it| it.contains('{'))
            && words(title).windows(name.len()).any(|it| it == name)
    };
    named
        .or_else(|| of_kind(&parameter))
        .or_else(|| nearest.and_then(of_kind))
        .or_else(|| {
            symbols.iter().copied().filter(|symbol| !vocabulary.is_secret(symbol.kind())).find(is_in_title)
        })
        .or_else(|| route.iter().find_map(of_kind))
}

/// The page's address, with one of the seed's symbols for each parameter.
fn address(vocabulary: &Vocabulary, suite: &Suite, journey: &Item) -> Result<String, String> {
    let symbols: Vec<_> =
        suite.seed.steps.iter().flat_map(|step| &step.binds).map(|bind| &bind.symbol).collect();
    let segments: Vec<_> = journey.id.split('/').collect();
    let fill = |(place, segment): (usize, &&str)| {
        if !segment.contains('{') {
            return Ok(Template::literal(segment).into_source());
        }
        fitting_symbol(vocabulary, &symbols, &segments[..place], segment, &journey.title)
            .map(|symbol| format!("${{{symbol}}}"))
            .ok_or_else(|| format!("the seed binds nothing that fits `{segment}`"))
    };
    Ok(segments.iter().enumerate().map(fill).collect::<Result<Vec<_>, _>>()?.join("/"))
}

/// A flow for each journey that is a page, and the reason for each that has none.
pub(super) fn flows(suite: &Suite, inventory: &Inventory) -> (Vec<TestSpec>, Map<String, Value>) {
    let vocabulary = &suite.vocabulary();
    let (mut flows, mut gaps) = (Vec::new(), Map::new());
    for journey in uncovered(suite, inventory, Kind::Journey) {
        let page = if journey.id.starts_with('/') {
            address(vocabulary, suite, journey)
        } else {
            Err("its id is no path".to_owned())
        };
        match page {
            Ok(page) => {
                let steps = vec![
                    GestureSpec::Goto(Template::source(page)).into(),
                    GestureSpec::Snapshot(None).into(),
                ];
                let mut flow = TestSpec::new(format!("open {}", journey.id), steps);
                let known =
                    journey.identities.iter().find(|name| suite.config.identities.contains_key(*name));
                if let Some(name) = known
                    && !journey.identities.contains(&suite.config.default_actor.name)
                {
                    flow.actor = Some(ActorSpec::named(name));
                }

                flows.push(flow);
            }
            Err(reason) => drop(gaps.insert(journey.id.clone(), reason.into())),
        }
    }
    (flows, gaps)
}
