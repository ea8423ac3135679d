//! Keeping a browser on the proxy: the app's address becomes the proxy's on the way out, and back on the way in.

use url::form_urlencoded::byte_serialize;
use url::{Position, Url};
use yardstick_golden::Origin;

const TEXT_MEDIA: [&str; 5] = ["text/", "json", "xml", "javascript", "urlencoded"];

/// Puts one origin in place of another, in each of the ways that it is spelled.
pub(crate) struct Rewriter(Vec<(String, String)>);

impl Rewriter {
    pub fn new(from: &Url, to: &Url) -> Rewriter {
        let authority = |url: &Url| url[Position::BeforeHost..Position::AfterPort].to_owned();
        let mut hosts = vec![authority(from)];
        if let Some(port) = from.port()
            && from.host_str().is_some_and(Origin::is_loopback)
        {
            hosts.extend(["localhost", "127.0.0.1"].map(|host| format!("{host}:{port}")));
        }
        let spellings =
            |text: String| [text.replace('/', "\\/"), byte_serialize(text.as_bytes()).collect(), text];
        let pairs = hosts.iter().flat_map(|host| {
            let whole = (format!("{}://{host}", from.scheme()), to.origin().ascii_serialization());
            [whole, (format!("//{host}"), format!("//{}", authority(to)))]
        });
        Rewriter(pairs.flat_map(|(from, to)| spellings(from).into_iter().zip(spellings(to))).collect())
    }

    fn bytes(&self, mut rest: &[u8]) -> Vec<u8> {
        let mut rewritten = Vec::with_capacity(rest.len());
        // `app.test` is neither `app.test.other` nor `app.test:81`.
        let goes_on = |after: &[u8]| match after {
            [b'.' | b':' | b'-', next, ..] | [next, ..] => next.is_ascii_alphanumeric(),
            [] => false,
        };
        while let Some((first, after_first)) = rest.split_first() {
            let may_start_origin = b"h/\\%".contains(first);
            let swaps = if may_start_origin { &self.0[..] } else { &[] };
            let mut found = swaps
                .iter()
                .filter_map(|(from, to)| Some((rest.strip_prefix(from.as_bytes())?, to.as_bytes())));
            let (after, bytes) =
                found.find(|(after, _)| !goes_on(after)).unwrap_or((after_first, &rest[..1]));
            rewritten.extend(bytes);
            rest = after;
        }
        rewritten
    }

    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }

    /// A body that is not text stays as it is.
    pub fn body(&self, media_type: &str, body: &[u8]) -> Vec<u8> {
        let is_text =
            TEXT_MEDIA.iter().any(|part| media_type.contains(part)) || media_type.contains("form-data");
        if is_text && !body.contains(&0) { self.bytes(body) } else { body.to_vec() }
    }
}

/// A `Set-Cookie` that a client accepts from loopback over plain HTTP.
pub(super) fn local_cookie(header: &str) -> String {
    // Browsers trust loopback, and refuse these names without `Secure`.
    let must_be_secure = header.starts_with("__Host-") || header.starts_with("__Secure-");
    let is_kept = |(index, part): &(usize, &str)| {
        let part = part.trim().to_lowercase();
        *index == 0
            || !part.starts_with("domain=") && (must_be_secure || part != "secure" && part != "samesite=none")
    };
    header.split(';').enumerate().filter(is_kept).map(|(_, part)| part).collect::<Vec<_>>().join(";")
}
