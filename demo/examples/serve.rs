//! Serves one edition on `$PORT`, in `$DATA_DIR`, for work on the app itself:
//! `cargo run -p yardstick-demo --example serve -- legacy`.

use std::env;
use std::error::Error;

use jiff::SignedDuration;
use yardstick_demo::{Settings, serve};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let settings = Settings {
        edition: env::args().nth(1).ok_or("name an edition: legacy, faithful or buggy")?.parse()?,
        port: env::var("PORT").map_err(|_| "set PORT to a free port")?.parse()?,
        data_dir: env::var_os("DATA_DIR").ok_or("set DATA_DIR to a folder")?.into(),
        clock_offset: SignedDuration::ZERO,
        smtp_port: None,
    };
    Ok(serve(settings).await?)
}
