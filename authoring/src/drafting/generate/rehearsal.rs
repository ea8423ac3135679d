//! Running the finished drafts once more, and taking out what does not answer as it did before.

use std::collections::BTreeMap;

use serde_json::Value;
use yardstick_runtime::{Target, TestRun, proceed};
use yardstick_suite::{Layer, Suite, Test};

use super::bench::Bench;
use super::catalog::Catalog;
use super::files::PROBES_DIR;
use super::scene::{Line, Role, Scene, is_success};
use super::{GenerateError, Stage};
use crate::infer::names::{has_word, is_id};

/// A word of this length is taken for a token.
const LONG_WORD: usize = 20;

/// `text` without what `record` can give a meaning: bound values, and words that are long or have digits.
pub(super) fn masked(text: &str, symbols: &BTreeMap<String, Value>) -> String {
    let bound = symbols.values().filter_map(Value::as_str).filter(|value| value.len() > 3);
    let text = bound.fold(text.to_owned(), |text, value| text.replace(value, "0"));
    let is_in_word = |c: char| c.is_alphanumeric() || "_-+".contains(c);
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let is_random = word.len() >= LONG_WORD && !word.contains('_');
        if is_random || word.contains(|c: char| c.is_ascii_digit()) {
            format!("#{}", &piece[word.len()..])
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(|c| !is_in_word(c)).map(mask).collect()
}

/// One line for each leaf, with only what must be the same in every run. The order of rows is left out.
fn outline(value: &Value, path: &str, key: &str, symbols: &BTreeMap<String, Value>, lines: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().for_each(|item| outline(item, &format!("{path}[]"), key, symbols, lines))
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, it)| {
                outline(it, &format!("{path}.{}", masked(key, symbols)), key, symbols, lines)
            });
        }
        _ if path == ".status"
            || path == ".body.sha256"
            || key == "sha256"
            || has_word(key, &["count", "total"]) =>
        {
            lines.push(format!("{path} {value}"));
        }
        Value::Number(_) => lines.push(format!("{path} #")),
        Value::String(_) if is_id(key) || yardstick_runtime::is_secret_name(key) => {
            lines.push(format!("{path} #"))
        }
        Value::String(text) => lines.push(format!("{path} {}", masked(text, symbols))),
        other => lines.push(format!("{path} {other}")),
    }
}

/// The first place in which two observations differ by more than `record` can explain.
fn difference(both: [(&Value, &BTreeMap<String, Value>); 2]) -> Option<String> {
    let [a, b] = both.map(|(seen, symbols)| {
        let mut lines = Vec::new();
        outline(seen, "", "", symbols, &mut lines);
        lines.sort();
        lines
    });
    let at = (0..a.len().max(b.len())).find(|at| a.get(*at) != b.get(*at))?;
    let line = a.get(at).into_iter().chain(b.get(at)).min()?;
    line.split(' ').next().map(|path| path.trim_start_matches('.').to_owned())
}

/// Takes out of `scene` each read that differed in `run`, and all from the first other step that did.
fn prune(scene: &mut Scene, run: &TestRun, catalog: &Catalog, reasons: &mut BTreeMap<usize, String>) {
    let bound = run.steps.iter().flat_map(|step| &step.bound);
    let symbols = bound.map(|(symbol, value, _)| (symbol.to_string(), value.clone())).collect();
    let (mut kept, mut was_kept, mut is_cut) = (Vec::<Line>::new(), false, false);
    for (at, line) in std::mem::take(&mut scene.lines).into_iter().enumerate() {
        let again = run
            .steps
            .get(at)
            .filter(|step| step.failure.is_none())
            .and_then(|step| step.observation.as_deref());
        let reason = match again.map(|again| difference([(&line.seen, &scene.symbols), (again, &symbols)])) {
            _ if is_cut => format!("an earlier step of `{}` is unstable", scene.name),
            Some(None) => {
                kept.push(line);
                was_kept = true;
                continue;
            }
            Some(Some(_))
                if line.seen["body"].is_array() && catalog.endpoints[line.endpoint].slots.is_empty() =>
            {
                "this list is shared, and differed when the probes ran again".to_owned()
            }
            Some(Some(place)) => format!("`{place}` differed when the probes ran again"),
            None => "it failed when the probes ran again".to_owned(),
        };
        let was_refused = again.is_some_and(|again| !is_success(again) && !is_success(&line.seen));
        let is_harmless = catalog.endpoints[line.endpoint].is_read() || was_refused;
        is_cut |= !is_harmless || line.step.get("bind").is_some();
        if let (Role::Witness { .. }, Some(write)) = (line.role, kept.last_mut().filter(|_| was_kept)) {
            write.is_shown = false;
        }
        was_kept = false;
        if is_success(&line.seen) {
            reasons.entry(line.endpoint).or_insert(reason);
        }
    }
    let is_bound = |symbol: &String| kept.iter().any(|line| line.step["bind"].get(symbol).is_some());
    let lost: Vec<_> =
        scene.symbols.keys().filter(|it| !is_bound(it)).map(|it| format!("${{{it}}}")).collect();
    scene.cleanups.retain(|step| !lost.iter().any(|reference| step.to_string().contains(reference)));
    scene.lines = kept;
}

pub(super) struct Rehearsal<'r> {
    pub suite: &'r Suite,
    pub catalog: &'r Catalog,
    /// The seed is the user's, and not among `files`.
    pub has_own_seed: bool,
    /// The drafts, just as they would be written.
    pub files: Vec<(String, String)>,
}

impl<'r> Rehearsal<'r> {
    /// Prunes `scenes`, and gives each endpoint that loses a success a reason. `bench` is where they were tried.
    pub async fn run(
        self,
        mut bench: Bench<'r>,
        target: &mut Target<'_>,
        scenes: &mut [Scene],
        reasons: &mut BTreeMap<usize, String>,
        tell: &mut dyn FnMut(Stage),
    ) -> Result<(), GenerateError> {
        let (is_fresh, mut scenes) = (target.has_fresh(), Vec::from_iter(scenes));
        // In either order, each probe now meets the leavings of other probes than before.
        if is_fresh {
            scenes.reverse();
            drop(bench);
            bench = Bench::new(self.suite, target).await?;
        }
        if self.has_own_seed && (is_fresh || !self.suite.seed.finally.is_empty()) {
            bench.sow(&self.suite.seed).await?;
        }
        bench.forget_trials();
        let drafted = bench.load(&self.files)?;
        if self.files.iter().any(|(path, _)| path == "seed.yaml") {
            bench.sow(&drafted.seed).await?;
        }
        for scene in scenes {
            tell(Stage::Probe(&scene.name));
            let id = format!("{PROBES_DIR}/{}: {}", scene.group, scene.name);
            if let Some(test) = drafted.tests.iter().find(|test| test.id == id) {
                prune(scene, &bench.runner.run(test, &mut proceed).await, self.catalog, reasons);
            }
        }
        if self.has_own_seed {
            bench.runner.finish().await;
        } else {
            let cleanup = Test { layer: Layer::Probe, steps: vec![], ..drafted.seed };
            bench.runner.run(&cleanup, &mut proceed).await;
        }
        Ok(())
    }
}
