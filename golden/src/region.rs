//! Naming a part of a page.

use std::fmt;

/// A part of a page, named by what a rewrite keeps, and not by its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// What has this ARIA role, and this name if one is given.
    Role {
        /// The role, such as `main`.
        role: String,
        /// Its label, caption or first heading.
        name: Option<String>,
    },
    /// The element with this `id`.
    Id(String),
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Region::Role { role, name: None } => write!(f, "region {role}"),
            Region::Role { role, name: Some(name) } => write!(f, "region {role} {name:?}"),
            Region::Id(id) => write!(f, "region with the id {id:?}"),
        }
    }
}

/// What a rule selects in a page, where no JSONPath can.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PagePart {
    /// Each line of text that holds these words.
    Lines(String),
    Region(Region),
}
