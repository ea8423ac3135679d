//! Console commands: the step that names one, and what a target runs for that name.

use std::collections::BTreeMap;

use crate::config::setting;
use crate::{Fields, Location, Node, NodeKind, SuiteError, Text};

/// A step that runs a command.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub name: String,
    pub args: Vec<Text>,
    pub stdin: Option<Text>,
}

impl Invocation {
    pub(crate) const KEYS: [&str; 7] = ["args", "stdin", "bind", "rules", "timeout", "name", "waive"];

    pub(crate) fn parse(fields: Fields) -> Result<Invocation, SuiteError> {
        let node = fields.required("command")?;
        let name = node.words("the command's name")?;
        if name.contains(|c: char| c.is_whitespace() || "=$/".contains(c)) {
            return Err(node.error("a step gives a command's name, not a command line").help(
                "write a name such as `add-user`, put its arguments in `args`, and say what it runs under `[target.commands]`",
            ));
        }
        let args = fields.get("args").map_or(&[][..], Node::one_or_many);
        Ok(Invocation {
            name: name.to_owned(),
            args: args.iter().map(Text::parse).collect::<Result<_, _>>()?,
            stdin: fields.optional("stdin", Text::parse)?,
        })
    }

    /// Each argument, named by the option that it is the value of.
    pub(crate) fn named_values(&self) -> Vec<(String, Text)> {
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
