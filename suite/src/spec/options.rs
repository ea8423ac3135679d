//! What any step may have besides its action, as plain values: an identity, binds, rules and paging.

use serde_json::{Value, json};

use yardstick_golden::Region;

use super::yaml::{MapReader, MapWriter, Yaml};
use super::{Pairs, StepSpec, Template};
use crate::region::{parse_region, write_region};
use crate::{Node, SuiteError};

/// Who a step or a test acts as.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ActorSpec {
    /// An identity of `yardstick.toml`, or `anonymous`.
    Named(String),
    /// An identity that is spelled out in place.
    Inline(Box<IdentitySpec>),
}

/// An identity that is spelled out in a test.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IdentitySpec {
    /// The user and the password for basic authentication.
    pub basic: Option<(Template, Template)>,
    /// A bearer token.
    pub bearer: Option<Template>,
    /// Headers that go with each request.
    pub headers: Pairs,
    /// Requests that sign in.
    pub login: Vec<StepSpec>,
    /// Browser steps that sign in.
    pub browser_login: Vec<StepSpec>,
}

impl ActorSpec {
    /// The identity with this name.
    pub fn named(name: impl Into<String>) -> Self {
        ActorSpec::Named(name.into())
    }

    /// The built-in identity that has no credentials.
    pub fn anonymous() -> Self {
        ActorSpec::named("anonymous")
    }

    /// An identity that signs in by basic authentication.
    pub fn basic(user: Template, password: Template) -> Self {
        ActorSpec::Inline(IdentitySpec { basic: Some((user, password)), ..IdentitySpec::default() }.into())
    }
}

impl Yaml for ActorSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        if !node.is_map() {
            return String::read(node).map(ActorSpec::Named);
        }
        let basic =
            |node| MapReader::read(node, "`basic`", |map| Ok((map.get("user")?, map.get("password")?)));
        MapReader::read(node, "an identity", |map| {
            Ok(ActorSpec::Inline(Box::new(IdentitySpec {
                basic: map.node("basic").map(basic).transpose()?,
                bearer: map.get("bearer")?,
                headers: map.get("headers")?,
                login: map.get("login")?,
                browser_login: map.get("browser_login")?,
            })))
        })
    }

    fn write(&self) -> Value {
        let identity = match self {
            ActorSpec::Named(name) => return name.write(),
            ActorSpec::Inline(identity) => identity,
        };
        let mut map = MapWriter::default();
        if let Some((user, password)) = &identity.basic {
            map = map.put_value("basic", json!({"user": user.write(), "password": password.write()}));
        }
        map.put("bearer", &identity.bearer)
            .put("headers", &identity.headers)
            .put("login", &identity.login)
            .put("browser_login", &identity.browser_login)
            .finish()
    }
}

/// How a step takes one symbol's value from its observation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BindSpec {
    /// Where the value is read.
    pub source: SourceSpec,
    /// A regular expression that narrows the value to its first group, or to its match.
    pub regex: Option<String>,
}

/// Where a bind reads its value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SourceSpec {
    /// A JSONPath into the body.
    Path(Template),
    /// The key under which a JSONPath's match stands.
    Key(Template),
    /// The header with this name.
    Header(String),
    /// The cookie with this name.
    Cookie(String),
    /// The form field or `<meta>` tag with this name.
    Field(String),
    /// The body as text.
    Body,
}

impl BindSpec {
    /// A bind of the whole value at `source`.
    pub fn new(source: SourceSpec) -> Self {
        BindSpec { source, regex: None }
    }

    /// A bind of the value at a JSONPath, in which `${…}` is a reference.
    pub fn path(path: impl Into<String>) -> Self {
        BindSpec::new(SourceSpec::Path(Template::source(path)))
    }
}

