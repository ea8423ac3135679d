//! The coverage guard: what the tests really sent, the gaps that this leaves, and denials that were none.

use std::collections::HashSet;

use serde_json::Value;
use yardstick_golden::Form;
use yardstick_inventory::{
    Answer, Coverage, Entry, Kind, Listing, Router, Standing, TestTraffic, Traffic, generalised,
    graphql_operations, with_pairs, worded_pairs,
};
use yardstick_runtime::{Exchange, Sent, TestRun};
use yardstick_suite::{Piece, Suite, Test};
use yardstick_vocabulary::Vocabulary;

use crate::Violation;

/// Turns runs into [`TestTraffic`] that holds no value of one run, and so no secret.
#[derive(Debug, Default)]
pub struct TrafficReader {
    volatile: HashSet<String>,
    vocabulary: Vocabulary,
    /// The pairs of a query by which listed journeys are told apart.
    choosing: HashSet<String>,
    operations: Router,
}

impl TrafficReader {
    /// A reader that knows the journeys and operations of `suite`, and the words which it adds to the vocabulary.
    pub fn of(suite: &Suite) -> Self {
        let journeys = Listing::open(&suite.root, Kind::Journey).map(|it| it.list.items).unwrap_or_default();
        let choosing = journeys.iter().flat_map(|item| worded_pairs(&item.id)).map(str::to_owned).collect();
        let operations =
            Listing::open(&suite.root, Kind::Operation).map(|it| it.list.items).unwrap_or_default();
        let operations = Router::new(operations.iter().map(|item| item.id.as_str()));
        TrafficReader { volatile: HashSet::new(), vocabulary: suite.vocabulary(), choosing, operations }
    }

    /// The path of `exchange` as traffic keeps it. A spec may count its paths from further up than the base URL
    /// does, so the end of `base_path` goes in front if only that makes it a listed operation's.
    fn path(&self, exchange: &Exchange, base_path: &str) -> String {
        let general = |start: usize| {
            let target = format!("{}/{}", &base_path[start..], exchange.path.trim_start_matches('/'));
            let general = generalised(&target, &|word| self.volatile.contains(word));
            self.operations.with_fixed_numbers(&general, &target)
        };
        let own = general(base_path.len());
        let is_listed =
            |path: &String| self.operations.find(&format!("{} {path}", exchange.method)).is_some();
        if base_path.is_empty() || is_listed(&own) {
            return own;
        }
        base_path.rmatch_indices('/').map(|(start, _)| general(start)).find(is_listed).unwrap_or(own)
    }

    /// Notes the long values that `run` bound or filled in. Show it every run before reading any.
    pub fn survey(&mut self, run: &TestRun) {
        for step in &run.steps {
            step.sent.iter().for_each(|sent| self.note(sent));
            let bound = step.bound.iter().filter_map(|(_, value, _)| value.as_str());
            self.volatile.extend(bound.filter(|text| text.len() >= 16).map(str::to_owned));
        }
    }

    fn note(&mut self, Sent { text, value, .. }: &Sent) {
        let filled = text.pieces.iter().fold(value.clone(), |rest, piece| match piece {
            Piece::Literal(literal) if !literal.is_empty() => rest.replacen(literal, "\0", 1),
            _ => rest,
        });
        // A shorter value may well be one of the app's own words too.
        let shortest =
            if text.symbols().any(|symbol| self.vocabulary.is_secret(symbol.as_str())) { 6 } else { 10 };
        for value in filled.split('\0').filter(|value| value.len() >= shortest) {
            let words = value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() >= 10);
            self.volatile.extend(words.chain([value, &Form::Encoded.apply(value)]).map(str::to_owned));
        }
    }

    /// The requests that `run` of `test` sent, and how the app answered each.
    pub fn read(&self, test: &Test, run: &TestRun) -> TestTraffic {
        let mut sent = TestTraffic { steps: test.digest.clone(), ..TestTraffic::default() };
        for step in &run.steps {
            let location = step.observation.as_ref().and_then(|seen| {
                seen["headers"]["location"].as_str().or(seen["redirects"][0]["location"].as_str())
            });
            for (number, exchange) in step.exchanges.iter().enumerate().filter(|(_, it)| is_the_apps(it)) {
                let is_last = number + 1 == step.exchanges.len();
                let answer = answer(&self.vocabulary, exchange, if is_last { location } else { None });
                if exchange.method == yardstick_runtime::GRPC_METHOD {
                    sent.requests.entry(format!("grpc {}", &exchange.path[1..])).or_default().insert(answer);
                    continue;
                }
                let path = self.path(exchange, &step.base_path);
                let mut pairs = worded_pairs(&exchange.path);
                pairs.retain(|pair| self.choosing.contains(*pair));
                let path = with_pairs(&path, &pairs);
                let list = if exchange.in_browser { &mut sent.browser } else { &mut sent.requests };
                for request in calls(exchange).into_iter().chain([format!("{} {path}", exchange.method)]) {
                    list.entry(request).or_default().insert(answer);
                }
            }
        }
        sent
    }
}

