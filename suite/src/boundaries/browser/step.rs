//! What one browser step does.

use std::path::Path;

use crate::boundaries::http::upload_of;
use crate::{Body, Fields, FurtherAction, Locator, Node, SuiteError, Text};

pub(crate) const VERBS: [&str; 20] = [
    "goto", "reload", "back", "click", "fill", "press", "check", "uncheck", "select", "hover", "upload",
    "download", "drag", "tab", "see", "gone", "absent", "url", "snapshot", "read",
];

/// The states that `see` can ask for, each as `true` or `false`.
pub const STATES: [&str; 7] =
    ["checked", "disabled", "enabled", "focused", "expanded", "selected", "pressed"];

/// How to answer the `alert`, `confirm` or `prompt` that an action opens.
#[derive(Clone, Debug)]
pub enum Dialog {
    /// Press OK.
    Accept {
        /// What is typed into a prompt.
        answer: Option<Text>,
    },
    /// Press Cancel.
    Dismiss,
}

/// What a `tab` step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    /// Switch to a tab that the page has opened.
    New,
    /// Switch to an open tab, counted from 1.
    Number(usize),
    /// Close this tab, and return to the one before it.
    Close,
}

/// What `see` asks of its matches. With no `count`, there must be exactly one.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// How many matches there must be.
    pub count: Option<usize>,
    /// The value that a field must have.
    pub value: Option<Text>,
    /// Each is one of [`STATES`].
    pub states: Vec<(&'static str, bool)>,
}

/// What a `read` step reads.
#[derive(Clone, Debug)]
pub enum Reading {
    /// The page's URL.
    Url,
    /// The attribute if one is named; else a field's value, or any other element's text.
    Element {
        /// The element.
        locator: Box<Locator>,
        /// The attribute's name.
        attribute: Option<String>,
    },
}

/// What a browser step does or checks.
#[derive(Clone, Debug)]
pub enum Gesture {
    /// Opens a path.
    Goto(Text),
    /// Reloads the page.
    Reload,
    /// Goes back one page.
    Back,
    /// Clicks.
    Click {
        /// What is clicked.
        locator: Locator,
        /// Whether it is a double click.
        double: bool,
        /// Whether the right button is used.
        right: bool,
    },
    /// Types into a field.
    Fill {
        /// The field.
        locator: Locator,
        /// The text.
        value: Text,
    },
    /// Presses a key.
    Press {
        /// The key, such as `Enter`.
        key: Text,
        /// What gets the focus first.
        on: Option<Locator>,
    },
    /// Ticks or clears a box.
    Check {
        /// The box.
        locator: Locator,
        /// Whether it is to be ticked.
        checked: bool,
    },
    /// Chooses options.
    Select {
        /// The list.
        locator: Locator,
        /// The options' labels.
        options: Vec<Text>,
    },
    /// Moves the pointer over something.
    Hover(Locator),
    /// Chooses a file. `content` is a [`Body::Text`] or a [`Body::File`].
    Upload {
        /// The field.
        locator: Locator,
        /// The name that the app is told.
        filename: Text,
        /// The media type, unless it follows from the name.
        media_type: Option<String>,
        /// The file's content.
        content: Body,
    },
    /// Clicks, and freezes the file that comes.
    Download(Locator),
    /// Drags one thing onto another.
    Drag {
        /// What is dragged.
        locator: Locator,
        /// Where it is dropped.
        to: Box<Locator>,
    },
    /// Switches or closes a tab.
    Tab(Tab),
    /// Checks that something shows.
    See {
        /// What must show.
        locator: Locator,
        /// What else must hold of it.
        expectation: Expectation,
    },
    /// Checks that something that showed has gone.
    Gone(Locator),
    /// Checks that something does not show.
    Absent {
        /// What must not show.
        locator: Locator,
        /// Why the locator needs no witness.
        reason: Option<String>,
    },
    /// Checks the current path and query against a glob.
    Url(Text),
    /// Freezes part of the page, or with `None` all of it.
    Snapshot(Option<Locator>),
    /// Reads a value for the step's binds.
    Read(Reading),
}

