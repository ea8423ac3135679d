//! TLS for the sinks, and HTTP/2 where a server offers it.

use std::process::Command;

use crate::rig::*;
use crate::support::*;

#[test]
fn an_app_that_checks_certificates_reaches_both_sinks_and_a_mail_in_the_clear_differs() {
    let settings = "format = 1\n[sinks]\ntls = true\ntimeout = '2s'\n[commands]\nsend = 'python3 secure.py'";
    let suite = Suite::copy_of(&apps());
    suite.write("yardstick.toml", settings);
    suite.write("probes/a.yaml", "probes: [{ name: a, steps: [command: send, { received: mail, count: 1 }, { received: http, count: 1 }] }]");
    let app = App::new(|_| Reply::text("ok"));
    let run = |command, bug| {
        Run::of(suite.command(&[command, "--base-url", &app.url, "--reset", "true"]).env("BUG", bug))
    };
    run("record", "").exits(0);
    assert!(suite.goldens().contains("on its way") && suite.goldens().contains("/hook"));
    run("replay", "").exits(0);
    assert_eq!(run("replay", "plain").exits(1).paths("a"), ["$[0].tls"]);
    assert_eq!(run("replay", "early-login").exits(1).paths("a"), ["$[0].tls"]);
    run("replay", "distrust").exits(1).says("trust $YARDSTICK_CA_FILE");
}

#[test]
fn a_request_goes_by_http_2_unless_it_has_a_header_of_http_1() {
    let steps = "[get: /a, post: /b, { get: /c, headers: { host: shop.test } }]";
    let (suite, port) =
        (Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]"))]), free_port());
    suite.write("yardstick.toml", "format = 1\n[target]\nca_file = 'server.pem'");
    certify(&suite);
    let script = "const [key, cert] = ['key', 'pem'].map(part => fs.readFileSync('server.' + part));
        http2.createSecureServer({ key, cert, allowHTTP1: true }, (it, reply) => reply.end(`${it.url} by ${it.httpVersion}`))
            .listen(process.env.PORT, '127.0.0.1')";
    let _server = Server::start(Command::new("node").args(["-e", script]).current_dir(suite.root()), port);
    suite.run(&["record", "--base-url", &format!("https://127.0.0.1:{port}")]).exits(0);
    let goldens = suite.goldens();
    assert!(["/a by 2.0", "/b by 2.0", "/c by 1.1"].iter().all(|text| goldens.contains(text)), "{goldens}");
}
