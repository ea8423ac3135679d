//! The model of a yardstick suite, its loading and its digests.
//!
//! Loading is strict: [`Suite::load`] gives either a suite that can run, or errors that point at lines.

#![warn(missing_docs)]

mod bind;
mod boundaries;
mod builder;
mod config;
mod contract;
mod error;
mod facts;
mod fields;
mod files;
mod fragment;
mod goldens;
mod identity;
mod layouts;
mod load;
mod mutation;
mod node;
mod paths;
mod reading;
mod recording;
mod region;
mod rules;
mod scope;
mod selection;
mod shard;
pub mod spec;
mod staging;
mod step;
mod step_reader;
mod test;
mod text;
mod toml_source;
mod vocabulary;
mod walk;
mod wiring;
mod yaml_source;
mod yaml_writer;

pub use bind::{Bind, Source};
pub use boundaries::Action;
pub use boundaries::browser::{
    BrowserSettings, BrowserStep, By, Containing, Dialog, Expectation, Gesture, Locator, Nth, Reading,
    STATES, Tab,
};
pub use boundaries::command::{Invocation, Program};
pub use boundaries::files::FilePattern;
pub use boundaries::further::FurtherAction;
pub use boundaries::grpc::{GrpcCall, GrpcSettings};
pub use boundaries::http::{Body, Call, FormPart, Request};
pub use boundaries::queues::{Publication, QueueRead, QueueSettings};
pub use boundaries::sinks::{Channel, Received, SetReply, SinkSettings};
pub use boundaries::stores::Query;
pub use boundaries::streams::{Listening, SocketTurn};
pub use builder::TestBuilder;
pub use config::{Config, StoreSettings, TargetSettings};
pub use error::{Invalid, Location, SuiteError};
pub use facts::Subject;
pub use fields::{Fields, suggestion};
pub use files::SuiteFiles;
pub use goldens::{GOLDEN_DIR, GoldenProblem, golden_file, read_golden};
pub use identity::{Actor, Identity, is_credential_name};
pub use load::{AMPLIFIED_FOLDER, CONFIG_FILE, OUTPUT_DIR, Suite};
pub use mutation::{MutantKind, MutationSettings, Waiver};
pub use node::{Node, NodeKind, parse_duration};
pub use paths::path_problem;
pub use reading::{decode_text, read_optional, read_text};
pub use selection::{Selection, glob_matches};
pub use shard::Shard;
pub use staging::{Staging, takes_own_words};
pub use step::{Each, Pages, Step, Until};
pub use test::{Layer, Test};
pub use text::{Data, DateRef, Piece, Text};
pub use toml_source::parse_toml;
pub use wiring::Wiring;
pub use yaml_source::parse_yaml;
pub use yaml_writer::to_yaml;
