//! The JSON API.

use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::accounts::{self, User};
use crate::app::App;
use crate::refusal::Outcome;
use crate::tasks::{self, Channel, Draft, Edit, Task};
use crate::{export, mail, projects};

/// A date that never moves, unlike the others that the app gives.
const TERMS_OF_USE: &str = "2019-04-01";
const DEFAULT_PAGE_SIZE: usize = 20;

type Shared = State<Arc<App>>;

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/me", get(me))
        .route("/api/users", post(create_user))
        .route("/api/projects", get(list_projects).post(create_project))
        .route("/api/projects/{id}/tasks", get(list_tasks))
        .route("/api/projects/{id}/export.csv", get(export_board))
        .route("/api/projects/{id}/archive.zip", get(archive_board))
        .route("/api/projects/{id}/invitations", post(invite))
        .route("/api/projects/{id}/summary", post(mail_summary))
        .route("/api/tasks", post(create_task))
        .route("/api/tasks/{id}", get(show_task).patch(edit_task).delete(delete_task))
        .route("/api/tasks/{id}/close", post(close_task))
        .route("/api/tasks/{id}/snooze", post(snooze_task))
        .route("/api/tasks/{id}/share", post(share_task))
        .route("/api/tasks/{id}/remind", post(remind))
        .route("/shared/{id}", get(show_shared_task))
}

/// The legacy app writes compact JSON. The rewrites sort the keys and indent.
fn answer(app: &App, status: StatusCode, mut body: Value) -> Response {
    let (content_type, text) = if app.edition.is_rewrite() {
        body.sort_all_objects();
        ("application/json", format!("{body:#}\n"))
    } else {
        ("application/json; charset=utf-8", body.to_string())
    };
    (status, [(header::CONTENT_TYPE, content_type)], text).into_response()
}

fn task_json(app: &App, task: &Task) -> Value {
    json!({
        "id": task.id,
        "title": task.title,
        "project_id": task.project_id,
        "owner_id": task.owner_id,
        "priority": task.priority,
        "due": task.due,
        "created": task.created,
        "closed": task.closed,
        "snoozed_until": task.snoozed_until,
        "url": format!("{}/tasks/{}", app.origin, task.id),
    })
}

fn answer_with_task(app: &App, task: &Task) -> Response {
    answer(app, StatusCode::OK, task_json(app, task))
}

async fn me(State(app): Shared, user: User) -> Response {
    let body = json!({ "id": user.id, "name": user.name, "admin": user.is_admin, "terms": TERMS_OF_USE });
    answer(&app, StatusCode::OK, body)
}

#[derive(Deserialize)]
struct NewUser {
    name: String,
    password: String,
}

async fn create_user(State(app): Shared, actor: User, Json(new): Json<NewUser>) -> Outcome<Response> {
    let user = accounts::create(&app, &actor, &new.name, &new.password)?;
    Ok(answer(&app, StatusCode::CREATED, json!({ "id": user.id, "name": user.name, "token": user.token })))
}

async fn list_projects(State(app): Shared, _: User) -> Outcome<Response> {
    Ok(answer(&app, StatusCode::OK, json!(projects::all(&app)?)))
}

#[derive(Deserialize)]
struct NewProject {
    name: String,
}

async fn create_project(State(app): Shared, actor: User, Json(new): Json<NewProject>) -> Outcome<Response> {
    Ok(answer(&app, StatusCode::CREATED, json!(projects::create(&app, &actor, &new.name)?)))
}

#[derive(Deserialize)]
struct Paging {
    page: Option<NonZeroUsize>,
    limit: Option<NonZeroUsize>,
}

