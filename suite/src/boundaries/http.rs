//! Steps that send one HTTP request.

use std::path::{Component, Path, PathBuf};

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Subject, Traits};
use crate::region::parse_region;
use crate::spec::{ActionSpec, RequestSpec};
use crate::step_reader::StepReader;
use crate::{Action, Config, Data, Fields, Listening, Node, Step, SuiteError, Text};

pub(crate) const REQUEST: StepKind = StepKind {
    verbs: &["get", "post", "put", "patch", "delete", "head", "options", "rpc", "graphql", "submit"],
    read: read_request,
    read_spec: |verb, map| Ok(ActionSpec::Request(RequestSpec::read(verb, map)?.into())),
};

const BODIES: [&str; 4] = ["json", "form", "multipart", "body"];

/// What a request asks for.
#[derive(Clone, Debug)]
pub enum Call {
    /// A plain request.
    Http {
        /// The method, in lower case.
        method: &'static str,
        /// The path under the base URL.
        path: Text,
        /// The body, if there is one.
        body: Option<Body>,
    },
    /// JSON-RPC 2.0.
    Rpc {
        /// The procedure's name.
        method: Text,
        /// Its parameters.
        params: Option<Data>,
        /// The endpoint, if it is not the suite's `rpc_path`.
        path: Option<Text>,
    },
    /// A GraphQL operation.
    Graphql {
        /// The document.
        query: Text,
        /// Its variables.
        variables: Option<Data>,
        /// The endpoint, if it is not the suite's `graphql_path`.
        path: Option<Text>,
    },
    /// A form of the last page, named by its button or its action, with its own values and these.
    Submit {
        /// The form's button or action.
        form: Text,
        /// The values that replace the form's own.
        fields: Vec<(Text, FormPart)>,
    },
}

/// The body of a request, or of a sink's reply.
#[derive(Clone, Debug)]
pub enum Body {
    /// JSON.
    Json(Data),
    /// A URL-encoded form.
    Form(Vec<(Text, Text)>),
    /// A form that may carry files.
    Multipart(Vec<(Text, FormPart)>),
    /// Plain text.
    Text(Text),
    /// A file of the suite, relative to its folder.
    File(PathBuf),
}

impl Body {
    /// The texts of a body that is JSON or text.
    pub(crate) fn texts(&self) -> Vec<&Text> {
        match self {
            Body::Json(data) => data.texts(),
            Body::Text(text) => vec![text],
            Body::Form(_) | Body::Multipart(_) | Body::File(_) => vec![],
        }
    }

    /// The values of a body that is JSON, with their keys.
    pub(crate) fn named_values(&self) -> Vec<(String, Text)> {
        if let Body::Json(data) = self { data.named_values() } else { vec![] }
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        if let Body::File(file) = self { Some(file) } else { None }
    }
}

/// A field of a form that may carry files.
#[derive(Clone, Debug)]
pub enum FormPart {
    /// A plain value.
    Value(Text),
    /// A file. `content` is a [`Body::Text`] or a [`Body::File`].
    Upload {
        /// The name that the app is told.
        filename: Text,
        /// The media type, unless it follows from the name.
        media_type: Option<String>,
        /// The file's content.
        content: Box<Body>,
    },
}

/// One HTTP request, with its references yet to be filled.
#[derive(Clone, Debug)]
pub struct Request {
    /// What it asks for.
    pub call: Call,
    /// Parameters that are added to the URL.
    pub query: Vec<(Text, Text)>,
    /// Headers that are sent besides the identity's.
    pub headers: Vec<(Text, Text)>,
    /// Follow redirects, and freeze where they lead.
    pub follow: bool,
}

/// Reads the path of a file inside the suite.
pub(crate) fn suite_file(node: &Node) -> Result<PathBuf, SuiteError> {
    let path = Path::new(node.str()?);
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        Ok(path.to_owned())
    } else {
        Err(node
            .error("a file must lie inside the suite")
            .help("give its path from the suite's folder, without `..`"))
    }
}

