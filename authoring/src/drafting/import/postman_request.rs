//! One request of a Postman collection, with its variables filled in.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use serde_json::{Map, Value, json};
use url::Url;
use yardstick_probes::{FormField, Response};
use yardstick_vocabulary::Vocabulary;

use super::document::{items, text};
use super::postman_variables::{Filler, Scope, is_enabled};
use crate::drafting::exchanges::{Exchange, Payload};

/// Stands for the app where a collection leaves its address to an environment.
const UNKNOWN_ORIGIN: &str = "http://app.invalid";
/// The methods whose saved body Postman does not send, unless it is told to.
const WITHOUT_BODY: [&str; 5] = ["GET", "HEAD", "COPY", "PURGE", "UNLOCK"];

/// A comment in JSON. A string is matched only so that nothing inside it is.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"("(?:\\.|[^"\\])*")|//[^\n]*|(?s:/\*.*?\*/)"#).expect("a fixed pattern"));

/// The `auth` of a folder or a request, or else the one that it inherits.
pub(super) fn own_auth<'v>(holder: &'v Value, inherited: &'v Value) -> &'v Value {
    holder.get("auth").filter(|auth| auth.is_object() && auth["type"] != "inherit").unwrap_or(inherited)
}

impl Filler {
    fn pairs(&mut self, list: &Value, scope: &Scope) -> Result<Vec<(String, String)>, String> {
        let mut fill = |value: &Value| self.fill(&text(value), scope);
        items(list)
            .filter(is_enabled)
            .map(|entry| Ok((fill(&entry["key"])?, fill(&entry["value"])?)))
            .collect()
    }

    pub fn request(
        &mut self,
        item: &Value,
        auth: &Value,
        scope: &Scope,
        behaviour: &Map<String, Value>,
    ) -> Result<Exchange, String> {
        let request = &item["request"];
        let is = |key: &str, value: bool| behaviour.get(key).is_some_and(|own| *own == value);
        let url = self.url(if request.is_string() { request } else { &request["url"] }, scope)?;
        let headers = self.pairs(&request["header"], scope)?;
        let headers = headers.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect();
        let mut exchange =
            Exchange::new(request["method"].as_str().unwrap_or("GET"), url, headers, Payload::None);
        self.authorize(&mut exchange, own_auth(request, auth), scope)?;
        if !WITHOUT_BODY.contains(&exchange.method.as_str()) || is("disableBodyPruning", true) {
            exchange.payload = self.payload(&request["body"], &mut exchange, scope)?;
        }
        exchange.follow = !is("followRedirects", false);
        // A saved example shows which values the app gave.
        let example =
            items(&item["response"]).find(|example| example["code"].as_u64().is_none_or(|code| code < 400));
        exchange.response = example.map(|example| Response {
            url: exchange.url.clone(),
            status: text(&example["code"]).parse().unwrap_or(200),
            headers: items(&example["header"])
                .map(|header| (text(&header["key"]).to_lowercase(), text(&header["value"])))
                .collect(),
            body: text(&example["body"]).into_bytes(),
            redirects: vec![],
        });
        Ok(exchange)
    }

