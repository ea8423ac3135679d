//! What counts in a page, and what is free.

use crate::support::*;

/// A test's name, a page, and what is replaced in it by what.
type Edit = (&'static str, &'static str, &'static str, &'static str);

/// Each page is asked for by a step of one name, so that no layout is learned from them.
fn replay_edited(edits: &[Edit]) -> Run {
    let step = |number: usize| format!("{{ get: /page, query: {{ n: n{number} }} }}");
    let steps: Vec<_> = (0..edits.len()).map(step).collect();
    let tests: Vec<_> = edits.iter().zip(&steps).map(|(edit, step)| (edit.0, step.as_str())).collect();
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    let app = |pages: Vec<String>| {
        App::new(move |request| match request.param("n") {
            Some(number) => Reply::html(&pages[number[1..].parse::<usize>().unwrap()]),
            None => Reply::empty(204),
        })
    };
    let edited = |(name, page, old, new): &Edit| {
        assert!(page.contains(old), "{name}");
        page.replace(old, new)
    };
    suite.record(&app(edits.iter().map(|edit| edit.1.to_owned()).collect())).exits(0);
    suite.replay(&app(edits.iter().map(edited).collect()))
}

const LEDGER: &str = "<h1>Books</h1><table><tr><th>Item<th>Debit<th>Credit<tr><td>Tea<td>4<td>\
    <tr><td>Rent<td>900<td><tr><td>Pay<td><td>2500</table><p>Closed";
const FORM: &str = "<form method=post action=/save enctype=multipart/form-data><input name=n value=Ann required \
    maxlength=20><input type=password name=p><select name=s><option value=a>A<option value=b selected>B</select>\
    <input type=radio name=r value=x checked><input type=radio name=r value=y><button>Save</button></form>";
const SCRIPTS: &str = "<script>// prices\nwindow.SHOP = {price: 1999, tags: ['a;b']}; start(SHOP)</script>\
    <script type=application/json id=stock>{\"left\":4}</script><div data-total=12 hx-get=/more>Cart</div>";

#[test]
fn wrappers_classes_spacing_and_wiring_are_free() {
    replay_edited(&[
        ("cell wrappers", LEDGER, "<td>900", "<td class=n>\n <div><span>900</span></div> "),
        (
            "table by roles",
            "<table><tr><th>A<th>B</table>",
            "<table><tr><th>A<th>B</table>",
            "<div role=table><div role=row><i role=cell class=c>A</i><p role=cell>B</div></div>",
        ),
        ("spans", "<table><tr><th colspan=2>A<th>B</table>", "<th colspan=2>A", "<th>A<th>"),
        (
            "arranging table",
            "<table><tr><td>Name<td><input name=n></table>",
            "<table><tr><td>Name<td>",
            "<p>Name ",
        ),
        ("break as block", "<p>one<br>two</p>", "<br>", "</p><p>"),
        ("block as break", "<p>one</p><p>two</p>", "</p><p>", "<br/>\n"),
        ("numbers in spans", "<div>1</div><div>250</div>", "div>", "span>"),
        (
            "highlighted code",
            "<pre>if a:\n  b</pre>",
            "if a:\n  b",
            "<code><span>if</span> a:\r\n  <span>b</span>\n</code>",
        ),
        ("bold", "<p><b>Due</b> now", "b>", "strong>"),
        (
            "field spelling",
            FORM,
            "name=n value=Ann required",
            "required=required type=TEXT value=Ann name=n id=x",
        ),
        ("named button", FORM, "<button>Save</button>", "<input type=submit name=commit value=Save>"),
        (
            "question",
            "<a href=/x data-confirm=Sure?>Go</a>",
            "data-confirm=Sure?",
            "onclick=\"return confirm('Sure?')\"",
        ),
        (
            "script spelling",
            SCRIPTS,
            "window.SHOP = {price: 1999, tags: ['a;b']}; start(SHOP)",
            "const SHOP =\n JSON.parse('{\"tags\":[\"a;b\"],\"price\":1999}')\nfunction go() { var n = 1 }",
        ),
        ("wiring", SCRIPTS, "<div", "<div data-bs-toggle=modal data-v-1a2b data-testid=cart onclick=go()"),
        (
            "fingerprints",
            "<link rel=stylesheet href=/a-1.css><img src=/assets/logo-0a1b2c3d1.png>",
            "1.",
            "2.",
        ),
        ("default step", "<input type=number name=n>", "=n>", "=n step=1>"),
        ("hidden", "<p hidden>Failed</p>", "hidden", "style='DISPLAY: none'"),
    ])
    .exits(0);
}