/// One step in a browser.
#[derive(Clone, Debug)]
pub struct BrowserStep {
    /// What it does or checks.
    pub gesture: Gesture,
    /// How it answers a dialog that it opens.
    pub dialog: Option<Dialog>,
    verb: &'static str,
    /// If this is `Some`, the step is no browser's, and the other fields mean nothing.
    pub(crate) carried: Option<Box<FurtherAction>>,
}

impl BrowserStep {
    pub(crate) fn carrying(action: FurtherAction) -> BrowserStep {
        BrowserStep {
            gesture: Gesture::Read(Reading::Url),
            dialog: None,
            verb: "read",
            carried: Some(action.into()),
        }
    }

    /// The keys that go with `verb`, besides those of every step.
    pub(crate) fn keys(verb: &str) -> Vec<&'static str> {
        let own: &[&str] = match verb {
            "see" => return [&["count", "value"], &STATES[..]].concat(),
            "absent" => return vec!["reason"],
            "snapshot" => return vec!["bind", "rules"],
            "read" => return vec!["bind", "attribute"],
            "gone" | "url" | "tab" => return vec![],
            "click" => &["double", "right"],
            "fill" => &["with"],
            "press" => &["on"],
            "select" => &["option"],
            "upload" => &["file", "content", "filename", "type"],
            "download" => &["bind", "rules"],
            "drag" => &["to"],
            _ => &[],
        };
        [own, &["dialog", "answer"]].concat()
    }

    /// Reads a step that stands alone, outside any suite.
    pub fn from_node(node: &Node) -> Result<BrowserStep, SuiteError> {
        let verb = VERBS.into_iter().find(|verb| node.get(verb).is_some());
        let verb = verb.ok_or_else(|| node.expected("a browser step"))?;
        Self::parse(verb, node.fields("a browser step", &[&[verb], &Self::keys(verb)[..]].concat())?)
    }

    pub(crate) fn parse(verb: &'static str, fields: Fields) -> Result<BrowserStep, SuiteError> {
        Ok(BrowserStep { gesture: gesture(verb, fields)?, dialog: dialog(fields)?, verb, carried: None })
    }

    /// What it is, in one line. What it types is left out, since that may be a password.
    pub fn label(&self) -> String {
        let subject = match (&self.gesture, self.locators().first()) {
            (Gesture::Goto(text) | Gesture::Url(text) | Gesture::Press { key: text, on: None }, _) => {
                text.source.clone()
            }
            (Gesture::Press { key, on: Some(locator) }, _) => format!("{} on {locator}", key.source),
            (Gesture::Drag { locator, to }, _) => format!("{locator} to {to}"),
            (Gesture::Tab(Tab::New), _) => "new".to_owned(),
            (Gesture::Tab(Tab::Close), _) => "close".to_owned(),
            (Gesture::Tab(Tab::Number(number)), _) => number.to_string(),
            (Gesture::Read(Reading::Url), _) => "url".to_owned(),
            (_, Some(locator)) => locator.to_string(),
            (_, None) => "page".to_owned(),
        };
        format!("{} {subject}", self.verb)
    }

    /// The locators that it acts on or checks.
    pub fn locators(&self) -> Vec<&Locator> {
        match &self.gesture {
            Gesture::Click { locator, .. }
            | Gesture::Fill { locator, .. }
            | Gesture::Check { locator, .. }
            | Gesture::Select { locator, .. }
            | Gesture::Hover(locator)
            | Gesture::Upload { locator, .. }
            | Gesture::Download(locator)
            | Gesture::See { locator, .. }
            | Gesture::Gone(locator)
            | Gesture::Absent { locator, .. } => vec![locator],
            Gesture::Read(Reading::Element { locator, .. }) => vec![locator],
            Gesture::Press { on: locator, .. } | Gesture::Snapshot(locator) => locator.iter().collect(),
            Gesture::Drag { locator, to } => vec![locator, to],
            Gesture::Goto(_)
            | Gesture::Reload
            | Gesture::Back
            | Gesture::Tab(_)
            | Gesture::Url(_)
            | Gesture::Read(Reading::Url) => vec![],
        }
    }

    /// The locator of an `absent` that gives no reason. It must match somewhere while the suite is recorded.
    pub fn needs_witness(&self) -> Option<&Locator> {
        match &self.gesture {
            Gesture::Absent { locator, reason: None } => Some(locator),
            _ => None,
        }
    }

    /// Whether its observation goes into the golden.
    pub fn is_frozen(&self) -> bool {
        matches!(self.gesture, Gesture::Snapshot(_) | Gesture::Download(_))
    }

    /// Whether it says something about the app, beyond that a control could be used.
    pub fn is_check(&self) -> bool {
        self.is_frozen() || ["see", "gone", "absent", "url"].contains(&self.verb)
    }

    /// Whether it only looks. A `goto` is taken for a read, as a `get` is.
    pub fn is_read(&self) -> bool {
        ["goto", "hover", "tab", "see", "gone", "absent", "url", "snapshot", "read"].contains(&self.verb)
    }

    /// The texts that must be filled before it can run.
    pub fn texts(&self) -> Vec<&Text> {
        let own = match &self.gesture {
            Gesture::Goto(text)
            | Gesture::Url(text)
            | Gesture::Fill { value: text, .. }
            | Gesture::Press { key: text, .. } => vec![text],
            Gesture::Select { options, .. } => options.iter().collect(),
            Gesture::Upload { filename, content: Body::Text(content), .. } => vec![filename, content],
            Gesture::Upload { filename, .. } => vec![filename],
            Gesture::See { expectation, .. } => expectation.value.iter().collect(),
            _ => vec![],
        };
        self.locators().into_iter().flat_map(Locator::texts).chain(own).chain(self.answer()).collect()
    }

    /// Each value that it enters, named as its field is.
    pub fn named_values(&self) -> Vec<(String, Text)> {
        let name = |locator: &Locator| match locator.by.entry() {
            (_, Some(name)) => name.source.clone(),
            // A field with no name is known by the words around it.
            (_, None) => locator.to_string(),
        };
        let mut values = match &self.gesture {
            Gesture::Fill { locator, value } => vec![(name(locator), value.clone())],
            Gesture::Select { locator, options } => {
                options.iter().map(|option| (name(locator), option.clone())).collect()
            }
            Gesture::Upload { filename, .. } => vec![("filename".to_owned(), filename.clone())],
            _ => vec![],
        };
        values.extend(self.answer().map(|answer| ("answer".to_owned(), answer.clone())));
        values
    }

    /// The files of the suite that it uploads.
    pub fn files(&self) -> Vec<&Path> {
        match &self.gesture {
            Gesture::Upload { content: Body::File(path), .. } => vec![path],
            _ => vec![],
        }
    }

    fn answer(&self) -> Option<&Text> {
        match &self.dialog {
            Some(Dialog::Accept { answer }) => answer.as_ref(),
            _ => None,
        }
    }
}

