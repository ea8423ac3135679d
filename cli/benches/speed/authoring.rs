//! How the commands that write a suite grow with the size of the app.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Form, Path, State};
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};

use crate::rig::Rig;

/// The titles of the things by their kind and id, and the last id.
type Things = Arc<Mutex<(BTreeMap<(String, u64), String>, u64)>>;
type Fields = Form<BTreeMap<String, String>>;

fn page(heading: &str, content: &str) -> Html<String> {
    Html(format!("<title>{heading}</title><a href=/>Home</a><h1>{heading}</h1>{content}"))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

fn title_form(action: &str, title: &str, button: &str) -> String {
    format!(
        "<form method=post action={action}><label>Title <input name=title required value=\"{}\"></label>\
         <button>{button}</button></form>",
        escaped(title)
    )
}

fn title(Form(mut fields): Fields) -> Result<String, StatusCode> {
    fields.remove("title").filter(|it| (1..=80).contains(&it.len())).ok_or(StatusCode::UNPROCESSABLE_ENTITY)
}

async fn list(State(things): State<Things>, Path(kind): Path<String>) -> Html<String> {
    let things = things.lock().unwrap();
    let own = things.0.iter().filter(|((own, _), _)| *own == kind);
    let rows: String =
        own.map(|((_, id), title)| format!("<li><a href=/{kind}/{id}>{}</a>", escaped(title))).collect();
    page(&kind, &format!("<ul>{rows}</ul>{}", title_form(&format!("/{kind}"), "", "Create")))
}

async fn add(
    State(things): State<Things>,
    Path(kind): Path<String>,
    fields: Fields,
) -> Result<Redirect, StatusCode> {
    let (title, (titles, last)) = (title(fields)?, &mut *things.lock().unwrap());
    *last += 1;
    titles.insert((kind.clone(), *last), title);
    Ok(Redirect::to(&format!("/{kind}/{last}")))
}

async fn show(
    State(things): State<Things>,
    Path(key): Path<(String, u64)>,
) -> Result<Html<String>, StatusCode> {
    let title = things.lock().unwrap().0.get(&key).cloned().ok_or(StatusCode::NOT_FOUND)?;
    let path = format!("/{}/{}", key.0, key.1);
    let removal = format!("<form method=post action={path}/delete><button>Delete</button></form>");
    Ok(page(&escaped(&title), &(title_form(&path, &title, "Save") + &removal)))
}

async fn edit(
    State(things): State<Things>,
    Path(key): Path<(String, u64)>,
    fields: Fields,
) -> Result<Redirect, StatusCode> {
    *things.lock().unwrap().0.get_mut(&key).ok_or(StatusCode::NOT_FOUND)? = title(fields)?;
    Ok(Redirect::to(&format!("/{}/{}", key.0, key.1)))
}

async fn remove(
    State(things): State<Things>,
    Path(key): Path<(String, u64)>,
) -> Result<Redirect, StatusCode> {
    things.lock().unwrap().0.remove(&key).ok_or(StatusCode::NOT_FOUND)?;
    Ok(Redirect::to(&format!("/{}", key.0)))
}

/// Serves pages and forms for so many `kinds` of thing until the benchmark ends, and gives their address.
fn serve(kinds: usize) -> String {
    let letter = |letters: &str, number: usize| letters.as_bytes()[number % letters.len()] as char;
    let kind = |number| format!("{}{}mbles", letter("bcdfghjklm", number), letter("aeiou", number / 10));
    let links: String = (0..kinds).map(kind).map(|kind| format!("<li><a href=/{kind}>{kind}</a>")).collect();
    let reset = async |State(things): State<Things>| *things.lock().unwrap() = Default::default();
    let app = axum::Router::new()
        .route("/", get(page("Home", &links)))
        .route("/reset", post(reset))
        .route("/{kind}", get(list).post(add))
        .route("/{kind}/{id}", get(show).post(edit))
        .route("/{kind}/{id}/delete", post(remove))
        .with_state(Things::default());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || runtime.block_on(axum::serve(listener, app).into_future()));
    url
}

pub fn growth() {
    for kinds in [4, 40] {
        let (mut rig, rewrite) = (Rig::new(), serve(kinds));
        rig.url = serve(kinds);
        let reset = ["--reset", "curl -s -X POST $YARDSTICK_BASE_URL/reset"];
        let show = |verb: &str, (seconds, megabytes)| {
            println!("  {kinds:2} kinds of thing  {verb:9} {seconds:6.1} s {megabytes:5.0} MB");
        };
        show("generate", rig.cost("generate", &reset));
        let sequences = (10 * kinds).to_string();
        let other =
            ["--legacy-url", &rewrite, "--legacy-reset", reset[1], "--seed", "1", "--sequences", &sequences];
        show("compare", rig.cost("compare", &[&reset[..], &other].concat()));
        show("amplify", rig.cost("amplify", &reset));
        show("record", rig.cost("record", &reset));
        show("replay", rig.cost("replay", &reset));
        let suite = yardstick_suite::Suite::load(rig.root()).unwrap();
        let steps: usize = suite.tests.iter().map(|test| test.steps.len()).sum();
        println!("  {kinds:2} kinds of thing  {} tests of {steps} steps", suite.tests.len());
    }
}
