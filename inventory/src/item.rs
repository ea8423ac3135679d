//! What the inventories list.

use yardstick_suite::{Location, Node, SuiteError, glob_matches};

use crate::route;

/// One of the three inventories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What the app does for its users.
    Feature,
    /// The calls of its API.
    Operation,
    /// The pages that a user can reach.
    Journey,
}

impl Kind {
    /// Every inventory, in the order of reports.
    pub const ALL: [Kind; 3] = [Kind::Feature, Kind::Operation, Kind::Journey];

    /// What one of its items is called.
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Feature => "feature",
            Kind::Operation => "operation",
            Kind::Journey => "journey",
        }
    }

    /// The key of its list.
    pub fn plural(self) -> &'static str {
        match self {
            Kind::Feature => "features",
            Kind::Operation => "operations",
            Kind::Journey => "journeys",
        }
    }

    /// Its file, from the suite's folder.
    pub fn file(self) -> &'static str {
        match self {
            Kind::Feature => "inventory/features.yaml",
            Kind::Operation => "inventory/api.yaml",
            Kind::Journey => "inventory/journeys.yaml",
        }
    }

    /// The key that sorts its items into groups.
    pub fn group_key(self) -> &'static str {
        match self {
            Kind::Feature => "domain",
            Kind::Operation | Kind::Journey => "tag",
        }
    }
}

/// A feature, an operation or a journey.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// A name for a feature, the request for an operation, and the path for a journey.
    pub id: String,
    /// Its domain or tag. Like the title and the description, it may be empty.
    pub group: String,
    /// A few words for reports.
    pub title: String,
    /// A longer account, which work cards quote.
    pub description: String,
    /// The identities that can reach a journey's page.
    pub identities: Vec<String>,
    /// What its tests leave out.
    pub partial: Option<String>,
    /// Why it has no tests.
    pub excluded: Option<String>,
    /// Where it is listed.
    pub at: Location,
}

impl Item {
    /// An item that is in no file yet. Each text is put on one line.
    pub fn new(id: &str, group: &str, title: &str) -> Item {
        Item {
            id: one_line(id),
            group: one_line(group),
            title: one_line(title),
            description: String::new(),
            identities: vec![],
            partial: None,
            excluded: None,
            at: Location::file(""),
        }
    }

    pub(crate) fn parse(kind: Kind, node: &Node) -> Result<Item, SuiteError> {
        let keys = ["id", kind.group_key(), "title", "description", "partial", "excluded", "as"];
        let known = &keys[..if kind == Kind::Journey { 7 } else { 6 }];
        let article = if kind == Kind::Operation { "an" } else { "a" };
        let fields = node.fields(&format!("{article} {}", kind.noun()), known)?;
        fields.one_of(&["partial", "excluded"])?;
        let id = fields.required("id")?;
        if kind == Kind::Operation && !route::is_operation(id.words("the id")?) {
            return Err(id
                .error(format!("`{}` is not an operation", id.key()))
                .help("write `GET /tasks/{id}`, `rpc createTask`, `grpc shop.Orders/Create`, `query tasks` or `mutation addTask`"));
        }
        let text = |key| fields.get(key).filter(|node| !node.is_null()).map_or(Ok(""), Node::str);
        let identities = fields.get("as").map_or(&[][..], Node::one_or_many);
        Ok(Item {
            description: one_line(text("description")?),
            identities: identities.iter().map(|name| name.str().map(one_line)).collect::<Result<_, _>>()?,
            partial: fields.optional("partial", reason)?,
            excluded: fields.optional("excluded", reason)?,
            at: node.at.clone(),
            ..Item::new(id.words("the id")?, text(kind.group_key())?, text("title")?)
        })
    }
}

pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn reason(node: &Node) -> Result<String, SuiteError> {
    let words = match node.bool() {
        Ok(_) => Err(node.expected("a reason")),
        Err(_) => node.words("the reason"),
    };
    words.map(one_line).map_err(|error| error.help("say why, in words that a reviewer can check"))
}

/// One reason for leaving out many items. It applies only to those that no test covers.
#[derive(Clone, Debug)]
pub struct Exclusion {
    /// Globs over ids. With none, every id matches.
    pub globs: Vec<String>,
    /// Domains or tags. With none, every group matches.
    pub groups: Vec<String>,
    /// Why the items need no tests.
    pub reason: String,
    /// Where it is written.
    pub at: Location,
}

impl Exclusion {
    pub(crate) fn parse(kind: Kind, node: &Node) -> Result<Exclusion, SuiteError> {
        let fields = node.fields("an exclusion", &["match", kind.group_key(), "reason"])?;
        let texts = |key| -> Result<Vec<_>, _> {
            let nodes = fields.get(key).map_or(&[][..], Node::one_or_many);
            nodes.iter().map(|node| node.words(&format!("`{key}`")).map(one_line)).collect()
        };
        let (globs, groups) = (texts("match")?, texts(kind.group_key())?);
        if globs.is_empty() && groups.is_empty() {
            return Err(node
                .error("this exclusion does not say what it excludes")
                .help(format!("give it `match` with a glob over ids, or `{}`", kind.group_key())));
        }
        Ok(Exclusion { globs, groups, reason: reason(fields.required("reason")?)?, at: node.at.clone() })
    }

    /// Whether `item` fits both its globs and its groups.
    pub fn matches(&self, item: &Item) -> bool {
        (self.globs.is_empty() || self.globs.iter().any(|glob| glob_matches(glob, &item.id)))
            && (self.groups.is_empty() || self.groups.contains(&item.group))
    }
}

/// Where the API's description can be read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecSource {
    /// A file, from the suite's folder.
    File(String),
    /// A path on the target.
    Get(String),
}

impl SpecSource {
    pub(crate) fn parse(node: &Node) -> Result<SpecSource, SuiteError> {
        match node.fields("`spec`", &["file", "get"])?.one_of(&["file", "get"])? {
            Some(("file", file)) => Ok(SpecSource::File(file.words("the file")?.to_owned())),
            Some((_, path)) => Ok(SpecSource::Get(path.words("the path")?.to_owned())),
            None => Err(node.error("`spec` is empty").help("give it `file` or `get`, or remove it")),
        }
    }
}
