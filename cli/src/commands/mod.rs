//! One module for each command.

pub mod capture;
pub mod check;
pub mod coverage;
pub mod demo;
pub mod discover;
pub mod doctor;
pub mod explain;
pub mod import;
pub mod import_traffic;
pub mod init;
pub mod look;
pub mod record;
pub mod replay;

use yardstick_reports::Exit;

use crate::arguments::Command;
use crate::problem::Problem;

pub async fn dispatch(command: Command) -> Result<Exit, Problem> {
    match command {
        Command::Demo(demo) => demo.run().await,
        Command::Init(init) => init.run(),
        Command::Capture(capture) => capture.run().await,
        Command::Record(record) => record.run().await,
        Command::Replay(replay) => replay.run().await,
        Command::Check(check) => check.run(),
        Command::Coverage(coverage) => coverage.run(),
        Command::Discover(discover) => discover.run().await,
        Command::Import(import) => import.run(),
        Command::Explain(explain) => explain.run(),
        Command::Look(look) => look.run().await,
        Command::Doctor(doctor) => doctor.run().await,
        Command::DemoApp(app) => app.run().await,
    }
}
