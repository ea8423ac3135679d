//! Steps that read a database: `sql` and `table`.

use std::path::Path;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Subject, Traits};
use crate::spec::ActionSpec;
use crate::step_reader::StepReader;
use crate::{Action, Data, Fields, Node, Step, SuiteError, Text, suggestion};

pub(crate) const SQL: StepKind = StepKind {
    verbs: &["sql"],
    read: read_sql,
    read_spec: |verb, map| {
        Ok(ActionSpec::Sql { text: map.get(verb)?, args: map.get("args")?, store: map.get("store")? })
    },
};

pub(crate) const TABLE: StepKind = StepKind {
    verbs: &["table"],
    read: read_tables,
    read_spec: |verb, map| Ok(ActionSpec::Table { tables: map.get(verb)?, store: map.get("store")? }),
};

/// A read of a store.
#[derive(Clone, Debug)]
pub enum Query {
    /// A query that the suite spells out.
    Sql {
        /// The query, with a `?` for each argument.
        text: String,
        /// The arguments.
        args: Vec<Data>,
    },
    /// Every row of the table with this name.
    Table(String),
}

fn read_sql(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields_of_repeatable(&["args", "store"])?;
    let sql = fields.required("sql")?;
    let text = sql.words("the query")?.to_owned();
    if text.contains("${") {
        return Err(sql
            .error("a query cannot hold a symbol")
            .help("write `?` in its place, and give the symbol in `args`"));
    }
    let args = fields.get("args").map_or(&[][..], Node::one_or_many);
    let args = args.iter().map(Data::parse).collect::<Result<_, _>>()?;
    let label = format!("sql {text}");
    let action =
        Action::Query { store: store_name(fields, &reader.stores)?, query: Query::Sql { text, args } };
    Ok(vec![reader.step(fields, action, label, source.actor)?])
}

/// A `table` step may name several tables, and stands for one step for each.
fn read_tables(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields(&["store", "name", "rules", "waive", "as"])?;
    let read = |table: &Node| {
        let name = table.words("the table's name")?;
        let action = Action::Query {
            store: store_name(fields, &reader.stores)?,
            query: Query::Table(name.to_owned()),
        };
        Ok(Step {
            at: table.at.clone(),
            ..reader.step(fields, action, format!("table {name}"), source.actor)?
        })
    };
    fields.required("table")?.one_or_many().iter().map(read).collect()
}

/// Which of `stores` a step reads.
fn store_name(fields: Fields, stores: &[&str]) -> Result<String, SuiteError> {
    match (fields.get("store"), stores) {
        (None, [only]) => Ok((*only).to_owned()),
        (_, []) => Err(fields
            .node
            .error("this step reads a database, and the suite has none")
            .help("add `[stores.main]` with a `url` to yardstick.toml")),
        (None, _) => Err(fields
            .node
            .error("there are several stores")
            .help(format!("add `store`, and {}", suggestion("", stores.iter().copied())))),
        (Some(node), _) if stores.contains(&node.str()?) => Ok(node.str()?.to_owned()),
        (Some(node), _) => Err(node
            .error(format!("yardstick.toml has no store `{}`", node.str()?))
            .help(suggestion(node.str()?, stores.iter().copied()))),
    }
}

impl Query {
    fn args(&self) -> &[Data] {
        match self {
            Query::Sql { args, .. } => args,
            Query::Table(_) => &[],
        }
    }
}

impl Facts for Query {
    fn traits(&self) -> Traits {
        Traits { is_frozen: true, is_check: true, only_looks: true, login: None, sink: None }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        true
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let table = match self {
            Query::Table(table) => table,
            Query::Sql { text, .. } => {
                text.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case("from")).nth(1)?
            }
        };
        Some(Subject::Collection(table))
    }

    fn texts(&self) -> Vec<&Text> {
        self.args().iter().flat_map(Data::texts).collect()
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        self.args().iter().flat_map(Data::named_values).collect()
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }
}

impl Step {
    /// The store's name and the query, if it reads a store.
    pub fn query(&self) -> Option<(&str, &Query)> {
        if let Action::Query { store, query } = &self.action { Some((store, query)) } else { None }
    }
}
