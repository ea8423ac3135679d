//! From a step's request to the bytes that are sent.

use std::time::Duration;

use mime::Mime;
use serde_json::{Value, json};
use url::Url;
use yardstick_probes::{FormField, Outgoing, Page, Response, write_multipart};
use yardstick_suite::{Body, Call, FormPart, Identity, Request, Suite, Text};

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
}

/// A body and its media type.
pub(crate) type Content = Option<(Vec<u8>, String)>;

fn json_content(value: &Value) -> Content {
    Some((value.to_string().into_bytes(), mime::APPLICATION_JSON.to_string()))
}

fn urlencoded<'f>(fields: impl Iterator<Item = (&'f str, &'f [u8])>) -> String {
    let encoded = |bytes| url::form_urlencoded::byte_serialize(bytes).collect::<String>();
    let pairs = fields.map(|(name, value)| format!("{}={}", encoded(name.as_bytes()), encoded(value)));
    pairs.collect::<Vec<_>>().join("&")
}

fn form_content<'f>(fields: impl Iterator<Item = (&'f str, &'f [u8])>) -> Content {
    Some((urlencoded(fields).into_bytes(), mime::APPLICATION_WWW_FORM_URLENCODED.to_string()))
}

/// The media type that a file's name suggests.
pub(crate) fn media_type_of(filename: &str) -> Mime {
    match filename.rsplit('.').next().unwrap_or("").to_ascii_lowercase().as_str() {
        "txt" | "md" => mime::TEXT_PLAIN,
        "csv" => mime::TEXT_CSV,
        "json" => mime::APPLICATION_JSON,
        "xml" => "application/xml".parse().unwrap_or(mime::TEXT_XML),
        "html" | "htm" => mime::TEXT_HTML,
        "pdf" => mime::APPLICATION_PDF,
        "png" => mime::IMAGE_PNG,
        "jpg" | "jpeg" => mime::IMAGE_JPEG,
        "gif" => mime::IMAGE_GIF,
        _ => mime::APPLICATION_OCTET_STREAM,
    }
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

impl Builder<'_> {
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
            url.query_pairs_mut().extend_pairs(self.values.pairs(&request.query)?);
        }
        let (body, media_type) = content.unzip();
        headers.extend(media_type.map(|media_type| ("content-type".to_owned(), media_type)));
        for layer in [self.values.pairs(&target.headers)?, credentials, self.values.pairs(&request.headers)?]
        {
            headers.retain(|(name, _)| !layer.iter().any(|(nearer, _)| nearer.eq_ignore_ascii_case(name)));
            headers.extend(layer.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)));
        }
        Ok(Outgoing {
            method,
            url,
            headers,
            body,
            follow: request.follow,
            timeout: timeout.unwrap_or(target.timeout),
        })
    }

    fn under_base(&self, path: &str) -> Result<Url, Failure> {
        self.instance.url(path).map_err(|error| Failure::Invalid(format!("`{path}` is not a path: {error}")))
    }

    pub fn url(&self, path: &Text) -> Result<Url, Failure> {
        match self.values.path(path)? {
            (link, true) => own_link(self.instance, &self.instance.base_url, &link),
            (path, false) => self.under_base(&path),
        }
    }

    pub fn content(&self, body: &Body) -> Result<Content, Failure> {
        Ok(match body {
            Body::Json(data) => json_content(&self.values.data(data)?),
            Body::Form(pairs) => form_content(
                self.values.pairs(pairs)?.iter().map(|(name, value)| (name.as_str(), value.as_bytes())),
            ),
            Body::Multipart(parts) => Some(write_multipart(&self.fields(parts)?)),
            Body::Text(text) => {
                Some((self.values.text(text)?.into_bytes(), mime::TEXT_PLAIN_UTF_8.to_string()))
            }
            Body::File(file) => {
                let bytes = std::fs::read(self.suite.root.join(file));
                let bytes = bytes
                    .map_err(|error| Failure::Invalid(format!("cannot read {}: {error}", file.display())))?;
                Some((bytes, media_type_of(&file.to_string_lossy()).to_string()))
            }
        })
    }

    fn fields(&self, parts: &[(Text, FormPart)]) -> Result<Vec<FormField>, Failure> {
        let field = |(name, part): &(Text, FormPart)| {
            let (value, file) = match part {
                FormPart::Value(text) => (self.values.text(text)?.into_bytes(), None),
                FormPart::Upload { filename, media_type, content } => {
                    let filename = self.values.text(filename)?;
                    let media_type =
                        media_type.clone().unwrap_or_else(|| media_type_of(&filename).to_string());
                    (self.content(content)?.unwrap_or_default().0, Some((filename, media_type)))
                }
            };
            Ok(FormField { name: self.values.text(name)?, value, file })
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
        let page = self
            .page
            .and_then(Page::read)
            .ok_or_else(|| Failure::target(&expected, "no HTML page so far"))?;
        let given = self.fields(parts)?;
        let names: Vec<_> = given.iter().map(|field| field.name.as_str()).collect();
        let form = page.submission(name, &names).map_err(|actual| Failure::target(expected, actual))?;
        let kept = form.values.iter().filter(|(name, _)| !names.contains(&name.as_str()));
        let mut fields: Vec<_> = kept
            .map(|(name, value)| FormField {
                name: name.clone(),
                value: value.clone().into_bytes(),
                file: None,
            })
            .collect();
        fields.extend(given);
        for field in fields.iter_mut().filter(|field| field.file.is_none()) {
            field.value = page.encode(&String::from_utf8_lossy(&field.value));
        }
        // Some apps refuse a form that does not say where it came from.
        headers.extend([
            ("origin".to_owned(), page.url.origin().ascii_serialization()),
            ("referer".to_owned(), page.url.to_string()),
        ]);
        let mut url = own_link(self.instance, &page.url, form.action.as_str())?;
        let pairs = fields.iter().map(|field| (field.name.as_str(), field.value.as_slice()));
        let content = if form.method == "GET" {
            url.set_query(Some(&urlencoded(pairs)));
            None
        } else if form.multipart || fields.iter().any(|field| field.file.is_some()) {
            Some(write_multipart(&fields))
        } else {
            form_content(pairs)
        };
        Ok((form.method, url, content))
    }
}

/// A link that the target gave, if it stays on the target.
pub(crate) fn own_link(instance: &Instance, from: &Url, link: &str) -> Result<Url, Failure> {
    let own = from.join(link).ok().and_then(|url| instance.client.own(&url));
    own.ok_or_else(|| {
        Failure::target("a link to the target itself", format!("{link}, which is not followed"))
    })
}
