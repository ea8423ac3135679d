//! What can go wrong with a store, sorted by whose fault it is.

use crate::{Limits, StoreUrl};

/// Why a store gave no rows. No variant holds a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The URL itself is not repeated: in one that does not parse, a password cannot be found to hide it.
    #[error(
        "bad store URL: {reason}; write sqlite:PATH, postgres://USER:PASSWORD@HOST/DATABASE or \
         mysql://USER:PASSWORD@HOST/DATABASE"
    )]
    BadUrl {
        /// What is wrong with the URL.
        reason: String,
    },
    /// The database gave no answer, which says nothing about the statement.
    #[error("cannot read {store}: {reason}; check the store's URL and that its database is up")]
    Unreachable {
        /// The store's URL, without its password.
        store: String,
        /// Why there was no answer.
        reason: String,
    },
    /// The statement is not a single read.
    #[error(
        "the statement was refused: {reason}; a store is read-only, so give one query and make changes \
         through the app"
    )]
    Refused {
        /// Why the statement is not a single read.
        reason: String,
    },
    /// The statement is a read that this database cannot answer.
    #[error("the query failed: {reason}; {advice}")]
    Query {
        /// What the database said.
        reason: String,
        /// What to do about it.
        advice: &'static str,
    },
}

impl StoreError {
    pub(crate) fn bad_url(reason: impl Into<String>) -> Self {
        Self::BadUrl { reason: reason.into() }
    }

    pub(crate) fn unreachable(url: &StoreUrl, reason: impl Into<String>) -> Self {
        Self::Unreachable { store: url.to_string(), reason: reason.into() }
    }

    pub(crate) fn busy(url: &StoreUrl, limits: &Limits) -> Self {
        Self::unreachable(url, format!("another connection kept it locked for {:?}", limits.busy))
    }

    pub(crate) fn refused(reason: impl Into<String>) -> Self {
        Self::Refused { reason: reason.into() }
    }

    pub(crate) fn not_a_query() -> Self {
        Self::refused("it is not a query that returns rows")
    }

    pub(crate) fn query(reason: impl Into<String>) -> Self {
        Self::Query { reason: reason.into(), advice: "check it against the database's schema and dialect" }
    }

    pub(crate) fn forbidden(reason: impl Into<String>) -> Self {
        let advice = "read as a user who may select all of its rows; row-level security needs BYPASSRLS";
        Self::Query { reason: reason.into(), advice }
    }

    pub(crate) fn unknown_order() -> Self {
        Self::Query {
            reason: "it searches an index that is sorted by a collation of the app's own".to_owned(),
            advice: "compare with `collate nocase` or `collate binary`, or read the whole `table`",
        }
    }

    pub(crate) fn arguments(reason: String) -> Self {
        Self::Query { reason, advice: "give `args` one string, number, boolean or null for each `?`" }
    }

    pub(crate) fn check_arity(placeholders: usize, args: usize) -> Result<(), Self> {
        if placeholders == args {
            return Ok(());
        }
        Err(Self::arguments(format!("it has {placeholders} placeholder(s) but {args} argument(s)")))
    }

    pub(crate) fn too_slow(limits: &Limits) -> Self {
        Self::Query {
            reason: format!("it ran for more than {:?}", limits.statement),
            advice: "narrow it with WHERE",
        }
    }

    pub(crate) fn too_many_rows(limits: &Limits) -> Self {
        Self::Query {
            reason: format!("it returns more than {} rows", limits.rows),
            advice: "narrow it with WHERE or LIMIT",
        }
    }
}
