//! Feature lists, in the forms that people have them in.

mod support;

use support::Suite;

const FEATURES: &str = "inventory/features.yaml";

/// The items that importing a file of this name and content writes.
fn imported(name: &str, content: &str) -> Vec<String> {
    let suite = Suite::new(&[(name, content)]);
    suite.run(&["import", "features", name]).exits(0);
    suite.read(FEATURES).lines().filter_map(|line| line.strip_prefix("  - ")).map(str::to_owned).collect()
}

#[test]
fn every_form_of_one_list_gives_the_same_inventory() {
    let expected =
        ["{ id: T-1, domain: Tasks, title: \"Add, or copy\" }", "{ id: T-2, domain: Tasks, title: Café }"];
    for (name, content) in [
        ("a.csv", "id,domain,title\nT-1,Tasks,\"Add, or copy\"\nT-2,Tasks,Café\n"),
        (
            "a.csv",
            "\u{feff}Our features;;\r\n;;\r\nFeature ID;Area;Name\r\nT-1;Tasks;Add, or copy\r\n;;\r\nT-2;;Café\r\nTotal;;2",
        ),
        ("a.tsv", "Title\tID\tDomain\nAdd, or copy\tT-1\tTasks\nCafé\tT-2\tTasks"),
        ("a.md", "# App\n## Tasks\n- [x] **T-1** Add, or copy\n  - a detail\n- T-2: Café\n```\n- code\n```"),
        ("a.md", "## Tasks\n| ID | Feature |\n|--|--|\n| T-1 | Add, or copy |\n| T-2 | Café |"),
        ("a.md", "# Tasks\n## T-1 Add, or copy\n### Rules\n- one\n## T-2 Café"),
        (
            "a.json",
            "```json\n// exported\n{\"Tasks\": {\"T-1\": \"Add, or copy\", \"T-2\": \"Cafe\u{301}\"}}\n```",
        ),
        ("a.yaml", "Tasks:\n  T-1: Add, or copy\n  T-2: { title: Café }"),
        (
            "a.json",
            r#"{"domains": [{"name": "Tasks", "features": [{"id": "T-1", "name": "Add, or copy"}, {"id": "T-2", "name": "Caf\u00e9"}]}]}"#,
        ),
    ] {
        assert_eq!(imported(name, content), expected, "{content}");
    }
}

#[test]
fn a_feature_with_no_id_is_named_for_its_domain_and_title() {
    assert_eq!(
        imported("a.md", "## Tasks\n- Add one"),
        ["{ id: tasks.add-one, domain: Tasks, title: Add one }"]
    );
}

#[test]
fn an_extractions_numbers_start_again_in_each_domain_and_stay_apart() {
    let suite = Suite::new(&[
        (
            "out/detailed-domain-bre/domain-order-entry/features.md",
            "# Features\n## F-001 Place\nA buyer\norders.\n## Notes",
        ),
        ("out/detailed-domain-bre/domain-billing/features.md", "## F-001: Invoice"),
    ]);
    suite.run(&["import", "features", "out"]).exits(0).says("billing.F-001  Invoice").says("2 features");
    assert!(
        suite
            .read(FEATURES)
            .contains("order-entry.F-001, domain: Order entry, title: Place, description: A buyer orders.")
    );
}

#[test]
fn importing_again_keeps_what_the_user_wrote_and_names_a_changed_title() {
    let own = "features:\n- id: a\n  title: Old\n  excluded: gone soon # agreed\n";
    let suite = Suite::new(&[(FEATURES, own), ("a.csv", "id,title\na,New\n012,true")]);
    suite.run(&["import", "features", "a.csv"]).exits(0).says("1 new").says("`a` stays `Old`");
    assert_eq!(suite.read(FEATURES), format!("{own}- {{ id: \"012\", title: \"true\" }}\n"));
}

#[test]
fn a_list_that_could_be_misread_is_refused_with_its_line() {
    for (content, words) in [
        ("id,title\na,One\na,Two", "a.csv:3"),
        ("id,title\n\na,One, and more", "a.csv:3"),
        ("id,title\na,\"One\nb,Two", "never closed"),
        ("id,title,excluded\na,One,yes", "not a reason"),
        ("a,One", "no row names the columns"),
        ("id,title", "lists no features"),
    ] {
        let suite = Suite::new(&[("a.csv", content)]);
        suite.run(&["import", "features", "a.csv"]).exits(2).says(words);
        assert!(!suite.path(FEATURES).exists());
    }
}

#[test]
fn a_domain_of_an_extraction_that_has_no_features_is_named() {
    let suite = Suite::new(&[
        ("rules/domain-books/features.md", "## F-001 List books\n"),
        ("rules/domain-loans/workflows.md", "## W-01 Lend a book\n"),
    ]);
    let run = suite.run(&["import", "features", "rules"]).exits(0).says("books.F-001");
    run.says("domain-loans has no features.md").never_says("domain-books has");
}
