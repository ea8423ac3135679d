//! Why a value is not frozen as it was.

use strum::{EnumString, IntoStaticStr};

/// What a hole rests on. A golden of format 2 keeps it beside the hole; one of format 1 has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// It is the value that a step bound.
    Bound,
    /// It came from the run itself: something that the suite sent, or the target's address.
    Sent,
    /// It moved into a table's range when ids were coloured.
    Coloured,
    /// It changed between passes, or when its test ran again.
    #[strum(serialize = "seen to vary")]
    Varied,
    /// It follows the target's clock.
    Clock,
    /// A rule says so.
    Rule,
    /// No experiment could tell.
    Guessed,
    /// It never changed. It is a secret, so its digest stands for it.
    Constant,
}

impl Basis {
    /// How a golden spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
