//! What the first release of `yardstick-golden` exports.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use serde_json::Map;
use yardstick_golden::*;

exported! {
    const FORMAT: u64;
    const value::DUPLICATE_MARK: &str;
    const value::MAX_DEPTH: usize;
    const value::PROSE_KEY: &str;
    fn describe_reading(&Reading) -> String;
    fn shortened(String, usize) -> String;
    fn time::instant_of(&str) -> Option<i128>;
    fn time::scan(&str) -> Vec<time::Found>;
    fn value::canonical_number(&str) -> Cow<str>;
    fn value::compare_keys(&serde_json::Value, &serde_json::Value) -> Option<Ordering>;
    fn value::insert_keeping_duplicates(&mut Map<String, serde_json::Value>, String, serde_json::Value);
    fn value::is_digits(&str) -> bool;
    fn value::parse_json(&str) -> Result<serde_json::Value, value::JsonError>;
    fn value::same(&serde_json::Value, &serde_json::Value) -> bool;
    fn value::text_of(&serde_json::Value) -> Option<Cow<str>>;
    type Symbols = BTreeMap<Symbol, serde_json::Value>;
    type Value = serde_json::Value;
}

exported! {
    enum Alphabet { Digits, Hex, UpperHex, Token }
    impl Alphabet: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
    fn Alphabet::contains(Alphabet, u8) -> bool;
}

exported! {
    enum Class { Literal, Symbol(String), Origin, Time, Noise }
    impl Class: Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
}

exported! {
    struct Difference {
        path: Path, kind: DifferenceKind, expected: String, actual: String, sides: Option<Box<Sides>>
    }
    impl Difference: Clone, Debug, Eq, PartialEq, Send, Sync;
    fn Difference::in_words(Path, DifferenceKind, String, String) -> Difference;
}

exported! {
    enum DifferenceKind { Changed, Lines, Missing, Extra, Twin, Order, Failed }
    impl DifferenceKind: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    enum Encoding { Json, Base64, Jwt }
    impl Encoding: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
    fn Encoding::decode(Encoding, &str) -> Option<serde_json::Value>;
}

exported! {
    enum Evidence { OneInstance, FreshInstances, ColouredIds }
    impl Evidence: Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Send, Sync;
    fn Evidence::name(Evidence) -> &'static str;
}

exported! {
    enum Form { Plain, Padded(usize), Encoded, First(usize), Last(usize), Upper }
    impl Form: Clone, Copy, Debug, Display, Eq, Hash, PartialEq, Send, Sync;
    fn Form::spellings(Form, &str) -> Vec<Cow<str>>;
    fn Form::apply(Form, &str) -> Cow<str>;
}

exported! {
    struct Golden {
        test: String, steps_digest: String, evidence: Evidence, needs_file_order: bool, rules: Vec<String>,
        may_equal: Vec<Symbol>, witnesses: Vec<String>, unawaited: Vec<String>, steps: Vec<GoldenStep>,
        edited: bool
    }
    impl Golden: Clone, Debug, PartialEq, Send, Sync;
    fn Golden::render(&Golden) -> String;
    fn Golden::parse(&str) -> Result<Golden, GoldenError>;
}

