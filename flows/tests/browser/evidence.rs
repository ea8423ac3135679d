use crate::harness::on_page;

#[test]
fn an_autopsy_keeps_the_evidence_and_redacts_its_text() {
    let page = "<h1>Token s3cret</h1><input type=password value=hunter2>
        <button onclick='console.error(`bad s3cret`); fetch(`/broken?s3cret`); null.boom'>Go</button>";
    on_page(page, async |flow| {
        flow.visitor.start_tracing().await.unwrap();
        flow.passes("click: { text: Go }").await;
        let dir = tempfile::tempdir().unwrap();
        let autopsy =
            flow.visitor.autopsy(&dir.path().join("new"), &|text| text.replace("s3cret", "***")).await;
        assert!(std::fs::read(autopsy.screenshot.unwrap()).unwrap().starts_with(b"\x89PNG"));
        assert!(std::fs::read(autopsy.trace.unwrap()).unwrap().starts_with(b"PK"));
        let tree = std::fs::read_to_string(autopsy.accessibility_tree.unwrap()).unwrap();
        assert!(tree.ends_with("- heading \"Token ***\"\n- textbox\n- button \"Go\"\n"), "{tree}");
        assert_eq!(autopsy.console_errors[0], "bad ***");
        assert!(autopsy.console_errors.iter().any(|line| line.contains("boom")));
        assert_eq!(autopsy.failed_requests, [format!("GET {}/broken?***: 500", flow.site.url)]);
    });
}
