//! The signature of evidence and of shard reports.

use data_encoding::HEXLOWER;
use ring::hmac;
use yardstick_golden::digest;
use yardstick_runtime::KEY_VARIABLE;

fn key() -> String {
    std::env::var(KEY_VARIABLE).unwrap_or_default()
}

/// The signature that the first release made. With no key it is a digest that anyone can compute.
fn keyed_digest(key: &str, content: &str) -> String {
    digest(format!("{key}{}", digest(format!("{key}{content}"))))
}

/// The signature of `content`: its HMAC-SHA-256 under the evidence key, or a plain digest if none is set.
pub fn seal(content: &str) -> String {
    match key().as_str() {
        "" => keyed_digest("", content),
        key => {
            let key = hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes());
            HEXLOWER.encode(hmac::sign(&key, content.as_bytes()).as_ref())
        }
    }
}

/// Whether this release or the first one made `signature` for `content`, with the evidence key as it is set now.
pub fn is_sealed(content: &str, signature: &str) -> bool {
    // Comparing digests of the two tells nothing, by its time, of how much of the signature is right.
    [seal(content), keyed_digest(&key(), content)].iter().any(|own| digest(own) == digest(signature))
}
