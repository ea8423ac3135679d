use serde_json::{Value, json};

use crate::Database;

pub async fn the_same_rows_give_the_same_values(database: &Database<'_>) {
    database.execute(database.pick(
        r#"create table kinds (id integer primary key, flag boolean, big bigint, price decimal(10, 4), ratio real,
               tiny double, moment datetime, local datetime, day date, clock time, iso text, words blob, raw blob,
               doc json, code char(5), uuid text, name text);
           insert into kinds values (1, 't', 9007199254740993, 12.5, 0.1, 1e-7, '2024-03-01T02:30:00.75+02:00',
               '2024-03-01 00:30:00', '2024-02-29 00:00:00', '09:05:00', '2024-03-01T00:30:00Z', x'68c3a9',
               x'00ff', '{"a": 1}', 'ab   ', '123e4567-e89b-12d3-a456-426614174000', '🦀 ');"#,
        r#"create table kinds (id serial primary key, flag boolean, big bigint, price numeric(10, 4), ratio real,
               tiny float8, moment timestamptz, local timestamp, day date, clock time, iso text, words bytea,
               raw bytea, doc jsonb, code char(5), uuid uuid, name text);
           insert into kinds values (1, true, 9007199254740993, 12.5, 0.1, 1e-7, '2024-03-01 09:30:00.75',
               '2024-03-01 00:30:00.9', '2024-02-29', '09:05:00.5', '2024-03-01T00:30:00Z', '\x68c3a9',
               '\x00ff', '{"a": 1}', 'ab', '123e4567-e89b-12d3-a456-426614174000', '🦀 ');"#,
        r#"create table kinds (id int primary key, flag bit(1), big bigint unsigned, price decimal(10, 4),
               ratio float, tiny double, moment timestamp(3) null, local datetime(6), day date, clock time(1),
               iso text, words blob, raw varbinary(9), doc json, code char(5), uuid char(36), name text);
           insert into kinds values (1, true, 9007199254740993, 12.5, 0.1, 1e-7, '2024-03-01 09:30:00.75',
               '2024-03-01 00:30:00.9', '2024-02-29', '09:05:00.5', '2024-03-01T00:30:00Z', x'68c3a9',
               x'00ff', '{"a": 1}', 'ab', '123e4567-e89b-12d3-a456-426614174000', '🦀 ');"#,
    ));
    database.execute("insert into kinds (id, flag, price) values (2, false, 100)");
    let number = |digits: &str| Value::Number(digits.parse().unwrap());
    let full = json!({
        "id": 1, "flag": 1, "big": 9_007_199_254_740_993_u64, "price": number("12.5"), "ratio": number("0.1"),
        "tiny": number("0.0000001"), "moment": "2024-03-01 00:30:00", "local": "2024-03-01 00:30:00",
        "day": "2024-02-29", "clock": "09:05:00", "iso": "2024-03-01 00:30:00", "words": "hé",
        "raw": { "bytes": 2, "sha256": "06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8" },
        "doc": r#"{"a": 1}"#, "code": "ab", "uuid": "123e4567-e89b-12d3-a456-426614174000", "name": "🦀 ",
    });
    let mut sparse: Value = full.as_object().unwrap().keys().map(|key| (key.clone(), Value::Null)).collect();
    (sparse["id"], sparse["flag"], sparse["price"]) = (json!(2), json!(0), json!(100));
    assert_eq!(database.store().await.table("kinds").await.unwrap().rows, [full, sparse]);
}
