//! Old browser suites become flows, and flows become Playwright tests.
#![allow(clippy::unwrap_used)]

#[path = "../../../stores/tests/support/servers.rs"]
mod servers;
#[path = "../support/mod.rs"]
mod support;

mod cypress;
mod export;
mod gitea;
mod rig;
mod webdriver;
