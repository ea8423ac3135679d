//! How each engine is asked for its structure. The answers have one shape, so one reader serves all.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::format::Format;
use crate::rows::Grid;
use crate::{Column, Engine, Family, Schema};

pub(crate) struct Catalog {
    /// Table, column, type name, nullable.
    pub columns: &'static str,
    /// Table, index, is primary, column (null for an expression), place in the index, and whether the index holds
    /// this column whole and is in force.
    keys: &'static str,
    /// The columns of the primary key of a table in any schema. The arguments are the table and the schema.
    pub primary_key_in_schema: &'static str,
    /// The tables that a query can name only with their schema, as `schema.table`.
    pub off_path: Option<&'static str>,
    /// Table, column, the table referred to.
    pub references: &'static str,
}

const SQLITE: Catalog = Catalog {
    columns: "
        select t.name, c.name, c.type, not c.\"notnull\" and c.pk = 0
        from pragma_table_list t, pragma_table_xinfo(t.name) c
        where t.type = 'table' and substr(t.name, 1, 7) <> 'sqlite_'",
    keys: "
        select t.name as tbl, '' as idx, 1 as is_primary, c.name as col, c.pk as place, 1 as is_whole
        from pragma_table_list t, pragma_table_xinfo(t.name) c
        where t.type = 'table' and c.pk > 0
        union all
        select t.name, i.name, 0, c.name, c.seqno, 1
        from pragma_table_list t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
        where t.type = 'table' and i.\"unique\" and not i.partial and i.origin <> 'pk'",
    primary_key_in_schema: "select name from pragma_table_info(?, ?) where pk > 0 order by pk",
    off_path: None,
    references: "
        select t.name, f.\"from\", coalesce(target.name, f.\"table\")
        from sqlite_schema t, pragma_foreign_key_list(t.name) f
        left join sqlite_schema target on target.type = 'table' and target.name = f.\"table\" collate nocase
        where t.type = 'table'
        order by 3",
};

const POSTGRES: Catalog = Catalog {
    columns: "
        select t.relname, a.attname,
               case y.typcategory when 'E' then 'enum' when 'S' then 'text' when 'A' then 'array'
                    else format_type(coalesce(nullif(y.typbasetype, 0), y.oid), null) end,
               not (a.attnotnull or y.typnotnull)
        from pg_class t
        join pg_attribute a on a.attrelid = t.oid and a.attnum > 0 and not a.attisdropped
        join pg_type y on y.oid = a.atttypid
        where t.relkind in ('r', 'p') and not t.relispartition and pg_table_is_visible(t.oid)
          and t.relnamespace <> 'pg_catalog'::regnamespace",
    keys: "
        select t.relname as tbl, i.indexrelid::text as idx, i.indisprimary as is_primary,
               a.attname as col, k.place, i.indisvalid as is_whole
        from pg_index i
        join pg_class t on t.oid = i.indrelid
        cross join unnest(i.indkey::int2[]) with ordinality k (attnum, place)
        left join pg_attribute a on a.attrelid = t.oid and a.attnum = k.attnum
        where i.indisunique and i.indpred is null and k.place <= i.indnkeyatts
          and pg_table_is_visible(t.oid) and t.relnamespace <> 'pg_catalog'::regnamespace",
    primary_key_in_schema: "
        select a.attname
        from pg_index i
        join pg_class t on t.oid = i.indrelid
        join pg_namespace n on n.oid = t.relnamespace
        join pg_attribute a on a.attrelid = t.oid and a.attnum = any (i.indkey)
        where i.indisprimary and t.relname = ? and n.nspname = ?
        order by array_position(i.indkey::int2[], a.attnum)",
    off_path: Some(
        "
        select n.nspname || '.' || t.relname
        from pg_class t
        join pg_namespace n on n.oid = t.relnamespace
        where t.relkind in ('r', 'p') and not t.relispartition and not pg_table_is_visible(t.oid)
          and n.nspname !~ '^pg_' and n.nspname <> 'information_schema' and not exists (
              select from pg_depend where classid = 'pg_class'::regclass and objid = t.oid and deptype = 'e')
        order by 1",
    ),
    references: "
        select t.relname, a.attname, target.relname
        from pg_constraint f
        join pg_class t on t.oid = f.conrelid
        join pg_class target on target.oid = f.confrelid
        join pg_attribute a on a.attrelid = t.oid and a.attnum = any (f.conkey)
        where f.contype = 'f' and f.conparentid = 0 and pg_table_is_visible(t.oid)
        order by 3",
};

