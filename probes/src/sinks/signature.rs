//! Telling a request's true signature from any other string of its shape.
//!
//! A signature changes with the body's spacing and ids, so its value cannot be frozen. That it is right can.

use data_encoding::{BASE64, HEXLOWER, HEXUPPER};
use ring::hmac;
use yardstick_golden::value::is_digits;

/// Each signature that a request could rightly carry, with what it is in words.
pub(super) struct Signatures(Vec<(String, String)>);

impl Signatures {
    pub fn of(body: &[u8], headers: &[(String, String)], keys: &[String]) -> Signatures {
        let algorithms = [
            ("sha512", hmac::HMAC_SHA512),
            ("sha256", hmac::HMAC_SHA256),
            ("sha1", hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY),
        ];
        // Against replays, many senders sign a Unix time too, which they give in a header.
        let words = headers.iter().flat_map(|(_, value)| value.split([',', '=', ' ', ';']));
        let times = words.filter(|word| is_digits(word) && [10, 13].contains(&word.len())).take(4);
        let mut leads = vec![(String::new(), "body")];
        leads.extend(
            times.flat_map(|time| {
                [(format!("{time}."), "time.body"), (format!("v0:{time}:"), "v0:time:body")]
            }),
        );
        let mut all = Vec::new();
        for (key, (name, algorithm)) in
            keys.iter().flat_map(|key| algorithms.map(|algorithm| (key, algorithm)))
        {
            for (lead, signed) in &leads {
                let mut context = hmac::Context::with_key(&hmac::Key::new(algorithm, key.as_bytes()));
                context.update(lead.as_bytes());
                context.update(body);
                let tag = context.sign();
                for (spelling, encoding) in [("hex", HEXLOWER), ("HEX", HEXUPPER), ("base64", BASE64)] {
                    all.push((
                        encoding.encode(tag.as_ref()),
                        format!("(the right hmac-{name} of {signed}, in {spelling})"),
                    ));
                }
            }
        }
        Signatures(all)
    }

    /// A header's value with its signature put in words, if it holds a true one.
    pub fn explained(&self, value: &str) -> Option<String> {
        let (signature, words) = self.0.iter().find(|(signature, _)| value.contains(signature))?;
        Some(value.replace(signature, words))
    }
}
