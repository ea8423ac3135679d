//! What the attempts at an operation are compared with.

use crate::drafting::trying::call::Call;

/// What an operation does when it is sent as its test sends it.
#[derive(Clone, Debug, Default)]
pub(super) struct Control {
    pub outcome: String,
    pub digest: u64,
    pub gist: u64,
    pub is_page: bool,
    /// A read that shows its effect, and works without it too.
    pub watcher: Option<Call>,
    /// Further such reads, which may show its side effects.
    pub witnesses: Vec<Call>,
    /// The steps that read the tables which it changes.
    pub tables: Vec<Call>,
    /// A read of the thing that it makes.
    pub viewer: Option<Call>,
    /// The page with its form, if it changes a thing that is there. That shows every field.
    pub editor: Option<Call>,
    /// A read of the thing by somebody with few rights, who may see it as well.
    pub onlooker: Option<Call>,
    /// It works once in a set-up.
    pub is_single: bool,
    /// A repeat gets the reply of a success, whether or not it changes anything.
    pub takes_a_repeat: bool,
    pub needs_new_names: bool,
    pub needs_new_dates: bool,
    /// The clean-up undoes it.
    pub is_contained: bool,
}
