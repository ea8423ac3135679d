//! `yardstick completions`, `man` and `schema`: what shells, `man` and editors need to know.

use std::path::PathBuf;

use clap::{Args, CommandFactory, ValueEnum};
use serde_json::{Value, json};
use yardstick_reports::Exit;
use yardstick_vocabulary::{Concept, Vocabulary};

use crate::command_line::Arguments;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(Debug, Args)]
pub struct Man {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    dir: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Schema {
    files: Files,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Files {
    /// yardstick.toml
    Config,
    /// seed.yaml, probes, flows and fragments
    Tests,
    /// Features, API operations and journeys
    Inventory,
    /// hints.yaml
    Hints,
    /// guards/intended.yaml
    Intended,
}

impl Completions {
    pub fn run(self) -> Result<Exit, Problem> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "yardstick", &mut script);
        say(&String::from_utf8_lossy(&script));
        Ok(Exit::Success)
    }
}

impl Man {
    pub fn run(self) -> Result<Exit, Problem> {
        let (command, mut page) = (Arguments::command().disable_help_subcommand(true), Vec::new());
        let written = match &self.dir {
            Some(dir) => std::fs::create_dir_all(dir).and_then(|()| clap_mangen::generate_to(command, dir)),
            None => clap_mangen::Man::new(command).render(&mut page),
        };
        written.map_err(|error| Problem::usage(format!("cannot write the manual: {error}")))?;
        say(&String::from_utf8_lossy(&page));
        Ok(Exit::Success)
    }
}

impl Schema {
    pub fn run(self) -> Result<Exit, Problem> {
        let mut schema: Value = serde_json::from_str(include_str!("../templates/schema.json"))
            .map_err(|error| Problem::no_verdict(format!("the built-in schema is broken: {error}")))?;
        let name = match self.files {
            Files::Config => "config",
            Files::Tests => "tests",
            Files::Inventory => "inventory",
            Files::Hints => "hints",
            Files::Intended => "intended",
        };
        schema["definitions"]["vocabulary"]["properties"] = concepts();
        schema["allOf"] = json!([{"$ref": format!("#/definitions/{name}")}]);
        say(&format!("{schema:#}\n"));
        Ok(Exit::Success)
    }
}

/// The schemas of the keys under `[vocabulary]`, each with the English words that it knows already.
fn concepts() -> Value {
    let property = |&concept: &Concept| {
        let english: Vec<_> = Vocabulary::english().words_of(concept).collect();
        let description = format!("{} Built in: {}.", concept.description(), english.join(", "));
        (
            concept.key(),
            json!({"description": description, "type": ["array", "null"], "items": {"type": "string"}}),
        )
    };
    Concept::ALL.iter().map(property).collect()
}
