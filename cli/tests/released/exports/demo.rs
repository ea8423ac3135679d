//! What the first release of `yardstick-demo` exports.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::PathBuf;
use std::str::FromStr;

use jiff::SignedDuration;
use yardstick_demo::*;

exported! {
    async fn serve(Settings) -> std::io::Result<()>;
    const BUGS: &[Bug];
    const FLOWS: &[(&str, &str)];
    const INVENTORY: &[(&str, &str)];
    const SUITE: &[(&str, &str)];
}

exported! {
    struct Bug { what: &'static str, caught_by: &'static str, needs_browser: bool }
    impl Bug: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    enum Edition { Legacy, Faithful, Buggy }
    impl Edition: Clone, Copy, Debug, Display, Eq, FromStr, Hash, PartialEq, Send, Sync;
}

exported! {
    struct Settings {
        edition: Edition, port: u16, data_dir: PathBuf, clock_offset: SignedDuration, smtp_port: Option<u16>
    }
    impl Settings: Clone, Debug, Send, Sync;
}

exported! {
    impl UnknownEdition: Clone, Debug, Display, Eq, PartialEq, Send, Sync, std::error::Error;
}
