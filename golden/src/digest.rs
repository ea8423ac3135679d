//! Content digests.

use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let hash = Sha256::digest(bytes.as_ref());
    hash.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| DIGITS[half as usize] as char).collect()
}