impl Yaml for BindSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        if !node.is_map() {
            return Ok(BindSpec::new(SourceSpec::Path(Template::read(node)?)));
        }
        MapReader::read(node, "a bind", |map| {
            let source = match map.one_of(&["path", "key", "header", "cookie", "field"])? {
                Some("path") => SourceSpec::Path(map.get("path")?),
                Some("key") => SourceSpec::Key(map.get("key")?),
                Some("header") => SourceSpec::Header(map.get("header")?),
                Some("cookie") => SourceSpec::Cookie(map.get("cookie")?),
                Some(field) => SourceSpec::Field(map.get(field)?),
                None => SourceSpec::Body,
            };
            Ok(BindSpec { source, regex: map.get("regex")? })
        })
    }

    fn write(&self) -> Value {
        let map = MapWriter::default();
        let map = match &self.source {
            SourceSpec::Path(path) if self.regex.is_none() => return path.write(),
            SourceSpec::Path(path) => map.put("path", path),
            SourceSpec::Key(path) => map.put("key", path),
            SourceSpec::Header(name) => map.put("header", name),
            SourceSpec::Cookie(name) => map.put("cookie", name),
            SourceSpec::Field(name) => map.put("field", name),
            SourceSpec::Body => map,
        };
        map.put("regex", &self.regex).finish()
    }
}

/// A rule on one step. It has either a `path` or a `header`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RuleSpec {
    /// The JSONPath of the values in the body that it applies to.
    pub path: Option<String>,
    /// The header that it applies to.
    pub header: Option<String>,
    /// Words of the lines of a page that it applies to.
    pub line: Option<String>,
    /// The region of a page that it applies to.
    pub region: Option<Region>,
    /// How they are compared, such as `shape` or `unordered`.
    pub matching: String,
    /// The kind of id, for `match: id`.
    pub kind: Option<String>,
    /// Why the rule is needed.
    pub reason: String,
}

impl Yaml for Region {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        parse_region(node)
    }

    fn write(&self) -> Value {
        write_region(self)
    }
}

impl Yaml for RuleSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "a rule", |map| {
            Ok(RuleSpec {
                path: map.get("path")?,
                header: map.get("header")?,
                line: map.get("line")?,
                region: map.get("region")?,
                matching: map.get("match")?,
                kind: map.get("kind")?,
                reason: map.get("reason")?,
            })
        })
    }

    fn write(&self) -> Value {
        MapWriter::default()
            .put("path", &self.path)
            .put("header", &self.header)
            .put("line", &self.line)
            .put("region", &self.region)
            .put("match", &self.matching)
            .put("kind", &self.kind)
            .put("reason", &self.reason)
            .finish()
    }
}

/// How to get the next page of a list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PagesSpec {
    /// By the `Link` header's `next`.
    Link,
    /// By the URL at this JSONPath.
    Next(Template),
    /// By counting a query parameter up until a page is empty.
    Count {
        /// The parameter's name.
        param: String,
        /// The JSONPath of a page's list, unless it is the first list in the body.
        rows: Option<Template>,
    },
    /// By setting a query parameter to a value of the last page.
    Cursor {
        /// The parameter's name.
        param: String,
        /// The JSONPath of its next value.
        from: Template,
    },
}

impl Yaml for PagesSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        if node.key() == "link" {
            return Ok(PagesSpec::Link);
        }
        MapReader::read(node, "`pages`", |map| {
            Ok(match map.one_of(&["next", "from"])? {
                Some("next") => PagesSpec::Next(map.get("next")?),
                Some(from) => PagesSpec::Cursor { param: map.get("param")?, from: map.get(from)? },
                None => PagesSpec::Count { param: map.get("param")?, rows: map.get("rows")? },
            })
        })
    }

    fn write(&self) -> Value {
        let map = MapWriter::default();
        match self {
            PagesSpec::Link => "link".into(),
            PagesSpec::Next(path) => map.put("next", path).finish(),
            PagesSpec::Count { param, rows } => map.put("param", param).put("rows", rows).finish(),
            PagesSpec::Cursor { param, from } => map.put("param", param).put("from", from).finish(),
        }
    }
}

/// Reads to make for each item of a list.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EachSpec {
    /// The symbols that take one value for each item.
    pub binds: Vec<(String, BindSpec)>,
    /// The reads.
    pub steps: Vec<StepSpec>,
}

impl Yaml for EachSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "`each`", |map| {
            Ok(EachSpec { binds: map.get("bind")?, steps: map.get("steps")? })
        })
    }

    fn write(&self) -> Value {
        MapWriter::default().put("bind", &self.binds).put("steps", &self.steps).finish()
    }
}