pub(crate) fn path(node: &Node) -> Result<Text, SuiteError> {
    let text = Text::parse(node)?;
    if text.source.starts_with("http://") || text.source.starts_with("https://") {
        return Err(node
            .error("a request names a path, not a host")
            .help("leave the host to the target, and start with `/`"));
    }
    Ok(text)
}

fn form_parts(node: &Node) -> Result<Vec<(Text, FormPart)>, SuiteError> {
    let mut parts = Vec::new();
    for (key, value) in node.entries()? {
        let name = Text::from_source(key.key(), &key.at)?;
        if value.is_null() {
            parts.push((name.clone(), FormPart::Value(Text::from_source("", &key.at)?)));
        }
        for item in value.one_or_many() {
            parts.push((
                name.clone(),
                if item.is_map() { upload(item)? } else { FormPart::Value(Text::parse(item)?) },
            ));
        }
    }
    Ok(parts)
}

fn upload(node: &Node) -> Result<FormPart, SuiteError> {
    let fields = node.fields("an upload", &["file", "content", "filename", "type"])?;
    let (content, filename) = upload_of(fields)?;
    Ok(FormPart::Upload { filename, media_type: fields.string("type")?, content: content.into() })
}

/// The content and the name of a file to send.
pub(crate) fn upload_of(fields: Fields) -> Result<(Body, Text), SuiteError> {
    Ok(match fields.one_of(&["file", "content"])? {
        Some(("file", file)) => {
            let own_name = || Text::from_source(file.str()?.rsplit('/').next().unwrap_or(""), &file.at);
            (Body::File(suite_file(file)?), fields.get("filename").map_or_else(own_name, Text::parse)?)
        }
        Some((_, content)) => (Body::Text(Text::parse(content)?), Text::parse(fields.required("filename")?)?),
        None => return Err(fields.node.error("an upload needs a `file`, or a `content` and a `filename`")),
    })
}

fn read_request(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let own: &[&str] = match source.verb {
        "rpc" => &["params", "path"],
        "graphql" => &["variables", "path"],
        "submit" => &["form"],
        _ => &BODIES,
    };
    let common =
        ["query", "headers", "follow", "pages", "region", "tick", "events", "quiet", "keep_alives", "close"];
    let fields = source.fields_of_repeatable(&[own, &common].concat())?;
    fields.one_of(&["events", "pages"])?;
    if let (None, Some(close)) = (Listening::parse(fields, "events")?, fields.get("close")) {
        return Err(close.error("`close` goes only with `events`"));
    }
    fields.optional("region", parse_region)?;
    if fields.flag("tick")?
        && let Some(until) = fields.get("until")
    {
        return Err(until
            .error("`until` waits by itself, so it does not go with `tick`")
            .help("remove one of them"));
    }
    let request = Request::parse(source.verb, fields)?;
    let label = request.label();
    let step = reader.step(fields, Action::Request(request.into()), label, source.actor)?;

    // Some apps read by POST, and nothing says what an RPC method does, so only sure writes are refused.
    let surely_writes = ["put", "patch", "delete", "submit"].contains(&source.verb);
    match ["until", "pages"].into_iter().find_map(|key| Some((key, fields.get(key)?))) {
        Some((key, node)) if surely_writes => {
            Err(node.error(format!("`{key}` repeats its step, so it goes only with a read")))
        }
        _ => Ok(vec![step]),
    }
}

/// Refuses an `rpc` step for which neither it nor `config` names an endpoint.
pub(crate) fn check_endpoint(step: &Step, config: &Config) -> Result<(), SuiteError> {
    if matches!(step.call(), Some(Call::Rpc { path: None, .. })) && config.target.rpc_path.is_none() {
        return Err(step
            .at
            .error("this `rpc` step has no endpoint")
            .help("set `rpc_path` under `[target]` in yardstick.toml"));
    }
    Ok(())
}

