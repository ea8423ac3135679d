//! Requests as plain values.

use serde_json::{Value, json};

use super::yaml::{MapReader, MapWriter, Yaml};
use super::{JsonTemplate, Pairs, Template};
use crate::{Node, SuiteError, parse_yaml, to_yaml};

/// An HTTP method that a step can use. It is displayed in lower case, and parsed in any case.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Method {
    /// `GET`.
    Get,
    /// `POST`.
    Post,
    /// `PUT`.
    Put,
    /// `PATCH`.
    Patch,
    /// `DELETE`.
    Delete,
    /// `HEAD`.
    Head,
    /// `OPTIONS`.
    Options,
}

/// One HTTP request.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RequestSpec {
    /// What it asks for.
    pub call: CallSpec,
    /// Parameters that are added to the URL.
    pub query: Pairs,
    /// Headers that are sent besides the identity's.
    pub headers: Pairs,
    /// Whether redirects are followed.
    pub follow: bool,
    /// The only part of the page that is frozen.
    pub region: Option<yardstick_golden::Region>,
    /// How many server-sent events it takes from a stream that it leaves open.
    pub events: Option<usize>,
    /// How long it goes on taking further ones.
    pub quiet: Option<std::time::Duration>,
    /// Whether keep-alives count as events.
    pub keep_alives: bool,
    /// Whether it closes the stream after them.
    pub close: bool,
}

/// What a request asks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CallSpec {
    /// A plain request.
    Http {
        /// The method.
        method: Method,
        /// The path under the base URL.
        path: Template,
        /// The body, if there is one.
        body: Option<BodySpec>,
    },
    /// A JSON-RPC 2.0 call.
    Rpc {
        /// The procedure's name.
        method: Template,
        /// Its parameters.
        params: Option<JsonTemplate>,
        /// The endpoint, if it is not the suite's `rpc_path`.
        path: Option<Template>,
    },
    /// A GraphQL operation.
    Graphql {
        /// The document.
        query: Template,
        /// Its variables.
        variables: Option<JsonTemplate>,
        /// The endpoint, if it is not the suite's `graphql_path`.
        path: Option<Template>,
    },
    /// A form of the last page.
    Submit {
        /// The form's button or action.
        form: Template,
        /// The values that replace the form's own.
        fields: Pairs<PartSpec>,
    },
}

/// The body of a request, or of a sink's reply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BodySpec {
    /// `json`.
    Json(JsonTemplate),
    /// `form`, which is URL-encoded.
    Form(Pairs),
    /// `multipart`.
    Multipart(Pairs<PartSpec>),
    /// `body`, as text.
    Text(Template),
    /// `body`, from a file with this path from the suite's folder.
    File(String),
}

/// A field of a form that may carry files.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PartSpec {
    /// A plain value.
    Value(Template),
    /// A file.
    Upload(UploadSpec),
}

/// A file to send. It has either a `file`, or a `content` and a `filename`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct UploadSpec {
    /// The file's path from the suite's folder.
    pub file: Option<String>,
    /// The content as text.
    pub content: Option<Template>,
    /// The name that the app is told.
    pub filename: Option<Template>,
    /// The media type, unless it follows from the name.
    pub media_type: Option<String>,
}

impl RequestSpec {
    /// A request with no query and no headers, which follows no redirect.
    pub fn new(call: CallSpec) -> Self {
        RequestSpec {
            call,
            query: Pairs::default(),
            headers: Pairs::default(),
            follow: false,
            region: None,
            events: None,
            quiet: None,
            keep_alives: false,
            close: false,
        }
    }

    pub(crate) fn read(verb: &'static str, map: &mut MapReader) -> Result<Self, SuiteError> {
        let subject = map.get(verb)?;
        let call = match (verb.parse(), verb) {
            (Ok(method), _) => CallSpec::Http { method, path: subject, body: BodySpec::read(map)? },
            (_, "rpc") => {
                CallSpec::Rpc { method: subject, params: map.get("params")?, path: map.get("path")? }
            }
            (_, "graphql") => {
                CallSpec::Graphql { query: subject, variables: map.get("variables")?, path: map.get("path")? }
            }
            _ => CallSpec::Submit { form: subject, fields: map.get("form")? },
        };
        Ok(RequestSpec {
            call,
            query: map.get("query")?,
            headers: map.get("headers")?,
            follow: map.get("follow")?,
            region: map.get("region")?,
            events: map.get("events")?,
            quiet: map.get("quiet")?,
            keep_alives: map.get("keep_alives")?,
            close: map.get("close")?,
        })
    }

