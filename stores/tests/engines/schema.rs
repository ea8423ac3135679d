use serde_json::json;
use yardstick_stores::Schema;

use crate::Database;

pub async fn equivalent_tables_have_one_schema(database: &Database<'_>) {
    let [key, time, binary, json] = database.pick(
        ["integer primary key autoincrement", "datetime", "blob", "text"],
        ["serial primary key", "timestamptz", "bytea", "jsonb"],
        ["int auto_increment primary key", "datetime", "longblob", "json"],
    );
    database.execute(&format!(
        r#"create table "user" (id {key}, email varchar(80) not null unique, admin boolean, seen {time},
               photo {binary}, settings {json}, balance decimal(8, 2));
           create table member (team bigint, who integer, a integer, b integer, primary key (who, team),
               unique (b, a), foreign key (who) references "user" (id));
           create unique index again on member (a, b);
           create index plain on member (b);
           create view everyone as select * from "user";"#
    ));
    let unshared = "create unique index lowered on \"user\" (admin, lower(email));
                    create unique index partial on member (a) where b = 1";
    database.execute(database.pick(unshared, unshared, "create sequence counter"));

    let column = |family: &str, nullable: bool| json!({ "type": family, "nullable": nullable });
    let expected = json!({ "tables": {
        "member": {
            "columns": {
                "a": column("integer", true), "b": column("integer", true), "team": column("integer", false),
                "who": { "type": "integer", "nullable": false, "references": "user" },
            },
            "primary_key": ["who", "team"],
            "unique": [["a", "b"]],
        },
        "user": {
            "columns": {
                "admin": column("integer", true), "balance": column("decimal", true),
                "email": column("text", false), "id": column("integer", false), "photo": column("binary", true),
                "seen": column("time", true), "settings": column("text", true),
            },
            "primary_key": ["id"],
            "unique": [["email"]],
        },
    }});
    let schema = database.store().await.schema().await.unwrap();
    assert_eq!(serde_json::to_string(&schema).unwrap(), expected.to_string());
    assert_eq!(serde_json::from_value::<Schema>(expected).unwrap(), schema);
}
