//! Console commands: the step that names one, and what a target runs for that name.

use std::collections::BTreeMap;
use std::path::Path;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::config::setting;
use crate::facts::{Facts, Subject, Traits};
use crate::spec::ActionSpec;
use crate::step_reader::StepReader;
use crate::{Action, Fields, Location, Node, NodeKind, Step, SuiteError, Text};

pub(crate) const COMMAND: StepKind = StepKind {
    verbs: &["command"],
    read: read_command,
    read_spec: |verb, map| {
        Ok(ActionSpec::Command { name: map.get(verb)?, args: map.get("args")?, stdin: map.get("stdin")? })
    },
};

/// A step that runs a command.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// The command's name in the suite's settings.
    pub name: String,
    /// The arguments that follow the program's own.
    pub args: Vec<Text>,
    /// What it reads from its standard input.
    pub stdin: Option<Text>,
}

fn read_command(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields(&["args", "stdin", "bind", "rules", "timeout", "name", "waive"])?;
    let node = fields.required("command")?;
    let name = node.words("the command's name")?;
    if name.contains(|c: char| c.is_whitespace() || "=$/".contains(c)) {
        return Err(node.error("a step gives a command's name, not a command line").help(
                "write a name such as `add-user`, put its arguments in `args`, and say what it runs under `[target.commands]`",
            ));
    }
    let args = fields.get("args").map_or(&[][..], Node::one_or_many);
    let invocation = Invocation {
        name: name.to_owned(),
        args: args.iter().map(Text::parse).collect::<Result<_, _>>()?,
        stdin: fields.optional("stdin", Text::parse)?,
    };
    Ok(vec![reader.step_as_nobody(source.verb, fields, Action::Command(invocation))?])
}

impl Step {
    /// What it runs, if it is a `command` step.
    pub fn command(&self) -> Option<&Invocation> {
        if let Action::Command(invocation) = &self.action { Some(invocation) } else { None }
    }
}

impl Facts for Invocation {
    fn traits(&self) -> Traits {
        Traits { is_frozen: true, is_check: true, only_looks: false, login: None, sink: None }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        false
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        self.args.iter().chain(&self.stdin).collect()
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }

    /// Each argument, named by the option that it is the value of.
    fn named_values(&self) -> Vec<(String, Text)> {
        let (mut found, mut option) = (Vec::new(), "");
        for arg in &self.args {
            match arg.source.strip_prefix('-').map(|rest| rest.trim_start_matches('-')) {
                Some(name) if !name.contains('=') => option = name,
                Some(pair) => found.extend(pair.split_once('=').and_then(|(name, value)| {
                    Some((name.to_owned(), Text::from_source(value, &arg.at).ok()?))
                })),
                None => found.push((std::mem::take(&mut option).to_owned(), arg.clone())),
            }
        }
        found
    }
}

/// What a command's name stands for: a program and its first arguments. No shell reads them.
#[derive(Clone, Debug)]
pub struct Program {
    /// There is at least one.
    pub words: Vec<Text>,
}

impl Program {
    /// Splits a line at its spaces, apart from those in quotes.
    pub fn from_line(line: &str, at: &Location) -> Result<Program, SuiteError> {
        let words =
            shlex::split(line).ok_or_else(|| at.error("this command has a quote that is not closed"))?;
        let is_variable = |word: &str| {
            word.split('$').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
        };
        // What is quoted may be meant for a shell that the line itself names.
        let needs_shell = |word: &&String| {
            ["&&", "||", "|", ";", ">", ">>", "<", "2>&1"].contains(&word.as_str())
                || (is_variable(word) && !line.contains('\''))
        };
        let assignment = words.first().filter(|first| first.contains('='));
        match words.iter().find(needs_shell).or(assignment) {
            Some(word) => Err(at.error(format!("no shell runs a command, so `{word}` would mean nothing")).help(
                "write `${data_dir}` and `${env:NAME}` for variables and `env NAME=value …` to set one, or name a script",
            )),
            None => Program::of(words.iter().map(|word| Text::from_source(word, at)), at),
        }
    }

    fn of(
        words: impl Iterator<Item = Result<Text, SuiteError>>,
        at: &Location,
    ) -> Result<Program, SuiteError> {
        let words: Vec<_> = words.map(|word| setting(word?)).collect::<Result<_, _>>()?;
        if words.is_empty() { Err(at.error("this command names no program")) } else { Ok(Program { words }) }
    }

    /// Reads the table under `commands`.
    pub(crate) fn parse_all(fields: Fields) -> Result<BTreeMap<String, Program>, SuiteError> {
        let program = |(name, node): &(Node, Node)| {
            let program = match &node.kind {
                NodeKind::List(words) => Program::of(words.iter().map(Text::parse), &node.at),
                _ => Program::from_line(node.str()?, &node.at),
            };
            Ok((name.key().to_owned(), program?))
        };
        fields.entries("commands")?.iter().map(program).collect()
    }

    /// Its words as they were written.
    pub fn sources(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.source.as_str()).collect()
    }
}
