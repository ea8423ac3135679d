//! One entry of the file, and how it is read.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use yardstick_suite::{Fields, Location, Node, SuiteError, glob_matches};

use super::keys::KeyMove;
use super::place::Place;
use super::url_pattern::UrlPattern;

/// The keys that say what has changed. An entry has one of them.
const KINDS: [&str; 11] =
    ["status", "value", "ids", "times", "key", "new", "gone", "opaque", "url", "text", "error_body"];

/// What the rewrite does in another way.
#[derive(Debug)]
pub(super) enum Change {
    /// Where the legacy app has one value, the rewrite has another. A status is such a value.
    Value {
        at: Option<Place>,
        from: Value,
        to: Value,
    },
    IdsAsStrings(Option<Place>),
    IdsAsNumbers(Option<Place>),
    /// A time is written in another ISO 8601 form.
    Times(Option<Place>),
    Key(KeyMove),
    /// A key may be added: with this value, or else with any.
    New(Place, Option<Value>),
    Gone(Place),
    /// A token looks different, and so is held only to be one.
    Opaque(Place),
    Url {
        from: UrlPattern,
        to: UrlPattern,
    },
    /// Words inside a longer text.
    Text {
        at: Option<Place>,
        from: String,
        to: String,
    },
    /// The errors whose legacy status fits the glob have this body, in which each string is a glob.
    ErrorBody {
        status: String,
        body: Value,
    },
}

#[derive(Debug)]
pub(super) struct Entry {
    pub at: Location,
    pub change: Change,
    pub definition: Value,
    pub reason: String,
    /// Globs for the ids of tests. With none it holds for all.
    tests: Vec<String>,
    /// The same for the labels of steps.
    steps: Vec<String>,
    was_needed: AtomicBool,
}

fn status(node: &Node) -> Result<Value, SuiteError> {
    let code = node.count().ok().filter(|code| (100..600).contains(code));
    code.map(Value::from).ok_or_else(|| node.expected("a status, such as 403"))
}

fn error_status(node: &Node) -> Result<String, SuiteError> {
    let glob = node.str()?.to_lowercase().replace('x', "?");
    let is_code = glob.len() == 3 && glob.chars().all(|c| c.is_ascii_digit() || c == '?');
    if is_code && glob.starts_with(['4', '5']) {
        Ok(glob)
    } else {
        Err(node.error("expected the status of an error, such as `404` or `4xx`"))
    }
}

fn read_change(kind: &str, node: &Node, fields: &Fields) -> Result<Change, SuiteError> {
    let (becomes, at) = (|| fields.required("becomes"), || fields.optional("at", Place::read));
    Ok(match kind {
        "status" => Change::Value { at: Some(Place::status()), from: status(node)?, to: status(becomes()?)? },
        "value" => Change::Value { at: at()?, from: node.to_json(), to: becomes()?.to_json() },
        "ids" => match node.str()? {
            "strings" => Change::IdsAsStrings(at()?),
            "numbers" => Change::IdsAsNumbers(at()?),
            _ => return Err(node.error("write `ids: strings` or `ids: numbers`")),
        },
        "times" if node.str()?.eq_ignore_ascii_case("iso") => Change::Times(at()?),
        "times" => return Err(node.error("write `times: iso`")),
        "key" => Change::Key(
            KeyMove::between(Place::read(node)?, Place::read(becomes()?)?).map_err(|why| node.error(why))?,
        ),
        "new" => Change::New(Place::read(node)?, fields.get("becomes").map(Node::to_json)),
        "gone" => Change::Gone(Place::read_one_key(node)?),
        "opaque" => Change::Opaque(Place::read_one_key(node)?),
        "url" => {
            let (from, to) = (UrlPattern::read(node)?, UrlPattern::read(becomes()?)?);
            if from.names() != to.names() {
                return Err(
                    node.error("both URLs must have the same `{names}`, so that each gives the other")
                );
            }
            Change::Url { from, to }
        }
        "text" => {
            let words = |node: &Node| node.words("the text").and(node.str()).map(str::to_owned);
            Change::Text { at: at()?, from: words(node)?, to: words(becomes()?)? }
        }
        _ => Change::ErrorBody { status: error_status(node)?, body: becomes()?.to_json() },
    })
}

impl Entry {
    pub fn read(node: &Node) -> Result<Entry, SuiteError> {
        const COMMON: [&str; 3] = ["reason", "only", "step"];
        let any =
            node.fields("an intended difference", &[&KINDS[..], &COMMON, &["becomes", "at"]].concat())?;
        let (kind, value) = any.one_of(&KINDS)?.ok_or_else(|| {
            node.error("this entry does not say what differs")
                .help(format!("add one of: {}", KINDS.join(", ")))
        })?;
        let own: &[&str] = match kind {
            "value" | "text" => &["becomes", "at"],
            "ids" | "times" => &["at"],
            "gone" | "opaque" => &[],
            _ => &["becomes"],
        };
        let fields = node.fields(&format!("a `{kind}` entry"), &[&[kind], own, &COMMON].concat())?;
        let globs = |key| -> Result<Vec<_>, SuiteError> {
            let globs = fields.get(key).map_or(&[][..], Node::one_or_many);
            if fields.get(key).is_some() && globs.is_empty() {
                return Err(node.error(format!("`{key}` is empty; leave it out, or give a glob")));
            }
            globs.iter().map(|glob| glob.words("the glob").map(str::to_owned)).collect()
        };
        let reason = fields.required("reason").and_then(|reason| reason.words("the reason"));
        let mut definition = node.to_json();
        definition.as_object_mut().map(|entries| entries.shift_remove("reason"));
        Ok(Entry {
            at: node.at.clone(),
            change: read_change(kind, value, &fields)?,
            reason: reason.map_err(|error| error.help("say why the rewrite may differ here"))?.to_owned(),
            tests: globs("only")?,
            steps: globs("step")?,
            was_needed: AtomicBool::new(false),
            definition,
        })
    }

    pub fn holds_for(&self, test: &str, label: &str) -> bool {
        let fits = |globs: &[String], text| globs.is_empty() || globs.iter().any(|it| glob_matches(it, text));
        fits(&self.tests, test) && fits(&self.steps, label)
    }

    pub fn note_need(&self) {
        self.was_needed.store(true, Ordering::Relaxed);
    }

    pub fn was_needed(&self) -> bool {
        self.was_needed.load(Ordering::Relaxed)
    }
}
