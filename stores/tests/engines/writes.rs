use yardstick_stores::StoreError;

use crate::{Database, rows};

const EVERYWHERE: &[&str] = &[
    "insert into notes (id) values (9)",
    "insert into notes (id) values (9) returning id",
    "update notes set body = 'x'",
    "delete from notes",
    "delete from notes returning id",
    "create table made (id integer)",
    "create table made as select * from notes",
    "create temporary table made (id integer)",
    "alter table notes add made integer",
    "drop table notes",
    "select 1; delete from notes",
    "select 1; commit; delete from notes",
    "begin",
    "commit",
    "-- nothing",
];

const SQLITE: &[&str] = &[
    "with n as (select 1) delete from notes returning id",
    "pragma query_only = off",
    "pragma writable_schema = on",
    "pragma user_version = 7",
    "pragma journal_mode = wal",
    "pragma wal_checkpoint",
    "attach 'FILE' as other",
    "vacuum",
    "vacuum into 'FILE'",
    "analyze",
];

const POSTGRES: &[&str] = &[
    "with gone as (delete from notes returning id) select * from gone",
    "select nextval('counter')",
    "select setval('counter', 50)",
    "select wipe()",
    "select * into made from notes",
    "select * from notes for update",
    "explain analyze delete from notes",
    "explain analyze create table made as select 1",
    "set transaction read write",
    "set default_transaction_read_only = off",
    "select set_config('transaction_read_only', 'off', false), nextval('counter')",
    "select set_config('transaction_read_only', null, false), wipe()",
    "do $$ begin delete from notes; end $$",
    "copy notes to 'FILE'",
    "truncate notes",
];

const MYSQL: &[&str] = &[
    "replace into notes (id) values (1)",
    "select nextval(counter)",
    "select setval(counter, 50)",
    "select wipe()",
    "select * from notes into outfile 'FILE'",
    "select id into dumpfile 'FILE' from notes limit 1",
    "select 1 /*! into outfile 'FILE' */",
    "analyze delete from notes",
    "set session transaction read write",
    "set global max_connections = 11",
    "set statement tx_read_only = 0 for delete from notes returning id",
    "set statement tx_read_only = 0 for drop table notes",
    "execute immediate 'delete from notes'",
    "begin not atomic commit; set tx_read_only = 0; delete from notes; select 1; end",
    "optimize table notes",
    "analyze table notes",
    "set statement tx_read_only = 0 for optimize table notes",
    "truncate notes",
];

pub async fn every_kind_of_write_is_refused(database: &Database<'_>) {
    database.execute(database.pick(
        "",
        "create sequence counter;
         create function wipe() returns int language sql as 'delete from notes; select 1'",
        "delimiter //\ncreate function wipe() returns int begin delete from notes; return 1; end//",
    ));
    let counter = database.pick("pragma user_version", "select * from counter", "select * from counter");
    let file = database.folder.join("written");
    let store = &mut database.store().await;
    let before = (store.table("notes").await, store.schema().await, rows(store, counter, &[]).await);

    // This one runs, since it is a query. The statements that follow show that it did not last.
    let lasting = "select set_config('default_transaction_read_only', 'off', false)";
    rows(store, database.pick("select 1", lasting, "select @writable := 1"), &[]).await;

    let mut allowed = Vec::new();
    for sql in EVERYWHERE.iter().chain(database.pick(SQLITE, POSTGRES, MYSQL)) {
        let result = store.query(&sql.replace("FILE", file.to_str().unwrap()), &[]).await;
        if !matches!(result, Err(StoreError::Refused { .. })) {
            allowed.push((sql, result));
        }
    }
    assert!(allowed.is_empty(), "not refused: {allowed:#?}");
    assert_eq!((store.table("notes").await, store.schema().await, rows(store, counter, &[]).await), before);
    assert!(!file.exists());
}
