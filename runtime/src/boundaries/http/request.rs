//! From a step's request to the bytes that are sent.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::Serializer;
use yardstick_probes::{FormField, Media, Outgoing, Reader, Response, write_multipart};
use yardstick_suite::{Body, Call, FormPart, Identity, Request, Suite, Text, path_problem};

use crate::context::Context;
use crate::fill::Values;
use crate::secrets::basic_credentials;
use crate::{Failure, Instance};

/// Builds the requests of one step.
pub(crate) struct Builder<'b> {
    pub suite: &'b Suite,
    pub instance: &'b Instance,
    pub values: &'b Values<'b>,
    /// The last page that this session fetched.
    pub page: Option<&'b Response>,
    pub reader: Reader,
}

/// A body and its media type.
pub(crate) type Content = Option<(Vec<u8>, String)>;

fn json_content(value: &Value) -> Content {
    Some((value.to_string().into_bytes(), mime::APPLICATION_JSON.to_string()))
}

/// The headers that make a request `identity`'s. While it signs in, those that its login binds are left out.
pub(crate) fn credentials(
    identity: &Identity,
    values: &Values,
    signing_in: bool,
) -> Result<Vec<(String, String)>, Failure> {
    let basic = identity.basic.iter().map(|(user, password)| {
        Ok((
            "authorization".to_owned(),
            format!("Basic {}", basic_credentials(&values.text(user)?, &values.text(password)?)),
        ))
    });
    let bearer = identity
        .bearer
        .iter()
        .map(|token| Ok(("authorization".to_owned(), format!("Bearer {}", values.text(token)?))));
    let headers = identity
        .headers
        .iter()
        .map(|(name, value)| Ok((name.source.to_ascii_lowercase(), values.text(value)?)));
    basic.chain(bearer).chain(headers).filter(|header| !signing_in || header.is_ok()).collect()
}

/// `headers`, with those of each of the `layers` in place of any earlier ones of the same name.
pub(crate) fn layered_headers(
    mut headers: Vec<(String, String)>,
    layers: [Vec<(String, String)>; 3],
) -> Vec<(String, String)> {
    for layer in layers {
        headers.retain(|(name, _)| !layer.iter().any(|(nearer, _)| nearer.eq_ignore_ascii_case(name)));
        headers.extend(layer.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)));
    }
    headers
}

impl<'b> Builder<'b> {
    /// One for what needs no page, such as a message's body.
    pub fn without_page(context: &'b Context, values: &'b Values<'b>) -> Self {
        Builder {
            suite: context.suite,
            instance: &context.instance,
            values,
            page: None,
            reader: context.reader,
        }
    }

    pub fn build(
        &self,
        request: &Request,
        credentials: Vec<(String, String)>,
        timeout: Option<Duration>,
    ) -> Result<Outgoing, Failure> {
        let target = &self.suite.config.target;
        let endpoint = |own: &Option<Text>, usual: &str| {
            own.as_ref().map_or_else(|| self.under_base(usual), |path| self.url(path))
        };
        let mut headers = Vec::new();
        let (method, mut url, content) = match &request.call {
            Call::Http { method, path, body } => (
                method.to_ascii_uppercase(),
                self.url(path)?,
                body.as_ref().map(|body| self.content(body)).transpose()?.flatten(),
            ),
            Call::Rpc { method, params, path } => {
                let mut call = json!({"jsonrpc": "2.0", "id": 1, "method": self.values.text(method)?});
                if let Some(params) = params {
                    call["params"] = self.values.data(params)?;
                }
                (
                    "POST".to_owned(),
                    endpoint(path, target.rpc_path.as_deref().unwrap_or("/"))?,
                    json_content(&call),
                )
            }
            Call::Graphql { query, variables, path } => {
                let mut call = json!({"query": self.values.text(query)?});
                if let Some(variables) = variables {
                    call["variables"] = self.values.data(variables)?;
                }
                ("POST".to_owned(), endpoint(path, &target.graphql_path)?, json_content(&call))
            }
            Call::Submit { form, fields } => {
                self.submission(&self.values.text(form)?, fields, &mut headers)?
            }
        };
        if !request.query.is_empty() {
            url.query_pairs_mut().extend_pairs(self.pairs(&request.query)?);
        }
        let (body, media_type) = content.unzip();
        headers.extend(media_type.map(|media_type| ("content-type".to_owned(), media_type)));
        let layers = [self.values.pairs(&target.headers)?, credentials, self.values.pairs(&request.headers)?];
        Ok(Outgoing {
            method,
            url,
            headers: layered_headers(headers, layers),
            body,
            follow: request.follow,
            timeout: timeout.unwrap_or(target.timeout),
        })
    }

