use serde_json::json;
use yardstick_suite::spec::{JsonTemplate, Method, StepSpec, Template};

fn step(yaml: &str) -> StepSpec {
    StepSpec::parse(yaml).expect("a step")
}

#[test]
fn a_symbol_is_replaced_everywhere_but_in_literal_text() {
    let own = step("put: /a/${task:A}\njson: { id: '${task:A}', note: '$${task:A}' }");
    let other = own.replace_symbol("task:A", &Template::number(99));
    assert_eq!(other, step("put: /a/99\njson: { id: 99, note: '$${task:A}' }"));
}

#[test]
fn a_field_is_set_or_removed_in_any_body_that_has_fields() {
    for start in
        ["post: /a\njson", "post: /a\nform", "post: /a\nmultipart", "rpc: a\nparams", "submit: Save\nform"]
    {
        let own = step(&format!("{start}: {{ a: 1, b: 2 }}"));
        let changed = own.clone().with_field("a", JsonTemplate::literal(&json!("${x}")));
        assert_eq!(changed.unwrap().to_yaml(), format!("{start}: {{ a: \"$${{x}}\", b: 2 }}\n"));
        assert_eq!(own.clone().without_field("a"), Some(step(&format!("{start}: {{ b: 2 }}"))));
        assert_eq!(own.without_field("c"), None);
    }
}

#[test]
fn only_a_plain_request_takes_another_method() {
    assert_eq!(step("get: /a").with_method(Method::Delete), Some(step("delete: /a")));
    assert_eq!(step("rpc: a").with_method(Method::Delete), None);
}
