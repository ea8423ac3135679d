//! The web pages and their forms.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Form as Posted, Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use crate::app::App;
use crate::bugs::{Defect, Oversight};
use crate::markup::{self, Form, escape};
use crate::refusal::{Outcome, Refusal};
use crate::sessions::{SessionId, Visitor};
use crate::tasks::{self, Channel, DEFAULT_PRIORITY, Draft, PRIORITIES};
use crate::{accounts, projects};

type Shared = State<Arc<App>>;
type Page = Html<String>;

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(home))
        .route("/login", get(login).post(sign_in))
        .route("/board/{id}", get(board))
        .route("/board/{id}/new", get(new_task).post(save_task))
        .route("/board/{id}/workload", get(workload))
        .route("/tasks/{id}", get(task))
        .route("/tasks/{id}/delete", post(delete_task))
}

async fn login(State(app): Shared, headers: HeaderMap) -> Response {
    let known = app.sessions().of_request(&headers);
    let session = known.unwrap_or_else(|| app.sessions().start(None));
    (session.cookie(&app), login_page(&app, &session, None)).into_response()
}

fn login_page(app: &App, session: &SessionId, complaint: Option<&str>) -> Page {
    let html = markup::of(app.edition);
    let mut content = Vec::from_iter(complaint.map(|text| html.paragraph(text)));
    content.push(html.form(&Form {
        action: "/login",
        csrf: &app.sessions().issue_token(session),
        fields: &[html.input("Name", "name", "text", ""), html.input("Password", "password", "password", "")],
        button: "Sign in",
        confirm: None,
    }));
    Html(html.document("Welcome", &content))
}

#[derive(Deserialize)]
struct LoginForm {
    #[serde(alias = "authenticity_token")]
    csrf: String,
    name: String,
    password: String,
}

async fn sign_in(
    State(app): Shared,
    headers: HeaderMap,
    Posted(form): Posted<LoginForm>,
) -> Outcome<Response> {
    let session = app.sessions().of_request(&headers).ok_or(Refusal::SignedOut)?;
    app.sessions().spend_token(&session, &form.csrf)?;
    let Some(user) = accounts::with_password(&app, &form.name, &form.password)? else {
        let page = login_page(&app, &session, Some("Wrong name or password."));
        return Ok((StatusCode::UNPROCESSABLE_ENTITY, page).into_response());
    };
    let session = app.sessions().start(Some(user));
    Ok((session.cookie(&app), Redirect::to("/")).into_response())
}

async fn home(State(app): Shared, visitor: Visitor) -> Outcome<Page> {
    let html = markup::of(app.edition);
    let boards: Vec<_> = projects::all(&app)?
        .iter()
        .map(|project| html.link(&format!("/board/{}", project.id), &escape(&project.name)))
        .collect();
    let greeting = html.paragraph(&format!("Signed in as {}", escape(&visitor.user.name)));
    Ok(Html(html.document("Projects", &[greeting, html.list(&boards)])))
}

async fn board(State(app): Shared, _: Visitor, Path(id): Path<i64>) -> Outcome<Page> {
    let html = markup::of(app.edition);
    let project = projects::find(&app, id)?;
    let mut cards = Vec::new();
    for task in tasks::in_project(&app, id)? {
        let link = html.link(&format!("/tasks/{}", task.id), &escape(&task.title));
        let owner = escape(&accounts::find(&app, task.owner_id)?.name);
        cards.push(format!("#{} {link} for {owner}, due {}", task.id, task.due));
    }
    let add = html.paragraph(&html.link(&format!("/board/{id}/new"), "New task"));
    let workload = html.paragraph(&html.link(&format!("/board/{id}/workload"), "Workload"));
    Ok(Html(html.document(&escape(&project.name), &[html.filter(), html.list(&cards), add, workload])))
}

