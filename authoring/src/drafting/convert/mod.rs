//! Turns an old suite of browser tests into flows.
//!
//! A front end, `webdriver` or `cypress`, says what each old test did and read, with a semantic locator for each
//! element. The rest is shared: `assembly` makes a flow of that, `trial` tries it on a fresh instance, and `mapping`
//! says which check carries each read.

mod addresses;
mod assembly;
mod conversion;
mod credentials;
mod cypress;
mod locators;
mod logins;
mod mapping;
mod old_test;
mod trial;
mod typing;
mod webdriver;

pub use conversion::{Conversion, Delivery, OldSuite};
pub use cypress::CypressSpecs;
pub use mapping::{Leftover, Mapping, Tally};
pub use webdriver::{Tap, TapOptions, relay};
