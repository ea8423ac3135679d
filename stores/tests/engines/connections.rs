use std::path::Path;

use serde_json::Value;
use yardstick_stores::{Store, StoreError, StoreUrl};

use crate::rows;
use crate::servers::{PASSWORD, Server};

async fn open(url: &str) -> Result<Store, StoreError> {
    Store::open(&StoreUrl::parse(url, Path::new(".")).unwrap()).await
}

pub async fn tls_is_used_and_verified_as_asked(server: &Server) {
    let url = server.url();
    let cipher = if url.starts_with("postgres") {
        "select cipher from pg_stat_ssl where pid = pg_backend_pid()"
    } else {
        "select nullif(variable_value, '') as cipher from information_schema.session_status
         where variable_name = 'SSL_CIPHER'"
    };
    let trusting = format!("sslmode=verify-full&sslrootcert={}", server.certificate().display());
    for (options, encrypted) in [("sslmode=disable", false), ("ssl-mode=REQUIRED", true), (&trusting, true)] {
        let store = &mut open(&format!("{url}?{options}")).await.unwrap();
        assert_eq!(rows(store, cipher, &[]).await[0]["cipher"] != Value::Null, encrypted, "{options}");
    }
    let error = open(&format!("{url}?sslmode=verify-full")).await.unwrap_err();
    assert!(
        matches!(&error, StoreError::Unreachable { reason, .. } if reason.contains("certificate")),
        "{error}"
    );
}

pub async fn a_bad_login_or_a_stopped_server_is_unreachable(server: Server) {
    let mut store = open(&server.url()).await.unwrap();
    let mut errors = vec![
        open(&server.url().replace(PASSWORD, &format!("not-{PASSWORD}"))).await.unwrap_err(),
        open(&format!("{}_missing", server.url())).await.unwrap_err(),
    ];
    drop(server);
    errors.push(store.query("select 1", &[]).await.unwrap_err());
    for error in errors {
        assert!(matches!(error, StoreError::Unreachable { .. }), "{error}");
        assert!(!format!("{error} {error:?} {store:?}").contains(PASSWORD), "{error}");
    }
}
