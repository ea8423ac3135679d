//! `submit` sends what Chromium sends.

use crate::support::*;

/// Pages with a button that reads "Go". `FORM` opens a form that posts, and `GO` is that button.
const PAGES: &[&str] = &[
    "FORM><textarea name=t>\n\none\ntwo&#13;three\r\n</textarea><input type=hidden name='a\nb' value='c\nd'>GO",
    "FORM><input name=a value='b c'><button formmethod=GET formaction='sent?lost=1#x'>Go</button>",
    "FORM><input name=a value=b><button formenctype=multipart/form-data>Go</button>",
    "FORM enctype=text/plain><input name=a value='b &amp; c'><textarea name=t>x\ny</textarea>GO",
    "FORM enctype=MULTIPART/Form-Data><input name='a\"é' value=é><input type=file name=f>GO",
    "FORM enctype=multipart/mixed><input type=file name=f>GO",
    "FORM><input type=image name=map value=v alt=Go><input type=image name=other alt=No><input name=a>",
    "FORM><input type=image alt=Go>",
    "FORM><fieldset disabled><legend><input name=a></legend><legend><input name=b></legend><input name=c></fieldset>\
     <input name=d disabled><input name=e readonly>GO",
    "FORM><select name=a><option disabled>x<option> y \n z </select><select name=b><option disabled selected>x<option>y</select>\
     <select name=c multiple><optgroup disabled><option selected>x</optgroup><option selected>y<option selected value=''>z</select>\
     <select name=d size=3><option>x</select><select name=e><option selected>x<option selected>y</select>GO",
    "FORM><template><input name=a></template><noscript><input name=b></noscript><svg><input name=c /></svg>\
     <datalist><input name=d></datalist><div hidden><input name=e></div>GO",
    "FORM id=f></form><input name=a><input name=b form=f><input name=c form=none><button form=f>Go</button>",
    "<table>FORM><tr><td><input name=a>GO</td></tr></form><tr><td><input name=b></table><input name=c>",
    "<div>FORM><input name=a></div><input name=b>GO</form><input name=c>",
    "FORM><input name=a>FORM><input name=b>GO</form><input name=c></form>",
    "FORM><input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>\
     <input type=radio name=s checked><input type=radio name=s checked disabled><input type=CHECKBOX name=c checked>GO",
    "FORM><input name=a><button name=no>No</button><button name=b value=1 type=odd>Go</button><input name=c>\
     <input type=reset name=d><button type=button name=e>E</button><output name=f>1</output>",
    "FORM><input type=submit name=b aria-label=Go>",
    "<form method=post action=sent><base target=_self><base href=/first/><base href=/second/>GO",
    "<base href=/first/>FORM><button formaction=''>Go</button>",
    "<form method=put action=' sent?a=b '>GO",
    "FORM accept-charset='unknown ISO-8859-1'><input name=é value='é€ж'><input type=hidden name=_charset_>GO",
    "FORM accept-charset=shift_jis enctype=multipart/form-data><input name=日 value=本>GO",
    "LATIN<form method=post action='sent?q=&eacute;'><input name=a value=&eacute;><input type=hidden name=_Charset_ value=x>GO",
    "FORM><input type=range name=a><input type=range name=b min=1 max=4><input type=range name=c value=200>\
     <input type=range name=d min=0 max=1 step=0.1 value=0.35><input type=range name=e min=0 max=10 step=4 value=10>\
     <input type=range name=f step=any value=1.50><input type=color name=g><input type=color name=h value=#AABBCC>\
     <input type=color name=i value=#abc><input type=color name=j value=odd>GO",
    "FORM novalidate><input name=a value=' x\ny '><input type=email name=b value=' a@b '><input type=url name=c value=' x '>\
     <input type=email multiple name=d value='a@b , c@d'><input type=number name=e value=1,5><input type=number name=f value=1.50>\
     <input type=date name=g value=2019-02-30><input type=date name=h value=2019-02-03><input type=time name=i value=9:00>\
     <input type=time name=j value=09:00:00><input type=month name=k value=2019-02><input type=week name=l value=2019-W53>\
     <input type=datetime-local name=m value='2019-02-03 09:00:00'><input name=n dirname=n.dir dir=rtl>GO",
];

