//! Base URLs, proxies and certificates.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::support::*;

fn recorded() -> Suite {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "{ get: /one }")]))]);
    suite.record(&App::new(|_| Reply::text("ok"))).exits(0);
    suite
}

#[test]
fn a_base_url_may_have_a_path_prefix_and_a_trailing_slash() {
    let app = |prefix: &'static str| {
        App::new(move |request| match request.path.strip_prefix(prefix) {
            Some("/one") => Reply::json(json!({"next": format!("{}{prefix}/two", request.origin())})),
            Some("/two") => Reply::redirect(&format!("{prefix}/one")),
            _ => Reply::empty(404),
        })
    };
    let steps = r#"{ get: /one, bind: { "url:next": $.next } }, { get: "${url:next}" }, { get: two }"#;
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("links", steps)]))]);
    let legacy = app("/old/app");
    suite.run(&["record", "--base-url", &format!("{}/old/app/", legacy.url)]).exits(0);
    assert!(!suite.goldens().contains("404"), "{}", suite.goldens());
    let rewrite = app("/v2");
    suite.run(&["replay", "--base-url", &format!("{}/v2", rewrite.url)]).exits(0);
    suite.replay(&app("")).exits(0);
}

#[test]
fn proxy_variables_are_honoured_and_loopback_goes_direct() {
    let (app, proxy) = (App::new(|_| Reply::text("ok")), App::new(|_| Reply::text("ok")));
    let suite = recorded().env("HTTP_PROXY", &proxy.url);
    suite.replay(&app).exits(0);
    assert!(proxy.requests().is_empty());

    // The same app, under an address that is not known as loopback.
    let remote = app.url.replace("127.0.0.1", "[::ffff:7f00:1]");
    suite.run(&["replay", "--base-url", &remote]).exits(0);
    assert_eq!(proxy.requests_to(&format!("{remote}/one")).len(), 1);
    assert_eq!(app.requests_to("/one").len(), 1);
}

/// Answers `ok` over TLS with the suite's `cert.pem`, for as long as the tests run.
fn serve_tls(suite: &Suite) -> String {
    let certificate = CertificateDer::from_pem_file(suite.path("cert.pem")).unwrap();
    #[expect(deprecated, reason = "it is the provider that the binary has")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], PrivateKeyDer::from_pem_file(suite.path("key.pem")).unwrap());
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                let head =
                    "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: 2";
                let _ = write!(stream, "{head}\r\n\r\nok");
            }
        }
    });
    url
}

#[test]
fn a_private_authority_is_trusted_only_through_ca_file() {
    let suite = recorded();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let leaf = "-subj /CN=app -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for own in ["-subj /CN=authority -keyout ca.key -out ca.pem", leaf] {
        let arguments = request.split_whitespace().chain(own.split_whitespace());
        let Ok(made) = Command::new("openssl").args(arguments).current_dir(suite.root()).output() else {
            return skip("openssl is not installed");
        };
        assert!(made.status.success(), "{made:?}");
    }
    let replay = ["replay", "--base-url", &serve_tls(&suite)];
    suite.run(&replay).exits(3).says("set `ca_file`");
    for (file, code) in [("ca.pem", 0), ("missing.pem", 2), ("key.pem", 2)] {
        suite.write("yardstick.toml", format!("format = 1\n[target]\nca_file = '{file}'\n"));
        suite.run(&replay).exits(code);
    }
}
