//! The leak guard: values in a suite that belong to the one instance that was recorded.
//!
//! Only what is certain is a leak. `record` seals each golden, and so vouches for its literal numbers
//! and times; those are doubted only in a golden that was edited since, and only with evidence from
//! the rest of the suite. Hosts and secrets are looked for everywhere.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use yardstick_golden::time::{Window, Zone, scan};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{
    Encoding, Golden, JsonPath, Origin, OriginPart, Part, Path, Pattern, Reading, Segment, Shape, Symbol,
    Template,
};
use yardstick_runtime::{Secrets, is_secret_name};
use yardstick_suite::{Location, Piece, Step, Suite, Test, golden_file, read_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeakKind {
    Host,
    RawId,
    WallClock,
    Secret,
    /// An id typed into a request.
    TypedId,
}

impl LeakKind {
    pub fn name(self) -> &'static str {
        ["a host", "a raw id", "a wall-clock time", "a secret", "a typed id"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leak {
    pub at: Location,
    pub kind: LeakKind,
    /// The path in the golden, or the name in the request.
    pub place: String,
    /// The value; a secret is left out.
    pub found: String,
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
    hosts: Vec<String>,
    secrets: Vec<String>,
    /// When the recording ran, if this is one.
    run: Option<Window>,
    /// The kind of symbol that each name is sent with, somewhere in the suite.
    slots: BTreeMap<String, HashSet<String>>,
    /// Where goldens hold volatile values.
    volatile: HashSet<Site>,
    /// Literals that are leaks if their site turns out to be volatile.
    suspects: Vec<(Site, Leak)>,
    leaks: Vec<Leak>,
    /// The tests whose goldens cannot leak. They matter only as evidence against a suspect.
    passed_over: HashSet<String>,
}

const RECORD_AGAIN: &str = "record the test again; goldens are written by `yardstick record` alone";

fn holds(reading: &Reading) -> Option<Holds> {
    match reading {
        Reading::Symbol { shape: Some(shape), .. } | Reading::Any(shape) if shape.is_random() => {
            Some(Holds::Random)
        }
        Reading::Symbol { symbol, .. } if !symbol.is_given() => Some(Holds::Id),
        Reading::Time(_) => Some(Holds::Time),
        _ => None,
    }
}

/// The word and marks that end `text`, which name what follows: `/tasks/`, `task_id=`, `#`.
fn lead(text: &str) -> &str {
    let word = text.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ' ');
    &text[word.trim_end_matches(|c: char| c.is_alphabetic() || c == '_').len()..]
}

impl<'s> LeakGuard<'s> {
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
        let secrets = Secrets::of(suite, std::iter::empty()).values();
        LeakGuard {
            suite,
            typed,
            hosts,
            secrets,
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

    pub fn inspect(&mut self, test: &Test, golden: &Golden) {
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

    fn may_show_a_host_or_secret(&self, pattern: &Pattern) -> bool {
        let shows = |text: &str| self.secrets.iter().chain(&self.hosts).any(|known| text.contains(known));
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

    /// Looks at each leaf.
    fn examine(&mut self, test: &Test, golden: &Golden) {
        let file = Location::file(&golden_file(&test.id));
        for (step, frozen) in test.frozen_steps().zip(&golden.steps) {
            let bound = if golden.edited { bind_sites(step, &frozen.pattern) } else { vec![] };
            let mut objects: Vec<(usize, String)> = Vec::new();
            frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
                objects.retain(|(depth, _)| *depth < path.0.len());
                let key = path.keys().next().unwrap_or("");
                // A bare `id` means what its object does; any other key means the same everywhere.
                let object = objects.last().filter(|_| key == "id").map_or("", |(_, keys)| keys);
                let leak = |kind, found: &str, cure: &str| Leak {
                    at: file.clone(),
                    kind,
                    place: format!("{path} of `{}`", step.label),
                    found: found.to_owned(),
                    cure: cure.to_owned(),
                };
                let leaf =
                    Leaf { key, object, edited: golden.edited, is_bound: bound.contains(path), leak: &leak };
                match pattern {
                    Pattern::Scalar(value) => {
                        text_of(value).into_iter().for_each(|text| self.text(&text, true, &leaf))
                    }
                    Pattern::Number(hole) => {
                        self.volatile.extend(hole.definite().and_then(holds).map(|holds| leaf.site(holds)))
                    }
                    _ => {}
                }
                for template in pattern.own_templates() {
                    let is_whole = template.parts().len() == 1 && matches!(pattern, Pattern::Text(_));
                    let mut before = "";
                    for part in template.parts() {
                        match part {
                            Part::Text(text) => {
                                self.text(text, is_whole, &leaf);
                                before = lead(text);
                            }
                            Part::Hole(hole) => {
                                let site = |holds| {
                                    if is_whole {
                                        leaf.site(holds)
                                    } else {
                                        (key.to_owned(), before.to_owned(), holds)
                                    }
                                };
                                self.volatile.extend(hole.definite().and_then(holds).map(site));
                            }
                        }
                    }
                }
                if let Pattern::Map { entries, .. } = pattern {
                    objects.push((
                        path.0.len(),
                        entries.iter().filter_map(|(key, _)| key.as_literal()).collect(),
                    ));
                }
            });
        }
    }

    /// Looks at literal text, which is all of its leaf if `is_whole`.
    fn text(&mut self, text: &str, is_whole: bool, leaf: &Leaf) {
        static LOOPBACK: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(127\.\d+\.\d+\.\d+|localhost|\[::1\]|0\.0\.0\.0):\d+").ok());
        if self.secrets.iter().any(|secret| text.contains(secret)) {
            self.leaks.push((leaf.leak)(
                LeakKind::Secret,
                "",
                "record the test again, and change the secret if the golden was ever shared",
            ));
        }
        // An address that a recording found constant is another server's, such as the mail relay's.
        let loopback = LOOPBACK
            .iter()
            .filter(|_| leaf.edited)
            .filter_map(|regex| regex.find(text))
            .map(|found| found.as_str());
        let host = loopback
            .chain(self.hosts.iter().map(String::as_str).filter(|host| text.contains(host)))
            .find(|host| !self.typed.contains(host));
        self.leaks.extend(host.map(|host| {
            (leaf.leak)(
                LeakKind::Host,
                host,
                "record the test again with no `literal` rule here, so that it becomes `${origin}`",
            )
        }));
        if !leaf.edited && self.run.is_none() || text.len() > 10_000 {
            return;
        }
        let mut next = 0;
        for (start, _) in
            text.char_indices().filter(|(start, _)| !text[..*start].ends_with(char::is_alphanumeric))
        {
            if start >= next {
                next = start + self.word(&text[..start], &text[start..], is_whole, leaf);
            }
        }
    }

    /// Looks at what starts at `rest`, and says how long it is.
    fn word(&mut self, before: &str, rest: &str, in_whole_leaf: bool, leaf: &Leaf) -> usize {
        let site = |length: usize, holds| {
            if in_whole_leaf && before.is_empty() && length == rest.len() {
                leaf.site(holds)
            } else {
                (leaf.key.to_owned(), lead(before).to_owned(), holds)
            }
        };
        if let Some(found) = scan(rest).into_iter().find(|found| found.stamp.has_date()) {
            let written = &rest[..found.length];
            let span = found
                .stamp
                .span(&Zone::UTC, None)
                .filter(|_| found.stamp.has_clock() && !self.typed.contains(written));
            let leak = (leaf.leak)(
                LeakKind::WallClock,
                written,
                "record the test again with no `literal` rule here, so that it becomes a time of the run",
            );
            let now = jiff::Timestamp::now().as_millisecond();
            match (span, self.run) {
                (Some(span), Some(run)) if span.gap(run) == 0 && span.end - span.start < 1000 => {
                    self.leaks.push(leak)
                }
                // A time that someone chose is round, or long past.
                (Some(span), None)
                    if span.start % 900_000 != 0
                        && (now - 30 * 86_400_000..now + 86_400_000).contains(&span.start) =>
                {
                    self.leaks.push(leak)
                }
                (Some(_), None) => self.suspects.push((site(found.length, Holds::Time), leak)),
                _ => {}
            }
            return found.length;
        }
        let word = &rest[..yardstick_golden::value::run_length(rest, |byte| byte.is_ascii_alphanumeric())];
        let is_jwt = word.starts_with("eyJ")
            && rest.split([' ', '"', '&']).next().and_then(|token| Encoding::Jwt.decode(token)).is_some();
        let is_token =
            word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit()) && !self.typed.contains(word);
        match word {
            _ if !leaf.edited => {}
            _ if is_jwt
                || (is_token && is_secret_name(leaf.key))
                || (before.is_empty() && Shape::PasswordHash.fits(rest)) =>
            {
                self.leaks.push((leaf.leak)(LeakKind::Secret, "", RECORD_AGAIN))
            }
            _ if is_token => self
                .suspects
                .push((site(word.len(), Holds::Random), (leaf.leak)(LeakKind::Secret, "", RECORD_AGAIN))),
            _ if is_digits(word) && word != "0" && !before.ends_with('-')
                || is_digits(word) && before.len() > 1 =>
            {
                let leak = (leaf.leak)(LeakKind::RawId, word, RECORD_AGAIN);
                if leaf.is_bound {
                    self.leaks.push(leak)
                } else {
                    self.suspects.push((site(word.len(), Holds::Id), leak))
                }
            }
            _ => {}
        }
        word.len()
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
        let witnesses = std::mem::take(&mut self.passed_over);
        for test in suite.all_tests().filter(|test| has_suspects && witnesses.contains(&test.id)) {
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

/// Where a leaf stands.
struct Leaf<'l> {
    key: &'l str,
    object: &'l str,
    edited: bool,
    /// A step binds a symbol from it.
    is_bound: bool,
    leak: &'l dyn Fn(LeakKind, &str, &str) -> Leak,
}

impl Leaf<'_> {
    fn site(&self, holds: Holds) -> Site {
        (self.key.to_owned(), format!("whole {}", self.object), holds)
    }
}

fn bind_sites(step: &Step, pattern: &Pattern) -> Vec<Path> {
    let body = pattern.get("body").map(Pattern::view).unwrap_or_default();
    let paths = step
        .binds
        .iter()
        .filter(|bind| bind.regex.is_none())
        .filter_map(|bind| JsonPath::parse(bind.path()?.as_literal()?).ok());
    paths
        .flat_map(|path| path.locate(&body))
        .map(|path| Path([Segment::Key("body".into())].into_iter().chain(path.0).collect()))
        .collect()
}
