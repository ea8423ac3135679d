//! XML, SOAP, XML-RPC and event streams are compared by what they say, and a body's kind is frozen.

use crate::support::*;

fn xml(text: &str) -> Reply {
    Reply::bytes("text/xml", text)
}

/// An envelope in which `s`, `i` and `d` or `xsd` are the prefixes of SOAP, schema instances and schema types.
fn soap(content: &str) -> Reply {
    xml(&format!(
        "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/' xmlns:other='urn:other' \
         xmlns:i='http://www.w3.org/2001/XMLSchema-instance' xmlns:env='http://schemas.xmlsoap.org/soap/envelope/' \
         xmlns:d='http://www.w3.org/2001/XMLSchema' xmlns:xsd='http://www.w3.org/2001/XMLSchema'>{content}</s:Envelope>"
    ))
}

fn body(content: &str) -> Reply {
    soap(&format!("<s:Body>{content}</s:Body>"))
}

fn rpc(value: &str) -> Reply {
    xml(&format!("<methodResponse><params><param><value>{value}</value></param></params></methodResponse>"))
}

fn members(members: &[(&str, &str)]) -> Reply {
    let member =
        |(name, value): &(&str, &str)| format!("<member><name>{name}</name><value>{value}</value></member>");
    rpc(&format!("<struct>{}</struct>", members.iter().map(member).collect::<String>()))
}

fn events(text: &str) -> Reply {
    Reply::bytes("text/event-stream", text)
}

#[test]
fn another_toolkit_s_spelling_passes() {
    compare(&[
        ("type", body("<a i:type='d:decimal'>12.50</a>"), body("<a i:type='xsd:decimal'>12.5</a>")),
        ("fault", body("<faultcode>s:Client</faultcode>"), body("<faultcode>env:Client</faultcode>")),
        ("nil", body("<a i:nil='true'/><b>x</b>"), body("<a i:nil='1'/><b i:nil='false'>x</b>")),
        ("header", body("<a/>"), soap("<s:Header/><s:Body s:encodingStyle='urn:e'><a/></s:Body>")),
        ("reference", body("<a><b><c>x</c></b></a>"), body("<a><b href='#v'/></a><multiRef id='v'><c>x</c></multiRef>")),
        ("feed", xml("<feed><id>a</id><title>b</title></feed>"), xml("<feed><title>b</title><id>a</id></feed>")),
        ("mixed", xml("<p>Pay <b>now</b> or never</p>"), xml("<p>\n Pay\n <b>now</b>\n or never\n</p>")),
        (
            "rpc",
            members(&[("n", "<i4>4</i4>"), ("s", "x"), ("t", "<dateTime.iso8601>20190304T10:00:00</dateTime.iso8601>")]),
            members(&[
                ("t", "<dateTime.iso8601>2019-03-04T10:00:00</dateTime.iso8601>"),
                ("s", "<string>x</string>"),
                ("n", "\n<int>+4</int>\n"),
            ]),
        ),
        (
            "events",
            events("data: {\"a\":1,\"b\":2}\n\nevent: done\ndata: bye\n\n"),
            events(": ping\r\n\r\nretry: 9\revent:message\rdata:{\"b\": 2,\rdata: \"a\": 1}\r\rdata: bye\nevent: done\n\n"),
        ),
    ])
    .exits(0);
}

#[test]
fn another_meaning_differs_at_its_path() {
    let plain = |text: &str| Reply::text(text);
    let csv = |text: &str| Reply::bytes("text/csv", text);
    let excel = |text: &str| Reply::bytes("application/vnd.ms-excel", text);
    let cases = [
        (
            "type",
            body("<a i:type='d:int'>5</a>"),
            body("<a i:type='other:int'>5</a>"),
            "$.Envelope.Body.a['@type']",
        ),
        (
            "number",
            body("<a i:type='d:decimal'>12.50</a>"),
            body("<a i:type='d:decimal'>1250</a>"),
            "$.Envelope.Body.a['#text']",
        ),
        (
            "string",
            body("<a i:type='d:string'>1.50</a>"),
            body("<a i:type='d:string'>1.5</a>"),
            "$.Envelope.Body.a['#text']",
        ),
        ("nil", body("<a i:nil='true'/>"), body("<a nil='true'/>"), "$.Envelope.Body.a['@nil xmlns']"),
        (
            "fault",
            body("<faultcode>s:Client</faultcode>"),
            body("<faultcode>Client</faultcode>"),
            "$.Envelope.Body.faultcode['#text']",
        ),
        (
            "reference",
            body("<b>x</b>"),
            body("<b href='#v'/><multiRef id='v'>y</multiRef>"),
            "$.Envelope.Body.b['#text']",
        ),
        ("sequence", xml("<r><a/><b/></r>"), xml("<r><b/><a/></r>"), "$.r['#order']"),
        ("interleaved", xml("<r><a/><a/><b/><a/></r>"), xml("<r><a/><b/><a/><a/></r>"), "$.r['#order']"),
        (
            "one more",
            xml("<r><a/><b>x</b><b>y</b></r>"),
            xml("<r><a/><b>x</b><b>y</b><b>z</b></r>"),
            "$.r.b[2]",
        ),
        ("mixed", xml("<p>Pay <b>me</b>not</p>"), xml("<p>Pay not<b>me</b></p>"), "$.p['#order']"),
        ("rpc value", members(&[("n", "<int>4</int>")]), members(&[("n", "<int>5</int>")]), "$.params[0].n"),
        ("rpc string", rpc("<int>4</int>"), rpc("4"), "$.params[0]"),
        ("rpc double", rpc("<int>4</int>"), rpc("<double>4</double>"), "$.params[0]"),
        ("data", events("data: {\"a\":1}\n\n"), events("data: {\"a\":2}\n\n"), "$[0].data.a"),
        ("event", events("event: a\ndata: x\n\n"), events("data: x\n\n"), "$[0].event"),
        ("unended", events("data: x\n\ndata: y\n\n"), events("data: x\n\ndata: y\n"), "$[1]"),
        ("json for xml", xml("<a>x</a>"), xml(r#"{"a":"x"}"#), "kind"),
        ("json for lines", plain("a\nb"), plain(r#"["a","b"]"#), "kind"),
        ("bom", csv("\u{feff}name\nZoë\n"), csv("name\nZoë\n"), "csv.bom"),
        ("bom for excel", excel("\u{feff}name\nZoë\n"), excel("name\nZoë\n"), "csv"),
    ];
    let run = compare(&cases.clone().map(|(name, old, new, _)| (name, old, new))).exits(1);
    for (name, .., path) in cases {
        assert_eq!(run.paths(name), [path], "{name}");
    }
}
