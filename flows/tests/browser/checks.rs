use serde_json::json;
use yardstick_flows::{Credentials, Performed};

use crate::harness::{Flow, on_page, with_browser};
use crate::site::Site;

#[test]
fn disabled_and_aria_disabled_both_count() {
    let page =
        "<button disabled>A</button><a href=# aria-disabled=true>B</a><button aria-expanded=true>C</button>";
    on_page(page, async |flow| {
        for name in ["A", "B"] {
            flow.passes(&format!("{{ see: {{ text: {name} }}, disabled: true }}")).await;
            flow.fails(&format!("{{ see: {{ text: {name} }}, enabled: true }}"), "not enabled").await;
            flow.fails(&format!("click: {{ text: {name} }}"), "disabled").await;
        }
        flow.passes(
            "{ see: { text: C }, enabled: true, expanded: true }\n{ see: { role: button }, count: 2 }",
        )
        .await;
        flow.fails("{ see: { role: button }, count: 3 }", "2 matches").await;
        flow.fails("{ see: { text: C }, checked: false }", "nothing that can be").await;
    });
}

#[test]
fn absent_is_judged_once_the_page_has_settled() {
    let page = "<button onclick='fetch(`/slow`).then(() => setTimeout(() => document.body.append(`Denied`), 200))'>Go</button>";
    on_page(page, async |flow| {
        flow.passes("absent: { text: Denied }\nclick: { text: Go }").await;
        let failure = flow.perform("absent: { text: Denied }", None).await.unwrap_err();
        assert!(failure.actual.contains("1 match"), "{failure}");
    });
}

#[test]
fn gone_waits_for_a_match_to_leave() {
    on_page("<button onclick='setTimeout(() => this.remove(), 700)'>Go</button>", async |flow| {
        flow.fails("gone: { text: Go }", "1 match").await;
        flow.passes("click: { text: Go }\ngone: { text: Go }").await;
    });
}

#[test]
fn nothing_is_absent_before_a_page_is_open_and_paths_follow_the_prefix() {
    with_browser(async |browser| {
        let site = Site::serve("<a href=/app/t/7>Task 7</a> <input title=Due value=soon>").await;
        let visitor =
            browser.visitor(&format!("{}/app/", site.url), &Credentials::default(), None).await.unwrap();
        let mut flow = Flow { visitor, site };
        flow.fails("absent: { text: Denied }", "start with `goto`").await;
        flow.passes("goto: /board?q=1\nurl: /board?q=*").await;
        flow.fails("url: /board", "/board?q=1").await;
        assert_eq!(flow.site.log(), ["GET /app/board"]);
        for (step, text) in [
            ("read: url", "/board?q=1"),
            ("read: { role: link }", "Task 7"),
            ("read: { title: Due }", "soon"),
            ("{ read: { role: link }, attribute: href }", "/app/t/7"),
        ] {
            assert_eq!(flow.passes(step).await, Performed::Read(text.into()));
        }
        flow.visitor.close().await;
    });
}

#[test]
fn a_snapshot_is_the_same_for_a_layout_table_and_for_divs() {
    let old = "<table><tr><td><h3>&#xf06e; Tasks</h3><td><a href=t/1><b>Fix</b>   it</a><br>due <i>soon</i>
        <tr><td><label for=t>Title</label> <input id=t value=a><td><input type=submit value=Save></table>
        <span style='display: none'>secret</span>";
    let new = "<main><h1><svg aria-hidden=true><text>x</text></svg>Tasks</h1><ul><li><a href=/t/1>Fix it</a></ul>
        <p>due soon</p><form><div><label>Title <input value=a></label></div><button>Save</button></form></main>";
    for page in [old, new] {
        on_page(page, async |flow| {
            let controls = json!([
                { "role": "heading", "name": "Tasks" },
                { "role": "link", "name": "Fix it", "url": format!("{}/t/1", flow.site.url) },
                { "role": "textbox", "name": "Title", "value": "a" },
                { "role": "button", "name": "Save" },
            ]);
            let expected = json!({ "text": "Tasks\nFix it\ndue soon\nTitle\nSave", "controls": controls });
            assert_eq!(flow.passes("snapshot: page").await, Performed::Snapshot(expected));
        });
    }
}

#[test]
fn a_snapshot_of_a_region_leaves_out_the_rest_and_any_password() {
    on_page("<p>Outside</p><form><input type=password title=Key value=hunter2></form>", async |flow| {
        let expected = json!({ "text": "", "controls": [{ "role": "textbox", "name": "Key" }] });
        assert_eq!(flow.passes("snapshot: { role: form }").await, Performed::Snapshot(expected));
        flow.fails("snapshot: { role: list }", "no { role: list }").await;
        let failure = flow.fails("{ see: { title: Key }, value: hunter3 }", "another").await;
        assert!(!failure.to_string().contains("hunter"));
    });
}
