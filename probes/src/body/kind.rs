//! What a body was read as. It is frozen too, since two formats can give the same tree.

use serde_json::{Map, Value};
use yardstick_golden::value::KIND_KEY;

/// The format of a body. Goldens hold these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Kind {
    Json,
    JsonLines,
    Html,
    Xml,
    XmlRpc,
    Csv,
    Form,
    Events,
    Multipart,
    Text,
    Binary,
    Zip,
    Tar,
    TarGz,
    Gzip,
    Xlsx,
    Ods,
    Docx,
    Odt,
    Pptx,
    Odp,
    Pdf,
    Png,
    Jpeg,
    Gif,
    Webp,
}

impl Kind {
    /// The parts `kind` and `body` of an observation.
    pub fn with(self, body: Value) -> Map<String, Value> {
        Map::from_iter([(KIND_KEY.to_owned(), <&str>::from(self).into()), ("body".to_owned(), body)])
    }
}
