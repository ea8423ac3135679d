//! Read-only access to SQLite, PostgreSQL and MySQL, with values that compare across engines.