async fn list_tasks(
    State(app): Shared,
    _: User,
    Path(project_id): Path<i64>,
    Query(paging): Query<Paging>,
) -> Outcome<Response> {
    let all = tasks::in_project(&app, project_id)?;
    let page = paging.page.map_or(1, NonZeroUsize::get);
    let limit = paging.limit.map_or(DEFAULT_PAGE_SIZE, NonZeroUsize::get);
    let shown = all.chunks(limit).nth(page - 1).unwrap_or_default();

    let mut headers = vec![("x-total-count", all.len().to_string())];
    if page < all.len().div_ceil(limit) {
        let mut query = [format!("limit={limit}"), format!("page={}", page + 1)];
        if app.edition.is_rewrite() {
            query.reverse();
        }
        let next = format!("{}/api/projects/{project_id}/tasks?{}", app.origin, query.join("&"));
        headers.push(("link", format!("<{next}>; rel=\"next\"")));
    }
    let body = shown.iter().map(|task| task_json(&app, task)).collect();
    Ok((AppendHeaders(headers), answer(&app, StatusCode::OK, body)).into_response())
}

async fn export_board(State(app): Shared, _: User, Path(project_id): Path<i64>) -> Outcome<Response> {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"board.csv\""),
    ];
    Ok((headers, export::board(&app, project_id)?).into_response())
}

async fn archive_board(State(app): Shared, _: User, Path(project_id): Path<i64>) -> Outcome<Response> {
    Ok(([(header::CONTENT_TYPE, "application/zip")], export::archive(&app, project_id)?).into_response())
}

async fn create_task(State(app): Shared, actor: User, Json(draft): Json<Draft>) -> Outcome<Response> {
    let task = tasks::create(&app, &actor, &draft, Channel::Api)?;
    let location = [(header::LOCATION, format!("/api/tasks/{}", task.id))];
    Ok((location, answer(&app, StatusCode::CREATED, task_json(&app, &task))).into_response())
}

async fn show_task(State(app): Shared, _: User, Path(id): Path<i64>) -> Outcome<Response> {
    Ok(answer_with_task(&app, &tasks::find(&app, id)?))
}

async fn edit_task(
    State(app): Shared,
    actor: User,
    Path(id): Path<i64>,
    Json(edit): Json<Edit>,
) -> Outcome<Response> {
    Ok(answer_with_task(&app, &tasks::edit(&app, &actor, id, &edit)?))
}

async fn delete_task(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<StatusCode> {
    tasks::delete(&app, &actor, id)?;
    Ok(StatusCode::NO_CONTENT)
}

async fn close_task(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<Response> {
    Ok(answer_with_task(&app, &tasks::close(&app, &actor, id)?))
}

async fn snooze_task(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<Response> {
    Ok(answer_with_task(&app, &tasks::snooze(&app, &actor, id)?))
}

async fn share_task(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<Response> {
    let key = tasks::share(&app, &actor, id)?;
    Ok(answer(&app, StatusCode::CREATED, json!({ "url": format!("{}/shared/{id}?key={key}", app.origin) })))
}

async fn remind(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<StatusCode> {
    mail::remind(&app, &actor, id).map(|()| StatusCode::ACCEPTED)
}

#[derive(Deserialize)]
struct Invitation {
    user_id: i64,
}

async fn invite(
    State(app): Shared,
    actor: User,
    Path(id): Path<i64>,
    Json(invitation): Json<Invitation>,
) -> Outcome<StatusCode> {
    mail::invite(&app, &actor, id, invitation.user_id).map(|()| StatusCode::ACCEPTED)
}

async fn mail_summary(State(app): Shared, actor: User, Path(id): Path<i64>) -> Outcome<StatusCode> {
    mail::summarise(&app, &actor, id).map(|()| StatusCode::ACCEPTED)
}

#[derive(Deserialize)]
struct ShareKey {
    key: String,
}

async fn show_shared_task(
    State(app): Shared,
    Path(id): Path<i64>,
    Query(share): Query<ShareKey>,
) -> Outcome<Response> {
    Ok(answer_with_task(&app, &tasks::find_shared(&app, id, &share.key)?))
}
