//! Asking the target for things outside any test, through the one runner.

use serde_json::Value;
use yardstick_runtime::{Failure, RunError, Runner, Target, TargetError, TestRun, proceed};
use yardstick_suite::{Action, Actor, Call, Layer, Location, Piece, Request, Step, Suite, Test, Text};

use super::introspection;

/// One instance of the target, on which each identity stays signed in.
#[derive(Debug)]
pub struct Visit<'s> {
    pub(super) suite: &'s Suite,
    pub(super) runner: Runner<'s>,
    /// A test with no steps, of which each request is made a copy.
    blank: Test,
    is_seeded: bool,
}

fn literal(text: &str) -> Text {
    Text { pieces: vec![Piece::Literal(text.to_owned())], source: text.to_owned(), at: Location::file("") }
}

impl<'s> Visit<'s> {
    /// Reaches or starts the target, and with `seed` runs the seed on it.
    pub async fn begin(suite: &'s Suite, target: &mut Target<'_>, seed: bool) -> Result<Visit<'s>, RunError> {
        Runner::environment(suite, seed.then_some(&suite.seed).into_iter())?;
        let mut runner = Runner::new(suite, target.fresh().await?, &Runner::whole_environment());
        if seed {
            let run = runner.run(&suite.seed, &mut proceed).await;
            let failure = suite.seed.steps.iter().zip(&run.steps).find_map(|(step, done)| {
                Some(format!(
                    "the seed failed at {}: {}; is the instance fresh?",
                    step.at,
                    done.failure.as_ref()?
                ))
            });
            if let Some(failure) = failure {
                runner.finish().await;
                return Err(TargetError::Unreachable(runner.secrets().hide(&failure)).into());
            }
        }
        let blank = Test { layer: Layer::Probe, steps: vec![], finally: vec![], ..suite.seed.clone() };
        Ok(Visit { suite, runner, blank, is_seeded: seed })
    }

    /// Runs the seed's clean-up, if the seed ran.
    pub async fn end(mut self) {
        self.runner.end(&self.blank, &mut TestRun::default(), false).await;
        if self.is_seeded {
            self.runner.finish().await;
        }
    }

    async fn send(&mut self, actor: &Actor, call: Call, follow: bool) -> Result<Value, String> {
        let step = Step {
            at: Location::file(""),
            label: String::new(),
            actor: actor.clone(),
            action: Action::Request(Request { call, query: vec![], headers: vec![], follow }.into()),
            binds: vec![],
            rules: vec![],
            waivers: vec![],
            until: None,
            timeout: None,
            pages: None,
            each: None,
            definition: Value::Null,
        };
        let test = Test { steps: vec![step], ..self.blank.clone() };
        let mut done = self.runner.run_steps(&test, &mut proceed).await.steps.pop().unwrap_or_default();
        match done.failure {
            Some(failure @ Failure::Unbound(_)) if !self.is_seeded => {
                Err(format!("{failure}; `--seed` runs the seed first"))
            }
            Some(failure) => Err(self.runner.secrets().hide(&failure.to_string())),
            None => Ok(done.take_observation()),
        }
    }

    /// The observation of `path`, which may hold the seed's symbols.
    pub(super) async fn get(&mut self, actor: &Actor, path: Text, follow: bool) -> Result<Value, String> {
        self.send(actor, Call::Http { method: "get", path, body: None }, follow).await
    }

    pub(super) async fn open(&mut self, actor: &Actor, path: &str) -> Result<Value, String> {
        self.get(actor, literal(path), false).await
    }

    /// The text of the document at `path`.
    pub async fn fetch(&mut self, actor: &Actor, path: &str) -> Result<String, String> {
        text_of(&self.get(actor, literal(path), true).await?)
    }

    /// The result of asking the GraphQL endpoint for its schema.
    pub async fn introspect(&mut self, actor: &Actor) -> Result<String, String> {
        let call = Call::Graphql { query: literal(introspection::QUERY), variables: None, path: None };
        let seen = self.send(actor, call, false).await?;
        match seen["body"]["errors"][0]["message"].as_str() {
            Some(message) => Err(format!("it answered: {message}")),
            None => text_of(&seen),
        }
    }
}

pub(crate) fn text_of(seen: &Value) -> Result<String, String> {
    match &seen["body"] {
        _ if seen["status"] != 200 => Err(format!("it answered with status {}", seen["status"])),
        Value::Array(lines) if lines.iter().all(Value::is_string) => {
            Ok(lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"))
        }
        body => Ok(body.as_str().map_or_else(|| body.to_string(), str::to_owned)),
    }
}
