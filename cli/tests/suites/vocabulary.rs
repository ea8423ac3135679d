//! `[vocabulary]`: the words of another language do what the English ones do.

use crate::support::*;

fn with_vocabulary(suite: &Suite, table: &str) {
    suite.write("yardstick.toml", format!("format = 1\n\n[vocabulary]\n{table}\n"));
}

#[test]
fn a_word_for_deleting_keeps_the_crawler_off_a_link() {
    let deletions_with = |table| {
        let app = App::new(|_| Reply::html("<a href=/tarefas>Tarefas</a> <a href=/apagar>Apagar</a>"));
        let suite = Suite::new(&[]);
        with_vocabulary(&suite, table);
        suite.run(&["discover", "journeys", "--base-url", &app.url]).exits(0).says("/tarefas");
        app.requests_to("/apagar").len()
    };
    assert_eq!([deletions_with(""), deletions_with("delete = ['Apagar']")], [1, 0]);
}

#[test]
fn a_word_for_a_password_hides_its_value_in_reports() {
    const VALUE: &str = "cavalo-bateria-grampo";
    let replay_with = |table| {
        let suite = Suite::new(&[]);
        with_vocabulary(&suite, table);
        compare_in(&suite, &[("conta", Reply::json(json!({})), Reply::json(json!({"senha": VALUE})))])
            .exits(1)
    };
    replay_with("").says(VALUE);
    replay_with("password = ['senha']").never_says(VALUE).says("hidden");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (table, says) in [
        ("secrets = ['senha']", "`secret`"),
        ("secret = 'senha'", "a list"),
        ("read = ['ler tudo']", "`ler tudo` is not one word"),
        ("secret = ['']", "is not one word"),
    ] {
        let suite = Suite::new(&[]);
        with_vocabulary(&suite, table);
        suite.run(&["check"]).exits(2).says("yardstick.toml:4").says(says);
    }
}

#[test]
fn a_new_word_changes_the_digest_that_a_replay_is_pinned_to() {
    let suite = Suite::new(&[]);
    let digest_with = |table| {
        with_vocabulary(&suite, table);
        suite.run(&["digest"]).exits(0).stdout
    };
    assert_ne!(digest_with("read = ['ler']"), digest_with("read = ['ler', 'apagar']"));
}
