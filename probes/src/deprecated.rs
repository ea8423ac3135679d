//! What the first release exported, and our own code no longer calls.

use serde_json::Value;

use crate::{Incoming, Keys, Mail, Opened, ProbeError, Reader};

/// One stream of a command, as goldens of format 1 have it.
#[deprecated(note = "use `Reader::output`")]
pub fn read_output(bytes: &[u8]) -> Result<Value, ProbeError> {
    Reader::Format1.output(bytes)
}

impl Mail {
    /// Decodes the mail, as goldens of format 1 have it.
    #[deprecated(note = "use `Reader::message`")]
    pub fn open(&self) -> Result<Opened, ProbeError> {
        self.read(Reader::Format1)
    }
}

impl Incoming {
    /// Decodes the request, as goldens of format 1 have it.
    #[deprecated(note = "use `Reader::message`")]
    pub fn open(&self, keys: Keys) -> Result<Opened, ProbeError> {
        self.read(Reader::Format1, keys)
    }
}
