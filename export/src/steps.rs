//! Steps as the body of one function: a test, the seed or a login.

use std::collections::BTreeSet;
use std::sync::Arc;

use yardstick_golden::{Golden, Pattern, Symbol};
use yardstick_suite::{Action, Actor, Location, Step, Suite};

use crate::js::{Js, identifier, in_comment, key};
use crate::scope::{Exported, Needs, Scope, bound_by_login};

/// A longer expected value goes to the file of recorded values, so that the test stays readable.
const LONGEST_INLINE: usize = 72;

/// The names that an identity's fixture must not take: Playwright's fixtures, the project's, and what tests import.
const TAKEN: &str = "anyInteger anyText anyTime baseURL baseUrl browser browserName cleanUp containing context \
    detailsOf download engine env exactly expect field file fill from identities identity ignored inAnyOrder inColumn like locale \
    now oneOf optional page path pause pick playwright proxy recorded reply request rows scene screenshot seedWith \
    self setChecked sql symbols test text today trace until upload valueOf video viewport";

/// A step, or a part of one, that the export lacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Omission {
    /// Where the step stands in the suite.
    pub at: Location,
    /// The step, in one line.
    pub step: String,
    /// Why it is missing, or what of it is.
    pub reason: String,
}

/// The fixture of each of the suite's identities.
pub(crate) fn fixtures_of(suite: &Suite) -> Vec<(String, Actor)> {
    let mut named: Vec<(String, Actor)> = Vec::new();
    for (name, actor) in &suite.config.identities {
        let is_taken =
            |it: &str| TAKEN.split(' ').any(|taken| taken == it.trim_end_matches(char::is_numeric));
        let name = if is_taken(&identifier(name, |_| true)) { format!("{name} user") } else { name.clone() };
        let name = identifier(&name, |it| named.iter().all(|(other, _)| other != it));
        named.push((name, actor.clone()));
    }
    named
}

/// The expected values of one file's tests that are too long to stand in them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recorded {
    pub needs: Needs,
    /// Each one's name and declaration.
    pub values: Vec<(String, String)>,
}

/// A function that is being written.
#[derive(Clone)]
pub(crate) struct Function<'s> {
    pub suite: &'s Suite,
    /// What it is about, for naming its recorded values.
    title: String,
    depth: usize,
    pub scope: Scope,
    /// The variable of each identity. One that is not a fixture was declared by the function.
    actors: Vec<(String, Actor)>,
    fixtures: usize,
    /// Whether it is a login, whose steps all act as `self`.
    is_login: bool,
    /// Whether it compares bodies, and not only statuses.
    pub checks_bodies: bool,
    /// Whether its golden is of format 1, whose snapshots have no options and no labels in their text.
    pub is_format_1: bool,
    /// The identities that have opened their browser, and those that have signed in.
    pub opened: BTreeSet<String>,
    pub signed_in: BTreeSet<String>,
    variables: BTreeSet<String>,
    pub code: String,
    pub recorded: Recorded,
    pub omissions: Vec<Omission>,
    /// Why it cannot run, if it lacks a step that the later ones depend on.
    pub obstacle: Option<String>,
    /// How many steps check something, from the first in a browser on.
    pub checks: usize,
}

impl<'s> Function<'s> {
    /// A function whose statements are indented `depth` times, and in which `bound` have values.
    pub fn new(suite: &'s Suite, title: &str, depth: usize, bound: BTreeSet<Symbol>) -> Self {
        let actors = fixtures_of(suite);
        Function {
            suite,
            title: title.to_owned(),
            depth,
            scope: Scope::with(bound),
            fixtures: actors.len(),
            actors,
            is_login: false,
            checks_bodies: false,
            is_format_1: false,
            opened: BTreeSet::new(),
            signed_in: BTreeSet::new(),
            variables: BTreeSet::new(),
            code: String::new(),
            recorded: Recorded::default(),
            omissions: vec![],
            obstacle: None,
            checks: 0,
        }
    }

