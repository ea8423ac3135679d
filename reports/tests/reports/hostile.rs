use pulldown_cmark::{Event, Options, Parser, Tag};
use yardstick_reports::{ReportKind, markdown, terminal};

use crate::{HOSTILE, outcome};

#[test]
fn junit_stays_well_formed_and_keeps_the_text() {
    let xml = ReportKind::Junit.render(&outcome(2, HOSTILE));
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures: Vec<_> = document.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert_eq!(failures.len(), 2);
    assert!(failures[0].text().unwrap().contains("</script><h1>forged</h1>"));
}

#[test]
fn markdown_has_the_same_structure_whatever_the_text() {
    let structure = |text: &str| {
        let outcome = outcome(2, text);
        let both = ReportKind::Markdown.render(&outcome) + "\n" + &markdown::coverage(&outcome.coverage);
        let markup = Parser::new_ext(&both, Options::all()).filter(|event| !matches!(event, Event::Text(_)));
        markup.map(|event| format!("{event:?}")).collect::<Vec<_>>()
    };
    assert!(structure("plain").contains(&format!("{:?}", Event::Start(Tag::TableRow))));
    assert_eq!(structure(HOSTILE), structure("plain"));
}

#[test]
fn markdown_fits_a_pull_requests_comment() {
    let text = ReportKind::Markdown.render(&outcome(5000, "plain"));
    assert!(text.len() < 65_536 && text.contains("more, which the HTML and JSON reports have"));
}

#[test]
fn the_terminal_gets_no_control_characters() {
    console::set_colors_enabled(false);
    let text = terminal::outcome(&outcome(50, HOSTILE));
    assert!(!text.contains(['\u{1b}', '\0', '\u{202e}']) && !text.contains("\n# forged"), "{text}");
}
