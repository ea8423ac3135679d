//! Shared runs of steps, with declared inputs and outputs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::boundaries::StepKind;
use crate::spec::ActionSpec;
use crate::text::bindable;
use crate::{Location, Node, NodeKind, SuiteError, suggestion};

/// The step that stands for a fragment's steps.
pub(crate) const USE: StepKind = StepKind {
    verbs: &["use"],
    read: |reader, source| reader.fragments.expand(source.node, |nodes| reader.steps(nodes, source.actor)),
    read_spec: |verb, map| Ok(ActionSpec::Use { fragment: map.get(verb)?, inputs: map.get("with")? }),
};

/// The most `use` steps that one test may expand, however they nest.
const MAX_USES: usize = 10_000;

#[derive(Debug)]
struct Fragment {
    inputs: Vec<String>,
    outputs: BTreeMap<String, Location>,
    steps: Vec<Node>,
}

/// A suite's fragments.
#[derive(Debug, Default)]
pub(crate) struct Fragments {
    by_name: BTreeMap<String, Fragment>,
    /// The fragments being expanded, to catch one that uses itself.
    open: RefCell<Vec<String>>,
    /// How many uses the test being read has made. It keeps each use's own symbols apart.
    uses: Cell<usize>,
}

/// The symbols that the steps in `nodes` bind.
fn bound_in(nodes: &[Node]) -> Vec<String> {
    let binds = nodes.iter().filter_map(|step| step.get("bind")?.entries().ok()).flatten();
    binds.filter_map(|(name, _)| bindable(name).ok()).map(|symbol| symbol.to_string()).collect()
}

/// Makes a `use` step bind, under its own name, each of `outputs` that it does not rename.
fn bind_as_named(step: &mut Node, outputs: &[String]) -> Result<(), SuiteError> {
    let node = |kind| Node { at: step.at.clone(), kind };
    let text = |text: &str| node(NodeKind::Scalar(text.to_owned(), None));
    let mut binds = step.get("bind").map_or(Ok(&[][..]), Node::entries)?.to_vec();
    for output in outputs {
        if binds.iter().all(|(_, renamed)| renamed.key() != output) {
            binds.push((text(output), text(output)));
        }
    }
    let entry = (text("bind"), node(NodeKind::Map(binds)));
    if let NodeKind::Map(entries) = &mut step.kind {
        entries.retain(|(key, _)| key.key() != "bind");
        entries.push(entry);
    }
    Ok(())
}

impl Fragments {
    pub fn add(&mut self, node: &Node) -> Result<(), SuiteError> {
        let fields = node.fields("a fragment", &["name", "inputs", "outputs", "steps"])?;
        let name = fields.required("name")?;
        let steps = fields.required("steps")?.list()?.to_vec();
        let inputs = fields
            .list("inputs")?
            .iter()
            .map(|input| input.str().map(str::to_owned))
            .collect::<Result<_, _>>()?;
        let output = |node: &Node| Ok((bindable(node)?.to_string(), node.at.clone()));
        let outputs = fields.list("outputs")?.iter().map(output).collect::<Result<_, SuiteError>>()?;
        match self.by_name.insert(name.words("the name")?.to_owned(), Fragment { inputs, outputs, steps }) {
            Some(_) => {
                Err(name.error(format!("there are two fragments named `{}`", name.key())).help("rename one"))
            }
            None => Ok(()),
        }
    }

    /// Call once all are added. A `use` inside a fragment then binds each of its outputs in so many words,
    /// so that they are the outer fragment's own like any other symbol.
    pub fn link(&mut self) -> Result<(), SuiteError> {
        let offered: BTreeMap<_, Vec<_>> = self
            .by_name
            .iter()
            .map(|(name, fragment)| (name.clone(), fragment.outputs.keys().cloned().collect()))
            .collect();
        for fragment in self.by_name.values_mut() {
            for step in &mut fragment.steps {
                if let Some(outputs) = step.get("use").and_then(|name| offered.get(name.key())) {
                    bind_as_named(step, outputs)?;
                }
            }
            let bound = bound_in(&fragment.steps);
            if let Some((symbol, at)) = fragment.outputs.iter().find(|(symbol, _)| !bound.contains(symbol)) {
                return Err(at
                    .error(format!("no step of this fragment binds its output `{symbol}`"))
                    .help(suggestion(symbol, bound.iter().map(String::as_str))));
            }
        }
        Ok(())
    }

    /// Call before reading a test, so that its symbols do not depend on the tests before it.
    pub fn start_test(&self) {
        self.uses.set(0);
    }

