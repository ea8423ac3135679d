//! The leak guard: values in a suite that belong to the one instance that was recorded.
//!
//! Only what is certain counts as a leak. The literal numbers and times of a golden are trusted as long as its
//! seal is whole. In an edited golden they are leaks if the rest of the suite shows their place to be
//! volatile. Hosts and secrets are looked for in every golden.

mod leaves;

use std::collections::{BTreeMap, HashSet};

use yardstick_golden::time::Window;
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Golden, Origin, OriginPart, Part, Pattern, Symbol, Template};
use yardstick_runtime::Secrets;
use yardstick_suite::{Location, Piece, Step, Suite, Test, read_text};
use yardstick_vocabulary::Vocabulary;

/// What sort of value leaked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeakKind {
    /// The address of the recorded instance.
    Host,
    /// A generated id, frozen as a literal.
    RawId,
    /// The time of the recording, frozen as a literal.
    WallClock,
    /// A password or a token.
    Secret,
    /// An id typed into a request.
    TypedId,
}

impl LeakKind {
    /// The kind in words, with its article.
    pub fn name(self) -> &'static str {
        match self {
            LeakKind::Host => "a host",
            LeakKind::RawId => "a raw id",
            LeakKind::WallClock => "a wall-clock time",
            LeakKind::Secret => "a secret",
            LeakKind::TypedId => "a typed id",
        }
    }
}

/// One value that belongs to the recorded instance alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leak {
    /// The golden or the step that holds it.
    pub at: Location,
    /// What sort of value it is.
    pub kind: LeakKind,
    /// The path in the golden, or the name in the request.
    pub place: String,
    /// The value; a secret is left out.
    pub found: String,
    /// What to do about it.
    pub cure: String,
}

/// What a leaf holds, where that can be told from the leaf alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Holds {
    Id,
    Time,
    Random,
}

/// A field, by its key and the other keys of its object; or a place in text, by the word before it.
type Site = (String, String, Holds);

/// Looks at goldens one by one, and gives its verdict when it has seen them all.
#[derive(Debug)]
pub struct LeakGuard<'s> {
    suite: &'s Suite,
    /// All the text that the suite spells out. What it sends may come back.
    typed: String,
    vocabulary: Vocabulary,
    hosts: Vec<String>,
    secrets: Vec<String>,
    /// Finds the suite's secrets in their other spellings.
    spellings: Secrets,
    /// The golden at hand is of format 1, in which only the plain spelling is a leak.
    is_format_1: bool,
    /// When the recording ran, if this is one.
    run: Option<Window>,
    /// The kind of symbol that each name is sent with, somewhere in the suite.
    slots: BTreeMap<String, HashSet<String>>,
    /// Where goldens hold volatile values.
    volatile: HashSet<Site>,
    /// Literals that are leaks if their site turns out to be volatile.
    suspects: Vec<(Site, Leak)>,
    leaks: Vec<Leak>,
    /// The tests whose goldens cannot leak. They are read only to learn which sites are volatile.
    passed_over: HashSet<String>,
}

impl<'s> LeakGuard<'s> {
    /// A guard that has seen no golden yet.
    pub fn new(suite: &'s Suite) -> Self {
        let (mut typed, mut slots) = (String::new(), BTreeMap::<_, HashSet<_>>::new());
        let mut seen = HashSet::new();
        for step in suite.all_tests().flat_map(Test::all_steps) {
            typed.extend(
                step.texts()
                    .into_iter()
                    .filter(|text| seen.insert(&text.source))
                    .flat_map(|text| [&text.source, "\n"]),
            );
            for (name, text) in step.named_values() {
                match text.pieces.as_slice() {
                    [Piece::Symbol(symbol)] => {
                        slots.entry(name).or_default().extend([symbol.kind().to_owned()])
                    }
                    [Piece::Literal(number)] if is_digits(number) => typed.extend([number, "\n"]),
                    _ => {}
                }
            }
        }
        let configured =
            suite.config.target.base_urls.iter().filter_map(|url| url.as_literal()?.split('/').nth(2));
        let hosts = configured.filter(|host| !Origin::is_loopback(host)).map(str::to_owned).collect();
        let spellings = Secrets::of(suite, std::iter::empty());
        LeakGuard {
            suite,
            vocabulary: suite.vocabulary(),
            typed,
            hosts,
            secrets: spellings.values(),
            spellings,
            is_format_1: false,
            run: None,
            slots,
            volatile: HashSet::new(),
            suspects: Vec::new(),
            leaks: Vec::new(),
            passed_over: HashSet::new(),
        }
    }

    /// Adds what only a recording knows: its instance's address, its secrets, and when it ran.
    pub fn during(mut self, origin: &Origin, secrets: &[String], run: Window) -> Self {
        self.hosts.push(origin.get(OriginPart::Host).to_owned());
        // A bound value that is named like a secret may be a constant, such as a token's type.
        self.secrets.extend(
            secrets.iter().filter(|secret| secret.len() >= 16 && !self.typed.contains(*secret)).cloned(),
        );
        LeakGuard { run: Some(run), ..self }
    }

    /// Looks for leaks in the golden of `test`, and in what the test sends.
    pub fn inspect(&mut self, test: &Test, golden: &Golden) {
        self.is_format_1 = golden.format() == 1;
        let mut is_suspect = golden.edited || self.run.is_some();
        for (step, frozen) in test.frozen_steps().zip(&golden.steps) {
            self.typed_ids(step, &frozen.pattern);
            is_suspect = is_suspect || self.may_show_a_host_or_secret(&frozen.pattern);
        }
        if is_suspect {
            self.examine(test, golden);
        } else {
            self.passed_over.insert(test.id.clone());
        }
    }

