use std::collections::BTreeSet;
use std::path::Path;

use yardstick_suite::spec::FileSpec;
use yardstick_suite::{Suite, SuiteFiles, TestBuilder};

const CONFIG: &str = "format = 1\n[identities.ann]\nbearer = 'token'\n";
const PATH: &str = "probes/tasks.yaml";
const PROBES: &str = r#"
fragments:
  - name: new task
    inputs: [title]
    outputs: ["task:new"]
    steps:
      - { post: /tasks, json: { title: "${input:title}", rank: 1.0 }, bind: { "task:new": $.id } }
probes:
  - name: read a task
    steps:
      - { use: new task, with: { title: Launch }, as: ann }
      - { get: "/tasks/${task:new}", query: { page: 2, full: true } }
"#;

fn files_with(probes: &FileSpec) -> SuiteFiles {
    let mut files = SuiteFiles::in_memory(Path::new("no such folder"), CONFIG);
    files.put(PATH, probes);
    files
}

#[test]
fn a_test_has_one_digest_on_disk_in_memory_and_when_built_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("probes")).unwrap();
    std::fs::write(folder.path().join("yardstick.toml"), CONFIG).unwrap();
    std::fs::write(folder.path().join(PATH), PROBES).unwrap();
    let on_disk = Suite::load(folder.path()).unwrap();

    let file = SuiteFiles::on_disk(folder.path()).get(PATH).unwrap();
    let in_memory = files_with(&file).load().unwrap();
    let builder = TestBuilder::new(&on_disk).unwrap();
    let build = |spec| builder.test(PATH, spec, &BTreeSet::new()).unwrap();
    let expanded = builder.expanded(&file.probes[0]).unwrap();

    assert!(expanded.steps[0].request().is_some());
    assert_eq!(build(&expanded).steps[0].definition, on_disk.tests[0].steps[0].definition);
    for test in [&in_memory.tests[0], &build(&file.probes[0])] {
        assert_eq!((&test.id, &test.digest), (&on_disk.tests[0].id, &on_disk.tests[0].digest));
    }
    assert!(SuiteFiles::on_disk(folder.path()).remove(PATH).load().unwrap().tests.is_empty());
}

#[test]
fn a_mistake_in_memory_is_refused_with_its_line() {
    let mut file = FileSpec::parse(PATH, PROBES).unwrap();
    file.probes[0].steps.remove(0);
    let error = files_with(&file).load().unwrap_err().to_string();
    assert!(error.contains("`${task:new}` is not bound"), "{error}");
    assert!(error.contains("|       - get: /tasks/${task:new}"), "{error}");
}
