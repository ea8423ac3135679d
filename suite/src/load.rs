//! Finding a suite's files and reading them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use yardstick_golden::Symbol;

use crate::boundaries::browser::vacuity;

use crate::boundaries::http;
use crate::scope::resolve;
use crate::step_reader::StepReader;
use crate::toml_source::parse_toml;
use crate::{Config, Invalid, Layer, Location, Node, SuiteError, SuiteFiles, Test, Wiring};

/// The file that holds a suite's settings, and marks its folder.
pub const CONFIG_FILE: &str = "yardstick.toml";
/// Where runs leave their output.
pub const OUTPUT_DIR: &str = ".yardstick";
/// Where `amplify` writes its tests, and so how their ids begin.
pub const AMPLIFIED_FOLDER: &str = "probes/amplified/";

/// A suite that can run.
#[derive(Debug)]
pub struct Suite {
    /// The suite's folder.
    pub root: PathBuf,
    /// Its settings.
    pub config: Config,
    /// The seed, which may have no steps.
    pub seed: Test,
    /// The snapshot if there is one, then probes and flows in file order.
    pub tests: Vec<Test>,
}

impl Suite {
    /// The nearest folder, from `start` upwards, that holds a suite.
    pub fn find(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file())
    }

    /// Reads and checks the suite in the folder `root`.
    pub fn load(root: &Path) -> Result<Suite, Invalid> {
        SuiteFiles::on_disk(root).load()
    }

    /// The seed, then the other tests.
    pub fn all_tests(&self) -> impl Iterator<Item = &Test> {
        [&self.seed].into_iter().chain(&self.tests)
    }

    /// A folder under the suite's output folder, which ignores itself in git.
    pub fn output_dir(&self, name: &str) -> std::io::Result<PathBuf> {
        let output = self.root.join(OUTPUT_DIR);
        std::fs::create_dir_all(output.join(name))?;
        // A full disk may have left it empty.
        if !output.join(".gitignore").metadata().is_ok_and(|file| file.len() > 0) {
            std::fs::write(output.join(".gitignore"), "*\n")?;
        }
        Ok(output.join(name))
    }

    /// Mistakes that spoil one file or test go into `errors`; one that stops the reading is returned.
    pub(crate) fn read(files: &SuiteFiles, errors: &mut Vec<SuiteError>) -> Result<Suite, SuiteError> {
        let root = files.root();
        let config = parse_toml(CONFIG_FILE, &files.text(CONFIG_FILE)?)?;
        let documents = files.documents(errors)?;
        let fragments = documents.all_fragments()?;
        let (config, wiring) = (Config::parse(&config, &fragments)?, Wiring::parse(&config)?);
        let inline = RefCell::default();
        let reader = StepReader::new(&config.identities, &config.stores, &fragments, &inline);
        let (mut seed, snapshot) = seed_and_snapshot(&documents.seeds, &reader, &config)?;
        check_test(&mut seed, &BTreeSet::new(), root, &config)?;
        seed.steps_and_logins().try_for_each(|step| wiring.check(step))?;
        let seeded = seed.bound_symbols().cloned().collect();

        let layers = [("probes", Layer::Probe, documents.probes), ("flows", Layer::Flow, documents.flows)];
        let mut read: Vec<_> = snapshot.into_iter().map(Ok).collect();
        for (key, layer, of_layer) in layers {
            for (file, node) in of_layer {
                let node = node.map_or_else(|| files.node(&file), Ok);
                let Ok(node) = node.map_err(|error| errors.push(error)) else { continue };
                match node
                    .fields(&format!("a file of {key}"), &[key, "fragments"])
                    .and_then(|fields| fields.list(key))
                {
                    Ok(nodes) => read.extend(
                        nodes
                            .iter()
                            .map(|node| Test::parse(node, layer, &file, &reader, &config.default_actor)),
                    ),
                    Err(error) if node.list().is_ok() => {
                        errors.push(error.help(format!("put `{key}:` above the list")))
                    }
                    Err(error) => errors.push(error),
                }
            }
        }
        let mut seen = HashMap::new();
        let checked = |test: Result<Test, SuiteError>| {
            let mut test = test?;
            check_test(&mut test, &seeded, root, &config)?;
            test.steps_and_logins().try_for_each(|step| wiring.check(step))?;
            match seen.insert(test.id.clone(), test.at.clone()) {
                Some(first) => {
                    Err(test.at.error(format!("the test at {first} has this name too")).help("rename one"))
                }
                None => Ok(test),
            }
        };
        let mut tests: Vec<_> = read
            .into_iter()
            .map(checked)
            .filter_map(|test| test.map_err(|error| errors.push(error)).ok())
            .collect();
        // So what they leave behind disturbs none of the tests that they stem from.
        tests.sort_by_key(|test| test.id.starts_with(AMPLIFIED_FOLDER));
        Ok(Suite { root: root.to_owned(), config, seed, tests })
    }
}

fn seed_and_snapshot(
    files: &[(String, Node)],
    reader: &StepReader,
    config: &Config,
) -> Result<(Test, Option<Test>), SuiteError> {
    let node = match files {
        [] => {
            return Ok((Test::new("seed", Layer::Seed, &Location::file("seed.yaml"), vec![], vec![]), None));
        }
        [(_, node)] => node,
        [_, (file, _), ..] => {
            return Err(Location::file(file).error("there is a seed.yaml too").help("keep one of them"));
        }
    };
    let fields = node.fields("the seed's file", &["seed", "snapshot", "finally", "fragments"])?;
    reader.fragments.start_test();
    let steps = |key| reader.steps(fields.list(key)?, &config.default_actor);
    let at = |key| &fields.get(key).unwrap_or(node).at;
    let seed = Test::new("seed", Layer::Seed, at("seed"), steps("seed")?, steps("finally")?);
    let snapshot = Test::new("snapshot", Layer::Snapshot, at("snapshot"), steps("snapshot")?, vec![]);
    Ok((seed, Some(snapshot).filter(|snapshot| !snapshot.steps.is_empty())))
}

/// Checks what only a whole test shows, and works out its digest and the symbols that it needs.
pub(crate) fn check_test(
    test: &mut Test,
    seeded: &BTreeSet<Symbol>,
    root: &Path,
    config: &Config,
) -> Result<(), SuiteError> {
    vacuity::check_test(test)?;
    check_steps(test, seeded, root, config)
}

/// As [`check_test`], but the test need not be one that could fail.
pub(crate) fn check_steps(
    test: &mut Test,
    seeded: &BTreeSet<Symbol>,
    root: &Path,
    config: &Config,
) -> Result<(), SuiteError> {
    for step in test.all_steps().flat_map(|step| step.actor.login.iter().chain([step])) {
        http::check_endpoint(step, config)?;
    }
    test.compute_digest(root)?;
    resolve(test, seeded)
}