#[test]
fn what_users_depend_on_differs_at_its_path() {
    let (text, inputs) = ("$.readable_text", "$.forms[0].inputs");
    let cases = [
        (("column", LEDGER, "<td>900<td>", "<td><td>900"), text),
        (("rows joined", "<table><tr><th>A<tr><td>B</table>", "<tr><td>B", "<td><td>B"), text),
        (
            ("no heading", "<table><tr><td>A<td>1<td><tr><td>B<td><td>2</table>", "<td>1<td>", "<td><td>1"),
            text,
        ),
        (("row alone", "<tr><td>A<td>1<td></tr>", "<td>1<td>", "<td><td>1"), text),
        (("row span", "<table><tr><th rowspan=2>A<td>1<tr><td>2</table>", " rowspan=2", ""), text),
        (("digit moves", "<p>1<p>250", "1<p>2", "12<p>"), text),
        (("digits join", "<p>1<p>250", "1<p>2", "12"), text),
        (("digits part", "<p>12.50", ".", "<p>."), text),
        (
            ("digit moves in spans", "<span>1</span><span>250</span>", "1</span><span>2", "12</span><span>"),
            text,
        ),
        (("break lost", "<p>one<br>two", "<br>", "\n"), text),
        (("break gained", "<p>one two", " ", "<br>"), text),
        (("indent", "<pre>if a:\n  b</pre>", "  b", "b"), text),
        (("shown", "<p hidden>Failed</p>", " hidden", ""), "$.hidden"),
        (("hidden text", "<p style=display:none>Cost 4</p>", "4", "9"), "$.hidden.readable_text"),
        (("template", "<template><li>Lamp</template>", "Lamp", "Desk"), "$.templates.readable_text"),
        (("icon", "<i class=a aria-label=no></i>", "no", "yes"), text),
        (("struck", "<del>30</del> 20", "del>", "span>"), "$.emphasis"),
        (
            ("link method", "<a href=/x data-method=delete>Delete</a>", " data-method=delete", ""),
            "$.links[0].method",
        ),
        (("encoding", FORM, " enctype=multipart/form-data", ""), "$.forms[0].encoding"),
        (("required", FORM, " required", ""), inputs),
        (("length", FORM, "=20", "=10"), inputs),
        (("password", FORM, "type=password", ""), inputs),
        (("option", FORM, "value=a", "value=c"), "$.forms[0].options.s[0]"),
        (("radio", FORM, "value=y", "value=z"), "$.forms[0].options.r[1]"),
        (("button", FORM, "<button", "<button disabled"), "$.forms[0].buttons"),
        (
            (
                "names traded",
                "<form>From <input name=a> To <input name=b></form>",
                "=a> To <input name=b",
                "=b> To <input name=a",
            ),
            "$.forms[0].order",
        ),
        (("dialog", "<dialog open>Declined</dialog>", " open", ""), "$.hidden"),
        (("step", "<input type=number name=n>", "=n>", "=n step=5>"), "$.outside_forms.inputs"),
        (("no form", "<input name=q value=a>", "=a", "=b"), "$.outside_forms.fields.q"),
        (("image", "<img src=/uploads/a-0a1b2c3d1.png>", "1.", "2."), "$.images[0]"),
        (("frame", "<iframe src=/map sandbox></iframe>", " sandbox", ""), "$.frames[0].sandbox"),
        (("refresh", "<meta http-equiv=Refresh content='0; URL=/a'>", "/a", "/b"), "$.refresh.url"),
        (("robots", "<meta name=robots content=index>", "index", "noindex"), "$.head.robots"),
        (("assignment", SCRIPTS, "1999", "19"), "$.script_data.SHOP.price"),
        (("json script", SCRIPTS, ":4", ":0"), "$.script_data.stock.left"),
        (("data", SCRIPTS, "=12", "=13"), "$.data.total"),
        (("row's id", "<li data-parent-id=a7>Tea", "a7", "b7"), "$.data['parent-id']"),
        (("htmx", SCRIPTS, "/more", "/less"), "$.htmx['hx-get']"),
    ];
    let run = replay_edited(&cases.map(|(edit, _)| edit)).exits(1);
    for ((name, ..), path) in cases {
        assert!(run.paths(name).iter().any(|found| found.starts_with(path)), "{name}\n{run}");
    }
    // The heading shows the columns, and the next line shows the place.
    let (_, expected, actual) = run.differences("column")[0];
    let lines = |words: &str| words.lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert_eq!(lines(expected), ["│ Item │ Debit │ Credit │", "│ Rent │ 900 │ │", "│ Pay │ │ 2500 │"]);
    assert_eq!(lines(actual)[1], "│ Rent │ │ 900 │");
}