fn gesture(verb: &str, fields: Fields) -> Result<Gesture, SuiteError> {
    let subject = fields.required(verb)?;
    let locator = || Locator::parse(subject);
    Ok(match verb {
        "goto" => Gesture::Goto(path(subject)?),
        "url" => Gesture::Url(url_glob(subject)?),
        "reload" | "back" if !subject.is_null() && !["page", "true"].contains(&subject.key()) => {
            return Err(subject
                .error(format!("`{verb}` acts on the page"))
                .help(format!("write `{verb}: page`")));
        }
        "reload" => Gesture::Reload,
        "back" => Gesture::Back,
        "click" => Gesture::Click {
            locator: locator()?,
            double: fields.flag("double")?,
            right: fields.flag("right")?,
        },
        "fill" => Gesture::Fill { locator: locator()?, value: Text::parse(fields.required("with")?)? },
        "press" => Gesture::Press {
            key: Text::from_source(subject.words("the key")?, &subject.at)?,
            on: fields.optional("on", Locator::parse)?,
        },
        "check" | "uncheck" => Gesture::Check { locator: locator()?, checked: verb == "check" },
        "select" => {
            let options = fields.required("option")?.one_or_many().iter().map(Text::parse);
            Gesture::Select { locator: locator()?, options: options.collect::<Result<_, _>>()? }
        }
        "hover" => Gesture::Hover(locator()?),
        "upload" => {
            let (content, filename) = upload_of(fields)?;
            Gesture::Upload { locator: locator()?, filename, media_type: fields.string("type")?, content }
        }
        "download" => Gesture::Download(locator()?),
        "drag" => Gesture::Drag { locator: locator()?, to: Locator::parse(fields.required("to")?)?.into() },
        "tab" => Gesture::Tab(Tab::parse(subject)?),
        "see" => Gesture::See { locator: locator()?, expectation: expectation(fields)? },
        "gone" => Gesture::Gone(locator()?),
        "absent" => Gesture::Absent {
            locator: locator()?,
            reason: fields.optional("reason", |node| Ok(node.words("the reason")?.to_owned()))?,
        },
        "snapshot" => Gesture::Snapshot(word_or_locator(subject, "page")?),
        _ => Gesture::Read(match (word_or_locator(subject, "url")?, fields.string("attribute")?) {
            (Some(locator), attribute) => Reading::Element { locator: locator.into(), attribute },
            (None, None) => Reading::Url,
            (None, Some(_)) => {
                return Err(subject.error("a URL has no attributes").help("remove `attribute`"));
            }
        }),
    })
}