exported! {
    struct GoldenError { line: Option<usize>, message: String }
    impl GoldenError: From<String>, From<&'static str>, Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct GoldenStep { label: String, pattern: Pattern }
    impl GoldenStep: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    struct Hole { readings: Vec<Reading>, why: &'static str }
    impl Hole: Clone, Debug, Display, PartialEq, Send, Sync;
    fn Hole::new(Vec<Reading>, &'static str) -> Hole;
    fn Hole::definite(&Hole) -> Option<&Reading>;
}

exported! {
    impl JsonPath: Clone, Debug, Display, PartialEq, Send, Sync;
    fn JsonPath::parse(&str) -> Result<JsonPath, String>;
    fn JsonPath::select(&JsonPath, &serde_json::Value) -> Vec<&serde_json::Value>;
    fn JsonPath::locate(&JsonPath, &serde_json::Value) -> Vec<Path>;
}

exported! {
    enum JsonType { Null, Boolean, Number, String, List, Object }
    impl JsonType: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    fn JsonType::of(&serde_json::Value) -> JsonType;
    fn JsonType::name(JsonType) -> &'static str;
}

exported! {
    fields Judgement { differences: Vec<Difference>, collisions: Vec<Symbol> }
    impl Judgement: Debug, Default, Send, Sync;
    fn Judgement::narrow(&Judgement, &mut Pattern);
}

exported! {
    impl Learned: Clone, Debug, Default, Send, Sync;
    fn Learned::iter(&Learned) -> impl Iterator<Item = (&Symbol, &str)>;
    fn Learned::take_variables(&mut Learned) -> Vec<(Symbol, String)>;
    fn Learned::of_seed(Learned) -> Learned;
}

exported! {
    impl Matcher: Debug, Send, Sync;
    fn Matcher::fits(&Pattern, &serde_json::Value, &Scene, &mut Learned) -> bool;
    fn Matcher::judge(&Pattern, &serde_json::Value, &Scene, &mut Learned, &[Symbol]) -> Result<Judgement,
        OverBudget>;
}

exported! {
    enum Order { Fixed, Free, SortedBy { key: String, descending: bool }, Among }
    impl Order: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    impl Origin: Clone, Debug, Eq, PartialEq, Send, Sync;
    fn Origin::new(&str, &str, Option<u16>, &str) -> Origin;
    fn Origin::spellings(&Origin, OriginPart) -> &[String];
    fn Origin::get(&Origin, OriginPart) -> &str;
    fn Origin::is_loopback(&str) -> bool;
}

exported! {
    enum OriginPart { Base, Root, Host, Hostname, Port, Prefix, BaseOrLocalhost }
    impl OriginPart: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
}

exported! {
    struct OverBudget { path: Path }
    impl OverBudget: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    enum Part { Text(String), Hole(Hole) }
    impl Part: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    struct Path { 0: Vec<Segment> }
    impl Path: Clone, Debug, Default, Display, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
    fn Path::of(&str) -> Path;
    fn Path::general(&Path) -> Path;
    fn Path::keys(&Path) -> impl Iterator<Item = &str>;
    fn Path::get(&Path, &serde_json::Value) -> Option<&serde_json::Value>;
}

exported! {
    enum Pattern {
        Scalar(serde_json::Value), Number(Hole), Text(Template), Prose(Vec<Template>), List(Vec<Pattern>,
        Order), Map { entries: Vec<(Template, Pattern)>, open: bool }, Encoded(Encoding, Box<Pattern>),
        Optional(Box<Pattern>), Typed(JsonType), Ignored
    }
    impl Pattern: Clone, Debug, PartialEq, Send, Sync;
    fn Pattern::literal(&serde_json::Value) -> Pattern;
    fn Pattern::map(Vec<(Template, Pattern)>) -> Pattern;
    fn Pattern::number(Hole) -> Pattern;
    fn Pattern::get(&Pattern, &str) -> Option<&Pattern>;
    fn Pattern::child_mut(&mut Pattern, &Segment) -> Option<&mut Pattern>;
    fn Pattern::at_mut(&mut Pattern, &Path) -> Option<&mut Pattern>;
    fn Pattern::own_templates(&Pattern) -> Vec<&Template>;
    fn Pattern::own_holes(&Pattern) -> Vec<&Hole>;
    fn Pattern::symbols(&Pattern) -> Vec<&Symbol>;
    fn Pattern::view(&Pattern) -> serde_json::Value;
    fn Pattern::to_json(&Pattern) -> serde_json::Value;
    fn Pattern::from_json(&serde_json::Value) -> Result<Pattern, String>;
}

exported! {
    enum Reading {
        Literal(String), Symbol { symbol: Symbol, shape: Option<Shape>, form: Form }, Origin(OriginPart,
        Form), Time(Box<time::Time>), Elapsed { anchor: time::Anchor, millis: bool, from: Option<i64> },
        Age(time::Age), Any(Shape)
    }
    impl Reading: Clone, Debug, Display, Eq, PartialEq, Send, Sync;
    fn Reading::symbol(Symbol) -> Reading;
    fn Reading::class(&Reading) -> Class;
    fn Reading::is_noise(&Reading) -> bool;
    fn Reading::as_symbol(&Reading) -> Option<&Symbol>;
    fn Reading::clock_length(&Reading, &str, &time::Timeline) -> Option<usize>;
}

exported! {
    struct Rule { path: JsonPath, in_headers: bool, kind: RuleKind, reason: String }
    impl Rule: Clone, Debug, Display, PartialEq, Send, Sync;
    fn Rule::needs_recording(&Rule) -> bool;
    fn Rule::locate(&Rule, &serde_json::Value) -> Vec<Path>;
    fn Rule::apply(&Rule, &mut Pattern) -> bool;
    fn Rule::strip(&Rule, &mut serde_json::Value);
}

exported! {
    enum RuleKind { Shape, Unordered, Ignore, Own, Literal, Time, Id(String) }
    impl RuleKind: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    struct Scene { origin: &Origin, global: &Symbols, local: &Symbols, timeline: time::Timeline }
    impl Scene: Clone, Copy, Debug, Send, Sync;
}

exported! {
    enum Segment { Key(String), Index(usize), Each }
    impl Segment: Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
}

exported! {
    enum Shape {
        Integer, Number, Uuid { upper: bool }, Run { alphabet: Alphabet, min: usize, max: usize },
        PasswordHash, Cursor, Text
    }
    impl Shape: Clone, Copy, Debug, Display, Eq, Hash, PartialEq, Send, Sync;
    fn Shape::lengths(Shape, &str) -> Vec<usize>;
    fn Shape::fits(Shape, &str) -> bool;
    fn Shape::is_random(Shape) -> bool;
}

exported! {
    struct Sides { frozen: Option<serde_json::Value>, seen: Option<serde_json::Value> }
    impl Sides: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    impl Symbol: Clone, Debug, Display, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
    fn Symbol::new(&str) -> Symbol;
    fn Symbol::generated(&str, usize, bool) -> Symbol;
    fn Symbol::as_str(&Symbol) -> &str;
    fn Symbol::kind(&Symbol) -> &str;
    fn Symbol::number(&Symbol) -> Option<usize>;
    fn Symbol::is_generated(&Symbol) -> bool;
    fn Symbol::is_of_seed(&Symbol) -> bool;
    fn Symbol::variable(&Symbol) -> Option<&str>;
    fn Symbol::is_given(&Symbol) -> bool;
}

exported! {
    impl Template: Clone, Debug, Default, Display, From<Hole>, PartialEq, Send, Sync;
    fn Template::as_key(&Template) -> String;
    fn Template::parse(&str) -> Result<Template, String>;
    fn Template::literal(&str) -> Template;
    fn Template::parts(&Template) -> &[Part];
    fn Template::push_text(&mut Template, &str);
    fn Template::push(&mut Template, Part);
    fn Template::as_literal(&Template) -> Option<&str>;
    fn Template::as_hole(&Template) -> Option<&Hole>;
    fn Template::holes(&Template) -> impl Iterator<Item = &Hole>;
    fn Template::skeleton(&Template) -> String;
}

exported! {
    enum time::Age { Run, Since(Date), Any }
    impl time::Age: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
    fn time::Age::length(time::Age, &str, &time::Timeline) -> Option<usize>;
}

exported! {
    enum time::Anchor { Now, Seed, Run, Before }
    impl time::Anchor: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
    fn time::Anchor::window(time::Anchor, &time::Timeline) -> time::Window;
}

exported! {
    impl time::Format: Clone, Debug, Display, Eq, Hash, PartialEq, Send, Sync;
    fn time::Format::as_str(&time::Format) -> &str;
    fn time::Format::unix_name(&time::Format) -> Option<&'static str>;
    fn time::Format::read(&time::Format, &str) -> Option<(time::Stamp, usize)>;
}

exported! {
    struct time::Found { format: time::Format, stamp: time::Stamp, length: usize }
    impl time::Found: Clone, Debug, Send, Sync;
}

exported! {
    struct time::Offset { months: i32, seconds: i64 }
    impl time::Offset: Clone, Copy, Debug, Default, Display, Eq, Hash, PartialEq, Send, Sync;
    fn time::Offset::seconds(i64) -> time::Offset;
    fn time::Offset::parse(&str) -> Option<time::Offset>;
    fn time::Offset::after(time::Offset, DateTime, bool) -> Option<DateTime>;
}

exported! {
    enum time::Period { Month, Year }
    impl time::Period: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
    fn time::Period::start(time::Period, Date) -> Date;
}

exported! {
    struct time::Phrase { seconds: i64, unit: i64, length: usize, is_bare: bool }
    impl time::Phrase: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    fn time::Phrase::read_stopwatch(&str) -> Option<time::Phrase>;
    fn time::Phrase::read(&str) -> Option<time::Phrase>;
}

exported! {
    enum time::Shift {
        Moment(time::Offset), Day(time::Offset, Time), Start(time::Period, time::Offset, Time), FixedDay(Date)
    }
    impl time::Shift: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
}

exported! {
    struct time::Stamp {
        year: Option<i16>, month: Option<i8>, day: Option<i8>, hour: Option<i8>, minute: Option<i8>,
        second: Option<i8>, nanosecond: Option<i32>, weekday: Option<i8>, offset: Option<i32>,
        abbreviation: Option<String>, unix: Option<i64>
    }
    impl time::Stamp: Clone, Debug, Default, Eq, PartialEq, Send, Sync;
    fn time::Stamp::has_clock(&time::Stamp) -> bool;
    fn time::Stamp::has_date(&time::Stamp) -> bool;
    fn time::Stamp::span(&time::Stamp, &time::Zone, Option<i64>) -> Option<time::Window>;
}

exported! {
    struct time::Time { anchor: time::Anchor, shift: time::Shift, format: time::Format, zone: time::Zone }
    impl time::Time: Clone, Debug, Display, Eq, PartialEq, Send, Sync;
    fn time::Time::miss(&time::Time, &time::Stamp, &time::Timeline) -> Option<i64>;
    fn time::Time::length(&time::Time, &str, &time::Timeline) -> Option<usize>;
}

exported! {
    struct time::Timeline { seed: time::Window, now: time::Window, tolerance: i64 }
    impl time::Timeline: Clone, Copy, Debug, Default, Send, Sync;
}

exported! {
    struct time::Window { start: i64, end: i64 }
    impl time::Window: Clone, Copy, Debug, Default, Eq, PartialEq, Send, Sync;
    fn time::Window::gap(time::Window, time::Window) -> i64;
}

exported! {
    impl time::Zone: Clone, Debug, Display, Eq, PartialEq, Send, Sync;
    const time::Zone::UTC: time::Zone;
    fn time::Zone::fixed(i32) -> time::Zone;
    fn time::Zone::parse(&str) -> Option<time::Zone>;
    fn time::Zone::time_zone(&time::Zone) -> &TimeZone;
    fn time::Zone::civil(&time::Zone, i64) -> Option<DateTime>;
    fn time::Zone::millis(&time::Zone, DateTime) -> Option<i64>;
    fn time::Zone::agrees_with(&time::Zone, &time::Stamp, i64) -> bool;
}

exported! {
    enum value::JsonError { TooDeep, Invalid(serde_json::Error) }
    impl value::JsonError: Debug, Display, Send, Sync, std::error::Error;
}

fn pattern_walk<'p>(this: &'p Pattern, path: &mut Path, visit: &mut impl FnMut(&Path, &'p Pattern)) {
    let () = Pattern::walk(this, path, visit);
}

fn pattern_any(this: &Pattern, test: &mut impl FnMut(&Pattern) -> bool) {
    let _: bool = Pattern::any(this, test);
}

fn pattern_walk_mut(this: &mut Pattern, path: &mut Path, visit: &mut impl FnMut(&Path, &mut Pattern)) {
    let () = Pattern::walk_mut(this, path, visit);
}

fn pattern_edit_own_holes(this: &mut Pattern, edit: impl FnMut(usize, &mut Hole)) {
    let () = Pattern::edit_own_holes(this, edit);
}

fn template_edit_holes(this: &mut Template, edit: impl FnMut(usize, &mut Hole)) {
    let () = Template::edit_holes(this, edit);
}

fn digest_function(bytes: impl AsRef<[u8]>) {
    let _: String = digest(bytes);
}

fn time_format_new(directives: impl Into<String>) {
    let _: time::Format = time::Format::new(directives);
}

fn value_each_scalar<'v>(
    value: &'v serde_json::Value,
    key: &'v str,
    visit: &mut impl FnMut(&'v str, &'v serde_json::Value),
) {
    let () = value::each_scalar(value, key, visit);
}

fn value_run_length(text: &str, test: impl Fn(u8) -> bool) {
    let _: usize = value::run_length(text, test);
}