#[test]
fn a_difference_in_order_shows_the_rows() {
    let rows = |names: [&str; 4]| {
        Reply::json(Value::from_iter(names.map(|name| json!({"city": "Oslo", "name": name}))))
    };
    let run = compare(&[("people", rows(["Al", "Bo", "Cy", "Di"]), rows(["Al", "Cy", "Bo", "Di"]))]).exits(1);
    assert_eq!(
        run.differences("people"),
        [("$", r#"rows in the order …, "Bo", "Cy", …"#, r#"rows in the order …, "Cy", "Bo", …"#)]
    );
}

#[test]
fn sent_text_must_stay_text() {
    let cases = [
        ("text", "<img src=x onerror=f()>", "<p>@</p>", "the attribute onerror"),
        ("element", "a <u>line</u>", "<p>@</p>", "the element <u>"),
        ("attribute", "x\" onfocus=\"f()", "<p lang=\"@\">Hi", "the attribute onfocus"),
        ("url", "javascript:f()", "<a href=\"@\">Home</a>", "a script in href"),
        ("script", "a');f('", "<script>greet('@')</script>", "code in a script"),
        ("script end", "</script><i>", "<script>greet('@')</script>", "code in a script"),
        ("handler", "a');f('", "<p onclick=\"greet('@')\">Hi", "code in onclick"),
        ("json", "<img src=x onerror=f()>", "", "the attribute onerror"),
    ];
    let step = |(_, sent, page, _): (_, &str, &str, _)| {
        format!("{{ post: /note, json: {} }}, {{ get: /note }}", json!({"text": sent, "page": page.len()}))
    };
    let steps = cases.map(step);
    let tests: Vec<_> = cases.iter().zip(&steps).map(|(case, steps)| (case.0, steps.as_str())).collect();
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    let app = |escapes: bool| {
        App::with_state(Value::Null, move |note, request| {
            if request.method == "POST" {
                *note = request.json();
                return Reply::empty(204);
            }
            let found = cases.iter().find(|case| note["text"] == case.1 && note["page"] == case.2.len());
            let Some((name, text, page, _)) = found else { return Reply::empty(204) };
            let text = match *name {
                _ if !escapes => text.to_string(),
                "url" => "#".to_owned(),
                "script" | "script end" | "handler" => text.replace('\'', "\\'").replace('<', "\\x3c"),
                _ => text.replace('<', "&lt;").replace('"', "&quot;"),
            };
            if page.is_empty() {
                Reply::json(json!({"html": format!("<p>{text}</p>")}))
            } else {
                Reply::html(page.replace('@', &text))
            }
        })
    };
    suite.record(&app(true)).exits(0);
    assert!(!suite.goldens().contains("sent_as_markup"));
    let run = suite.replay(&app(false)).exits(1);
    for (name, .., words) in cases {
        let shows_it = |(path, _, actual): &(&str, &str, &str)| {
            path.ends_with(".sent_as_markup") && actual.contains(words)
        };
        assert!(run.differences(name).iter().any(shows_it), "{name}\n{run}");
    }
}

#[test]
fn a_sanitizer_that_is_lost_in_a_feed_or_an_event_differs_whatever_data_weighs() {
    let app = |markup: &'static str| {
        App::new(move |request| match request.path.as_str() {
            "/feed" => {
                Reply::bytes("text/xml", format!("<rss><item><![CDATA[<p>{markup}</p>]]></item></rss>"))
            }
            "/events" => Reply::bytes("text/event-stream", format!("data: <p>{markup}</p>\n\n")),
            _ => Reply::empty(204),
        })
    };
    let steps =
        "{ post: /note, form: { text: '<img src=x onerror=f()>' } }, { get: /feed }, { get: /events }";
    let config = "format = 1\ncontract.data = 'off'\n";
    let suite = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("a", steps)]))]);
    suite.record(&app("<img src=x>")).exits(0);
    let run = suite.replay(&app("<img src=x onerror=f()>")).exits(1);
    run.got("a", "$.rss.item.sent_as_markup[0]", "onerror");
    run.got("a", "$[0].data.sent_as_markup[0]", "onerror");
}

