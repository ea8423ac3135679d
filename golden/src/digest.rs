//! Content digests.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use strum::{EnumString, IntoStaticStr};

use crate::{Symbol, Template};

/// The SHA-256 of `bytes`, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    HEXLOWER.encode(&Sha256::digest(bytes.as_ref()))
}

/// A hash function that apps apply to what they are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Checksum {
    /// MD5.
    Md5,
    /// SHA-1.
    Sha1,
    /// SHA-256.
    Sha256,
}

impl Checksum {
    /// The function whose results have this many hex digits.
    pub fn with_length(digits: usize) -> Option<Checksum> {
        match digits {
            32 => Some(Checksum::Md5),
            40 => Some(Checksum::Sha1),
            64 => Some(Checksum::Sha256),
            _ => None,
        }
    }

    /// The checksum of `text`, in hex.
    pub fn of(self, text: &str) -> String {
        match self {
            Checksum::Md5 => HEXLOWER.encode(&md5::Md5::digest(text)),
            Checksum::Sha1 => HEXLOWER.encode(&sha1::Sha1::digest(text)),
            Checksum::Sha256 => digest(text),
        }
    }

    /// The symbol whose value is the checksum of `text`, once the symbols in that are filled in.
    pub fn symbol(self, text: &Template) -> Symbol {
        Symbol::new(&format!("{}:{text}", <&str>::from(self)))
    }

    /// The function and the text that [`symbol`](Self::symbol) made `symbol` from.
    pub(crate) fn parse(symbol: &Symbol) -> Option<(Checksum, Template)> {
        let (name, text) = symbol.as_str().split_once(':').filter(|(_, text)| text.contains("${"))?;
        Some((name.parse().ok()?, Template::parse(text).ok()?))
    }
}

/// What stands between the length and the digest in the name of a sealed symbol.
const SEALED: &str = " bytes with the digest ";

impl Symbol {
    /// The symbol whose value can only be `secret`. Its name has the length and a digest, and not the secret.
    pub fn sealed(secret: &str) -> Symbol {
        Symbol::new(&format!("secret:{}{SEALED}{:.16}", secret.len(), digest(format!("yardstick\0{secret}"))))
    }

    fn sealed_length(&self) -> Option<usize> {
        self.as_str().strip_prefix("secret:")?.split_once(SEALED)?.0.parse().ok()
    }

    /// Whether [`sealed`](Self::sealed) made it.
    pub fn is_sealed(&self) -> bool {
        self.sealed_length().is_some()
    }

    /// The value of a sealed symbol, if `text` begins with that.
    pub fn unseal<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.get(..self.sealed_length()?).filter(|start| Symbol::sealed(start) == *self)
    }
}
