//! Many one-request tests in one recording.

use super::{App, Reply, Run, Suite};

/// A test's name, what the legacy app answers, and what the rewrite answers.
pub type Case = (&'static str, Reply, Reply);

/// A file of probes from each one's name and its steps, which are the inside of a YAML list in brackets.
pub fn probes(tests: &[(&str, &str)]) -> String {
    let probe = |(name, steps): &(&str, &str)| format!("  - {{ name: {name:?}, steps: [{steps}] }}\n");
    format!("probes:\n{}", tests.iter().map(probe).collect::<String>())
}

/// Records each case's first answer, and replays its second.
pub fn compare(cases: &[Case]) -> Run {
    compare_in(&Suite::new(&[]), cases)
}

pub fn compare_in(suite: &Suite, cases: &[Case]) -> Run {
    let path = |name: &str| format!("/{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let steps: Vec<_> = cases.iter().map(|(name, ..)| format!("{{ get: {} }}", path(name))).collect();
    let tests: Vec<_> = cases.iter().zip(&steps).map(|((name, ..), step)| (*name, step.as_str())).collect();
    suite.write("probes/cases.yaml", probes(&tests));
    let app = |pick: fn(&Case) -> &Reply| {
        let replies: Vec<_> = cases.iter().map(|case| (path(case.0), pick(case).clone())).collect();
        App::new(move |request| {
            let found = replies.iter().find(|(path, _)| *path == request.path);
            found.map_or(Reply::empty(404), |(_, reply)| reply.clone())
        })
    };
    suite.record(&app(|case| &case.1)).exits(0);
    suite.replay(&app(|case| &case.2))
}
