//! One spelling for each value, whichever engine held it.

use std::fmt::Display;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Text is searched for a date-time because SQLite has no other way to hold one.
pub(crate) fn text(text: &str) -> Value {
    Value::String(utc(text).unwrap_or_else(|| text.to_owned()))
}

/// Apps keep text in blobs, and it should compare with the same text in a text column.
pub(crate) fn blob(bytes: &[u8]) -> Value {
    match std::str::from_utf8(bytes) {
        Ok(readable) if !readable.contains('\0') => text(readable),
        _ => {
            let sha256: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            json!({ "bytes": bytes.len(), "sha256": sha256 })
        }
    }
}

/// A number written without an exponent. `NaN` and the infinities stay text, as JSON lacks them.
pub(crate) fn decimal(digits: &str) -> Value {
    let short =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    // MySQL pads a ZEROFILL column on the left.
    let zeros = short.bytes().take_while(|&byte| byte == b'0').count();
    let keep = usize::from(zeros > 0 && !short[zeros..].starts_with(|c: char| c.is_ascii_digit()));
    match &short[zeros - keep..] {
        "-0" => 0.into(),
        "inf" => "Infinity".into(),
        "-inf" => "-Infinity".into(),
        short => short.parse().map_or_else(|_| digits.into(), Value::Number),
    }
}

/// The shortest decimal that reads back as the same float, which is what `Display` writes.
pub(crate) fn float(float: impl Display) -> Value {
    decimal(&float.to_string())
}

/// Text that is wholly a time of day, to the second.
pub(crate) fn time_of_day(bytes: &[u8]) -> Option<Value> {
    let is_plain =
        bytes.get(2) == Some(&b':') && bytes.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte));
    let time: Time = str::from_utf8(bytes).ok()?.parse().ok()?;
    is_plain.then(|| time.strftime("%H:%M:%S").to_string().into())
}

/// Rewrites a date-time that ends in its zone's name, as Go and Ruby print them: `… 00:30:00 +0100 CET m=+0.5`.
pub(crate) fn drop_zone_name(text: &mut String) {
    if text.as_bytes().get(13) != Some(&b':') {
        return;
    }
    let is_reading = |reading: &str| reading.parse::<f64>().is_ok();
    let stamp =
        text.split_once(" m=").filter(|(_, reading)| is_reading(reading)).map_or(&**text, |(stamp, _)| stamp);
    let Some((moment, name)) = stamp.rsplit_once(' ') else { return };
    let has_offset = moment.rsplit_once(' ').is_some_and(|(_, offset)| offset.starts_with(['+', '-']));
    let is_name = (3..=5).contains(&name.len())
        && (name.bytes().all(|byte| byte.is_ascii_uppercase()) || offset_seconds(name).is_some());
    if (name == "UTC" || (has_offset && is_name))
        && let Some(rewritten) = utc(moment)
    {
        *text = rewritten;
    }
}

/// Rewrites text that is wholly an ISO date-time. One without a zone is taken to be in UTC.
fn utc(text: &str) -> Option<String> {
    let fits = |(byte, shape): (u8, u8)| match shape {
        b'9' => byte.is_ascii_digit(),
        b'T' => byte == b'T' || byte == b' ',
        _ => byte == shape,
    };
    if !text.get(..16)?.bytes().zip(*b"9999-99-99T99:99").all(fits) {
        return None;
    }
    let seconds = text[16..].bytes().take_while(|&byte| byte.is_ascii_digit() || b":.".contains(&byte));
    let (local, zone) = text.split_at(16 + seconds.count());
    let offset = SignedDuration::from_secs(offset_seconds(zone)?);
    let moment = local.parse::<DateTime>().ok()?.checked_sub(offset).ok()?;
    Some(moment.strftime("%Y-%m-%d %H:%M:%S").to_string())
}

fn offset_seconds(zone: &str) -> Option<i64> {
    let (sign, digits) = match zone.strip_prefix(' ').unwrap_or(zone).as_bytes() {
        [] if zone.is_empty() => return Some(0),
        [b'Z'] => return Some(0),
        [b'+', digits @ ..] => (1, digits),
        [b'-', digits @ ..] => (-1, digits),
        _ => return None,
    };
    let pair = |tens: u8, units: u8| {
        (tens.is_ascii_digit() && units.is_ascii_digit())
            .then(|| i64::from((tens - b'0') * 10 + (units - b'0')))
    };
    let (hours, minutes) = match *digits {
        [a, b] => (pair(a, b)?, 0),
        [a, b, c, d] | [a, b, b':', c, d] => (pair(a, b)?, pair(c, d)?),
        _ => return None,
    };
    (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_iso_spelling_of_a_moment_gives_the_same_text() {
        for spelling in [
            "2024-03-01 00:30:00",
            "2024-03-01T00:30",
            "2024-03-01T00:30:00.999999Z",
            "2024-03-01 02:30:00+02",
            "2024-03-01 06:00:00 +0530",
            "2024-02-29T19:30:00-05:00",
        ] {
            assert_eq!(text(spelling), "2024-03-01 00:30:00", "{spelling}");
        }
        assert_eq!(text("9999-12-31T23:59:59Z"), "9999-12-31 23:59:59");
    }

    #[test]
    fn text_that_only_resembles_a_moment_is_left_alone() {
        for other in [
            "2024-03-01",
            "2024-03-01T00:30:00 sharp",
            "2024-13-01T00:30:00",
            "2024-03-01 10:00-25:00",
            "2024-03-01T00:3é",
        ] {
            assert_eq!(text(other), other);
        }
    }

    #[test]
    fn numbers_lose_their_padding_and_nothing_else() {
        for (written, short) in [
            ("12.500", "12.5"),
            ("100", "100"),
            ("100.00", "100"),
            ("0.00", "0"),
            ("-0.0", "0"),
            ("0000.50", "0.5"),
            ("0012.50", "12.5"),
            ("123456789012345678901234567890.10", "123456789012345678901234567890.1"),
            ("NaN", "\"NaN\""),
        ] {
            assert_eq!(decimal(written).to_string(), short);
        }
    }
}