const MYSQL: Catalog = Catalog {
    columns: "
        select table_name, column_name, data_type, is_nullable = 'YES'
        from information_schema.columns
        where table_schema = database() and table_name in (
            select table_name from information_schema.tables
            where table_schema = database() and table_type in ('BASE TABLE', 'SYSTEM VERSIONED'))",
    keys: "
        select table_name as tbl, index_name as idx, index_name = 'PRIMARY' as is_primary,
               column_name as col, seq_in_index as place, sub_part is null as is_whole
        from information_schema.statistics
        where table_schema = database() and non_unique = 0",
    primary_key_in_schema: "
        select column_name from information_schema.statistics
        where index_name = 'PRIMARY' and table_name = ? and table_schema = ?
        order by seq_in_index",
    off_path: None,
    references: "
        select table_name, column_name, referenced_table_name
        from information_schema.key_column_usage
        where table_schema = database() and referenced_table_name is not null
        order by 3",
};

impl Catalog {
    pub fn of(engine: Engine) -> &'static Self {
        match engine {
            Engine::Sqlite => &SQLITE,
            Engine::Postgres => &POSTGRES,
            Engine::Mysql => &MYSQL,
        }
    }

    pub fn keys(&self, format: Format) -> String {
        let column = match format {
            Format::First => "col",
            Format::Current => "case when is_primary or is_whole then col end",
        };
        format!("select tbl, idx, is_primary, {column} from ({}) k order by place", self.keys)
    }

    /// The columns of the primary key of the table given as the argument.
    pub fn primary_key(&self) -> String {
        format!("select col from ({}) k where tbl = ? and is_primary order by place", self.keys)
    }
}

pub(crate) fn assemble(columns: &Grid, keys: &Grid, references: &Grid) -> Schema {
    let mut schema = Schema::default();
    for row in &columns.rows {
        if let [Value::String(table), Value::String(name), type_name, nullable] = row.as_slice() {
            let family = Family::of(type_name.as_str().unwrap_or_default());
            let column = Column { family, nullable: *nullable == 1, references: None };
            schema.tables.entry(table.clone()).or_default().columns.insert(name.clone(), column);
        }
    }
    for row in &references.rows {
        if let [Value::String(table), Value::String(name), Value::String(target)] = row.as_slice()
            && let Some(column) = schema.tables.get_mut(table).and_then(|table| table.columns.get_mut(name))
        {
            column.references.get_or_insert_with(|| target.clone());
        }
    }
    add_keys(&mut schema, keys);
    schema
}

fn add_keys(schema: &mut Schema, keys: &Grid) {
    let mut indexes: BTreeMap<_, Vec<Option<String>>> = BTreeMap::new();
    for row in &keys.rows {
        if let [Value::String(table), Value::String(index), primary, column] = row.as_slice() {
            indexes
                .entry((table, index, *primary == 1))
                .or_default()
                .push(column.as_str().map(str::to_owned));
        }
    }
    for ((table, _, primary), columns) in indexes {
        // An index on an expression or on a part of a column has no spelling that engines share.
        let Some(mut columns) = columns.into_iter().collect::<Option<Vec<_>>>() else { continue };
        let Some(table) = schema.tables.get_mut(table) else { continue };
        if primary {
            table.primary_key = columns;
        } else {
            columns.sort();
            table.unique.push(columns);
        }
    }
    for table in schema.tables.values_mut() {
        let mut key = table.primary_key.clone();
        key.sort();
        table.unique.retain(|columns| *columns != key);
        table.unique.sort();
        table.unique.dedup();
    }
}
