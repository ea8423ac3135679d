//! A test of the suite as plain requests, with what each did on the legacy app.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Map, Value};
use yardstick_probes::Response;

use super::cast::ANONYMOUS;
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::transcription::Known;

/// One step that has run.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub call: Call,
    /// The operation that it asks for, if it is a request.
    pub operation: Option<String>,
    pub is_accepted: bool,
    /// What sort of reply it got.
    pub outcome: String,
    /// It changes something, by its words or by what the stores showed.
    pub is_write: bool,
    /// What it changed in the stores.
    pub changes: Changes,
    /// What it got, if that is a page or JSON.
    pub sight: Option<Rc<Sight>>,
}

/// A reply, and what was needed to make sense of it.
#[derive(Debug)]
pub(super) struct Sight {
    pub response: Response,
    /// The body of its observation.
    pub body: Value,
    pub known: Known,
}

impl Sight {
    /// The object that it is, or the objects that it lists.
    pub fn objects(&self) -> impl Iterator<Item = &Map<String, Value>> {
        let content = self.body.get("result").or(self.body.get("data")).unwrap_or(&self.body);
        content
            .as_array()
            .map_or(std::slice::from_ref(content), Vec::as_slice)
            .iter()
            .filter_map(Value::as_object)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trace {
    /// The id of the test.
    pub test: String,
    pub covers: Vec<String>,
    pub moves: Vec<Move>,
    pub finally: Vec<Call>,
    /// What was still changed after its clean-up.
    pub leftovers: Changes,
}

impl Trace {
    /// The name of the file for what is made from it: `tasks` for `flows/tasks: add a task`.
    pub fn group(&self) -> String {
        let file = self.test.split(": ").next().unwrap_or("");
        file.split_once('/').map_or(file, |(_, rest)| rest).replace('/', "-")
    }

    /// Whether some of what `moved` changed was still there after the clean-up.
    pub fn is_litter(&self, moved: &Move) -> bool {
        !moved.changes.is_disjoint(&self.leftovers)
    }

    /// The moves before `end` that make something, or that bind what those and the move at `end` need.
    pub fn leading_to(&self, end: usize) -> Vec<&Move> {
        self.leading_by(end, |_| true)
    }

    /// The same, with only those writes that `matter` or that bind something needed.
    pub fn leading_by(&self, end: usize, matters: impl Fn(&Move) -> bool) -> Vec<&Move> {
        let last = self.moves.get(end).map(|it| &it.call);
        let mut needed: BTreeSet<_> = last.into_iter().chain(&self.finally).flat_map(Call::symbols).collect();
        let mut moves = Vec::new();
        for earlier in self.moves[..end].iter().rev() {
            let binds = earlier.call.binds().any(|symbol| needed.contains(symbol));
            // What a read by the API binds is cheap, and gives attempts more ids to work with.
            let is_cheap = earlier.call.binds().next().is_some() && earlier.call.method().is_none();
            let is_cheap = is_cheap && !earlier.call.0.contains_key("received") && !earlier.call.waits();
            // A step on a stream needs those before it, which open the stream and take what came first.
            let leads_a_stream =
                earlier.call.holds_a_stream() && moves.iter().any(|it: &&Move| it.call.holds_a_stream());
            // A test that signs in by its own steps may need the cookie that the form's page set.
            let sets_a_cookie =
                earlier.sight.iter().any(|it| it.response.headers("set-cookie").next().is_some());
            let is_way_in = sets_a_cookie && earlier.call.actor() == ANONYMOUS;
            if binds
                || is_cheap
                || leads_a_stream
                || is_way_in
                || (earlier.is_write && earlier.is_accepted && matters(earlier))
            {
                needed.extend(earlier.call.symbols());
                moves.push(earlier);
            }
        }
        moves.reverse();
        moves
    }
}
