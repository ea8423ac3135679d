//! No input makes a parser panic, and what one accepts can be used. Inputs that once failed are among the samples.

use std::cell::Cell;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;

use url::Url;
use yardstick_authoring::exchanges::{self, Setting, Traffic};
use yardstick_authoring::import::{ImportError, read_har, read_postman};
use yardstick_authoring::{discover, features};
use yardstick_golden::time::{Offset, Phrase, Timeline, Window, Zone, instant_of, scan};
use yardstick_golden::value::{canonical_number, parse_json};
use yardstick_golden::{
    Encoding, Golden, JsonPath, Learned, Matcher, Origin, Pattern, Scene, Symbol, Symbols,
};
use yardstick_guards::{Accepted, Ratchet};
use yardstick_inventory::{Inventory, Router, generalised, graphql_operations};
use yardstick_probes::{Keys, Page, Reader, Response, Sink, observe};
use yardstick_stores::StoreUrl;
use yardstick_suite::{Location, Program, Shard, Text, glob_matches, parse_duration};

use crate::fixture;
use crate::fuzzer::fuzz;
use crate::support::*;

fn sample(name: &str) -> String {
    std::fs::read_to_string(fixture("samples").join(name)).unwrap()
}

/// Each is a pattern and a value that it is held against.
const HOLES: &[(&str, &str)] = &[
    ("${origin}/t/${task:Launch, padded 5}?k=${random#1, 8 hex}", "http://old:81/t/00007?k=9f3a77c0"),
    ("${task:Launch | 2 as number}", "7"),
    ("${random#1, uuid} ${random#1, last 8}", "3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59 2c3b4a59"),
    ("${now+1h, '%Y-%m-%dT%H:%M:%S%.3f%:z'}", "2031-05-01T11:00:00.250+00:00"),
    ("${seed+1mo, '%a, %-d %b %Y %I:%M %p'}", "Sun, 1 Jun 2031 10:00 AM"),
    ("${'2031-05-31' | today+30d at 23:59:59, '%?m/%?d/%y %H:%M:%S'}", "5/31/31 23:59:59"),
    ("${2031-05-01 at now, unix seconds}", "1935396000"),
    ("${elapsed seconds, anchor run} ${age since 2031-03-01} ${any age}", "1 2 months ago <15m"),
    ("${any integer} ${any 4 base64} ${host} $${x}", "12 aGk= old:81 ${x}"),
];
const TIMES: &[&str] = &[
    "2031-05-01T10:00:00.123456789+05:30",
    "Thu, 01 May 2031 10:00:00 GMT",
    "May 1st, 2031 at 10:00 pm",
    "12/25/2031 08:00",
    "01.05.31",
    "20310501T100000Z",
    "1935396000250",
    "about 3 minutes ago",
    "in 2 years",
    "+1mo",
    "-02:00",
    "1500ms",
];
const MOMENT: i64 = 1_935_396_000_000;

fn judge(pattern: &Pattern, seen: &Value) {
    let (origin, window) =
        (Origin::new("http", "old", Some(81), ""), Window { start: MOMENT, end: MOMENT + 900 });
    let global = Symbols::from_iter([(Symbol::new("task:Launch"), json!(7))]);
    let timeline = Timeline { seed: window, now: window, tolerance: 2000 };
    let scene = Scene { origin: &origin, global: &global, local: &global, timeline };
    let _ = Matcher::judge(pattern, seen, &scene, &mut Learned::default(), &[]);
}

const NO_KEYS: Keys = Keys { signing: &[], named: &[], is_secret: |_| false };

#[test]
fn patterns_read_back_as_themselves_and_judge_any_value() {
    let pairs: Vec<_> = HOLES.iter().map(|pair| json!(pair).to_string()).collect();
    HOLES.iter().for_each(|(hole, _)| assert_eq!(Pattern::from_json(&json!(hole)).err(), None));
    for broken in ["${now+'%H:%M'}", "${task:Launch, padded 4294967296}"] {
        assert!(Pattern::from_json(&json!(broken)).is_err(), "{broken}");
    }
    fuzz(&pairs, 4000, |text| {
        let pair = parse_json(text).unwrap_or_default();
        if let Ok(pattern) = Pattern::from_json(&pair[0]) {
            let spelled = pattern.to_json();
            assert_eq!(Pattern::from_json(&spelled).map(|again| again.to_json()), Ok(spelled));
            judge(&pattern, &pair[1]);
            judge(&pattern, &pair[1].as_str().and_then(|text| parse_json(text).ok()).unwrap_or_default());
        }
    });
}

