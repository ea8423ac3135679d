//! The `files` step.

use std::path::Path;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Subject, Traits};
use crate::spec::ActionSpec;
use crate::step_reader::StepReader;
use crate::{FurtherAction, Node, Step, SuiteError, Text};

pub(crate) const FILES: StepKind = StepKind {
    verbs: &["files"],
    read: read_files,
    read_spec: |verb, map| Ok(ActionSpec::Files { pattern: map.get(verb)?, count: map.get("count")? }),
};

/// A step that reads the files which a pattern matches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilePattern {
    /// A path that may hold `*`, `?` and `**`.
    pub pattern: Text,
    /// How many files it waits for. Unless it is given, at least one.
    pub count: Option<usize>,
}

fn read_files(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields(&["count", "bind", "name", "rules", "timeout", "until", "waive"])?;
    let node = fields.required("files")?;
    if node.words("the pattern")?.ends_with('/') {
        return Err(node
            .error("this names a folder")
            .help("end it with `*`, or with `**` for all that lies below"));
    }
    let files = FilePattern { pattern: Text::parse(node)?, count: fields.optional("count", Node::count)? };
    Ok(vec![reader.step_as_nobody(source.verb, fields, FurtherAction::Files(files).into_action())?])
}

impl Facts for FilePattern {
    fn traits(&self) -> Traits {
        Traits { is_frozen: true, is_check: true, only_looks: true, login: None, sink: None }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        true
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        vec![&self.pattern]
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        vec![]
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }
}