    pub(crate) fn write(&self, map: MapWriter) -> MapWriter {
        let map = match &self.call {
            CallSpec::Http { method, path, body } => {
                BodySpec::write(body.as_ref(), map.put(method.into(), path).put("query", &self.query))
            }
            CallSpec::Rpc { method, params, path } => {
                map.put("rpc", method).put("params", params).put("path", path)
            }
            CallSpec::Graphql { query, variables, path } => {
                map.put("graphql", query).put("variables", variables).put("path", path)
            }
            CallSpec::Submit { form, fields } => map.put("submit", form).put("form", fields),
        };
        map.put("query", &self.query)
            .put("headers", &self.headers)
            .put("follow", &self.follow)
            .put("region", &self.region)
            .put("events", &self.events)
            .put("quiet", &self.quiet)
            .put("keep_alives", &self.keep_alives)
            .put("close", &self.close)
    }
}

impl BodySpec {
    /// Reads the JSON equivalent of what a step has under `key`: `json`, `form`, `multipart` or `body`.
    pub fn from_value(key: &str, value: &Value) -> Result<Self, SuiteError> {
        let node = parse_yaml("a body", &to_yaml(&json!({key: value})))?;
        MapReader::read(&node, "a body", BodySpec::read)?.ok_or_else(|| node.expected("a body"))
    }

    pub(crate) fn read(map: &mut MapReader) -> Result<Option<Self>, SuiteError> {
        Ok(Some(match map.one_of(&["json", "form", "multipart", "body"])? {
            None => return Ok(None),
            Some("json") => BodySpec::Json(map.get("json")?),
            Some("form") => BodySpec::Form(map.get("form")?),
            Some("multipart") => BodySpec::Multipart(map.get("multipart")?),
            Some(key) => match map.node(key) {
                Some(node) if node.is_map() => {
                    BodySpec::File(MapReader::read(node, "a body", |map| map.get("file"))?)
                }
                _ => BodySpec::Text(map.get(key)?),
            },
        }))
    }

    pub(crate) fn write(body: Option<&Self>, map: MapWriter) -> MapWriter {
        match body {
            None => map,
            Some(BodySpec::Json(data)) => map.put("json", data),
            Some(BodySpec::Form(fields)) => map.put_value("form", fields.write()),
            Some(BodySpec::Multipart(parts)) => map.put_value("multipart", parts.write()),
            Some(BodySpec::Text(text)) => map.put("body", text),
            Some(BodySpec::File(file)) => map.put_value("body", json!({"file": file})),
        }
    }
}

impl From<Template> for PartSpec {
    fn from(value: Template) -> Self {
        PartSpec::Value(value)
    }
}

impl Yaml for PartSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        if node.is_map() {
            MapReader::read(node, "an upload", UploadSpec::read).map(PartSpec::Upload)
        } else {
            Template::read(node).map(PartSpec::Value)
        }
    }

    fn write(&self) -> Value {
        match self {
            PartSpec::Value(text) => text.write(),
            PartSpec::Upload(upload) => upload.write(MapWriter::default()).finish(),
        }
    }
}

impl UploadSpec {
    /// An upload of the file with this path from the suite's folder.
    pub fn of_file(file: impl Into<String>) -> Self {
        UploadSpec { file: Some(file.into()), ..UploadSpec::default() }
    }

    /// An upload of `content` under the name `filename`.
    pub fn of_content(content: Template, filename: Template) -> Self {
        UploadSpec { content: Some(content), filename: Some(filename), ..UploadSpec::default() }
    }

    pub(crate) fn read(map: &mut MapReader) -> Result<Self, SuiteError> {
        Ok(UploadSpec {
            file: map.get("file")?,
            content: map.get("content")?,
            filename: map.get("filename")?,
            media_type: map.get("type")?,
        })
    }

    pub(crate) fn write(&self, map: MapWriter) -> MapWriter {
        map.put("file", &self.file)
            .put("content", &self.content)
            .put("filename", &self.filename)
            .put("type", &self.media_type)
    }
}