fn is_the_apps(exchange: &Exchange) -> bool {
    (exchange.path.is_empty() || exchange.path.starts_with(['/', '?'])) && exchange.status >= 200
}

fn calls(exchange: &Exchange) -> Vec<String> {
    match &exchange.call {
        Some(document) if document.contains('{') => graphql_operations(document).into_iter().collect(),
        Some(method) => vec![format!("rpc {method}")],
        None => vec![],
    }
}

/// How the app took a request. `location` is where it was sent on to, if that is known.
fn answer(words: &Vocabulary, exchange: &Exchange, location: Option<&str>) -> Answer {
    // Signing in, out or up rightly leads to the login page.
    let is_sent_to_login =
        location.is_some_and(|url| words.is_sign_in(url)) && !words.is_sign_in_or_out(&exchange.path);
    let error = exchange.error.as_ref().filter(|error| error.as_array().is_none_or(|list| !list.is_empty()));
    match (exchange.status, error) {
        (401 | 403, _) => Answer::Denied,
        (404 | 410, _) => Answer::NotFound,
        (_, Some(error)) => match (error.get("code").and_then(Value::as_i64), error.to_string()) {
            (Some(401 | 403), _) => Answer::Denied,
            (Some(404 | -32601), _) => Answer::NotFound,
            (Some(-32603), _) => Answer::Error,
            (_, text) if words.tells_of_denial(&text) => Answer::Denied,
            (_, text) if words.tells_of_not_found(&text) => Answer::NotFound,
            _ => Answer::Invalid,
        },
        (500.., _) => Answer::Error,
        (400.., _) => Answer::Invalid,
        (300.., _) if is_sent_to_login => Answer::Denied,
        _ if !exchange.is_empty => Answer::Success,
        // An empty JSON-RPC result is a miss if the method reads, a plain no if it asks, and else a refusal.
        _ => match exchange.call.as_deref() {
            Some(method) if words.is_lookup(method) => Answer::NotFound,
            Some(method) if !words.is_predicate(method) => Answer::Invalid,
            _ => Answer::Success,
        },
    }
}

/// A warning for each probe whose name promises a denial, though all that it sent succeeded.
pub fn false_denials(suite: &Suite, traffic: &Traffic) -> Vec<String> {
    let words = suite.vocabulary();
    let is_false = |test: &&Test| {
        let sent =
            traffic.tests.get(&test.id).filter(|sent| sent.browser.is_empty() && !sent.requests.is_empty());
        (words.tells_of_denial(&test.id) || words.tells_of_prohibition(&test.id))
            && sent.is_some_and(|sent| sent.requests.values().flatten().all(|it| *it == Answer::Success))
    };
    let warning = |test: &Test| {
        format!(
            "{}: `{}` reads like a denial, but all of its requests succeeded on the legacy app; if its \
             credentials skip permission checks, act as a user who lacks the right",
            test.at, test.id
        )
    };
    suite.tests.iter().filter(is_false).map(warning).collect()
}

/// A violation for each gap in the inventories of these `kinds`.
pub fn gaps(coverage: &Coverage, kinds: &[Kind]) -> Vec<Violation> {
    let sections = coverage.sections.iter().filter(|section| kinds.contains(&section.kind));
    let entries = sections.flat_map(|section| section.entries.iter().map(|entry| (section.kind, entry)));
    entries
        .filter(|(_, entry)| entry.standing == Standing::Gap)
        .map(|(kind, entry)| gap(kind, entry))
        .collect()
}

fn gap(kind: Kind, entry: &Entry) -> Violation {
    let (noun, id) = (kind.noun(), &entry.item.id);
    let answers: Vec<_> = entry.answers.iter().map(|answer| answer.name()).collect();
    let (message, cure) = match kind {
        _ if !answers.is_empty() => (
            format!("the {noun} `{id}` never succeeds in a test (only {})", answers.join(", ")),
            "record a test in which it succeeds, or give it `partial: <reason>`",
        ),
        Kind::Feature => (
            format!("no test covers the feature `{id}`"),
            "name it in a test's `covers`, or give it `excluded: <reason>`",
        ),
        Kind::Operation => (
            format!("no test sends the operation `{id}`"),
            "record a test that sends it, or give it `excluded: <reason>`; `exclude:` takes globs and tags",
        ),
        Kind::Journey => (
            format!("no test takes the journey `{id}`"),
            "record a test that opens its page or names it in `covers`, or give it `excluded: <reason>`",
        ),
    };
    Violation { guard: "gap", at: entry.item.at.clone(), message, cure: cure.to_owned() }
}
