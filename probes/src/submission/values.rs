//! The values that lists and inputs have once a browser has checked what the page gave them.

use std::sync::LazyLock;

use jiff::civil::{Date, ISOWeekDate, Time, Weekday};
use regex::Regex;
use scraper::ElementRef;

use super::controls::{Control, ancestors, tag};

/// The values of the options that are selected and enabled.
pub(super) fn of_select(select: &Control) -> Vec<String> {
    let options = || select.element.descendent_elements().filter(|element| tag(*element) == "option");
    let is_enabled = |option: &ElementRef| {
        let groups = ancestors(*option).filter(|ancestor| tag(*ancestor) == "optgroup");
        std::iter::once(*option).chain(groups).all(|element| element.attr("disabled").is_none())
    };
    let mut selected: Vec<_> = options().filter(|option| option.attr("selected").is_some()).collect();
    if !select.has("multiple") {
        let is_drop_down =
            select.element.attr("size").and_then(|size| size.trim().parse::<u32>().ok()) <= Some(1);
        let first = if is_drop_down { options().find(is_enabled) } else { None };
        selected = selected.pop().or(first).into_iter().collect();
    }
    let text = |option: ElementRef| {
        option.text().collect::<String>().split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    };
    selected
        .into_iter()
        .filter(is_enabled)
        .map(|option| option.attr("value").map_or_else(|| text(option), str::to_owned))
        .collect()
}

/// The value of an `<input>` that holds text, a number, a colour or a time.
pub(super) fn of_line(input: &Control) -> String {
    let value = input.value();
    let line = value.replace(['\r', '\n'], "");
    let if_valid = |is_valid: bool| if is_valid { value } else { "" }.to_owned();
    match input.element.attr("type").unwrap_or("").to_ascii_lowercase().as_str() {
        "email" if input.has("multiple") => {
            line.split(',').map(str::trim_ascii).collect::<Vec<_>>().join(",")
        }
        "email" | "url" => line.trim_ascii().to_owned(),
        "number" => if_valid(number(value).is_some()),
        "range" => range(input),
        "color" => colour(value),
        "date" => if_valid(is_date(value)),
        "month" => if_valid(is_date(&format!("{value}-01"))),
        "week" => if_valid(is_week(value)),
        "time" => if_valid(time(value).is_some()),
        "datetime-local" => date_and_time(value).unwrap_or_default(),
        _ => line,
    }
}

fn number(text: &str) -> Option<f64> {
    static NUMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^-?([0-9]+|[0-9]*\.[0-9]+)([eE][-+]?[0-9]+)?$").ok());
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && NUMBER.as_ref().is_some_and(|it| it.is_match(text)))
}

/// A slider's value: within its bounds and on a step, and halfway if the page gives none.
fn range(input: &Control) -> String {
    let setting = |name| input.element.attr(name).and_then(number);
    let min = setting("min").unwrap_or(0.0);
    let max = setting("max").unwrap_or(100.0).max(min);
    let mut value = setting("value").unwrap_or(min.midpoint(max)).clamp(min, max);
    if !input.element.attr("step").is_some_and(|step| step.eq_ignore_ascii_case("any")) {
        let step = setting("step").filter(|step| *step > 0.0).unwrap_or(1.0);
        let base = setting("min").or(setting("value")).unwrap_or(0.0);
        let nearest = base + decimal((value - base) / step).round() * step;
        let is_within = |value: &f64| (min..=max).contains(value);
        value = [nearest, nearest - step, nearest + step]
            .map(decimal)
            .into_iter()
            .find(is_within)
            .unwrap_or(value);
    }
    decimal(value).to_string()
}

/// `value` without the error of binary fractions. Chromium counts a slider's steps in decimals.
fn decimal(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

fn colour(value: &str) -> String {
    let digits = value.trim_ascii().strip_prefix('#').unwrap_or("").to_ascii_lowercase();
    match digits.len() {
        _ if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => "#000000".to_owned(),
        6 | 8 => format!("#{}", &digits[..6]),
        3 | 4 => format!("#{}", digits[..3].chars().flat_map(|digit| [digit, digit]).collect::<String>()),
        _ => "#000000".to_owned(),
    }
}

fn is_date(text: &str) -> bool {
    text.parse::<Date>().is_ok_and(|date| date.year() > 0 && date.to_string() == text)
}

fn is_week(text: &str) -> bool {
    let week = text.split_once("-W").filter(|(year, week)| year.len() == 4 && week.len() == 2);
    week.and_then(|(year, week)| {
        ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, Weekday::Monday).ok()
    })
    .is_some()
}

fn time(text: &str) -> Option<Time> {
    let time: Time = text.parse().ok()?;
    (matches!(text.len(), 5 | 8 | 10..=12) && format!("{time:.3}").starts_with(text)).then_some(time)
}

/// In its shortest spelling, with a `T`.
fn date_and_time(text: &str) -> Option<String> {
    let (date, rest) = text.split_once(['T', ' '])?;
    let time = time(rest)?.to_string();
    is_date(date).then(|| format!("{date}T{}", time.strip_suffix(":00").unwrap_or(&time)))
}
