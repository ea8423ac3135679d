//! Steps that ask more than once: `until`, `pages` and `each`.

use crate::support::*;

#[test]
fn until_polls_for_a_bounded_time_and_freezes_the_last_answer() {
    let app = |polls: usize| {
        App::with_state(0, move |asked, request| {
            *asked += usize::from(request.path == "/job");
            Reply::json(json!({"done": *asked > polls}))
        })
    };
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("job", "{ get: /job, until: $.done }")]))]);
    suite.record(&app(2)).exits(0);
    suite.replay(&app(5)).exits(0);
    suite.edit("probes/a.yaml", "$.done", "$.done, timeout: 2s");
    suite.replay(&app(usize::MAX)).exits(1).says("$.done to match within 2s");
}

/// Three pages of one name each, which can be walked in every way.
fn paged(last: &'static str) -> App {
    App::new(move |request| {
        let names = ["ann", "bob", last];
        let after = request.param("after").and_then(|name| names.iter().position(|known| *known == name));
        let page =
            after.map_or(request.param("page").map_or(1, |page| page.parse().unwrap()), |index| index + 2);
        let rows: Vec<_> = names.get(page - 1).map(|name| json!({"name": name})).into_iter().collect();
        let next = (page < 3).then(|| format!("{}?page={}", request.path, page + 1));
        match request.path.as_str() {
            "/link" => next.iter().fold(Reply::json(json!(rows)), |reply, next| {
                reply.header("Link", format!("</link>; rel=\"first\", <{next}>; rel=\"next\""))
            }),
            "/next" => Reply::json(json!({"rows": rows, "next": next})),
            "/cursor" => Reply::json(json!({"rows": rows, "end": next.map(|_| names[page - 1])})),
            "/rows" => Reply::json(json!({"errors": [], "rows": rows})),
            "/deaf" => Reply::json("[1]"),
            _ => Reply::json(json!(rows)),
        }
    })
}

#[test]
fn every_way_of_paging_reaches_the_last_page() {
    let tests = [
        ("link", "{ get: /link, pages: link }"),
        ("next", "{ get: /next, pages: { next: $.next } }"),
        ("cursor", "{ get: /cursor, pages: { param: after, from: $.end } }"),
        ("count", "{ get: /count, pages: { param: page } }"),
        ("rows", "{ get: /rows, pages: { param: page, rows: $.rows } }"),
        ("a parameter that is ignored", "{ get: /deaf, pages: { param: page } }"),
    ];
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    suite.record(&paged("cy")).exits(0);
    suite.replay(&paged("cy")).exits(0);
    let run = suite.replay(&paged("di")).exits(1);
    for (name, _) in &tests[..5] {
        let found = run.differences(name);
        assert!(
            matches!(found[..], [(path, _, got)] if path.starts_with("pages[1]") && got.contains("di")),
            "{found:?}"
        );
    }
    assert_eq!(run.verdict("a parameter that is ignored"), "pass");
}

#[test]
fn each_reads_every_item_of_every_page() {
    let app = |city: &'static str| {
        App::new(move |request| match (request.path.as_str(), request.param("page").as_deref()) {
            ("/users", None) => Reply::json(json!([{"name": "ann"}, {"name": "bob"}])),
            ("/users", Some("2")) => Reply::json(json!([{"name": "cy"}])),
            ("/users", _) => Reply::json("[]"),
            ("/users/cy", _) => Reply::json(json!({"city": city})),
            _ => Reply::json(json!({"city": "Oslo"})),
        })
    };
    let seed = r#"snapshot:
  - get: /users
    pages: { param: page }
    each:
      bind: { "user:each": "$[*].name" }
      steps: [{ get: "/users/${user:each}" }]
"#;
    let suite = Suite::new(&[("seed.yaml", seed)]);
    suite.record(&app("Rome")).exits(0);
    suite.replay(&app("Rome")).exits(0);
    let run = suite.replay(&app("Bern")).exits(1);
    let paths = run.paths("snapshot");
    assert!(
        matches!(paths[..], [path] if path.starts_with("each[2]") && path.ends_with(".city")),
        "{paths:?}"
    );
}

/// Three pages of one name each, in shapes that are easy to misread.
fn oddly_paged() -> App {
    App::new(|request| {
        let first = usize::from(request.path != "/zero");
        let page = request.param("page").map_or(first, |page| page.parse().unwrap());
        let rows: Vec<_> =
            ["ann", "bob", "cy"].get(page - first).map(|name| json!({"name": name})).into_iter().collect();
        let next = (page < 3).then_some(page + 1);
        let link = |page| json!({"href": format!("{}?page={page}", request.path)});
        Reply::json(match request.path.as_str() {
            "/zero" | "/one" => json!(rows),
            "/embedded" if rows.is_empty() => json!({"links": [link(page)]}),
            "/embedded" => json!({"links": [link(page)], "_embedded": {"users": rows}}),
            "/errors" => json!({"errors": [], "columns": ["name"], "rows": rows}),
            "/href" => json!({"rows": rows, "next": next.map(link)}),
            "/number" => json!({"rows": rows, "next": next}),
            "/token" => json!({"rows": rows, "next": "c2Vjb25k"}),
            "/map" => json!({"ann": {"page": page}}),
            _ => return Reply::empty(404),
        })
    })
}

#[test]
fn a_list_is_read_whole_whatever_it_counts_from_and_wherever_its_rows_are() {
    let counted = ["zero", "one", "embedded", "errors"]
        .map(|name| (name, format!("{{ get: /{name}, pages: {{ param: page }} }}")));
    let mut tests: Vec<_> = counted.iter().map(|(name, step)| (*name, step.as_str())).collect();
    tests.push(("href", "{ get: /href, pages: { next: $.next } }"));
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    suite.record_each_once(&oddly_paged()).exits(0);
    for (test, _) in tests {
        let golden = suite.read(&format!("golden/probes/a/{test}.json"));
        assert_eq!(
            ["\"ann\"", "\"bob\"", "\"cy\""].map(|name| golden.matches(name).count()),
            [1; 3],
            "{golden}"
        );
    }
}

#[test]
fn a_list_that_cannot_be_read_whole_fails_and_says_why() {
    let tests = [
        ("number", "{ get: /number, pages: { next: $.next } }"),
        ("token", "{ get: /token, pages: { next: $.next } }"),
        ("map", "{ get: /map, pages: { param: page } }"),
        ("typo", "{ get: /errors, pages: { param: page, rows: $.rwos } }"),
    ];
    Suite::new(&[("probes/a.yaml", &probes(&tests))])
        .record(&oddly_paged())
        .exits(1)
        .says("pages: { param: NAME, from: $.next }")
        .says("a page at the URL in $.next")
        .says("say where it is with `rows`")
        .says("a list at $.rwos");
}
