//! Reading traffic from the files of other tools.

mod document;
mod har;
mod postman;
mod postman_request;
mod postman_script;
mod postman_variables;

pub use document::ImportError;
pub use har::read_har;
pub use postman::read_postman;
