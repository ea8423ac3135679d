use std::time::{Duration, Instant};

use yardstick_flows::{Credentials, Performed};

use crate::harness::{Flow, on_page, with_browser};
use crate::site::Site;

#[test]
fn an_action_waits_for_its_own_requests_through_a_debounce_and_a_chain() {
    let page = "<button onclick='setTimeout(async () => {
        await (await fetch(`/slow`, { method: `POST` })).text(); fetch(`/slower`, { method: `PUT` }) }, 200)'>Save</button>";
    on_page(page, async |flow| {
        flow.passes("click: { text: Save }").await;
        assert_eq!(flow.site.log(), ["GET /", "POST /slow", "PUT /slower"]);
        let seen: Vec<_> =
            flow.visitor.take_requests().into_iter().map(|seen| (seen.method, seen.status)).collect();
        assert_eq!(seen, [("GET".into(), 200), ("POST".into(), 200), ("PUT".into(), 200)]);
        assert_eq!(flow.visitor.take_requests(), []);
    });
}

#[test]
fn an_action_waits_for_a_form_that_a_script_sends() {
    let page = "<form method=post action=/slow><select title=Size onchange='form.submit()'><option>S<option>M</select></form>";
    on_page(page, async |flow| {
        flow.passes("{ select: { title: Size }, option: M }").await;
        assert_eq!(flow.site.log(), ["GET /", "POST /slow"]);
    });
}

#[test]
fn a_long_poll_is_waited_for_once_and_an_event_stream_or_a_ticker_never() {
    let page =
        "<script>new EventSource('/poll?events'); (function tick() { setTimeout(tick, 10) })()</script>
        <button onclick='fetch(`/poll?since=` + Date.now())'>Listen</button>";
    on_page(page, async |flow| {
        flow.perform("click: { text: Listen }", Some(Duration::from_millis(500))).await.unwrap();
        let (started, timeout) = (Instant::now(), Duration::from_secs(20));
        for step in ["reload: page", "click: { text: Listen }", "snapshot: page"] {
            flow.perform(step, Some(timeout)).await.unwrap();
        }
        assert!(started.elapsed() < timeout);
    });
}

#[test]
fn a_shared_worker_is_not_waited_for() {
    on_page("<button onclick='new SharedWorker(`/worker.js`)'>Start</button>", async |flow| {
        let (started, timeout) = (Instant::now(), Duration::from_secs(20));
        for step in ["click: { text: Start }", "snapshot: page"] {
            flow.perform(step, Some(timeout)).await.unwrap();
        }
        assert!(started.elapsed() < timeout);
    });
}

#[test]
fn credentials_reach_the_target_in_every_tab_but_no_other_origin_or_visitor() {
    with_browser(async |browser| {
        let other = Site::serve("<h1>Other</h1>").await;
        let page =
            format!("<a href=/inner target=_blank>Open</a> <a href='/away?{}/landing'>Away</a>", other.url);
        let credentials = Credentials { basic: Some(("a".into(), "b".into())), headers: vec![] };
        let mut flow = Flow::open(browser, &page, &credentials).await;
        let visitor = browser.visitor(&flow.site.url, &Credentials::default(), None).await.unwrap();
        let mut stranger = Flow { visitor, site: flow.site.clone() };
        stranger.passes("goto: /stranger").await;
        flow.passes(
            "click: { text: Open }\ntab: new\ntab: close\nclick: { text: Away }\nsee: { text: Other }",
        )
        .await;
        let log = ["GET / Basic YTpi", "GET /stranger", "GET /inner Basic YTpi", "GET /away Basic YTpi"];
        assert_eq!(flow.site.log(), log);
        assert_eq!(other.log(), ["GET /landing"]);
        let agent = "goto: /agent\nsnapshot: page";
        assert_eq!(flow.passes(agent).await, stranger.passes(agent).await);
        flow.visitor.close().await;
        stranger.visitor.close().await;
    });
}

#[test]
fn a_visitor_starts_clean_unless_it_is_given_a_saved_state() {
    with_browser(async |browser| {
        let page = "<p>[<script>document.write(document.cookie); document.cookie = 'a=1'</script>]</p>";
        let first = Flow::open(browser, page, &Credentials::default()).await;
        let saved = first.visitor.storage_state().await.unwrap();
        for (state, text) in [(None, "[]"), (Some(&saved), "[a=1]")] {
            let visitor = browser.visitor(&first.site.url, &Credentials::default(), state).await.unwrap();
            let mut flow = Flow { visitor, site: first.site.clone() };
            assert_eq!(flow.passes("goto: /\nread: { role: paragraph }").await, Performed::Read(text.into()));
            flow.visitor.close().await;
        }
        first.visitor.close().await;
    });
}

#[test]
fn a_page_that_never_comes_is_named_after_one_limit() {
    on_page("<a href='/away?/poll'>Merge</a>", async |flow| {
        let began = std::time::Instant::now();
        flow.fails("click: { role: link, name: Merge }", "GET /poll gave no answer in").await;
        assert!(began.elapsed().as_secs() < 58);
    });
}
