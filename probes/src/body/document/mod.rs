//! Archives, office files, PDFs and images, read by their content.

mod archive;
mod image;
mod limits;
mod package;
mod pdf;
mod sheets;
mod writing;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::digest;

pub(super) use self::limits::Budget;
use self::limits::Unread;
use super::kind::Kind;

/// The kind that the first bytes of a file claim. Apps label downloads too carelessly to go by the media type.
fn claimed_kind(bytes: &[u8]) -> Option<Kind> {
    // A PDF reader skips what comes before the header, such as a blank line that a PHP file let out.
    let is_pdf =
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start().starts_with(b"%PDF-");
    Some(match bytes {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [0x1f, 0x8b, 8, ..] => Kind::Gzip,
        _ if archive::is_tar(bytes) => Kind::Tar,
        _ if is_pdf => Kind::Pdf,
        _ => return image::kind_of(bytes),
    })
}

/// A file by its size and digest, for want of its content.
pub(super) fn by_bytes(bytes: &[u8]) -> Value {
    json!({"bytes": bytes.len(), "sha256": digest(bytes)})
}

/// The kind and the content of `bytes`, or `None` if they are no document. One that cannot be read is held by
/// its bytes, with the reason under `unread`.
pub(super) fn read(bytes: &[u8], url: &Url, budget: &Budget) -> Option<(Kind, Value)> {
    let kind = claimed_kind(bytes)?;
    let read = || {
        let _level = budget.descend()?;
        match kind {
            Kind::Zip => archive::read_zip(bytes, url, budget),
            Kind::Gzip => archive::read_gzip(bytes, url, budget),
            Kind::Tar => Ok((kind, archive::read_tar(bytes, url, budget)?)),
            Kind::Pdf => Ok((kind, pdf::read(bytes, budget)?)),
            _ => Ok((kind, image::read(bytes, budget)?)),
        }
    };
    // Other crates parse these bytes, and a damaged file must not end the run.
    let outcome = catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(Unread::Damaged));
    Some(outcome.unwrap_or_else(|reason| {
        let mut file = by_bytes(bytes);
        file["unread"] = reason.to_string().into();
        (kind, file)
    }))
}
