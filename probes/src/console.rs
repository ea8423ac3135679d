//! What a command printed, as the tree that is frozen.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::body::squeeze;
use crate::{Media, ProbeError, Reader};

/// `bytes` as text without a terminal's colours and cursor moves; `None` if they are binary.
pub fn console_text(bytes: &[u8]) -> Option<String> {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[ -/]*[@-~]").ok());
    let media = Media::parse(if bytes.contains(&0) { "" } else { "text/plain" });
    Some(ESCAPE.as_ref()?.replace_all(&media.decode(bytes)?, "").into_owned())
}

/// One stream of a command: JSON as its value, binary by its digest, and other text as a list of lines.
pub(crate) fn read_output(reader: Reader, bytes: &[u8]) -> Result<Value, ProbeError> {
    // A table's padding and rules grow with the ids in it.
    static RULE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(---)-+|(===)=+|(───)─+").ok());
    let text = console_text(bytes);
    let url = Url::parse("about:blank").map_err(|error| ProbeError::Unreadable(error.to_string()))?;
    let content = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let is_json = |text: &String| {
        text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<Value>(text).is_ok()
    };
    let Some(text) = text.as_ref().filter(|text| !is_json(text)) else {
        return Ok(reader.body(&Media::default(), content, &url)?.remove("body").unwrap_or_default());
    };
    // Of a line that is drawn again and again, as a progress bar is, the last state stays.
    let shown = text.lines().map(|line| squeeze(line.trim_end().rsplit('\r').next().unwrap_or(line)));
    let ruled = |line: String| {
        RULE.as_ref().map_or(line.clone(), |rule| rule.replace_all(&line, "$1$2$3").into_owned())
    };
    Ok(shown.filter(|line| !line.is_empty()).map(ruled).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::Reader;

    #[test]
    fn a_table_reads_the_same_however_wide_its_columns_are() {
        let table =
            |rule: &str, gap: &str| format!("+{rule}+\r\n| 7{gap}| \x1b[1mann\x1b[0m |\n\n10%\r100%\n");
        for text in [table("----", " "), table("---------", "   \t")] {
            assert_eq!(
                Reader::Format2.output(text.as_bytes()).unwrap(),
                json!(["+---+", "| 7 | ann |", "100%"])
            );
        }
    }

    #[test]
    fn json_is_its_value_and_a_log_line_in_brackets_is_text() {
        assert_eq!(Reader::Format2.output(b"{ \"a\": [1] }\n").unwrap(), json!({"a": [1]}));
        assert_eq!(Reader::Format2.output(b"[OK] done\n").unwrap(), json!(["[OK] done"]));
        assert_eq!(Reader::Format2.output(b"\0\xff\x01").unwrap()["bytes"], 3);
    }
}
