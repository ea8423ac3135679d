//! The commands, their targets and their exit codes.

#![allow(clippy::unwrap_used)]

mod following;
mod kanboard;
mod layering;
mod recording;
mod running;
mod starting;
#[path = "../support/mod.rs"]
mod support;
mod tutorial;
mod verdicts;

use std::sync::LazyLock;

use support::*;

/// Says `word` at `/two`, and `same` elsewhere.
fn app(word: &'static str) -> App {
    App::new(move |request| Reply::json(json!({"word": if request.path == "/two" { word } else { "same" }})))
}

/// A suite with a seed, a snapshot and two probes, as recorded on `app("old")`.
fn recorded() -> Suite {
    static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let suite = Suite::new(&[
            ("seed.yaml", "seed: [post: /seed]\nsnapshot: [get: /snapshot]\n"),
            ("probes/a.yaml", &probes(&[("one", "get: /one")])),
            ("probes/deep/b.yaml", &probes(&[("two", "get: /two")])),
        ]);
        suite.record(&app("old")).exits(0);
        suite.files("").into_iter().collect()
    });
    Suite::new(&FILES.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

const GOLDEN_OF_TWO: &str = "golden/probes/deep/b/two.json";
