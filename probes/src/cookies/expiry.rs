//! The date in a cookie's `Expires`, which browsers read by the loose rules of RFC 6265, section 5.1.1.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The number that `token` starts with, if it has so many `digits`.
fn number(token: &str, digits: RangeInclusive<usize>) -> Option<i16> {
    let length = token.bytes().take_while(u8::is_ascii_digit).count();
    if digits.contains(&length) { token[..length].parse().ok() } else { None }
}

fn small_number(token: &str) -> Option<i8> {
    number(token, 1..=2)?.try_into().ok()
}

fn time_of_day(token: &str) -> Option<[i8; 3]> {
    let mut parts = token.split(':').map(small_number);
    Some([parts.next()??, parts.next()??, parts.next()??])
}

fn month_number(token: &str) -> Option<i8> {
    let start = token.get(..3)?;
    MONTHS.iter().zip(1..).find(|(name, _)| start.eq_ignore_ascii_case(name)).map(|(_, number)| number)
}

/// The seconds since 1970. The parts may come in any order, and a zone is ignored.
pub(super) fn parse(text: &str) -> Option<i64> {
    let (mut time, mut day, mut month, mut year) = (None, None, None, None);
    for token in text.split(|c: char| !c.is_alphanumeric() && c != ':') {
        if let (None, Some(found)) = (time, time_of_day(token)) {
            time = Some(found);
        } else if let (None, Some(found)) = (day, small_number(token)) {
            day = Some(found);
        } else if let (None, Some(found)) = (month, month_number(token)) {
            month = Some(found);
        } else if year.is_none() {
            year = number(token, 2..=4);
        }
    }
    let year = match year? {
        short @ ..=69 => short + 2000,
        short @ 70..=99 => short + 1900,
        year => year,
    };
    let [hour, minute, second] = time?;
    let moment = DateTime::new(year, month?, day?, hour, minute, second, 0).ok()?;
    Some(moment.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_date_is_read_in_any_order_and_without_its_zone() {
        for text in
            ["Fri, 02 Jan 1970 00:00:01 GMT", "2-JAN-70 0:0:1 -0000", "Friday January 2 00:00:01 1970"]
        {
            assert_eq!(parse(text), Some(86_401), "{text}");
        }
        assert!(parse("Fri, 31 Dec 9999 23:59:59 GMT").is_some());
        for text in ["", "0", "02 Jan 1970", "30 Feb 2020 00:00:00", "1970-01-02T00:00:01Z", "é:é:é éé"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