/// Forms that a user fills in: the page, the steps of a flow, and the same as `form` of `submit`.
const FILLED: &[(&str, &str, &str)] = &[
    (
        "FORM><input name=a><textarea name=t title=T></textarea><input name=z>GO",
        r#"{ fill: { title: T }, with: "x\ny" }"#,
        r#"{ t: "x\ny" }"#,
    ),
    (
        "FORM><input type=hidden name=c value=0><input type=checkbox name=c value=1 title=C>\
         <input type=radio name=r value=x checked><input name=a><input type=radio name=r value=y title=Y>GO",
        "{ check: { title: C } }, { check: { title: Y } }",
        "{ r: y, c: 1 }",
    ),
    (
        "FORM><input name=n title=A><input name=q value=1><input name=n title=B><input name=q value=2>GO",
        "{ fill: { title: A }, with: a }, { fill: { title: B }, with: b }",
        "{ n: [a, b] }",
    ),
    (
        "FORM><input type=file name=f title=F>GO",
        "{ upload: { title: F }, content: x, filename: a.txt }",
        "{ f: { content: x, filename: a.txt } }",
    ),
    (
        "FORM enctype=multipart/form-data><input type=file name=f title=F><input name=z>GO",
        r#"{ upload: { title: F }, content: "x\n", filename: é.txt }"#,
        r#"{ f: { content: "x\n", filename: é.txt } }"#,
    ),
];

fn page(source: &str) -> Reply {
    let html = source.replace("FORM", "<form method=post action=sent").replace("GO", "<button>Go</button>");
    match html.strip_prefix("LATIN") {
        Some(html) => Reply::bytes("text/html; charset=iso-8859-1", html),
        None => Reply::bytes("text/html; charset=utf-8", html),
    }
}

/// All that an app could tell two submissions apart by, without a multipart body's boundary.
fn wire(request: &Request) -> String {
    let [media_type, origin] = ["content-type", "origin"].map(|name| request.header(name).unwrap_or("-"));
    let boundary = media_type.split_once("boundary=").map_or("no boundary", |(_, boundary)| boundary);
    let (path, query, body) = (&request.path, &request.query, request.body.escape_ascii());
    format!("{} {path}?{query} from {origin} as {media_type}: {body}", request.method).replace(boundary, "B")
}

#[test]
fn each_form_is_sent_as_chromium_sends_it() {
    let doctor = yardstick(&["doctor"]);
    if doctor.code != 0 {
        return skip(&doctor.stdout);
    }
    let forms: Vec<_> = PAGES.iter().map(|page| (*page, "", "{}")).chain(FILLED.iter().copied()).collect();
    let (mut flow, mut probe) = (Vec::new(), Vec::new());
    for (number, (_, gestures, fields)) in forms.iter().enumerate() {
        flow.extend([format!("{{ goto: /form/{number} }}"), (*gestures).to_owned()]);
        // The keyboard presses an image button at its corner, as `submit` does.
        flow.push("{ press: Enter, on: { role: button, name: Go } }, { see: { text: Thanks } }".to_owned());
        probe.push(format!("{{ get: /form/{number} }}, {{ submit: Go, form: {fields} }}"));
    }
    flow.retain(|steps| !steps.is_empty());
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[browser]\n"),
        ("flows/a.yaml", &format!("flows: [{{ name: press, steps: [{}] }}]", flow.join(", "))),
        ("probes/a.yaml", &probes(&[("submit", &probe.join(", "))])),
    ]);
    let sources: Vec<_> = forms.iter().map(|form| form.0).collect();
    let app = App::new(move |request| match request.path.strip_prefix("/form/").map(str::parse::<usize>) {
        Some(Ok(number)) if request.method == "GET" => page(sources[number]),
        _ => Reply::html("Thanks"),
    });
    suite.record(&app).exits(0);

    let requests = app.requests();
    let mut unlike = String::new();
    for (number, (source, ..)) in forms.iter().enumerate() {
        let from = format!("{}/form/{number}", app.url);
        let sent_by = |is_browser: bool| {
            let is_it = |request: &&Request| {
                request.header("referer") == Some(&from)
                    && (request.method == "POST" || request.path.ends_with("sent"))
                    && request.header("sec-fetch-mode").is_some() == is_browser
            };
            wire(requests.iter().find(is_it).expect(source))
        };
        let (submit, chromium) = (sent_by(false), sent_by(true));
        if submit != chromium {
            unlike += &format!("{source}\n  submit:   {submit}\n  Chromium: {chromium}\n");
        }
    }
    assert!(unlike.is_empty(), "{unlike}");
}

#[test]
fn a_button_that_a_user_cannot_send_a_form_with_fails_the_step() {
    let app = App::new(|request| match request.path.as_str() {
        "/disabled" => page("FORM><button disabled>Go</button>"),
        "/fieldset" => page("FORM><fieldset disabled>GO"),
        _ => page("<form method=dialog>GO"),
    });
    for (path, reason) in
        [("disabled", "'Go' is disabled"), ("fieldset", "'Go' is disabled"), ("dialog", "sends nothing")]
    {
        let steps = format!("{{ get: /{path} }}, {{ submit: Go }}");
        Suite::new(&[("probes/a.yaml", &probes(&[("send", &steps)]))]).record(&app).exits(1).says(reason);
    }
    assert!(app.requests_to("/sent").is_empty());
}