    /// What the target calls the field `name`. Only a CSRF field can have another name.
    fn own_name(&self, name: String) -> String {
        self.instance.csrf_fields.get(&name).cloned().unwrap_or(name)
    }

    fn pairs(&self, pairs: &[(Text, Text)]) -> Result<Vec<(String, String)>, Failure> {
        Ok(self.values.pairs(pairs)?.into_iter().map(|(name, value)| (self.own_name(name), value)).collect())
    }

    pub fn under_base(&self, path: &str) -> Result<Url, Failure> {
        self.instance.url(path).map_err(|error| Failure::Invalid(format!("`{path}` is not a path: {error}")))
    }

    pub fn url(&self, path: &Text) -> Result<Url, Failure> {
        match self.values.path(path)? {
            (link, true) => own_link(self.instance, &self.instance.base_url, &link),
            (filled, false) => match path_problem(&filled) {
                Some(problem) if self.reader != Reader::Format1 => Err(Failure::target(
                    "values that can stand in a path",
                    format!("`{filled}`, which cannot be sent: {problem}"),
                )),
                _ => self.under_base(&filled),
            },
        }
    }

    pub fn content(&self, body: &Body) -> Result<Content, Failure> {
        Ok(match body {
            Body::Json(data) => json_content(&self.values.data(data)?),
            Body::Form(pairs) => {
                let text = Serializer::new(String::new()).extend_pairs(self.pairs(pairs)?).finish();
                Some((text.into_bytes(), mime::APPLICATION_WWW_FORM_URLENCODED.to_string()))
            }
            Body::Multipart(parts) => Some(write_multipart(&self.fields(parts)?)),
            Body::Text(text) => {
                Some((self.values.text(text)?.into_bytes(), mime::TEXT_PLAIN_UTF_8.to_string()))
            }
            Body::File(file) => {
                let bytes = std::fs::read(self.suite.root.join(file));
                let bytes = bytes
                    .map_err(|error| Failure::Invalid(format!("cannot read {}: {error}", file.display())))?;
                Some((bytes, Media::of_file(&file.to_string_lossy()).essence))
            }
        })
    }

    fn fields(&self, parts: &[(Text, FormPart)]) -> Result<Vec<FormField>, Failure> {
        let field = |(name, part): &(Text, FormPart)| {
            let (value, file) = match part {
                FormPart::Value(text) => (self.values.text(text)?.into_bytes(), None),
                FormPart::Upload { filename, media_type, content } => {
                    let filename = self.values.text(filename)?;
                    let media_type = media_type.clone().unwrap_or_else(|| Media::of_file(&filename).essence);
                    (self.content(content)?.unwrap_or_default().0, Some((filename, media_type)))
                }
            };
            Ok(FormField { name: self.own_name(self.values.text(name)?), value, file })
        };
        parts.iter().map(field).collect()
    }

    fn submission(
        &self,
        name: &str,
        parts: &[(Text, FormPart)],
        headers: &mut Vec<(String, String)>,
    ) -> Result<(String, Url, Content), Failure> {
        let expected = format!("a form with the button or action '{name}'");
        let page = self.page.ok_or_else(|| Failure::target(&expected, "no HTML page so far"))?;
        let submission = self.reader.submit(page, name, &self.fields(parts)?);
        let submission = submission.map_err(|actual| Failure::target(expected, actual))?;
        headers.extend(submission.headers);
        Ok((
            submission.method,
            own_link(self.instance, &page.url, submission.url.as_str())?,
            submission.content,
        ))
    }
}

/// A link that the target gave, if it stays on the target.
pub(crate) fn own_link(instance: &Instance, from: &Url, link: &str) -> Result<Url, Failure> {
    let own = from.join(link).ok().and_then(|url| instance.client.own(&url));
    own.ok_or_else(|| {
        Failure::target("a link to the target itself", format!("{link}, which is not followed"))
    })
}
