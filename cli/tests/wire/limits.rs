//! A response that would never end is refused, and the refusal names its limit.

use crate::encodings::{encoded, gzip};
use crate::support::*;

#[test]
fn an_endless_huge_or_deep_body_is_refused_by_its_limit() {
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n[target]\nmax_body_mb = 1\n")]);
    let ok = || Reply::json("{}");
    let nested = |open: &str, close: &str| open.repeat(10_000) + &close.repeat(10_000);
    let cases = [
        ("endless", ok(), Reply::text("x".repeat(4096)).endless()),
        ("bomb", ok(), encoded("gzip", gzip(&vec![b' '; 3 << 20]))),
        ("deep json", ok(), Reply::json(nested("[", "]"))),
        ("deep xml", ok(), Reply::bytes("text/xml", nested("<a>", "</a>"))),
        ("deep html", ok(), Reply::html(nested("<div>", "</div>"))),
        ("deep in other tags", ok(), Reply::html(nested("<article>", "</article>"))),
        ("hang-up", ok(), Reply::hang_up()),
        ("after them", ok(), ok()),
    ];
    let run = compare_in(&suite, &cases).exits(1);
    for name in ["endless", "bomb"] {
        run.got(name, "step", "limit of 1 MB (`max_body_mb`");
    }
    for name in ["deep json", "deep xml", "deep html", "deep in other tags"] {
        run.got(name, "step", "nests deeper than the limit");
    }
    run.got("hang-up", "step", "a broken response");
    assert_eq!(run.verdict("after them"), "pass");
}

#[test]
fn the_default_limits_refuse_before_memory_runs_out() {
    let app = App::new(|request| match request.path.as_str() {
        "/endless" => Reply::text("x".repeat(1 << 20)).endless(),
        _ => Reply::json(format!("[{}0]", "0,".repeat(11_000_000))),
    });
    let suite =
        Suite::new(&[("probes/a.yaml", &probes(&[("endless", "get: /endless"), ("dense", "get: /dense")]))]);
    let capped = format!("ulimit -v 1048576; exec '{BINARY}' record --base-url {}", app.url);
    let run = Run::of(std::process::Command::new("sh").args(["-c", &capped]).current_dir(suite.root()));
    run.exits(1).says("limit of 128 MB").says("limit of 10000000 values");
}

#[test]
fn a_silent_server_and_a_redirect_loop_are_refused_by_their_limits() {
    let app = App::new(|request| match request.path.as_str() {
        "/silent" => Reply::never(),
        _ => Reply::redirect("/loop"),
    });
    let tests =
        probes(&[("silent", "{ get: /silent, timeout: 200ms }"), ("loop", "{ get: /loop, follow: true }")]);
    let suite = Suite::new(&[("probes/a.yaml", &tests)]);
    suite.record(&app).exits(1).says("limit of 200ms (`timeout`)").says("limit of 20 redirects");
    assert!(suite.files("golden").is_empty());
}

#[test]
fn a_target_that_hangs_in_mid_run_is_not_waited_for_at_every_step() {
    let step = "{ post: /work }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", step), ("two", step), ("three", step)]))]);
    suite.record(&App::new(|_| Reply::text("ok"))).exits(0);
    suite.write("yardstick.toml", "format = 1\ntarget.timeout = '2s'");
    let app = App::with_state(false, |hung, request| {
        *hung |= request.path == "/work";
        if *hung { Reply::never() } else { Reply::text("ok") }
    });
    let run = suite.replay(&app).exits(1);
    run.got("two", "step", "limit of 2s");
    run.got("three", "step", "the target has stopped answering");
    assert_eq!(app.requests_to("/work").len(), 2);
}