/// How many open and closed tasks each owner has. A cell with none stays empty.
async fn workload(State(app): Shared, _: Visitor, Path(id): Path<i64>) -> Outcome<Page> {
    let mut counts = BTreeMap::<String, [usize; 2]>::new();
    for task in tasks::in_project(&app, id)? {
        let is_closed = task.closed.is_some() || app.has(Defect::WrongColumn);
        counts.entry(accounts::find(&app, task.owner_id)?.name).or_default()[usize::from(is_closed)] += 1;
    }
    let cell = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let rows: Vec<_> = counts
        .iter()
        .map(|(owner, [open, closed])| vec![escape(owner), cell(*open), cell(*closed)])
        .collect();
    let html = markup::of(app.edition);
    Ok(Html(html.document("Workload", &[html.table(&["Owner", "Open", "Closed"], &rows)])))
}

async fn new_task(State(app): Shared, visitor: Visitor, Path(project_id): Path<i64>) -> Outcome<Page> {
    let html = markup::of(app.edition);
    let project = projects::find(&app, project_id)?;
    let form = html.form(&Form {
        action: &format!("/board/{}/new", project.id),
        csrf: &app.sessions().issue_token(&visitor.session),
        fields: &[
            html.input("Title", "title", "text", ""),
            html.select("Priority", "priority", &PRIORITIES, DEFAULT_PRIORITY),
            html.input("Due", "due", "date", &tasks::default_due(&app)),
        ],
        button: "Save",
        confirm: None,
    });
    Ok(Html(html.document("New task", &[form])))
}

#[derive(Deserialize)]
struct TaskForm {
    #[serde(alias = "authenticity_token")]
    csrf: String,
    title: String,
    priority: i64,
    due: String,
}

async fn save_task(
    State(app): Shared,
    visitor: Visitor,
    Path(project_id): Path<i64>,
    Posted(form): Posted<TaskForm>,
) -> Outcome<Redirect> {
    app.sessions().spend_token(&visitor.session, &form.csrf)?;
    let due = Some(form.due).filter(|due| !due.is_empty());
    let draft = Draft { project_id, title: form.title, priority: Some(form.priority), due };
    let task = tasks::create(&app, &visitor.user, &draft, Channel::Form)?;
    Ok(Redirect::to(&format!("/tasks/{}", task.id)))
}

async fn task(State(app): Shared, visitor: Visitor, Path(id): Path<i64>) -> Outcome<Page> {
    let html = markup::of(app.edition);
    let task = tasks::find(&app, id)?;
    let project = projects::find(&app, task.project_id)?;
    let board = html.link(&format!("/board/{}", project.id), &escape(&project.name));
    let facts = [
        format!("Owner: {}", escape(&accounts::find(&app, task.owner_id)?.name)),
        format!("Priority: {}", task.priority_name()),
        format!("Created: {}", task.created_for_display()),
        format!("Due: {}", task.due),
    ];
    let delete = html.form(&Form {
        action: &format!("/tasks/{id}/delete"),
        csrf: &app.sessions().issue_token(&visitor.session),
        fields: &[],
        button: "Delete",
        confirm: Some("Delete this task?"),
    });
    let content = [html.paragraph(&format!("Task #{id} in {board}")), html.list(&facts), delete];
    let title = if app.overlooks(Oversight::RawTitle) { task.title } else { escape(&task.title) };
    Ok(Html(html.document(&title, &content)))
}

#[derive(Deserialize)]
struct DeleteForm {
    #[serde(alias = "authenticity_token")]
    csrf: String,
}

async fn delete_task(
    State(app): Shared,
    visitor: Visitor,
    Path(id): Path<i64>,
    Posted(form): Posted<DeleteForm>,
) -> Outcome<Redirect> {
    app.sessions().spend_token(&visitor.session, &form.csrf)?;
    let task = tasks::delete(&app, &visitor.user, id)?;
    Ok(Redirect::to(&format!("/board/{}", task.project_id)))
}
