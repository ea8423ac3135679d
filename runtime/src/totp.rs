//! One-time passwords, by RFC 6238.

use std::time::Duration;

use totp_rs::{Algorithm, Builder, Totp};
use url::Url;
use yardstick_golden::Symbol;
use yardstick_suite::{Actor, Piece, Step};

use crate::Failure;
use crate::context::Context;
use crate::fill::plain;

/// A code with less time left than this, in milliseconds, might expire on its way.
const MARGIN: i64 = 2000;

/// What an authenticator is set up with.
pub(crate) struct Authenticator(Totp);

impl Authenticator {
    /// Reads the value of `symbol`: a secret in base32, or an `otpauth://` URI.
    pub fn of(symbol: &Symbol, value: &str) -> Result<Authenticator, Failure> {
        let expected = format!("a base32 secret or an otpauth:// URI in {symbol}");
        Authenticator::parse(value).ok_or_else(|| match symbol.is_given() {
            true => Failure::Invalid(format!("a one-time password needs {expected}")),
            false => Failure::target(expected, format!("{} characters of something else", value.len())),
        })
    }

    fn parse(value: &str) -> Option<Authenticator> {
        let uri = Url::parse(&value.replace("&amp;", "&")).ok().filter(|uri| uri.scheme() == "otpauth");
        let parameter = |name: &str, usual: &str| {
            let own = uri.as_ref().and_then(|uri| uri.query_pairs().find(|(known, _)| known == name));
            own.map_or(usual.to_ascii_uppercase(), |(_, value)| value.to_ascii_uppercase())
        };
        let secret = parameter("secret", value).replace(|c: char| c.is_whitespace() || "-=".contains(c), "");
        // A secret is often just so many random letters, whose last bits are not zero.
        let mut base32 = data_encoding::BASE32_NOPAD.specification();
        base32.check_trailing_bits = false;
        let secret =
            base32.encoding().ok()?.decode(secret.as_bytes()).ok().filter(|bytes| !bytes.is_empty())?;
        let algorithm = match parameter("algorithm", "SHA1").as_str() {
            "SHA1" => Algorithm::SHA1,
            "SHA256" => Algorithm::SHA256,
            "SHA512" => Algorithm::SHA512,
            _ => return None,
        };
        let totp = Builder::new()
            .with_algorithm(algorithm)
            .with_secret(secret)
            .with_digits(parameter("digits", "6").parse().ok().filter(|digits| (4..=10).contains(digits))?)
            .with_step_duration(
                parameter("period", "30").parse::<u32>().ok().filter(|period| *period > 0)?.into(),
            );
        // Apps use shorter secrets and codes than the standard asks for.
        Some(Authenticator(totp.build_noncompliant()))
    }

    /// How long one code lasts, in milliseconds.
    fn period(&self) -> i64 {
        self.0.step() as i64 * 1000
    }

    /// The code at a time in milliseconds since 1970.
    pub fn code(&self, time: i64) -> String {
        let seconds = (time / 1000).max(0) as u64;
        if self.0.digits() < 10 {
            return self.0.generate(seconds).to_string();
        }
        // The crate panics at ten digits, which are the whole number that RFC 4226 takes from the signature.
        let signature = self.0.sign(seconds);
        let start = usize::from(signature.as_ref().last().map_or(0, |byte| byte & 15));
        let number = u32::from_be_bytes(std::array::from_fn(|index| signature.as_ref()[start + index]));
        format!("{:010}", number & 0x7fff_ffff)
    }
}

impl Context<'_> {
    /// Hides the secrets of the codes that `step` sends, and waits out a code that is about to expire.
    pub async fn prepare_codes(&mut self, step: &Step, actor: &Actor) -> Result<(), Failure> {
        for piece in step.texts().into_iter().flat_map(|text| &text.pieces) {
            let Piece::Totp { secret, .. } = piece else { continue };
            self.learn_the_clock().await;
            let value = plain(self.values(actor).symbol(secret)?);
            self.instance.secrets.add(value.clone(), secret.clone());
            let period = Authenticator::of(secret, &value)?.period();
            // The target's clock is known only to a second, so a code that is just beginning is unsafe too.
            let early = if self.instance.clock.is_apart() { MARGIN / 2 } else { 0 };
            let age = (self.instance.clock.now() + MARGIN).rem_euclid(period);
            tokio::time::sleep(Duration::from_millis((MARGIN + early - age).max(0) as u64)).await;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Authenticator;

    fn code(secret: &str, seconds: i64) -> Option<String> {
        Authenticator::parse(secret).map(|authenticator| authenticator.code(seconds * 1000))
    }

    #[test]
    fn the_codes_are_those_of_the_standard() {
        for (algorithm, length, expected) in [
            ("SHA1", 20, ["94287082", "07081804"]),
            ("SHA256", 32, ["46119246", "68084774"]),
            ("sha512", 64, ["90693936", "25091201"]),
        ] {
            let secret = data_encoding::BASE32.encode(&b"1234567890".repeat(7)[..length]);
            let uri = format!("otpauth://totp/a?secret={secret}&amp;algorithm={algorithm}&digits=8");
            assert_eq!([59, 1_111_111_109].map(|time| code(&uri, time).unwrap()), expected);
        }
    }

    #[test]
    fn a_secret_may_be_spaced_and_in_lower_case() {
        assert_eq!(code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq", 59).unwrap(), "287082");
    }

    #[test]
    fn a_code_may_have_ten_digits() {
        let uri = "otpauth://totp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&digits=10";
        assert_eq!(code(uri, 59).unwrap(), "1094287082");
    }

    #[test]
    fn what_is_no_secret_gives_no_code() {
        for text in ["", "0189", "otpauth://totp/a", "otpauth://totp/a?secret=GEZDGNBV&period=0"] {
            assert_eq!(code(text, 59), None, "{text}");
        }
    }
}
