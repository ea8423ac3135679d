//! Kinds of volatile values. Each case answers as one instance would, with or without a bug.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jiff::{Timestamp, ToSpan};

use crate::support::{Reply, Value, json};

/// One instance of the app, at one request.
pub struct Instance {
    /// Added to every generated id.
    pub offset: i64,
    pub origin: String,
    pub now: Timestamp,
    /// When the seed made its task.
    pub seeded: Timestamp,
    /// How many requests this case has had.
    pub calls: i64,
    pub bug: bool,
}

impl Instance {
    pub fn alice(&self) -> i64 {
        self.offset + 2
    }

    pub fn bob(&self) -> i64 {
        self.offset + 3
    }

    /// Equal to alice's id on the legacy app, as ids of fresh tables are.
    pub fn task(&self) -> i64 {
        2 * self.offset + 2
    }

    pub fn page(&self) -> i64 {
        3 * self.offset + 44
    }

    fn pick<T>(&self, right: T, wrong: T) -> T {
        if self.bug { wrong } else { right }
    }

    fn at(&self, seconds: i64, format: &str) -> String {
        (self.now + seconds.seconds()).strftime(format).to_string()
    }
}

const ISO: &str = "%Y-%m-%dT%H:%M:%SZ";
const DAY: i64 = 86_400;

fn hex(length: usize) -> String {
    std::iter::repeat_with(|| fastrand::digit(16)).take(length - 2).chain(['a', '1']).collect()
}

fn token(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length - 8).chain("a1B2c3D4".chars()).collect()
}

fn shuffled(mut rows: Vec<Value>, calls: i64) -> Vec<Value> {
    let count = rows.len();
    rows.rotate_left(calls as usize % count);
    rows
}