    fn shows_a_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret))
            || (!self.is_format_1 && !self.spellings.find_given(text).is_empty())
    }

    fn may_show_a_host_or_secret(&self, pattern: &Pattern) -> bool {
        let shows =
            |text: &str| self.shows_a_secret(text) || self.hosts.iter().any(|host| text.contains(host));
        let in_template = |template: &Template| {
            template.parts().iter().any(|part| matches!(part, Part::Text(text) if shows(text)))
        };
        self.secrets.len() + self.hosts.len() > 0
            && pattern.any(&mut |pattern| match pattern {
                Pattern::Scalar(value) => text_of(value).is_some_and(|text| shows(&text)),
                Pattern::Text(template) => in_template(template),
                _ => pattern.own_templates().into_iter().any(in_template),
            })
    }

    /// A number that is sent under a name which elsewhere takes a symbol, and answered by a generated id.
    fn typed_ids(&mut self, step: &Step, pattern: &Pattern) {
        for (name, text) in step.named_values() {
            let Some((number, kinds)) =
                text.as_literal().filter(|text| is_digits(text)).zip(self.slots.get(&name))
            else {
                continue;
            };
            let body = pattern.get("body").map(|body| body.get("result").unwrap_or(body));
            let echoed = [name.as_str(), "id"]
                .into_iter()
                .filter_map(|key| body?.get(key))
                .flat_map(Pattern::own_holes);
            let is_own = |symbol: &Symbol| step.binds.iter().any(|bind| bind.symbol == *symbol);
            let mut symbols = echoed.filter_map(|hole| hole.definite()?.as_symbol());
            if let Some(symbol) = symbols
                .find(|symbol| kinds.contains(symbol.kind()) && !symbol.is_generated() && !is_own(symbol))
            {
                let cure = format!("write `${{{symbol}}}` in its place");
                self.leaks.push(Leak {
                    at: text.at.clone(),
                    kind: LeakKind::TypedId,
                    place: name.clone(),
                    found: number.to_owned(),
                    cure,
                });
            }
        }
    }

    /// The leaks, each with its line where the golden is on disk.
    pub fn finish(mut self) -> Vec<Leak> {
        let (suite, has_suspects) = (self.suite, !self.suspects.is_empty());
        let passed_over = std::mem::take(&mut self.passed_over);
        for test in suite.all_tests().filter(|test| has_suspects && passed_over.contains(&test.id)) {
            suite.stored_golden(test).iter().for_each(|golden| self.examine(test, golden));
        }
        self.leaks.extend(
            self.suspects.into_iter().filter(|(site, _)| self.volatile.contains(site)).map(|(_, leak)| leak),
        );
        for leak in self.leaks.iter_mut().filter(|leak| leak.at.line == 0 && self.run.is_none()) {
            let text = read_text(&self.suite.root.join(&*leak.at.file)).unwrap_or_default();
            let key = leak.place.split(" of `").next().and_then(|path| path.rsplit('.').next()).unwrap_or("");
            let shows =
                |line: &str| line.contains(&leak.found) && (!leak.found.is_empty() || !line.contains("${"));
            let line = text.lines().position(|line| {
                line.contains(&format!("\"{key}\""))
                    && shows(line)
                    && (leak.kind != LeakKind::RawId || !line.contains("as number"))
            });
            leak.at.line = line
                .or_else(|| text.lines().position(|line| leak.found.len() > 3 && shows(line)))
                .map_or(0, |line| line + 1);
        }
        self.leaks.sort();
        self.leaks.dedup();
        self.leaks
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::fixture::{golden, suite};

    /// The leaks of a suite whose first golden has `body`, and whose second shows `owner` to be an id.
    fn leaks(body: Value, edited: bool) -> Vec<(LeakKind, String)> {
        let (_folder, suite) = suite();
        let other = golden(&suite, 1, json!({"owner": "${user:a}"}));
        yardstick_history::write_whole(
            &suite.root.join(yardstick_suite::golden_file(&other.test)),
            &other.render(),
        )
        .unwrap();
        let mut guard = LeakGuard::new(&suite);
        guard.inspect(&suite.tests[0], &Golden { edited, ..golden(&suite, 0, body) });
        guard.inspect(&suite.tests[1], &other);
        guard.finish().into_iter().map(|leak| (leak.kind, leak.found)).collect()
    }

    #[test]
    fn the_configured_host_leaks_but_a_longer_name_does_not() {
        assert_eq!(
            leaks(json!("https://legacy.example/a"), false),
            [(LeakKind::Host, "legacy.example".into())]
        );
        assert_eq!(leaks(json!("https://legacy.example.org/a"), false), []);
    }

    #[test]
    fn a_secret_leaks_and_is_not_repeated() {
        assert_eq!(leaks(json!("say open-sesame"), false), [(LeakKind::Secret, String::new())]);
    }

    #[test]
    fn a_number_is_a_raw_id_only_in_an_edited_golden_and_where_ids_stand_elsewhere() {
        assert_eq!(leaks(json!({"owner": "42", "size": "43"}), true), [(LeakKind::RawId, "42".into())]);
        assert_eq!(leaks(json!({"owner": "42"}), false), []);
    }
}
