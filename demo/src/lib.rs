//! A small task board in three editions, and the suite that tells them apart.
//!
//! The editions share their logic. They part in three places: how ids are counted (`database`), how
//! answers are spelled (`api`, `export`, `habits`, `mail`, `markup`), and wherever the code asks for a planted
//! defect (`bugs`). Otherwise this is an ordinary app that knows nothing of the tool that tests it.

mod accounts;
mod activity;
mod api;
mod app;
mod bugs;
mod database;
mod edition;
mod export;
mod habits;
mod mail;
mod markup;
mod pages;
mod projects;
mod refusal;
mod sessions;
mod suite;
mod tasks;

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response_with_state;
use axum::response::Response;
use jiff::SignedDuration;
use tokio::net::TcpListener;

use crate::app::App;
pub use crate::bugs::{BUGS, Bug, OVERSIGHTS};
pub use crate::edition::{Edition, UnknownEdition};
pub use crate::suite::{FLOWS, INVENTORY, SUITE};

/// Which app to serve, and where.
#[derive(Debug, Clone)]
pub struct Settings {
    pub edition: Edition,
    /// A port on 127.0.0.1.
    pub port: u16,
    /// The folder that holds `app.db`. Both are created if they are missing.
    pub data_dir: PathBuf,
    /// Shifts the app's whole clock, its `Date` header included.
    pub clock_offset: SignedDuration,
    /// The port on 127.0.0.1 that takes its mail. With none, it sends none.
    pub smtp_port: Option<u16>,
}

/// Serves the app on 127.0.0.1 until the future is dropped.
///
/// The database is ready before the first request is answered.
///
/// # Errors
///
/// Fails if the port is taken, the database cannot be opened, or the clock offset is out of range.
pub async fn serve(settings: Settings) -> io::Result<()> {
    run(settings, false).await
}

/// As [`serve`], with the [`OVERSIGHTS`] on top of the edition.
///
/// # Errors
///
/// Fails as [`serve`] does.
pub async fn serve_hasty(settings: Settings) -> io::Result<()> {
    run(settings, true).await
}

async fn run(settings: Settings, is_hasty: bool) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).await?;
    let app = Arc::new(App::open(&settings, listener.local_addr()?, is_hasty)?);
    let router = api::routes()
        .merge(pages::routes())
        .layer(map_response_with_state(Arc::clone(&app), habits::add))
        .layer(map_response_with_state(Arc::clone(&app), stamp_date))
        .with_state(app);
    axum::serve(listener, router).await
}

/// Sets `Date` by the app's clock. Left unset, the HTTP server would fill it in by the system's.
async fn stamp_date(State(app): State<Arc<App>>, mut response: Response) -> Response {
    let date = app.now().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    if let Ok(date) = HeaderValue::try_from(date) {
        response.headers_mut().insert(header::DATE, date);
    }
    response
}
