//! What a command printed, as the tree that is frozen.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::body::squeeze;
use crate::{Media, ProbeError, read_body};

/// `bytes` as text without a terminal's colours and cursor moves; `None` if they are binary.
pub fn console_text(bytes: &[u8]) -> Option<String> {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[ -/]*[@-~]").ok());
    let media = Media::parse(if bytes.contains(&0) { "" } else { "text/plain" });
    Some(ESCAPE.as_ref()?.replace_all(&media.decode(bytes)?, "").into_owned())
}

/// One stream of a command: JSON as its value, binary by its digest, and other text as a list of lines.
pub fn read_output(bytes: &[u8]) -> Result<Value, ProbeError> {
    // A table's padding and rules grow with the ids in it.
    static RULE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(---)-+|(===)=+|(───)─+").ok());
    let text = console_text(bytes);
    let url = Url::parse("about:blank").map_err(|error| ProbeError::Unreadable(error.to_string()))?;
    let content = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let is_json = |text: &String| {
        text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<Value>(text).is_ok()
    };
    let Some(text) = text.as_ref().filter(|text| !is_json(text)) else {
        return Ok(read_body(&Media::default(), content, &url)?.remove("body").unwrap_or_default());
    };
    // Of a line that is drawn again and again, as a progress bar is, the last state stays.
    let shown = text.lines().map(|line| squeeze(line.trim_end().rsplit('\r').next().unwrap_or(line)));
    let ruled = |line: String| {
        RULE.as_ref().map_or(line.clone(), |rule| rule.replace_all(&line, "$1$2$3").into_owned())
    };
    Ok(shown.filter(|line| !line.is_empty()).map(ruled).collect())
}
