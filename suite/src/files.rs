//! The files that a suite is loaded from: on disk, in memory, or some of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::fragment::Fragments;
use crate::spec::FileSpec;
use crate::{CONFIG_FILE, Invalid, Location, Node, Suite, SuiteError, parse_yaml, read_text};

/// The settings and the YAML files of a suite. Changing them here writes nothing to disk.
///
/// Paths are from the suite's folder, with `/` on every system. Goldens, and the files that steps send, are
/// always read from that folder.
#[derive(Clone, Debug)]
pub struct SuiteFiles {
    root: PathBuf,
    reads_disk: bool,
    /// The text that replaces each of these files; `None` hides the file.
    replaced: BTreeMap<String, Option<String>>,
}

/// A suite's YAML files by where they stand, each with its path. A file of tests is parsed only if it may hold fragments,
/// since all files at once would take more memory than their tests do.
pub(crate) struct Documents {
    pub seeds: Vec<(String, Node)>,
    pub fragments: Vec<(String, Node)>,
    pub probes: Vec<(String, Option<Node>)>,
    pub flows: Vec<(String, Option<Node>)>,
}

impl SuiteFiles {
    /// The files in the folder `root`.
    pub fn on_disk(root: &Path) -> Self {
        SuiteFiles { root: root.to_owned(), reads_disk: true, replaced: BTreeMap::new() }
    }

    /// A suite with `config` as the text of its `yardstick.toml`, and no other file yet.
    pub fn in_memory(root: &Path, config: &str) -> Self {
        let mut files = SuiteFiles { reads_disk: false, ..SuiteFiles::on_disk(root) };
        files.put_text(CONFIG_FILE, config);
        files
    }

    /// Adds or replaces the YAML file at `path`.
    pub fn put(&mut self, path: &str, file: &FileSpec) -> &mut Self {
        self.put_text(path, &file.to_yaml())
    }

    /// Adds or replaces the file at `path`.
    pub fn put_text(&mut self, path: &str, text: &str) -> &mut Self {
        self.replaced.insert(path.to_owned(), Some(text.to_owned()));
        self
    }

    /// Leaves the file at `path` out.
    pub fn remove(&mut self, path: &str) -> &mut Self {
        self.replaced.insert(path.to_owned(), None);
        self
    }

    /// The YAML file at `path` as a plain value.
    pub fn get(&self, path: &str) -> Result<FileSpec, SuiteError> {
        FileSpec::parse(path, &self.text(path)?)
    }

    /// The suite that [`Suite::load`] would give if these files were written.
    pub fn load(&self) -> Result<Suite, Invalid> {
        let mut errors = Vec::new();
        match Suite::read(self, &mut errors) {
            Ok(suite) if errors.is_empty() => return Ok(suite),
            Ok(_) => {}
            Err(error) => errors.push(error),
        }
        errors.dedup_by(|a, b| a.at == b.at && a.message == b.message);
        let quoted = |error: SuiteError| {
            let text = self.text(&error.at.file).unwrap_or_default();
            error.quoting_text(&text)
        };
        Err(Invalid(errors.into_iter().take(20).map(quoted).collect()))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn text(&self, path: &str) -> Result<String, SuiteError> {
        let text = match self.replaced.get(path) {
            Some(Some(text)) => Ok(text.clone()),
            None if self.reads_disk => read_text(&self.root.join(path)),
            Some(None) | None => Err(std::io::ErrorKind::NotFound.into()),
        };
        text.map_err(|error| Location::file(path).error(format!("cannot read this file: {error}")))
    }

    fn has(&self, path: &str) -> bool {
        self.replaced
            .get(path)
            .map_or_else(|| self.reads_disk && self.root.join(path).exists(), Option::is_some)
    }

    /// The paths of the YAML files under `folder`, sorted.
    fn yaml_under(&self, folder: &str) -> Result<Vec<String>, SuiteError> {
        let mut paths =
            if self.reads_disk { Suite::files(&self.root, folder, &["yaml", "yml"])? } else { vec![] };
        paths.retain(|path| !self.replaced.contains_key(path));
        let is_wanted = |path: &&String| {
            Path::new(path).starts_with(folder)
                && (path.ends_with(".yaml") || path.ends_with(".yml"))
                && self.has(path)
        };
        paths.extend(self.replaced.keys().filter(is_wanted).cloned());
        paths.sort();
        Ok(paths)
    }

    pub(crate) fn node(&self, path: &str) -> Result<Node, SuiteError> {
        parse_yaml(path, &self.text(path)?)
    }

    /// Finds the YAML files. If some cannot be parsed, the last error is returned and the others go into `errors`.
    pub(crate) fn documents(&self, errors: &mut Vec<SuiteError>) -> Result<Documents, SuiteError> {
        let mut parse = |path: &str| self.node(path).map_err(|error| errors.push(error)).ok();
        let mut whole = |paths: Vec<String>| -> Vec<_> {
            paths.into_iter().filter_map(|path| parse(&path).map(|node| (path, node))).collect()
        };
        let seeds = ["seed.yaml", "seed.yml"].into_iter().filter(|path| self.has(path));
        let (seeds, fragments) =
            (whole(seeds.map(str::to_owned).collect()), whole(self.yaml_under("fragments")?));
        let mut with_fragments = |path: String| {
            let may_have_some = self.text(&path).is_ok_and(|text| text.contains("fragments"));
            let node = may_have_some.then(|| parse(&path)).flatten();
            (path, node)
        };
        let probes = self.yaml_under("probes")?.into_iter().map(&mut with_fragments).collect();
        let flows = self.yaml_under("flows")?.into_iter().map(with_fragments).collect();
        errors.pop().map_or(Ok(Documents { seeds, fragments, probes, flows }), Err)
    }
}

impl Documents {
    /// The fragments of all files.
    pub fn all_fragments(&self) -> Result<Fragments, SuiteError> {
        for (_, node) in &self.fragments {
            node.fields("a file of fragments", &["fragments"])?;
        }
        let mut fragments = Fragments::default();
        let of_tests = self.probes.iter().chain(&self.flows).filter_map(|(_, node)| node.as_ref());
        for node in self.seeds.iter().chain(&self.fragments).map(|(_, node)| node).chain(of_tests) {
            let listed = node.get("fragments").map_or(Ok(&[][..]), Node::list)?;
            listed.iter().try_for_each(|node| fragments.add(node))?;
        }
        fragments.link()?;
        Ok(fragments)
    }
}