    fn line(&mut self, line: &str) {
        self.code += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    pub fn statement(&mut self, expression: Js) {
        self.line(&format!("{};", expression.laid_out(self.depth, 1)));
    }

    /// Puts `value` in a new constant, whose name starts with `stem`, and gives that name.
    pub fn declare(&mut self, stem: &str, value: Js) -> String {
        let is_free =
            |name: &str| !self.variables.contains(name) && self.actors.iter().all(|(it, _)| it != name);
        let name = identifier(stem, is_free);
        self.variables.insert(name.clone());
        self.statement(value.after(format!("const {name} = ")));
        name
    }

    pub fn assert(&mut self, actual: Js, matcher: &str, expected: Js) {
        let assertion = self.scope.helper("expect", [actual]).method(matcher, [expected]);
        self.statement(assertion);
    }

    /// The expected value that `write` gives, or a call that gets it from the file of recorded values.
    pub fn recorded(&mut self, write: impl Fn(&mut Scope) -> Js) -> Js {
        let mut scope = Scope::with(self.scope.bound.clone());
        let value = write(&mut scope);
        if value.flat().len() <= LONGEST_INLINE {
            self.scope.needs.add(&scope.needs);
            self.scope.needs.fixtures.extend(scope.needs.fixtures);
            return value;
        }
        let is_free = |name: &str| {
            self.recorded.values.iter().all(|(other, _)| other != name)
                && !TAKEN.split(' ').any(|it| it == name)
        };
        let name = identifier(&self.title, is_free);
        let symbols = scope.needs.fixtures.contains("symbols").then(|| self.scope.fixture("symbols"));
        if symbols.is_some() {
            scope.constant("type Symbols");
        }
        let value = value.arrow(if symbols.is_some() { "symbols: Symbols" } else { "" });
        let declaration = value.after(format!("export const {name} = ")).laid_out(0, 1) + ";\n";
        self.recorded.needs.add(&scope.needs);
        self.recorded.values.push((name.clone(), declaration));
        Js::call(format!("recorded.{name}"), symbols)
    }

    /// Marks and lists a step, or a part of one, as missing.
    pub fn omit_part(&mut self, step: &Step, reason: &str) {
        self.line(&format!(
            "// NOT EXPORTED: {}",
            in_comment(&format!("`{}` at {}: {reason}.", step.label, step.at))
        ));
        self.omissions.push(Omission {
            at: step.at.clone(),
            step: step.label.clone(),
            reason: reason.to_owned(),
        });
    }

    /// The credentials of `actor` as an object, for a line that is indented `depth` times.
    pub fn credentials(&mut self, actor: &Actor, depth: usize, bound: &BTreeSet<Symbol>) -> Exported<String> {
        let known: BTreeSet<_> = bound.iter().cloned().chain(bound_by_login(actor)).collect();
        let mut entries = Vec::new();
        let mut add = |name: &str, write: &dyn Fn(&mut Scope) -> Exported| {
            let mut scope = Scope::with(known.clone());
            let value =
                write(&mut scope)?.arrow(if scope.needs.fixtures.is_empty() { "" } else { "symbols" });
            self.scope.needs.add(&scope.needs);
            entries.push(format!("{name}: {}", value.laid_out(depth + 1, name.len() + 2)));
            Exported::Ok(())
        };
        if let Some((user, password)) = &actor.basic {
            add("basic", &|scope| Ok(Js::List(vec![scope.text(user)?, scope.text(password)?])))?;
        }
        if let Some(token) = &actor.bearer {
            add("bearer", &|scope| scope.text(token))?;
        }
        if !actor.headers.is_empty() {
            add("headers", &|scope| scope.fields(&actor.headers, Scope::text))?;
        }
        for (name, steps) in [("login", &actor.login), ("browserLogin", &actor.browser_login)] {
            if steps.is_empty() {
                continue;
            }
            let mut login =
                Function { is_login: true, ..Function::new(self.suite, name, depth + 2, known.clone()) };
            login.opened.insert("self".to_owned());
            login.steps(steps, Err("a login is not recorded".to_owned()));
            if login.scope.needs.fixtures.contains("sql") {
                return Err("its login reads a database".to_owned());
            } else if let Some(omission) = login.omissions.first() {
                return Err(format!("in its login, {}", omission.reason));
            }
            self.scope.needs.add(&login.scope.needs);
            let (parameter, end) = (login.scope.needs.parameter(), "  ".repeat(depth + 1));
            entries.push(format!("async {}({parameter}) {{\n{}{end}}}", key(name), login.code));
        }
        let inner = "  ".repeat(depth + 1);
        Ok(match entries.as_slice() {
            [] => "{}".to_owned(),
            [entry] if entry.len() < 80 && !entry.contains('\n') => format!("{{ {entry} }}"),
            _ => format!("{{\n{inner}{},\n{}}}", entries.join(&format!(",\n{inner}")), "  ".repeat(depth)),
        })
    }

    /// The variable of the identity that `step` acts as, which is declared if the step is its first.
    fn actor(&mut self, step: &Step) -> Exported {
        if self.is_login {
            return Ok(self.scope.fixture("self"));
        }
        let (actor, bound) = (&step.actor, self.scope.bound.clone());
        let known = self.actors.iter().position(|(_, known)| Arc::ptr_eq(known, actor));
        let name = match known {
            Some(index) if index >= self.fixtures => self.actors[index].0.clone(),
            Some(index) => {
                let usable = self.clone().credentials(actor, 0, &bound);
                usable.map_err(|reason| format!("{} cannot sign in: {reason}", actor.name))?;
                self.scope.fixture(&self.actors[index].0.clone()).flat()
            }
            None => {
                let credentials = Js::Code(self.credentials(actor, self.depth, &bound)?);
                let identity =
                    Js::code(format!("{}({})", self.scope.fixture("identity").flat(), credentials.flat()));
                let name = self.declare("user", identity);
                self.actors.push((name.clone(), actor.clone()));
                name
            }
        };
        self.scope.own = Some((name.clone(), bound_by_login(actor))).filter(|(_, own)| {
            step.texts()
                .iter()
                .flat_map(|text| text.symbols())
                .any(|it| own.contains(it) && !bound.contains(it))
        });
        Ok(Js::Code(name))
    }

    fn step(&mut self, step: &Step, golden: Exported<&Pattern>) -> Exported<()> {
        self.scope.own = None;
        match &step.action {
            _ if step.further().is_some() || step.events().is_some() => {
                Err("the helpers have no gRPC, streams, queues or files".to_owned())
            }
            Action::Browser(own) => {
                let actor = self.actor(step)?;
                self.browser_step(step, &actor, own, golden)
            }
            Action::Request(request) => {
                let actor = self.actor(step)?;
                self.request(step, &actor, request, golden)
            }
            Action::Query { store, query } => self.query(step, store, query, golden),
            Action::Received(_) | Action::Reply(_) => {
                Err("there is no sink for what the app sends".to_owned())
            }
            Action::Command(_) => Err("the helpers run no commands".to_owned()),
        }
    }

    /// Writes `steps`. `golden` is what they gave, or why that is not known.
    pub fn steps(&mut self, steps: &[Step], golden: Exported<&Golden>) {
        self.is_format_1 = golden.as_ref().is_ok_and(|golden| golden.format() == 1);
        let (mut frozen, mut has_browsed) = (0, steps.iter().all(|step| step.browser().is_none()));
        for step in steps {
            let pattern = golden.clone().and_then(|golden| match golden.steps.get(frozen) {
                Some(own) if step.is_frozen() => Ok(&own.pattern),
                _ => Err("it is not frozen".to_owned()),
            });
            frozen += usize::from(step.is_frozen());
            has_browsed |= step.browser().is_some();
            let unrecorded = pattern.clone().err().filter(|_| step.is_frozen() && self.checks_bodies);
            let mut attempt = self.clone();
            match attempt.step(step, pattern) {
                Ok(()) => {
                    *self = attempt;
                    match unrecorded {
                        Some(reason) => self.omit_part(step, &format!("nothing is compared, since {reason}")),
                        None => self.checks += usize::from(has_browsed && step.is_check()),
                    }
                }
                Err(reason) => {
                    self.omit_part(step, &reason);
                    let only_checks = step.is_check() && (step.only_looks() || step.is_read());
                    if !only_checks && self.obstacle.is_none() {
                        self.obstacle = Some(format!("it lacks `{}`: {reason}", step.label));
                    }
                }
            }
        }
    }

    /// Writes the statements that have `steps` run at the end, ahead of all that is written so far.
    pub fn clean_up(&mut self, steps: &[Step]) {
        let body = std::mem::take(&mut self.code);
        for step in steps {
            let mut own = Function::new(self.suite, &self.title, self.depth + 1, self.scope.bound.clone());
            if let Err(reason) = own.step(step, Err("a clean-up is not frozen".to_owned())) {
                self.omit_part(step, &reason);
                continue;
            }
            let clean_up = self.scope.fixture("cleanUp").flat();
            let single = own.code.trim().strip_prefix("await ").filter(|code| !code.contains('\n'));
            self.line(&match single {
                Some(call) => format!("{clean_up}(() => {});", call.trim_end_matches(';')),
                None => format!("{clean_up}(async () => {{\n{}{}}});", own.code, "  ".repeat(self.depth)),
            });
            self.scope.needs.add(&own.scope.needs);
            self.scope.needs.fixtures.extend(own.scope.needs.fixtures);
            self.scope.bound.extend(own.scope.bound);
        }
        self.code += &body;
    }
}
