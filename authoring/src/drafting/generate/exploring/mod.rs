//! Drafting tests for an app that has no spec, by using it.
//!
//! Pages and listings give `offers`: requests that a user could make. The explorer opens those that read (`crawling`)
//! and takes those that make a thing (`making`), round after round, which builds a `world`. That becomes the seed. Each
//! other write is tried on a private copy of the things that it needs (`acting`). The drafts then run once more and are
//! recorded on trial (`checking`).

mod accounts;
mod acting;
mod actors;
mod adoption;
mod attempt;
mod chains;
mod checking;
mod choices;
mod contents;
mod copying;
mod crawling;
mod draft;
mod entrance;
mod explorer;
mod filling;
mod forms;
mod furnishing;
mod graphql;
mod input;
mod labels;
mod leads;
mod mail;
mod making;
mod members;
mod moves;
mod nouns;
mod offer;
mod offering;
mod offspring;
mod output;
mod people;
mod procedures;
mod read_back;
mod releasing;
mod run;
mod scripts;
mod selections;
mod sharing;
mod sheets;
mod siblings;
mod ticking;
mod undoing;
mod wizards;
mod world;

pub use run::explore;