#[test]
fn golden_files() {
    let goldens: Vec<_> = Suite::copy_of(&fixture("format-1")).files("golden").into_values().collect();
    fuzz(&goldens, 400, |text| {
        for step in Golden::parse(text).iter().flat_map(|golden| &golden.steps) {
            judge(&step.pattern, &step.pattern.view());
        }
    });
}

#[test]
fn times_ages_offsets_and_durations() {
    fuzz(TIMES, 6000, |text| {
        for found in scan(text) {
            assert!(text.is_char_boundary(found.length));
            found.stamp.span(&Zone::UTC, Some(MOMENT));
        }
        let _ = (instant_of(text), Phrase::read(text), Zone::parse(text), parse_duration(text));
        Offset::parse(text)
            .and_then(|offset| offset.after(jiff::civil::date(2031, 1, 31).at(0, 0, 0, 0), true));
    });
}

#[test]
fn references_paths_globs_routes_and_urls() {
    let samples = [
        "/t/${task:Launch}?at=${today+30d as %m/%d/%Y}&k=${env:KEY}$${x}${now-2h as unix}",
        "$.rows[?@.name == 'Ann' && @['a b'] > 1][0:2]..id",
        "GET /repos/{owner}/{path*}/a.{type}?action=show&id=7",
        "query Q($id: ID) { one: task(id: $id) { ...F } } fragment F on Task { id }",
        "postgres://ann:p%40ss@[::1]:5432/app?sslmode=verify-full",
        "sqlite:data/app.db",
        "eyJhbGciOiJIUzI1NiJ9.eyJpZCI6N30.c2ln",
        "-12.50e+3",
        "2/4",
        "php cli 'add user' --code ${totp+30s of secret:ann}",
        "${now-2147483648h}",
    ];
    let document = json!({"rows": [{"name": "Ann", "a b": 2, "it's": {"id": 1}}]});
    fuzz(&samples, 3000, |text| {
        let _ = Text::from_source(text, &Location::file("a.yaml"));
        JsonPath::parse(text).iter().for_each(|path| drop(path.locate(&document)));
        assert!(glob_matches(text, text));
        Router::new([text].into_iter()).find(&generalised(text, &|_| false));
        let _ =
            (graphql_operations(text), text.parse::<Shard>(), Program::from_line(text, &Location::file("a")));
        let _ = StoreUrl::parse(text, Path::new("")).map(|url| url.to_string());
        let _ = [Encoding::Json, Encoding::Jwt, Encoding::Base64].map(|encoding| encoding.decode(text));
        if parse_json(text).is_ok_and(|value| value.is_number()) {
            canonical_number(text.trim());
        }
    });
}

#[test]
fn responses_of_each_media_type() {
    let samples = [
        "application/json; charset=utf-8\n{\"a\": [1, 2.50, \"\\u00e9\"], \"a\": null}",
        "text/html\nWarning: x<br>\n{\"a\": 1}",
        "text/html\n<meta charset=gb2312><base href=/b/><title>T</title><a href=../x>x</a><form action=?a method=post>\
         <input name=a value=1><select name=s multiple><option selected>o</select><textarea name=t>t</textarea><button>Go</button></form>",
        "application/xml\n<?xml version='1.0' encoding='latin1'?><f xmlns:a='u'><a:e id='1'><![CDATA[<p>x</p>]]></a:e><a:e/></f>",
        "text/csv\nname;city\r\n\"A;\"\"n\";Oslo\r\n",
        "multipart/mixed; boundary=\"b\"\n--b\r\nContent-Type: text/csv\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1,2\r\n--b--",
        "application/x-www-form-urlencoded\na=1&a=%C3%A9&b",
        "text/calendar\nBEGIN:VCALENDAR\r\nURL:/a\r\n 1\r\nEND:VCALENDAR",
        "attachment; filename*=UTF-8''a%20b.csv; filename=\"a\"\n",
    ];
    fuzz(&samples, 2000, |text| {
        let (head, body) = text.split_once('\n').unwrap_or((text, ""));
        let names = ["content-type", "content-disposition", "location", "cache-control", "link"];
        let response = Response {
            url: Url::parse("http://old/a/b").unwrap(),
            status: 200,
            headers: names.map(|name| (name.to_owned(), head.to_owned())).into(),
            body: body.into(),
            redirects: vec![],
        };
        let _ = (observe(&response), Reader::Format2.response(&response));
        let _ = Page::read(&response).map(|page| page.submission("Go", &["a"]));
    });
}

