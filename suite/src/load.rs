//! Finding a suite's files and reading them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::browser::vacuity;
use crate::fragment::Fragments;
use crate::scope::resolve;
use crate::step_reader::StepReader;
use crate::toml_source::parse_toml;
use crate::{Action, Call, Config, Invalid, Layer, Location, Node, SuiteError, Test, parse_yaml, read_text};

pub const CONFIG_FILE: &str = "yardstick.toml";
/// Where runs leave their output.
pub const OUTPUT_DIR: &str = ".yardstick";

/// A suite that can run.
#[derive(Debug)]
pub struct Suite {
    pub root: PathBuf,
    pub config: Config,
    /// It may have no steps.
    pub seed: Test,
    /// The snapshot if there is one, then probes and flows in file order.
    pub tests: Vec<Test>,
}

impl Suite {
    /// The nearest folder, from `start` upwards, that holds a suite.
    pub fn find(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file())
    }

    pub fn load(root: &Path) -> Result<Suite, Invalid> {
        let mut errors = Vec::new();
        match Self::read(root, &mut errors) {
            Ok(suite) if errors.is_empty() => return Ok(suite),
            Ok(_) => {}
            Err(error) => errors.push(error),
        }
        errors.dedup_by(|a, b| a.at == b.at && a.message == b.message);
        Err(Invalid(errors.into_iter().take(20).map(|error| error.quoting(root)).collect()))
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

    /// The files under `folder` that have one of `extensions`, sorted, as paths from the suite's folder.
    pub fn files(root: &Path, folder: &str, extensions: &[&str]) -> Result<Vec<String>, SuiteError> {
        let unreadable = |error| Location::file(folder).error(format!("cannot read this folder: {error}"));
        let entries = match std::fs::read_dir(root.join(folder)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(vec![]),
            entries => entries.map_err(unreadable)?,
        };
        let mut found = Vec::new();
        for entry in entries {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let extension =
                name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase());
            if name.starts_with('.') {
                continue;
            } else if entry.path().is_dir() {
                found.extend(Self::files(root, &format!("{folder}/{name}"), extensions)?);
            } else if extensions.contains(&extension.as_str()) {
                found.push(format!("{folder}/{name}"));
            }
        }
        found.sort();
        Ok(found)
    }

    /// Mistakes that spoil one file or test go into `errors`; one that stops the reading is returned.
    fn read(root: &Path, errors: &mut Vec<SuiteError>) -> Result<Suite, SuiteError> {
        let text = |file: &str| {
            read_text(&root.join(file))
                .map_err(|error| Location::file(file).error(format!("cannot read this file: {error}")))
        };
        let config = parse_toml(CONFIG_FILE, &text(CONFIG_FILE)?)?;
        let mut yaml_files = |folder: &str| -> Result<Vec<(String, Node)>, SuiteError> {
            let files = match folder {
                "seed" => ["seed.yaml", "seed.yml"]
                    .into_iter()
                    .filter(|file| root.join(file).exists())
                    .map(str::to_owned)
                    .collect(),
                _ => Self::files(root, folder, &["yaml", "yml"])?,
            };
            let read =
                |file: String| text(&file).and_then(|text| parse_yaml(&file, &text)).map(|node| (file, node));
            Ok(files
                .into_iter()
                .filter_map(|file| read(file).map_err(|error| errors.push(error)).ok())
                .collect())
        };
        let (seeds, shared) = (yaml_files("seed")?, yaml_files("fragments")?);
        let layers =
            [("probes", Layer::Probe, yaml_files("probes")?), ("flows", Layer::Flow, yaml_files("flows")?)];
        if let Some(error) = errors.pop() {
            return Err(error);
        }

        let mut fragments = Fragments::default();
        for (_, node) in &shared {
            node.fields("a file of fragments", &["fragments"])?;
        }
        for (_, node) in seeds.iter().chain(&shared).chain(layers.iter().flat_map(|(.., files)| files)) {
            node.get("fragments")
                .map_or(Ok(&[][..]), Node::list)?
                .iter()
                .try_for_each(|node| fragments.add(node))?;
        }
        fragments.link()?;
        let config = Config::parse(&config, &fragments)?;
        let stores: Vec<_> = config.stores.keys().map(String::as_str).collect();
        let reader = StepReader {
            identities: &config.identities,
            stores: &stores,
            fragments: &fragments,
            inline: RefCell::default(),
        };

        let (mut seed, snapshot) = seed_and_snapshot(&seeds, &reader, &config)?;
        let seeded = finish(&mut seed, &BTreeSet::new(), root, &config)?;
        let mut read: Vec<_> = snapshot.into_iter().map(Ok).collect();
        for (key, layer, files) in &layers {
            for (file, node) in files {
                let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
                match node
                    .fields(&format!("a file of {key}"), &[key, "fragments"])
                    .and_then(|fields| fields.list(key))
                {
                    Ok(nodes) => read.extend(
                        nodes
                            .iter()
                            .map(|node| Test::parse(node, *layer, stem, &reader, &config.default_actor)),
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
            finish(&mut test, &seeded, root, &config)?;
            match seen.insert(test.id.clone(), test.at.clone()) {
                Some(first) => {
                    Err(test.at.error(format!("the test at {first} has this name too")).help("rename one"))
                }
                None => Ok(test),
            }
        };
        let tests = read
            .into_iter()
            .map(checked)
            .filter_map(|test| test.map_err(|error| errors.push(error)).ok())
            .collect();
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

/// Checks what only a whole test shows, and gives the symbols that it binds.
fn finish(
    test: &mut Test,
    seeded: &BTreeSet<yardstick_golden::Symbol>,
    root: &Path,
    config: &Config,
) -> Result<BTreeSet<yardstick_golden::Symbol>, SuiteError> {
    for step in test.all_steps().flat_map(|step| step.actor.login.iter().chain([step])) {
        if let Action::Request(request) = &step.action
            && matches!(request.call, Call::Rpc { path: None, .. })
            && config.target.rpc_path.is_none()
        {
            return Err(step
                .at
                .error("this `rpc` step has no endpoint")
                .help("set `rpc_path` under `[target]` in yardstick.toml"));
        }
    }
    vacuity::check_test(test)?;
    test.seal(root)?;
    resolve(test, seeded)
}