pub type Case = (&'static str, fn(&Instance) -> Reply);

pub const CASES: &[Case] = &[
    ("the wrong owner", |i| Reply::json(json!({"owner": i.pick(i.alice(), i.bob())}))),
    ("an id as a string", |i| {
        Reply::json(json!({"owner": i.pick(json!(i.alice()), json!(i.alice().to_string()))}))
    }),
    ("a number that equals an id", |i| Reply::json(json!({"priority": i.pick(2, i.alice())}))),
    ("a negative number", |i| Reply::json(json!({"note": format!("floor -{}", i.pick(2, i.alice()))}))),
    ("an enum named like an id", |i| Reply::json(json!({"color_id": i.pick(2, 3)}))),
    ("an id with no suffix", |i| Reply::json(json!({"lead": i.pick(i.bob(), i.alice())}))),
    ("ids as keys", |i| {
        Reply::json(
            json!({i.alice().to_string(): i.pick("alice", "bob"), i.bob().to_string(): i.pick("bob", "alice")}),
        )
    }),
    ("an id inside text", |i| {
        Reply::json(json!({"text": format!("Task #{} has 12 notes", i.pick(i.task(), i.task() + 1))}))
    }),
    ("a number beside an id", |i| {
        Reply::json(json!({"text": format!("Task #{} has {} notes", i.task(), i.pick(12, 13))}))
    }),
    ("a padded id", |i| {
        Reply::json(json!({"ref": i.pick(format!("INV-{:05}", i.task()), format!("INV-{}", i.task()))}))
    }),
    ("an id in a header", |i| {
        Reply::empty(201)
            .header("Location", format!("{}/edit?task_id={}", i.origin, i.pick(i.task(), i.bob())))
    }),
    ("an id that no step binds", |i| {
        let note = 3 * i.offset + 9;
        Reply::json(json!({"notes": [{"id": note, "text": "a"}], "note_id": i.pick(note, note + 1)}))
    }),
    ("two rows with one id", |i| {
        Reply::json(
            json!({"notes": [{"id": i.offset + 8, "text": "a"}, {"id": i.offset + i.pick(9, 8), "text": "b"}]}),
        )
    }),
    ("the first admin", |i| Reply::json(json!({"creator_id": i.pick(1, i.alice())}))),
    ("json inside a string", |i| {
        let (owner, created) = (i.pick(i.alice(), i.bob()), i.now.as_second());
        Reply::json(
            json!({"data": if i.offset == 0 { format!(r#"{{"owner":{owner},"at":{created}}}"#) } else { format!(r#"{{ "at": {created}, "owner": {owner} }}"#) }}),
        )
    }),
    ("milliseconds for seconds", |i| {
        Reply::json(json!({"created": i.pick(i.now.as_second(), i.now.as_millisecond())}))
    }),
    ("whole seconds written as milliseconds", |i| {
        Reply::json(json!({"created": 1000 * (i.now.as_second() - i.pick(0, 3600))}))
    }),
    ("a constant for the time", |i| {
        Reply::json(json!({"created": i.pick(i.at(0, ISO), "2026-01-01T10:11:12Z".into())}))
    }),
    ("a time of the seed", |i| Reply::json(json!({"created": i.seeded.as_second() + i.pick(0, 7200)}))),
    ("an hour from now", |i| Reply::json(json!({"expires": i.at(i.pick(3600, 7200), ISO)}))),
    ("a lost zone", |i| {
        Reply::json(
            json!({"created": i.pick(i.at(7200, "%Y-%m-%dT%H:%M:%S+02:00"), i.at(0, "%Y-%m-%dT%H:%M:%S+00:00"))}),
        )
    }),
    ("a lost fraction", |i| Reply::json(json!({"created": i.at(0, i.pick("%Y-%m-%dT%H:%M:%S%.3fZ", ISO))}))),
    ("a fixed day at the time of day", |i| {
        Reply::json(json!({"due": i.at(0, i.pick("2061-05-01 %H:%M:%S", "2061-05-02 %H:%M:%S"))}))
    }),
    ("a time in a page", |i| {
        Reply::html(format!("<p>Saved <b>{}</b></p>", i.at(i.pick(0, 7200), "%m/%d/%Y %H:%M")))
    }),
    ("a time in csv", |i| {
        Reply::bytes(
            "text/csv",
            format!("Task,Saved\n{},{}\n", i.task(), i.at(0, i.pick("%m/%d/%Y %H:%M", "%Y-%m-%d %H:%M"))),
        )
    }),
    ("thirty days from today", |i| Reply::json(json!({"due": i.at(i.pick(30, 35) * DAY, "%Y-%m-%d")}))),
    ("a month from today", |i| {
        let today = jiff::tz::Offset::UTC.to_datetime(i.now).date();
        Reply::json(json!({"due": today.checked_add(i.pick(1, 2).months()).unwrap().to_string()}))
    }),
    ("a time as the press writes it", |i| {
        let at = jiff::tz::Offset::UTC.to_datetime(i.now + i.pick(0, 12).hours());
        let month = [
            "Jan.", "Feb.", "March", "April", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.",
        ];
        let clock = at.strftime("%-I:%M %P").to_string().replace(":00", "").replace('m', ".m.");
        Reply::html(format!("<p>{} {}, {}, {clock}</p>", month[at.month() as usize - 1], at.day(), at.year()))
    }),
    ("a percent-encoded time", |i| {
        Reply::json(
            json!({"link": format!("/log?from={}&max=50", i.at(i.pick(0, 7200), ISO).replace(':', "%3A"))}),
        )
    }),
    ("the bounds of this month and year", |i| {
        let today = jiff::tz::Offset::UTC.to_datetime(i.now).date();
        let next = today.first_of_month() + i.pick(1, 3).months();
        let last = today.first_of_month() - 1.month();
        Reply::json(json!([{"url": format!("?from={last}")}, {"url": format!("?from={next}")}]))
    }),
    ("an id in the path of a kind that sounds like a count", |i| {
        Reply::json(json!({"url": format!("/pages/{}/edit", i.pick(i.page(), i.page() + 1))}))
    }),
    ("an id in a path that no step binds", |i| {
        let new = 5 * i.offset + 31;
        Reply::json(
            json!({"edit": format!("/task/{new}/drafts/{}", new + 9), "show": format!("/task/{}/", i.pick(new, new + 1))}),
        )
    }),
    ("a cursor in a link", |i| {
        let cursor = STANDARD.encode(format!("p={}", i.task())).replace('=', "%3D");
        Reply::json(json!({"next": format!("/tasks?cursor={}&n=5", i.pick(cursor, "none".into()))}))
    }),
    ("a constant date", |i| Reply::json(json!({"founded": i.pick("2011-03-04", "2011-03-05")}))),
    ("an age in words", |i| {
        let seconds = i.now.duration_since(i.seeded).as_secs();
        Reply::json(
            json!({"seen": i.pick(format!("{seconds} seconds ago"), "3 hours ago".into()), "band": "<15m"}),
        )
    }),
    ("an age whose link leaves out the word ago", |i| {
        let seconds = i.now.duration_since(i.seeded).as_secs() + i.pick(0, 7200);
        Reply::html(format!("<p><a href=/log>{seconds} seconds</a></p><p>since it was made</p>"))
    }),
    ("a duration", |i| {
        Reply::json(json!({"time_spent": i.now.duration_since(i.seeded).as_secs() + i.pick(0, 3600)}))
    }),
    ("a link to the old host", |i| {
        Reply::json(
            json!({"url": format!("{}/tasks/{}", i.pick(i.origin.as_str(), "http://old.example"), i.task())}),
        )
    }),
    ("an app that calls itself localhost", |i| {
        let own = if i.offset == 0 { "http://localhost" } else { &i.origin };
        Reply::json(json!({"url": format!("{}/board", i.pick(own, "http://elsewhere.example"))}))
    }),
    ("a shorter key", |i| Reply::json(json!({"url": format!("{}/t?k={}", i.origin, hex(i.pick(32, 16)))}))),
    ("a uuid", |i| {
        Reply::json(
            json!({"uuid": i.pick(format!("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12)), hex(32))}),
        )
    }),
    ("a password hash", |i| {
        Reply::json(json!({"hash": i.pick(format!("$2y$10${}", token(53)), "plain".into())}))
    }),
    ("a wider alphabet than two samples showed", |i| {
        let marks = if i.offset == 0 { "xx" } else { "-_" };
        Reply::json(json!({"token": i.pick(format!("{}{marks}{}", token(20), token(21)), String::new())}))
    }),
    ("a token and its last eight characters", |i| {
        let secret = hex(40);
        Reply::json(json!({"last_eight": i.pick(secret[32..].to_owned(), "00ff00ff".into()), "sha1": secret}))
    }),
    ("a piece of a token that is all digits", |i| {
        let secret = format!("{}{}", hex(32), fastrand::u32(40_000_000..99_999_999));
        Reply::json(json!({"last_eight": i.pick(&secret[32..], "41234567"), "sha1": secret}))
    }),
    ("one token for two things", |i| {
        let first = hex(32);
        Reply::json(json!({"read": first, "write": i.pick(hex(32), first.clone())}))
    }),
    ("a noisy gauge beside a real one", |i| {
        let noise = 1000 * i.calls + fastrand::i64(100..1000) + 10_000 * fastrand::i64(1..90);
        Reply::json(json!([{"name": "memory", "value": noise}, {"name": "open", "value": i.pick(7, 9000)}]))
    }),
    ("a length that is named like a timing", |i| {
        Reply::json(json!({"duration_ms": i.pick(2_150_000, 2150)}))
    }),
    ("a limit that is named like a timing", |i| Reply::json(json!({"response_time_limit": i.pick(48, 0)}))),
    ("a word that begins like a unit", |i| Reply::text(format!("You have {} msgs", i.pick(13, 99)))),
    ("a duration in days", |i| Reply::json(json!({"duration_days": i.pick(1, 0)}))),
    ("an error code in camel case", |i| Reply::json(json!({"code": i.pick("NotFound", "Conflict")}))),
    ("a numbered error code", |i| Reply::json(json!({"code": i.pick("ERR40012", "ERR50301")}))),
    ("a sentence in base64", |i| {
        Reply::json(json!({"content": STANDARD.encode(format!("Total due: {} EUR", i.pick(42, 47)))}))
    }),
    ("a file in base64", |i| {
        let mut random = fastrand::Rng::with_seed(i.pick(1, 2));
        let bytes: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(60_000).collect();
        Reply::json(json!({"image": STANDARD.encode(bytes)}))
    }),
    ("a long token", |i| Reply::json(json!({"refresh_token": token(i.pick(1200, 40))}))),
    ("the path before a long token", |i| {
        Reply::json(json!({"link": format!("/account/{}/{}", i.pick("verify", "delete"), token(1100))}))
    }),
    ("a time that a change must list", |i| {
        let done = json!({"state": "done", "completed_at": i.now.as_second()});
        Reply::json(json!({"changes": i.pick(done, json!({"state": "done"}))}))
    }),
    ("a noisy field beside a real one", |i| {
        let noise = |row: i64| (i.calls + row).pow(3) * 37 % 101 + fastrand::i64(0..1000);
        Reply::json(json!([{"size": noise(1), "name": "a"}, {"size": noise(2), "name": i.pick("b", "c")}]))
    }),
    ("a render time in a page", |i| {
        Reply::html(format!("<p>{} open</p><p>Page: {}ms</p>", i.pick("Two", "Ten"), fastrand::u32(1..900)))
    }),
    ("a request id", |i| Reply::empty(204).header("X-Correlation", i.pick(hex(32), "none".into()))),
    ("a commit and its short form", |i| {
        let sha = format!("a1{}", hex(38));
        Reply::json(json!({"sha": sha, "url": format!("/commit/{}", i.pick(&sha[..10], "00ff00ff0a"))}))
    }),
    ("a csrf token in a form", |i| {
        Reply::html(format!(
            "<form><input type=hidden name=csrf value='{}'></form>",
            i.pick(token(40), String::new())
        ))
    }),
    ("noise that is blanked", |i| {
        Reply::json(json!({"size": i.pick(json!(fastrand::u32(1_000_000_000..1_600_000_000)), Value::Null)}))
    }),
    ("a list in random order", |i| {
        Reply::json(
            json!({"tags": shuffled(vec![json!("a"), json!("b"), json!("c"), json!(i.pick("d", "a"))], i.calls)}),
        )
    }),
    ("an ordered list beside a random one", |i| {
        Reply::json(
            json!({"tags": shuffled(vec![json!("a"), json!("b"), json!("c")], i.calls), "steps": i.pick(["x", "y"], ["y", "x"])}),
        )
    }),
    ("a set that is shuffled in only one of its places", |i| {
        let team =
            |rights: Vec<Value>| json!({"name": "a", "open": true, "note": "", "icon": "", "rights": rights});
        let rights = |last| vec![json!("read"), json!("write"), json!(last)];
        let by_engine = shuffled(rights(i.pick("merge", "admin")), i.offset.min(1));
        Reply::json(json!({"owners": team(shuffled(rights("admin"), i.calls)), "writers": team(by_engine)}))
    }),
    ("a feed whose times tie", |i| {
        let row = |id: i64, age: i64, what: &str| json!({"id": i.offset + id, "what": what, "at": i.seeded.as_second() - age});
        let (older, mut rows) = (row(20, 60, "opened"), vec![row(21, 0, "edited"), row(22, 0, "closed")]);
        if i.offset != 0 {
            rows.reverse();
        }
        rows.insert(i.pick(2, 0), older);
        Reply::json(Value::from(rows))
    }),
    ("an id in a cursor", |i| {
        Reply::json(
            json!({"cursor": STANDARD.encode(json!({"task_id": i.pick(i.task(), i.task() + 1)}).to_string())}),
        )
    }),
    ("a global id", |i| {
        Reply::json(json!({"node": STANDARD.encode(format!("User:{}", i.pick(i.alice(), i.bob())))}))
    }),
    ("a jwt", |i| {
        let part = |value: Value| URL_SAFE_NO_PAD.encode(value.to_string());
        let claims = json!({"user_id": i.alice(), "exp": i.now.as_second() + i.pick(900, 86_400)});
        Reply::json(
            json!({"jwt": format!("{}.{}.{}", part(json!({"alg": "HS256"})), part(claims), token(43))}),
        )
    }),
    ("a folded calendar line", |i| {
        let line = format!("URL:/show?task_id={}", i.pick(i.task(), i.task() + 1));
        let (head, tail) = line.split_at(line.len() - 1);
        Reply::bytes(
            "text/calendar",
            format!(
                "BEGIN:VCALENDAR\r\n{head}\r\n {tail}\r\nDTSTAMP:{}\r\nEND:VCALENDAR\r\n",
                i.at(0, "%Y%m%dT%H%M%SZ")
            ),
        )
    }),
    ("html inside cdata", |i| {
        let tag = if i.offset == 0 { "p" } else { "div" };
        Reply::bytes(
            "application/xml",
            format!(
                "<feed><entry><![CDATA[<{tag}>Task #{} {}</{tag}>]]></entry></feed>",
                i.task(),
                i.pick("opened", "closed")
            ),
        )
    }),
    ("a huge integer", |i| {
        Reply::json(i.pick(r#"{"n": 18446744073709551617}"#, r#"{"n": 18446744073709551616}"#))
    }),
    ("a long decimal", |i| Reply::json(i.pick(r#"{"n": 0.10000000000000000001}"#, r#"{"n": 0.1}"#))),
    ("a repeated key", |i| Reply::json(i.pick(r#"{"a": "x"}"#, r#"{"a": "y", "a": "x"}"#))),
    ("text that looks like a hole", |i| {
        Reply::json(json!({"text": i.pick("${now} costs $${x}", "${now} costs ${x}")}))
    }),
    ("digits of other scripts", |i| Reply::json(json!({"task_id": i.pick("٢ ²", "2 2")}))),
];
