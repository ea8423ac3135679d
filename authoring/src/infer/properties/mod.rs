//! The two promises, as seeded properties: no false alarm, and no false pass.

mod constants;
mod meanings;
mod randoms;
mod rig;
mod soup;
mod world;
