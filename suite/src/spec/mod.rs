//! Steps, tests and files as plain values, which code can build, inspect, compare and change.
//!
//! A spec holds what a suite's file says. It is checked when a [`TestBuilder`](crate::TestBuilder) or
//! [`SuiteFiles`](crate::SuiteFiles) turns it into something that can run, by the code that checks files.
//!
//! ```
//! use yardstick_suite::spec::{ActorSpec, StepSpec, Template};
//!
//! let own = StepSpec::parse("get: /tasks/${task:Mine}")?;
//! let other = own.replace_symbol("task:Mine", &Template::symbol("task:Theirs"));
//! let other = other.acting_as(ActorSpec::named("bob"));
//! assert_eq!(other.to_yaml(), "get: /tasks/${task:Theirs}\nas: bob\n");
//! # Ok::<(), yardstick_suite::SuiteError>(())
//! ```

mod action;
mod browser;
mod edit;
mod file;
mod locator;
mod options;
mod request;
mod step;
mod template;
mod yaml;

pub use action::ActionSpec;
pub use browser::{BrowserSpec, DialogSpec, GestureSpec};
pub use file::{FileSpec, FragmentSpec, TestSpec};
pub use locator::{BySpec, ContainingSpec, LocatorSpec};
pub use options::{ActorSpec, BindSpec, EachSpec, IdentitySpec, PagesSpec, RuleSpec, SourceSpec};
pub use request::{BodySpec, CallSpec, Method, PartSpec, RequestSpec, UploadSpec};
pub use step::StepSpec;
pub use template::{JsonTemplate, Pairs, Template};
pub(crate) use yaml::{MapReader, Yaml};
