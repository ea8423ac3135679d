//! An instance for unit tests to match against.

use serde_json::{Value, json};

use crate::time::{Timeline, Window};
use crate::{Judgement, Learned, Matcher, Origin, Pattern, Scene, Symbol, Symbols};

/// When the test runs: 2026-03-10T12:00:00Z, in Unix seconds. The seed ran an hour earlier.
pub(crate) const NOW: i64 = 1_773_144_000;

/// Runs `inner` on an instance at `http://127.0.0.1:8000`, where `user:ann` is 7 and `user:bob` is 8.
pub(crate) fn in_scene<T>(inner: impl FnOnce(&Scene) -> T) -> T {
    let origin = Origin::new("http", "127.0.0.1", Some(8000), "");
    let global = Symbols::from([(Symbol::new("user:ann"), json!(7)), (Symbol::new("user:bob"), json!(8))]);
    let local = Symbols::from([(Symbol::new("tag:odd"), json!("a b&c"))]);
    let second_at = |seconds: i64| Window { start: seconds * 1000, end: seconds * 1000 + 1000 };
    let timeline = Timeline { seed: second_at(NOW - 3600), now: second_at(NOW), tolerance: 2000 };
    inner(&Scene { origin: &origin, global: &global, local: &local, timeline })
}

pub(crate) fn pattern(spelled: &Value) -> Pattern {
    Pattern::from_json(spelled).unwrap()
}

/// Judges `seen` by a pattern as a golden file spells it.
pub(crate) fn judge(frozen: &Value, seen: &Value) -> Judgement {
    in_scene(|scene| Matcher::judge(&pattern(frozen), seen, scene, &mut Learned::default(), &[]).unwrap())
}
