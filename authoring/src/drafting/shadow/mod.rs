//! Shadowing: sending real traffic to a rewrite too, and judging its replies by the legacy app's.
//!
//! A `request` comes from the `proxy`, an `access_log` or an `archive`, through a bounded queue. `operations` names it,
//! and says whether it may be sent. Each `side` sends it in its own `sessions`. `judging` compares the replies, and
//! `mirror` asks both apps again until it knows noise from a difference. The `tally` keeps what the report needs.

mod access_log;
mod archive;
mod copy;
mod judging;
mod mirror;
mod operations;
mod options;
mod proxy;
mod recent;
mod request;
mod run;
mod sessions;
mod side;
mod tally;

pub use options::{Event, LeftOut, ShadowError, ShadowOptions, Shadowed, Source};
pub use run::shadow;
