//! Pages of which one counts the seconds since a job was made, and another has a new word each time.

use rusqlite::Connection;

use crate::pages::{WITH_A_STORE, form, run_on, texts};
use crate::support::{Reply, Request, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists jobs (id integer primary key autoincrement, name, made real, code);
    delete from jobs; delete from sqlite_sequence;";

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let of_job =
        |what: &str, id: &str| texts(db, &format!("select {what} from jobs where id = ?"), &[id]).pop();
    let body = match (request.method.as_str(), &parts[..]) {
        ("GET", [""]) => form("/jobs", "<input name=name>", "Add a job"),
        ("POST", ["jobs"]) => {
            let letters = ["char(97 + abs(random() % 26))"; 8].join(" || ");
            let insert =
                format!("insert into jobs values (null, ?, unixepoch('subsec'), {letters}) returning id");
            let id = texts(db, &insert, &[&request.field("name")?]).pop()?;
            return Some(Reply::redirect(&format!("/jobs/{id}")));
        }
        ("GET", ["jobs", id]) => {
            let links = ["report", "code"].map(|page| format!("<p><a href=/jobs/{id}/{page}>{page}</a>"));
            format!("<h1>{}</h1>{}", of_job("name", id)?, links.concat())
        }
        // As if the clock always ticked just after a job is made, and then not for two seconds.
        ("GET", ["jobs", id, "report"]) => {
            format!("<p>Spent: {}", of_job("max(1, cast(unixepoch('subsec') - made as integer))", id)?)
        }
        ("GET", ["jobs", id, "code"]) => format!("<p>Code: {}", of_job("code", id)?),
        _ => return None,
    };
    Some(Reply::html(body))
}

#[test]
fn a_page_that_counts_seconds_is_left_out_and_one_with_a_random_word_is_not() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_STORE)]);
    run_on(&suite, &["generate"], SCHEMA, answer).exits(0);
    let tests = suite.read("seed.yaml") + &suite.files("probes").into_values().collect::<String>();
    assert!(tests.contains("/code") && !tests.contains("/report"), "{tests}");
    let gaps = suite.read("inventory/generated.yaml");
    assert!(gaps.matches("it counts seconds").count() == 1 && gaps.contains("GET /jobs/{}/report"), "{gaps}");
}
