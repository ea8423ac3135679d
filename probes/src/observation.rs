//! A response as the tree that binds look at. [`habits`](crate::habits) makes the tree that is frozen from it.

use serde_json::{Map, Value, json};
use yardstick_golden::value::KIND_KEY;

use crate::body::read_body;
use crate::{Media, ProbeError, Response, headers};

/// The observation of `response`: `status`, `headers`, `kind`, `body` unless it is empty, and `redirects` if any
/// were followed.
pub(crate) fn observe(response: &Response) -> Result<Value, ProbeError> {
    let mut tree = Map::new();
    tree.insert("status".into(), response.status.into());
    tree.insert("headers".into(), headers::read(response).into());
    tree.extend(read_body(&response.media(), &response.body, &response.url)?);
    tree.entry(KIND_KEY).or_insert(if response.body.is_empty() { "empty" } else { "text" }.into());
    tree.extend(
        charset_problem(&response.media(), &response.body).map(|it| ("charset".to_owned(), it.into())),
    );
    if !response.redirects.is_empty() {
        let hop = |(status, url): &(u16, url::Url)| json!({"status": status, "location": url.as_str()});
        tree.insert("redirects".into(), response.redirects.iter().map(hop).collect());
    }
    Ok(tree.into())
}

/// Why a client would read other letters in `bytes` than we do: it takes JSON for UTF-8, and guesses for a page.
fn charset_problem(media: &Media, bytes: &[u8]) -> Option<&'static str> {
    let is_utf8 = || str::from_utf8(bytes).is_ok();
    if media.is("json") && !is_utf8() {
        Some("not UTF-8")
    } else if media.is("html") && !bytes.is_ascii() && media.encoding(bytes).is_none() && is_utf8() {
        Some("UTF-8, but not declared")
    } else {
        None
    }
}