    fn url(&mut self, url: &Value, scope: &Scope) -> Result<Url, String> {
        let joined = |parts: &Value, mark| {
            parts
                .as_str()
                .map_or_else(|| items(parts).map(text).collect::<Vec<_>>().join(mark), str::to_owned)
        };
        let raw = url.as_str().or(url["raw"].as_str()).map(str::to_owned).unwrap_or_else(|| {
            let scheme = url["protocol"].as_str().map_or(String::new(), |scheme| format!("{scheme}://"));
            let port = url.get("port").map_or(String::new(), |port| format!(":{}", text(port)));
            format!(
                "{scheme}{}{port}/{}",
                joined(&url["host"], "."),
                joined(&url["path"], "/").trim_start_matches('/')
            )
        });
        if raw.trim_matches(['/', ' ']).is_empty() {
            return Err("it has no URL".into());
        }
        let raw = self.fill(raw.trim(), scope)?;
        let (scheme, rest) =
            raw.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).unwrap_or(("http", &raw));
        let (host, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        // In `{{URL}}orders`, the variable ends in a slash.
        let mut after_a_variable = self.placeholders.iter().filter_map(|(word, _)| host.strip_prefix(word));
        let is_segment = |it: &&str| {
            it.starts_with(char::is_alphanumeric) && !self.is_placeholder(it) && !it.contains('.')
        };
        let rest =
            after_a_variable.find(is_segment).map_or(rest.to_owned(), |first| format!("/{first}{rest}"));
        if let Some((_, reference)) = self.placeholders.iter().find(|(word, _)| host.contains(word)) {
            let name = reference.trim_start_matches("${").trim_start_matches("env:").trim_end_matches('}');
            self.notes.push(format!(
                "the address in {name} is not known, so it is taken for the base URL; if it has a path, give `--environment FILE`"
            ));
        }
        let is_unknown = host.is_empty()
            || self.placeholders.iter().any(|(word, _)| host.contains(word) || scheme == word);
        let origin = if is_unknown { UNKNOWN_ORIGIN.to_owned() } else { format!("{scheme}://{host}") };
        let mut parsed =
            Url::parse(&format!("{origin}{rest}")).map_err(|error| format!("its URL is not one: {error}"))?;
        let values = self.pairs(&url["variable"], scope)?;
        let value = |segment: &str| {
            let found = values.iter().find(|(name, _)| segment.strip_prefix(':') == Some(name));
            found.map_or(segment.to_owned(), |(_, value)| value.clone())
        };
        let path = parsed.path().split('/').map(value).collect::<Vec<_>>().join("/");
        parsed.set_path(&path);
        if url["query"].is_array() {
            // Postman sends what was typed, so a value may be encoded already.
            let pairs = self.pairs(&url["query"], scope)?;
            let pairs: Vec<_> =
                pairs.iter().map(|(name, value)| format!("{name}={}", value.replace('&', "%26"))).collect();
            parsed.set_query(Some(pairs.join("&")).filter(|query| !query.is_empty()).as_deref());
        }
        Ok(parsed)
    }

    fn authorize(&mut self, exchange: &mut Exchange, auth: &Value, scope: &Scope) -> Result<(), String> {
        let kind = text(&auth["type"]);
        let given = |key: &str| {
            let listed = items(&auth[&kind]).find(|entry| entry["key"] == key).map(|entry| &entry["value"]);
            listed.unwrap_or(&auth[&kind][key])
        };
        let mut setting = |key: &str| self.fill(&text(given(key)), scope);
        let header = match kind.as_str() {
            "" | "noauth" => return Ok(()),
            "basic" => {
                let pair = format!("{}:{}", setting("username")?, setting("password")?);
                ("authorization".to_owned(), format!("Basic {}", BASE64_STANDARD.encode(pair)))
            }
            "bearer" => ("authorization".to_owned(), format!("Bearer {}", setting("token")?)),
            "oauth2" if given("addTokenTo") == "queryParams" => {
                exchange.url.query_pairs_mut().append_pair("access_token", &setting("accessToken")?);
                return Ok(());
            }
            "oauth2" => {
                let prefix = if given("headerPrefix").is_null() {
                    "Bearer".to_owned()
                } else {
                    setting("headerPrefix")?
                };
                (
                    "authorization".to_owned(),
                    format!("{} {}", prefix.trim(), setting("accessToken")?).trim().to_owned(),
                )
            }
            "apikey" => {
                let (name, mut key, is_in_query) =
                    (setting("key")?, setting("value")?, setting("in")? == "query");
                // The key is a secret whatever it is sent as.
                if !Vocabulary::english().is_token_or_key(&name) && !self.is_placeholder(&key) {
                    key = self.fill("{{api key}}", &Scope::new())?;
                }
                if is_in_query {
                    exchange.url.query_pairs_mut().append_pair(&name, &key);
                    return Ok(());
                }
                (name.to_lowercase(), key)
            }
            _ => {
                self.notes
                    .push(format!("`{kind}` authorization is not supported, so its requests carry none"));
                return Ok(());
            }
        };
        exchange.headers.retain(|(name, _)| *name != header.0);
        exchange.headers.push(header);
        Ok(())
    }