#[test]
fn mails_and_the_output_of_commands() {
    let conversation = "EHLO a\r\nAUTH PLAIN AGEAYg==\r\nMAIL FROM:<a@b.test>\r\nRCPT TO:<ann@b.test>\r\nDATA\r\n\
        From: \"A, B\" <a@b.test>\r\nSubject: =?utf-8?q?Caf=C3=A9?=\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/plain; format=flowed; delsp=yes\r\n\r\n> one \r\n..two\r\n\
        --b\r\nContent-Type: message/rfc822\r\nContent-Disposition: attachment; filename=a\r\n\r\nTo: x\r\n\r\n<p>hi\r\n\
        --b--\r\n.\r\nQUIT\r\n";
    let (sink, opened) = (Sink::smtp(([127, 0, 0, 1], 0).into(), 1 << 20).unwrap(), Cell::new(0));
    fuzz(&[conversation], 300, |text| {
        let (mut stream, mut said) = (TcpStream::connect(sink.address).unwrap(), Vec::new());
        let _ = stream.write_all(text.as_bytes()).and_then(|()| stream.shutdown(Shutdown::Write));
        let _ = stream.read_to_end(&mut said);
        assert!(said.starts_with(b"220"));
        for message in sink.take() {
            opened.set(opened.get() + usize::from(Reader::Format2.message(&message, NO_KEYS).is_ok()));
        }
    });
    assert!(opened.get() > 0);
    fuzz(&["\u{1b}[32mID\u{1b}[0m  Name\r\n+--+--+\n| 7 | Ann |\n[info] done"], 1000, |text| {
        drop(Reader::Format2.output(text.as_bytes()))
    });
}

#[test]
fn each_file_of_a_suite() {
    let suite = Suite::copy_of(&fixture("format-1"));
    let mut files = suite.files("");
    files.retain(|path, _| {
        !path.starts_with("golden") && !path.ends_with(".md") && !path.contains("evidence")
    });
    for (path, sound) in &files {
        fuzz(&[sound], 40, |text| {
            suite.write(path, text);
            let loaded = yardstick_suite::Suite::load(suite.root()).map_err(|errors| errors.to_string());
            if let Ok(loaded) = loaded {
                let _ = Inventory::load(&loaded).map_err(|errors| errors.to_string());
                let _ = yardstick_inventory::Traffic::load(&loaded);
                let _ = (Accepted::load(suite.root()), Ratchet::load(suite.root()));
            }
        });
        suite.write(path, sound);
    }
}

/// Whatever is imported must be written as a suite that loads. `spoiled` is an edit that once broke that.
fn imports(name: &str, spoiled: (&str, &str), read: fn(&Path) -> Result<Traffic, ImportError>) {
    assert!(sample(name).contains(spoiled.0));
    fuzz(&[sample(name), sample(name).replace(spoiled.0, spoiled.1)], 60, |text| {
        let folder = Suite::new(&[(name, text)]);
        let suite = yardstick_suite::Suite::load(folder.root()).unwrap();
        if let Ok(traffic) = read(&folder.path(name))
            && let Ok(draft) = exchanges::probes(&suite, traffic, &Setting::default())
        {
            draft.write(folder.root(), "probes/a.yaml").unwrap();
            // A request that had to be left out binds nothing, and the import says so.
            if let Err(errors) = yardstick_suite::Suite::load(folder.root())
                && !errors.0.iter().all(|error| error.message.ends_with("is not bound"))
            {
                panic!("{}\n{errors}", errors.0[0].message);
            }
        }
    });
}

#[test]
fn archives_of_traffic() {
    imports("traffic.har", ("Basic ", r"Token one\nToken "), |file| read_har(file, "a"));
}

#[test]
fn postman_collections() {
    imports("collection.json", ("data[0]", "data[00]"), |file| read_postman(file, None));
}

#[test]
fn specs_and_listings_of_routes() {
    let others = [
        "GET|HEAD  api/notes/{note?} .... notes.show › NoteController@show".to_owned(),
        "Endpoint  Methods  Rule\n--------  -------  ----\nnote  GET, PUT  /notes/<int:id>/<path:rest>".to_owned(),
        json!({"data": {"__schema": {"queryType": {"name": "Q"}, "types": [{"name": "Q", "fields": [{"name": "note"}]}]}}}).to_string(),
        discover::document("a", &sample("openapi.yaml")).unwrap().to_string(),
    ];
    fuzz(&[&[sample("openapi.yaml"), sample("routes.txt")], &others[..]].concat(), 1000, |text| {
        let _ = discover::operations("a", text, None).map_err(|error| error.to_string());
    });
}

#[test]
fn lists_of_features() {
    let folder = Suite::new(&[]);
    let tree = json!({"Notes": ["Add a note", {"id": "N2", "title": "Print"}]}).to_string();
    for (name, sound) in
        [("a.csv", sample("features.csv")), ("a.md", sample("features.md")), ("a.json", tree)]
    {
        fuzz(&[sound], 400, |text| {
            folder.write(name, text);
            let _ = features::import(&folder.path(name)).map_err(|error| error.to_string());
        });
    }
}
