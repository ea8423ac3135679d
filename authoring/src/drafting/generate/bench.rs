//! Trying drafts on the target: YAML is loaded as a suite in a scratch folder, and run by the one runner.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;
use yardstick_runtime::{Runner, Target, TestRun, proceed};
use yardstick_suite::{CONFIG_FILE, Suite, Test};

use super::GenerateError;
use super::files::FRAGMENTS_FILE;
use crate::drafting::emit::{WriteError, to_yaml};

pub(super) struct Bench<'s> {
    suite: &'s Suite,
    pub runner: Runner<'s>,
    scratch: TempDir,
    /// The last step that was tried, as a test.
    last: Option<Test>,
}

impl<'s> Bench<'s> {
    pub async fn new(suite: &'s Suite, target: &mut Target<'_>) -> Result<Bench<'s>, GenerateError> {
        let runner = Runner::new(suite, target.fresh().await?, &Runner::whole_environment());
        let scratch =
            tempfile::tempdir().map_err(|source| WriteError { path: std::env::temp_dir(), source })?;
        let bench = Bench { suite, runner, scratch, last: None };
        // An identity's login may use the suite's own fragments.
        let fragments =
            WalkDir::new(suite.root.join("fragments")).into_iter().flatten().map(|it| it.into_path());
        for file in fragments.chain([suite.root.join(CONFIG_FILE)]).filter(|it| !it.ends_with(FRAGMENTS_FILE))
        {
            if let (Ok(content), Ok(path)) = (std::fs::read(&file), file.strip_prefix(&suite.root)) {
                bench.put(path, &content)?;
            }
        }
        Ok(bench)
    }

    fn put(&self, path: &Path, content: &[u8]) -> Result<(), WriteError> {
        let path = self.scratch.path().join(path);
        let written = std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| std::fs::write(&path, content));
        written.map_err(|source| WriteError { path, source })
    }

    /// Runs a seed, all of which must work.
    pub async fn sow(&mut self, seed: &Test) -> Result<(), GenerateError> {
        let run = self.runner.run(seed, &mut proceed).await;
        let failure =
            seed.steps.iter().zip(&run.steps).find_map(|(step, done)| Some((step, done.failure.as_ref()?)));
        let Some((step, failure)) = failure else { return Ok(()) };
        self.runner.finish().await;
        let message = format!("the seed failed at {}: {failure}\n  help: give a fresh instance", step.at);
        Err(GenerateError::Target(self.runner.secrets().hide(&message)))
    }

    /// Loads `files`, each a path and its YAML. What the real seed has bound counts as bound.
    pub fn load(&self, files: &[(String, String)]) -> Result<Suite, GenerateError> {
        let bound = self.runner.global().keys().filter(|symbol| !symbol.is_given());
        let binds: serde_json::Map<_, _> = bound.map(|symbol| (symbol.to_string(), "$".into())).collect();
        let seed = json!({"seed": [{"get": "/", "as": "anonymous", "bind": binds}]});
        self.put("seed.yaml".as_ref(), to_yaml(&seed).as_bytes())?;
        files.iter().try_for_each(|(path, text)| self.put(path.as_ref(), text.as_bytes()))?;
        let mut loaded = Suite::load(self.scratch.path()).map_err(GenerateError::Invalid)?;
        // Sessions are told apart by their actors, which each load makes anew.
        for step in loaded.tests.iter_mut().flat_map(|test| test.steps.iter_mut().chain(&mut test.finally)) {
            let known =
                self.suite.config.identities.get(&step.actor.name).filter(|it| it.at == step.actor.at);
            step.actor = known.unwrap_or(&step.actor).clone();
        }
        Ok(loaded)
    }

    /// What one step observes, or why it observes nothing.
    pub async fn send(&mut self, step: &Value) -> Result<Value, String> {
        let probe = to_yaml(&json!({"probes": [{"name": "trial", "steps": [step]}]}));
        let test = match self.load(&[("probes/trial.yaml".to_owned(), probe)]) {
            Ok(mut suite) => suite.tests.pop().ok_or("the step is empty")?,
            Err(GenerateError::Invalid(errors)) => {
                return Err(errors.0.iter().map(|it| &*it.message).collect());
            }
            Err(other) => return Err(other.to_string()),
        };
        let mut done = self.runner.run_steps(&test, &mut proceed).await.steps.pop().unwrap_or_default();
        self.last = Some(test);
        match done.failure {
            Some(failure) => Err(failure.to_string()),
            None => Ok(done.take_observation()),
        }
    }

    /// Clears the scratch folder of the last step that was tried.
    pub fn forget_trials(&self) {
        let _ = std::fs::remove_file(self.scratch.path().join("probes/trial.yaml"));
    }

    /// Ends the sessions, as the end of a test does.
    pub async fn end_test(&mut self) {
        if let Some(test) = self.last.take() {
            self.runner.end(&test, &mut TestRun::default(), false).await;
        }
    }
}