fn word_or_locator(node: &Node, word: &str) -> Result<Option<Locator>, SuiteError> {
    match node.key() {
        text if text == word => Ok(None),
        _ if node.is_map() => Locator::parse(node).map(Some),
        _ => Err(node.expected(&format!("`{word}` or a locator"))),
    }
}

fn path(node: &Node) -> Result<Text, SuiteError> {
    let text = Text::parse(node)?;
    if text.source.starts_with("${") || text.source.starts_with('/') && !text.source.starts_with("//") {
        Ok(text)
    } else {
        Err(node
            .error("a flow names a path, not a host")
            .help("leave the host to the target, and start with `/`"))
    }
}

fn url_glob(node: &Node) -> Result<Text, SuiteError> {
    match node.str()? {
        glob if glob.contains('*') && glob.strip_prefix('/').unwrap_or(glob).chars().all(|c| c == '*') => {
            Err(node.error("every URL matches this, so it could never fail").help("write part of the path"))
        }
        glob if glob.starts_with('*') => Text::parse(node),
        _ => path(node),
    }
}

impl Tab {
    pub(crate) fn parse(node: &Node) -> Result<Tab, SuiteError> {
        match (node.key(), node.count()) {
            ("new", _) => Ok(Tab::New),
            ("close", _) => Ok(Tab::Close),
            (_, Ok(number @ 1..)) => Ok(Tab::Number(number)),
            _ => Err(node
                .error("this names no tab")
                .help("write `new`, `close`, or a tab's number, counted from 1")),
        }
    }
}

fn expectation(fields: Fields) -> Result<Expectation, SuiteError> {
    let count = fields.optional("count", |node| match node.count()? {
        0 => Err(node.error("a count of 0 would pass with any wrong locator").help("use `gone` or `absent`")),
        count => Ok(count),
    })?;
    fields.one_of(&["enabled", "disabled"])?;
    let mut states = Vec::new();
    for state in STATES {
        states.extend(fields.optional(state, Node::bool)?.map(|wanted| (state, wanted)));
    }
    Ok(Expectation { count, value: fields.optional("value", Text::parse)?, states })
}

fn dialog(fields: Fields) -> Result<Option<Dialog>, SuiteError> {
    match (fields.get("dialog").map(|node| (node.key(), node)), fields.get("answer")) {
        (Some(("accept", _)), answer) => {
            Ok(Some(Dialog::Accept { answer: answer.map(Text::parse).transpose()? }))
        }
        (_, Some(answer)) => Err(answer.error("an `answer` goes only with `dialog: accept`")),
        (Some(("dismiss", _)), None) => Ok(Some(Dialog::Dismiss)),
        (Some((_, node)), None) => Err(node.expected("`accept` or `dismiss`")),
        (None, None) => Ok(None),
    }
}