impl Step {
    /// Its request, if it is one.
    pub fn request(&self) -> Option<&Request> {
        if let Action::Request(request) = &self.action { Some(request) } else { None }
    }

    /// What it asks for, if it is a request.
    pub fn call(&self) -> Option<&Call> {
        self.request().map(|request| &request.call)
    }
}

impl Request {
    fn parse(verb: &'static str, fields: Fields) -> Result<Request, SuiteError> {
        let subject = fields.required(verb)?;
        let call = match verb {
            "rpc" => Call::Rpc {
                method: Text::parse(subject)?,
                params: fields.optional("params", Data::parse)?,
                path: fields.optional("path", path)?,
            },
            "graphql" => Call::Graphql {
                query: Text::parse(subject)?,
                variables: fields.optional("variables", Data::parse)?,
                path: fields.optional("path", path)?,
            },
            "submit" => Call::Submit {
                form: Text::parse(subject)?,
                fields: fields.optional("form", form_parts)?.unwrap_or_default(),
            },
            method => Call::Http { method, path: path(subject)?, body: Self::body(fields)? },
        };
        let pairs = |key| Ok::<_, SuiteError>(fields.optional(key, Text::pairs)?.unwrap_or_default());
        Ok(Request {
            call,
            query: pairs("query")?,
            headers: header_pairs(fields)?,
            follow: fields.flag("follow")?,
        })
    }

    pub(crate) fn body(fields: Fields) -> Result<Option<Body>, SuiteError> {
        let Some((kind, node)) = fields.one_of(&BODIES)? else { return Ok(None) };
        Ok(Some(match kind {
            "json" => Body::Json(Data::parse(node)?),
            "form" => Body::Form(Text::pairs(node)?),
            "multipart" => Body::Multipart(form_parts(node)?),
            _ if node.is_map() => {
                let fields = node.fields("a body", &["file"]).map_err(|error| {
                    error.help("`body` takes text or `{ file: … }`; for an object, use `json`")
                })?;
                Body::File(suite_file(fields.required("file")?)?)
            }
            _ => Body::Text(Text::parse(node)?),
        }))
    }

    /// Whether it looks safe to send again. In JSON-RPC everything is a POST, so the method's name decides.
    pub fn is_read(&self) -> bool {
        Facts::is_read(self, Vocabulary::english())
    }

    /// What the request is, in a few words.
    fn label(&self) -> String {
        match &self.call {
            Call::Http { method, path, .. } => format!("{method} {}", path.source),
            Call::Rpc { method, .. } => format!("rpc {}", method.source),
            Call::Graphql { query, .. } => format!("graphql {}", query.source),
            Call::Submit { form, .. } => format!("submit {}", form.source),
        }
    }

    fn parts(&self) -> &[(Text, FormPart)] {
        match &self.call {
            Call::Submit { fields: parts, .. } | Call::Http { body: Some(Body::Multipart(parts)), .. } => {
                parts
            }
            _ => &[],
        }
    }

    fn data(&self) -> Option<&Data> {
        match &self.call {
            Call::Http { body: Some(Body::Json(data)), .. } => Some(data),
            Call::Rpc { params: data, .. } | Call::Graphql { variables: data, .. } => data.as_ref(),
            _ => None,
        }
    }

    /// Its body, and the content of each upload.
    fn bodies(&self) -> impl Iterator<Item = &Body> {
        let own = if let Call::Http { body, .. } = &self.call { body.as_ref() } else { None };
        let uploads = self.parts().iter().filter_map(|(_, part)| match part {
            FormPart::Upload { content, .. } => Some(&**content),
            FormPart::Value(_) => None,
        });
        own.into_iter().chain(uploads)
    }

    /// The names and values of its query and its form.
    fn fields(&self) -> impl Iterator<Item = (&Text, &Text)> {
        let form = if let Call::Http { body: Some(Body::Form(form)), .. } = &self.call {
            form.as_slice()
        } else {
            &[]
        };
        let parts = self
            .parts()
            .iter()
            .map(|(name, FormPart::Value(value) | FormPart::Upload { filename: value, .. })| (name, value));
        self.query.iter().chain(form).map(|(name, value)| (name, value)).chain(parts)
    }
}

