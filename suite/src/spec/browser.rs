//! Browser steps as plain values.

use std::collections::BTreeMap;

use serde_json::Value;

use super::yaml::{MapReader, MapWriter, Yaml};
use super::{LocatorSpec, Template, UploadSpec};
use crate::{Node, STATES, SuiteError, Tab};

/// One step in a browser.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BrowserSpec {
    /// What it does or checks.
    pub gesture: GestureSpec,
    /// How it answers a dialog that it opens.
    pub dialog: Option<DialogSpec>,
    /// What it types into a prompt that it accepts.
    pub answer: Option<Template>,
}

/// How to answer an `alert`, a `confirm` or a `prompt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum DialogSpec {
    /// Press OK.
    Accept,
    /// Press Cancel.
    Dismiss,
}

/// What a browser step does or checks. Each variant is the step with that verb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GestureSpec {
    /// Opens a path.
    Goto(Template),
    /// Reloads the page.
    Reload,
    /// Goes back one page.
    Back,
    /// Clicks.
    Click {
        /// What is clicked.
        locator: LocatorSpec,
        /// Whether it is a double click.
        double: bool,
        /// Whether the right button is used.
        right: bool,
    },
    /// Types into a field.
    Fill {
        /// The field.
        locator: LocatorSpec,
        /// The text.
        value: Template,
    },
    /// Presses a key.
    Press {
        /// The key, such as `Enter`.
        key: Template,
        /// What gets the focus first.
        on: Option<LocatorSpec>,
    },
    /// Ticks a box.
    Check(LocatorSpec),
    /// Clears a box.
    Uncheck(LocatorSpec),
    /// Chooses options.
    Select {
        /// The list.
        locator: LocatorSpec,
        /// The options' labels.
        options: Vec<Template>,
    },
    /// Moves the pointer over something.
    Hover(LocatorSpec),
    /// Chooses a file.
    Upload {
        /// The field.
        locator: LocatorSpec,
        /// The file.
        upload: UploadSpec,
    },
    /// Clicks, and freezes the file that comes.
    Download(LocatorSpec),
    /// Drags one thing onto another.
    Drag {
        /// What is dragged.
        locator: LocatorSpec,
        /// Where it is dropped.
        to: Box<LocatorSpec>,
    },
    /// Switches or closes a tab.
    Tab(Tab),
    /// Checks that something shows.
    See {
        /// What must show.
        locator: LocatorSpec,
        /// How many matches there must be, if not one.
        count: Option<usize>,
        /// The value that a field must have.
        value: Option<Template>,
        /// Whether it must be in each of these [`STATES`].
        states: BTreeMap<&'static str, bool>,
    },
    /// Checks that something that showed has gone.
    Gone(LocatorSpec),
    /// Checks that something does not show.
    Absent {
        /// What must not show.
        locator: LocatorSpec,
        /// Why the locator need not match anywhere in the suite.
        reason: Option<String>,
    },
    /// Checks the current path and query against a glob.
    Url(Template),
    /// Freezes part of the page, or with `None` all of it.
    Snapshot(Option<LocatorSpec>),
    /// Reads a value for the step's binds.
    Read {
        /// The element, or `None` for the page's URL.
        locator: Option<LocatorSpec>,
        /// The attribute that is read in place of the element's text.
        attribute: Option<String>,
    },
}

impl BrowserSpec {
    /// A step that expects no dialog.
    pub fn new(gesture: GestureSpec) -> Self {
        BrowserSpec { gesture, dialog: None, answer: None }
    }

    pub(crate) fn read(verb: &'static str, map: &mut MapReader) -> Result<Self, SuiteError> {
        let gesture = GestureSpec::read(verb, map)?;
        Ok(BrowserSpec { gesture, dialog: map.get("dialog")?, answer: map.get("answer")? })
    }

    pub(crate) fn write(&self, map: MapWriter) -> MapWriter {
        self.gesture.write(map).put("dialog", &self.dialog).put("answer", &self.answer)
    }
}

/// The locator under `verb`, or `None` where `word` stands in its place.
fn locator_unless(
    word: &str,
    verb: &'static str,
    map: &mut MapReader,
) -> Result<Option<LocatorSpec>, SuiteError> {
    match map.node(verb) {
        Some(node) if node.key() == word => Ok(None),
        _ => map.get(verb),
    }
}

