//! Holding a store's schema against the recorded one, for rewrites that keep their database.

use serde_json::Value;
use yardstick_golden::{Learned, Matcher, Path, Pattern, Scene, Symbols};
use yardstick_stores::Store;
use yardstick_suite::{Location, Suite, read_text};

use crate::{Finding, Instance, TestResult, Verdict};

/// Where `record` keeps each store's schema.
pub const SCHEMA_FILE: &str = "inventory/schema.json";

/// The result `schema`, if any store asks for one.
pub(crate) async fn compare(suite: &Suite, instance: &Instance) -> Option<TestResult> {
    let names: Vec<_> =
        suite.config.stores.iter().filter(|(_, store)| store.compare_schema).map(|(name, _)| name).collect();
    let mut result = TestResult::named("schema", &Location::file(SCHEMA_FILE), Verdict::Pass);
    for name in &names {
        match differences(suite, instance, name).await {
            Ok(findings) => result.findings.extend(findings),
            Err(reason) => return Some(result.without_verdict(reason)),
        }
    }
    if !result.findings.is_empty() {
        result.verdict = Verdict::Differs;
    }
    (!names.is_empty()).then_some(result)
}

/// What the store `name` must have. A rewrite may add tables and columns, as its migration tool will.
pub fn recorded_schema(suite: &Suite, name: &str) -> Result<Pattern, String> {
    let unrecorded = |problem: String| {
        format!("{SCHEMA_FILE} has no schema for the store `{name}` ({problem}); run `yardstick record`")
    };
    let text = read_text(&suite.root.join(SCHEMA_FILE)).map_err(|error| unrecorded(error.to_string()))?;
    let recorded: Value = serde_json::from_str(&text).map_err(|error| unrecorded(error.to_string()))?;
    let recorded = recorded["stores"].get(name).ok_or_else(|| unrecorded("it names others".into()))?;
    let mut pattern = Pattern::literal(recorded);
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
        if let Pattern::Map { open, .. } = pattern {
            *open = true;
        }
    });
    Ok(pattern)
}

fn is_of_format_1(suite: &Suite) -> bool {
    let text = read_text(&suite.root.join(SCHEMA_FILE)).unwrap_or_default();
    serde_json::from_str::<Value>(&text).is_ok_and(|recorded| recorded["format"] == 1)
}

async fn differences(suite: &Suite, instance: &Instance, name: &str) -> Result<Vec<Finding>, String> {
    let pattern = recorded_schema(suite, name)?;
    let mut store = Store::open(instance.stores[name].as_ref()?).await.map_err(|error| error.to_string())?;
    if is_of_format_1(suite) {
        store = store.for_format_1();
    }
    let actual =
        serde_json::to_value(store.schema().await.map_err(|error| error.to_string())?).unwrap_or_default();
    let none = Symbols::new();
    let scene = Scene { origin: &instance.origin, global: &none, local: &none, timeline: Default::default() };
    let judgement = Matcher::judge(&pattern, &actual, &scene, &mut Learned::default(), &[])
        .map_err(|error| error.to_string())?;
    let (step, at) = (format!("schema of {name}"), Location::file(SCHEMA_FILE));
    let finding =
        |difference| Finding { step_number: 1, step: step.clone(), at: at.clone(), actor: None, difference };
    Ok(judgement.differences.into_iter().map(finding).collect())
}