    /// Gives `read` the steps that a `use` stands for.
    pub fn expand<T>(
        &self,
        node: &Node,
        read: impl FnOnce(&[Node]) -> Result<T, SuiteError>,
    ) -> Result<T, SuiteError> {
        let fields = node.fields("a `use` step", &["use", "with", "bind", "as"])?;
        let name = fields.required("use")?.str()?;
        let fragment = self.by_name.get(name).ok_or_else(|| {
            node.error(format!("there is no fragment `{name}`"))
                .help(suggestion(name, self.by_name.keys().map(String::as_str)))
        })?;
        self.uses.set(self.uses.get() + 1);
        if self.open.borrow().iter().any(|open| open == name) {
            return Err(node.error(format!("the fragment `{name}` uses itself")));
        } else if self.uses.get() > MAX_USES {
            return Err(
                node.error(format!("one test uses fragments more than the limit of {MAX_USES} times"))
            );
        }
        let names: Vec<_> = fragment.inputs.iter().map(String::as_str).collect();
        let given =
            fields.optional("with", |with| with.fields(&format!("the inputs of `{name}`"), &names))?;
        let input = |input: &&str| match given.and_then(|given| given.get(input)) {
            Some(value) => Ok((format!("input:{input}"), value)),
            None => Err(node
                .error(format!("the fragment `{name}` needs the input `{input}`"))
                .help(format!("add `with: {{ {input}: … }}`"))),
        };
        let inputs = names.iter().map(input).collect::<Result<_, _>>()?;
        let private =
            bound_in(&fragment.steps).into_iter().filter(|symbol| !fragment.outputs.contains_key(symbol));
        let mut renames: BTreeMap<_, _> =
            private.map(|symbol| (symbol.clone(), format!("{symbol} (use {})", self.uses.get()))).collect();
        for (symbol, output) in fields.entries("bind")? {
            let (symbol, wanted) = (bindable(symbol)?, output.str()?);
            if !fragment.outputs.contains_key(wanted) {
                let help = suggestion(wanted, fragment.outputs.keys().map(String::as_str));
                return Err(output
                    .error(format!("the fragment `{name}` has no output `{wanted}`"))
                    .help(help));
            }
            renames.insert(wanted.to_owned(), symbol.to_string());
        }
        let substitution = Substitution { inputs, renames };
        let steps =
            fragment.steps.iter().map(|step| substitution.step(step)).collect::<Result<Vec<_>, _>>()?;
        self.open.borrow_mut().push(name.to_owned());
        let result = read(&steps);
        self.open.borrow_mut().pop();
        result
    }
}

/// What one use of a fragment puts in place of its inputs and symbols.
struct Substitution<'s> {
    inputs: BTreeMap<String, &'s Node>,
    renames: BTreeMap<String, String>,
}

impl Substitution<'_> {
    fn step(&self, step: &Node) -> Result<Node, SuiteError> {
        let mut step = self.node(step)?;
        if let NodeKind::Map(entries) = &mut step.kind
            && let Some((_, Node { kind: NodeKind::Map(binds), .. })) =
                entries.iter_mut().find(|(key, _)| key.key() == "bind")
        {
            for (name, _) in binds {
                if let Some(new) = self.renames.get(bindable(name)?.as_str()) {
                    name.kind = NodeKind::Scalar(new.clone(), None);
                }
            }
        }
        Ok(step)
    }

    fn node(&self, node: &Node) -> Result<Node, SuiteError> {
        let kind = match &node.kind {
            NodeKind::Scalar(text, None) => {
                let whole = text.strip_prefix("${").and_then(|text| self.inputs.get(text.strip_suffix('}')?));
                match whole {
                    Some(input) => return Ok((*input).clone()),
                    None => NodeKind::Scalar(self.text(text, node)?, None),
                }
            }
            NodeKind::Scalar(..) => node.kind.clone(),
            NodeKind::List(items) => {
                NodeKind::List(items.iter().map(|item| self.node(item)).collect::<Result<_, _>>()?)
            }
            NodeKind::Map(entries) => NodeKind::Map(
                entries
                    .iter()
                    .map(|(key, value)| Ok((self.node(key)?, self.node(value)?)))
                    .collect::<Result<_, _>>()?,
            ),
        };
        Ok(Node { at: node.at.clone(), kind })
    }

    fn text(&self, mut rest: &str, node: &Node) -> Result<String, SuiteError> {
        let mut text = String::new();
        while let Some((before, (inside, after))) =
            rest.split_once("${").and_then(|(before, after)| Some((before, after.split_once('}')?)))
        {
            text += before;
            match self.inputs.get(inside) {
                _ if before.ends_with('$') => text += &format!("${{{inside}}}"),
                Some(input) => text += input.str()?,
                None if inside.starts_with("input:") => {
                    let help = suggestion(inside, self.inputs.keys().map(String::as_str));
                    return Err(node
                        .error(format!("this fragment does not declare `{inside}` in its `inputs`"))
                        .help(help));
                }
                None => {
                    // A one-time password names its secret last.
                    let is_code = inside.starts_with("totp") && !self.renames.contains_key(inside);
                    let start = if is_code { inside.find(" of ") } else { None };
                    let (lead, symbol) = inside.split_at(start.map_or(0, |start| start + " of ".len()));
                    let symbol = self.renames.get(symbol).map_or(symbol, String::as_str);
                    text += &format!("${{{lead}{symbol}}}");
                }
            }
            rest = after;
        }
        Ok(text + rest)
    }
}
