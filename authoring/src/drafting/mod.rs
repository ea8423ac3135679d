//! Drafts a suite from what an app or its traffic shows: discovery, generation, capture and import.

pub mod amplify;
pub mod capture;
pub mod compare;
pub mod convert;
pub mod discover;
pub mod emit;
pub mod exchanges;
pub mod features;
pub mod generate;
pub mod import;
pub mod reach;
mod related;
mod risk;
mod session;
pub mod shadow;
mod trying;