fn locator_or(word: &str, locator: Option<&LocatorSpec>) -> Value {
    locator.map_or_else(|| word.into(), Yaml::write)
}

impl GestureSpec {
    fn read(verb: &'static str, map: &mut MapReader) -> Result<Self, SuiteError> {
        map.node(verb);
        Ok(match verb {
            "goto" => Self::Goto(map.get(verb)?),
            "reload" => Self::Reload,
            "back" => Self::Back,
            "click" => {
                Self::Click { locator: map.get(verb)?, double: map.get("double")?, right: map.get("right")? }
            }
            "fill" => Self::Fill { locator: map.get(verb)?, value: map.get("with")? },
            "press" => Self::Press { key: map.get(verb)?, on: map.get("on")? },
            "check" => Self::Check(map.get(verb)?),
            "uncheck" => Self::Uncheck(map.get(verb)?),
            "select" => Self::Select { locator: map.get(verb)?, options: map.get("option")? },
            "hover" => Self::Hover(map.get(verb)?),
            "upload" => Self::Upload { locator: map.get(verb)?, upload: UploadSpec::read(map)? },
            "download" => Self::Download(map.get(verb)?),
            "drag" => Self::Drag { locator: map.get(verb)?, to: map.get("to")? },
            "tab" => Self::Tab(map.get(verb)?),
            "see" => {
                let mut states = BTreeMap::new();
                for state in STATES {
                    states.extend(map.get::<Option<bool>>(state)?.map(|wanted| (state, wanted)));
                }
                Self::See {
                    locator: map.get(verb)?,
                    count: map.get("count")?,
                    value: map.get("value")?,
                    states,
                }
            }
            "gone" => Self::Gone(map.get(verb)?),
            "absent" => Self::Absent { locator: map.get(verb)?, reason: map.get("reason")? },
            "url" => Self::Url(map.get(verb)?),
            "snapshot" => Self::Snapshot(locator_unless("page", verb, map)?),
            "read" => {
                Self::Read { locator: locator_unless("url", verb, map)?, attribute: map.get("attribute")? }
            }
            _ => return Err(map.node.expected("a browser step")),
        })
    }

    fn write(&self, map: MapWriter) -> MapWriter {
        match self {
            Self::Goto(path) => map.put("goto", path),
            Self::Reload => map.put_value("reload", "page"),
            Self::Back => map.put_value("back", "page"),
            Self::Click { locator, double, right } => {
                map.put("click", locator).put("double", double).put("right", right)
            }
            Self::Fill { locator, value } => map.put("fill", locator).put("with", value),
            Self::Press { key, on } => map.put("press", key).put("on", on),
            Self::Check(locator) => map.put("check", locator),
            Self::Uncheck(locator) => map.put("uncheck", locator),
            Self::Select { locator, options } => {
                map.put("select", locator).put_one_or_many("option", options)
            }
            Self::Hover(locator) => map.put("hover", locator),
            Self::Upload { locator, upload } => upload.write(map.put("upload", locator)),
            Self::Download(locator) => map.put("download", locator),
            Self::Drag { locator, to } => map.put("drag", locator).put("to", to),
            Self::Tab(tab) => map.put("tab", tab),
            Self::See { locator, count, value, states } => {
                let map = map.put("see", locator).put("count", count).put("value", value);
                states.iter().fold(map, |map, (state, wanted)| map.put_value(state, *wanted))
            }
            Self::Gone(locator) => map.put("gone", locator),
            Self::Absent { locator, reason } => map.put("absent", locator).put("reason", reason),
            Self::Url(glob) => map.put("url", glob),
            Self::Snapshot(locator) => map.put_value("snapshot", locator_or("page", locator.as_ref())),
            Self::Read { locator, attribute } => {
                map.put_value("read", locator_or("url", locator.as_ref())).put("attribute", attribute)
            }
        }
    }
}

impl Yaml for DialogSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.key().parse().map_err(|_| node.expected("`accept` or `dismiss`"))
    }

    fn write(&self) -> Value {
        <&str>::from(self).into()
    }
}

impl Yaml for Tab {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        Tab::parse(node)
    }

    fn write(&self) -> Value {
        match self {
            Tab::New => "new".into(),
            Tab::Close => "close".into(),
            Tab::Number(number) => number.write(),
        }
    }
}
