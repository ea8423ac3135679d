//! Amplifying: turning a suite's happy paths into the tests that a rewrite is most likely to fail.
//!
//! The suite runs once on a disposable legacy app (`survey`), and so do the links and forms that its pages offer
//! (`offers`). That gives a `catalog` of operations. Those that need the same set-up share a `scene`, in which each
//! is challenged (`calibration`, `access`, `values`, `limits`, `trial`, `twice`, `switches`, `sequels`,
//! `dependants`, `variations`). A marked copy of the seed (`world`, `siblings`) is shown to every read (`sweep`,
//! `queries`, `filters`, `paging`). What comes of it is put into tests (`packing`), run again (`verify`), recorded on
//! trial (`rehearsal`) and written (`output`).
//!
//! The same catalog gives `compare` its sequences (`wandering`, `deck`, `guide`, `walk`, `twists`, `submitting`).

mod access;
mod amounts;
mod calibration;
mod callers;
mod cast;
mod catalog;
mod codes;
mod combinations;
mod control;
mod crew;
mod deck;
mod dependants;
mod draft;
mod due_dates;
mod edit;
mod filters;
mod form_fields;
mod full_things;
mod guide;
mod handles;
mod learning;
mod leftovers;
mod limits;
mod marks;
mod odd_values;
mod offers;
mod options;
mod output;
mod own_things;
mod packing;
mod paging;
mod plain_seed;
mod play;
mod queries;
mod quotas;
mod recipe;
mod rehearsal;
mod renaming;
mod restamping;
mod run;
mod scene;
mod scripts;
mod sequels;
mod set;
mod siblings;
mod sign_in;
mod sign_in_logs;
mod spans;
mod subject;
mod submitting;
mod survey;
mod sweep;
mod switches;
mod tables;
mod texts;
mod ticking;
mod tokens;
mod trace;
mod trial;
mod twice;
mod twin;
mod twists;
mod values;
mod variations;
mod verify;
mod walk;
mod wandering;
mod world;

pub use draft::{Concern, Finding};
pub use options::{AmplifyError, AmplifyOptions, Stage};
pub use output::{Amplified, FINDINGS_FILE};
pub use run::amplify;
pub(super) use wandering::Wanderer;