impl Facts for Request {
    fn traits(&self) -> Traits {
        Traits::REQUEST
    }

    fn is_read(&self, vocabulary: &Vocabulary) -> bool {
        match &self.call {
            Call::Http { method, .. } => ["get", "head", "options"].contains(method),
            Call::Rpc { method, .. } => {
                let name = method.source.rsplit(['.', '/']).next().unwrap_or("");
                let end_of_verb = name.char_indices().skip(1).find(|(_, c)| !c.is_lowercase());
                let verb = end_of_verb.map_or(name, |(end, _)| &name[..end]);
                verb.starts_with(char::is_alphabetic) && vocabulary.is_read(verb)
            }
            Call::Graphql { query, .. } => {
                !query.source.split(|c: char| !c.is_alphanumeric()).any(|word| word == "mutation")
            }
            Call::Submit { .. } => false,
        }
    }

    fn subject(&self) -> Option<Subject<'_>> {
        match &self.call {
            Call::Http { path, .. } => Some(Subject::Path(&path.source)),
            Call::Rpc { method, .. } => Some(Subject::Procedure(&method.source)),
            Call::Graphql { .. } | Call::Submit { .. } => None,
        }
    }

    fn texts(&self) -> Vec<&Text> {
        let mut texts = match &self.call {
            Call::Http { path: subject, .. } | Call::Submit { form: subject, .. } => vec![subject],
            Call::Rpc { method: subject, path, .. } | Call::Graphql { query: subject, path, .. } => {
                [subject].into_iter().chain(path).collect()
            }
        };
        texts.extend(
            self.fields()
                .chain(self.headers.iter().map(|(name, value)| (name, value)))
                .flat_map(<[_; 2]>::from),
        );
        texts.extend(self.data().into_iter().flat_map(Data::texts));
        texts.extend(
            self.bodies().filter_map(|body| if let Body::Text(text) = body { Some(text) } else { None }),
        );
        texts
    }

    fn files(&self) -> Vec<&Path> {
        self.bodies().filter_map(Body::file).collect()
    }

    /// Each value that it sends, with its name. A path's segment is named by the one before it.
    fn named_values(&self) -> Vec<(String, Text)> {
        let mut found: Vec<_> =
            self.fields().map(|(name, value)| (name.source.clone(), value.clone())).collect();
        found.extend(self.data().into_iter().flat_map(Data::named_values));
        if let Call::Http { path, .. } = &self.call {
            let (route, query) = path.source.split_once('?').unwrap_or((&path.source, ""));
            let segments: Vec<_> = route.split('/').collect();
            let pairs = segments
                .windows(2)
                .map(|pair| (pair[0], pair[1]))
                .chain(query.split('&').filter_map(|pair| pair.split_once('=')));
            found.extend(pairs.filter_map(|(name, value)| {
                Some((name.to_owned(), Text::from_source(value, &path.at).ok()?))
            }));
        }
        found
    }
}

/// Reads the `headers` of a request, an identity or the target.
pub(crate) fn header_pairs(fields: Fields) -> Result<Vec<(Text, Text)>, SuiteError> {
    named_pairs(fields, "headers")
}

/// Reads the mapping under `key`, whose names are those of headers.
pub(crate) fn named_pairs(fields: Fields, key: &str) -> Result<Vec<(Text, Text)>, SuiteError> {
    let pairs = fields.optional(key, Text::pairs)?.unwrap_or_default();
    let is_token = |name: &str| {
        !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
    };
    match pairs.iter().find(|(name, _)| !is_token(&name.source)) {
        Some((name, _)) => Err(name
            .at
            .error(format!("`{}` is not a header's name", name.source))
            .help("use letters, digits and `-`")),
        None => Ok(pairs),
    }
}