    fn payload(&mut self, body: &Value, exchange: &mut Exchange, scope: &Scope) -> Result<Payload, String> {
        if !is_enabled(&body) {
            return Ok(Payload::None);
        }
        Ok(match body["mode"].as_str() {
            Some("raw") => {
                let (raw, language) = (text(&body["raw"]), body["options"]["raw"]["language"].as_str());
                let may_be_json = match language {
                    Some(language) => language == "json",
                    None => exchange.header("content-type").is_some_and(|media| media.contains("json")),
                };
                let raw = if may_be_json { COMMENT.replace_all(&raw, "$1").into_owned() } else { raw };
                let raw = self.fill(&raw, scope)?;
                let media = match language {
                    Some("html") => "text/html",
                    Some("javascript") => "application/javascript",
                    Some("json") => "application/json",
                    Some("xml") => "application/xml",
                    _ => "text/plain",
                };
                if exchange.header("content-type").is_none() && !raw.is_empty() {
                    exchange.headers.push(("content-type".to_owned(), media.to_owned()));
                }
                match self.json(&raw) {
                    Some(value) => Payload::Json(value),
                    None => Payload::read(exchange.header("content-type").unwrap_or(""), raw.as_bytes()),
                }
            }
            Some("urlencoded") => Payload::Form(
                self.pairs(&body["urlencoded"], scope)?
                    .iter()
                    .map(|(name, value)| Payload::field(name, value))
                    .collect(),
            ),
            Some("formdata") => {
                let entries = items(&body["formdata"]).filter(is_enabled);
                let field = |((name, value), entry): ((String, String), &Value)| {
                    let source = text(entry["src"].get(0).unwrap_or(&entry["src"]));
                    let filename =
                        source.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).unwrap_or("upload");
                    let file = (entry["type"] == "file")
                        .then(|| (filename.to_owned(), "application/octet-stream".to_owned()));
                    FormField { file, ..Payload::field(&name, &value) }
                };
                Payload::Multipart(
                    self.pairs(&body["formdata"], scope)?.into_iter().zip(entries).map(field).collect(),
                )
            }
            Some("graphql") => {
                let variables = self.fill(&text(&body["graphql"]["variables"]), scope)?;
                let query = self.fill(&text(&body["graphql"]["query"]), scope)?;
                let mut call = json!({"query": query});
                for (key, value) in [
                    ("operationName", body["graphql"].get("operationName").cloned()),
                    ("variables", self.json(&variables)),
                ] {
                    value.into_iter().for_each(|value| call[key] = value);
                }
                Payload::Json(call)
            }
            Some("file") => {
                self.notes.push(
                    "a collection does not hold the files that it sends: add `body: { file: … }`".into(),
                );
                Payload::None
            }
            _ => Payload::None,
        })
    }

    /// `raw` as JSON, in which a placeholder may stand without quotes.
    fn json(&self, raw: &str) -> Option<Value> {
        let (mut quoted, mut word, mut in_text, mut is_escaped) =
            (String::new(), String::new(), false, false);
        for c in raw.chars().chain([' ']) {
            if !in_text && c.is_ascii_alphanumeric() {
                word.push(c);
                continue;
            }
            let word = std::mem::take(&mut word);
            quoted += &if self.is_placeholder(&word) { format!("\"{word}\"") } else { word };
            quoted.push(c);
            in_text ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
        }
        serde_json::from_str(&quoted).ok().filter(|value: &Value| value.is_object() || value.is_array())
    }
}
