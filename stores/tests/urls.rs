//! Store URLs.

use std::path::Path;
use std::time::Duration;

use yardstick_stores::{Engine, Limits, Store, StoreError, StoreUrl};

fn parse(url: &str) -> Result<StoreUrl, StoreError> {
    StoreUrl::parse(url, Path::new("/suite"))
}

#[test]
fn sqlite_paths_are_taken_from_the_base_folder_unless_absolute() {
    for (url, file) in [
        ("sqlite:app.db", "/suite/app.db"),
        ("sqlite://data/app.db", "/suite/data/app.db"),
        ("sqlite:/data/50% a#b.db", "/data/50% a#b.db"),
        ("sqlite:///data/app.db", "/data/app.db"),
    ] {
        assert_eq!(parse(url).unwrap().file(), Some(Path::new(file)));
    }
}

#[test]
fn a_password_is_decoded_and_never_shown() {
    for (url, engine, shown) in [
        ("postgres://me:s%40cret@localhost:1/app", Engine::Postgres, "postgres://me@localhost:1/app"),
        ("postgresql://me@localhost/app?password=s%40cret", Engine::Postgres, "postgres://me@localhost/app"),
        ("postgres:///app?host=/tmp/db&password=s%40cret", Engine::Postgres, "postgres:///app"),
        ("mysql://me:s@cret@localhost/app", Engine::Mysql, "mysql://me@localhost/app"),
        ("mariadb://me:s%40cret@[::1]/app", Engine::Mysql, "mysql://me@[::1]/app"),
    ] {
        let url = parse(url).unwrap();
        assert_eq!((url.engine(), url.password().as_deref()), (engine, Some("s@cret")));
        assert_eq!(format!("{url} {url:?}"), format!("{shown} StoreUrl({shown})"));
    }
}

#[test]
fn a_bad_url_is_rejected_without_repeating_its_password() {
    for url in [
        "",
        "app.db",
        "sqlite:",
        "sqlite::memory:",
        "me:secret@localhost/app",
        "oracle://me:secret@localhost/app",
        "postgres:me:secret@localhost",
        "postgres:///app",
        "postgres://me:12/secret@localhost/app",
        "postgres://me:#secret@localhost/app",
        "postgres://me:secret@localhost:port/app",
        "postgres://me:secret@localhost/app?sslmode=maybe",
        "postgres://me:secret@localhost/app?pasword=secret",
        "mysql://me:secret@localhost",
        "mysql://me:secret@localhost/app?pasword=secret",
    ] {
        let error = parse(url).unwrap_err();
        assert!(matches!(error, StoreError::BadUrl { .. }), "{url}");
        assert!(!format!("{error} {error:?}").contains("secret"), "{error}");
    }
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up_on() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let limits = Limits { connect: Duration::from_millis(100), ..Limits::default() };
    for scheme in ["postgres", "mysql"] {
        let url = parse(&format!("{scheme}://me@{}/app", silent.local_addr().unwrap())).unwrap();
        let error = Store::open_with(&url, limits).await.unwrap_err();
        assert!(error.to_string().contains("no answer within 100ms"), "{error}");
    }
}
