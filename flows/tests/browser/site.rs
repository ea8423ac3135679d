//! A server on loopback that serves one page and notes what it is asked.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect, Response};

#[derive(Clone)]
pub struct Site {
    pub url: String,
    page: String,
    log: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub async fn serve(page: &str) -> Site {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let site = Site { url, page: page.to_owned(), log: Arc::default() };
        let router = Router::new().fallback(answer).with_state(site.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        site
    }

    /// `METHOD /path AUTHORIZATION` for each request that has been dealt with.
    pub fn log(&self) -> Vec<String> {
        self.log.lock().expect("the log").clone()
    }
}

async fn answer(State(site): State<Site>, request: Parts) -> Response {
    let (path, query) = (request.uri.path().to_owned(), request.uri.query().unwrap_or("").to_owned());
    let header =
        |name| request.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("").to_owned();
    let (line, agent) =
        (format!("{} {path} {}", request.method, header("authorization")), header("user-agent"));
    let response =
        match path.as_str() {
            "/favicon.ico" => return StatusCode::NO_CONTENT.into_response(),
            "/poll" => std::future::pending().await,
            "/slow" | "/slower" => {
                tokio::time::sleep(Duration::from_millis(300)).await;
                "done".into_response()
            }
            "/away" => Redirect::to(&query).into_response(),
            "/worker.js" => ([("content-type", "text/javascript")], "").into_response(),
            "/agent" => agent.into_response(),
            "/broken" => (StatusCode::INTERNAL_SERVER_ERROR, "broken").into_response(),
            "/export" => ([("content-disposition", "attachment; filename=tasks.csv")], &b"id\n\xff"[..])
                .into_response(),
            "/inner" => Html("<h1>Inner</h1><button onclick='this.textContent = `Sent`'>Send</button>")
                .into_response(),
            "/popup" => Html("<button onclick='window.close()'>Done</button>").into_response(),
            _ => Html(site.page.clone()).into_response(),
        };
    site.log.lock().expect("the log").push(line.trim().to_owned());
    response
}