#[test]
fn html_inside_json_is_html_and_binds_as_its_text() {
    let steps =
        r#"{ get: /a, bind: { "slug:a": { path: $.html, regex: 'href="/(\w+)"' } } }, { get: "/${slug:a}" }"#;
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", steps)]))]);
    let app = |html: &'static str| App::new(move |_| Reply::json(json!({"html": html})));
    suite.record(&app("<p>Tom &amp; <a href=\"/jerry\">Jerry&#039;s</a><br />\nshow</p>")).exits(0);
    suite.replay(&app("<div>Tom &#38; <a class=x href=\"/jerry\">Jerry's</a><br>show</div>")).exits(0);
    let run = suite.replay(&app("<p>Tom &amp;amp; <a href=\"/jerry\">Jerry's</a><br>show</p>")).exits(1);
    assert_eq!(run.paths("a")[0], "$.html.readable_text");
}

fn shop(advert: &'static str, price: &'static str) -> App {
    App::new(move |_| {
        Reply::html(format!(
            "<aside><a href=/{advert}>{advert}</a></aside><main><table><caption>Prices</caption><tr><th>Lamp<td>{price}\
             </table></main><p>Served by {advert}"
        ))
    })
}

#[test]
fn a_probe_can_name_a_region_and_a_rule_a_line_or_a_region() {
    let rules = "{ get: /, rules: [{ line: Served by, match: ignore, reason: r }, \
        { region: complementary, match: ignore, reason: r }] }";
    let tests = [
        ("main", "{ get: /, region: main }"),
        ("table", "{ get: /, region: { role: table, name: Prices } }"),
        ("rules", rules),
    ];
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    suite.record(&shop("Tea", "12")).exits(0);
    suite.replay(&shop("Soap", "12")).exits(0);
    let run = suite.replay(&shop("Tea", "13")).exits(1);
    assert!(tests.iter().all(|(name, _)| run.paths(name) == ["$.readable_text"]), "{run}");
    let run = suite.replay(&App::new(|_| Reply::html("<p>Lamp"))).exits(1);
    run.got("main", "step", "0 such regions");

    suite.edit("probes/a.yaml", "line: Served by", "line: Lamp");
    suite.replay(&shop("Tea", "12")).exits(3).says("is gone");
    suite.edit("probes/a.yaml", "line: Lamp, match: ignore", "line: Lamp, match: shape");
    suite.run(&["check"]).exits(2).says("can only ignore");
    suite.edit("probes/a.yaml", "region: main", "region: mian");
    suite.run(&["check"]).exits(2).says("probes/a.yaml:2").says("main");
}
