//! One module for each command.

pub mod accept;
pub mod amplify;
pub mod capture;
pub mod check;
pub mod compare;
mod convert;
pub mod coverage;
pub mod demo;
mod demo_amplified;
pub mod describe;
pub mod discover;
pub mod doctor;
pub mod drive;
mod drive_compare;
pub mod drive_gaps;
pub mod explain;
pub mod export;
pub mod generate;
pub mod import;
pub mod import_traffic;
pub mod init;
pub mod look;
pub mod merge;
pub mod mutate;
pub mod next;
pub mod record;
pub mod replay;
pub mod review;
pub mod shadow;
pub mod verify;

use yardstick_reports::Exit;

use crate::command_line::Command;
use crate::problem::Problem;

pub async fn dispatch(command: Command) -> Result<Exit, Problem> {
    match command {
        Command::Demo(demo) => demo.run().await,
        Command::Init(init) => init.run(),
        Command::Capture(capture) => capture.run().await,
        Command::Record(record) => record.run().await,
        Command::Replay(replay) => replay.run().await,
        Command::Compare(compare) => compare.run().await,
        Command::Shadow(shadow) => shadow.run().await,
        Command::Merge(merge) => merge.run().await,
        Command::Mutate(mutate) => mutate.run().await,
        Command::Check(check) => check.run(),
        Command::Coverage(coverage) => coverage.run(),
        Command::Discover(discover) => discover.run().await,
        Command::Amplify(amplify) => amplify.run().await,
        Command::Generate(generate) => generate.run().await,
        Command::Import(import) => import.run().await,
        Command::Export(export) => export.run(),
        Command::Review(review) => review.run(),
        Command::Accept(accept) => accept.run(),
        Command::Next(next) => next.run().await,
        Command::Drive(drive) => drive.run().await,
        Command::Verify(verify) => verify.run(),
        Command::Digest(digest) => digest.run(),
        Command::Explain(explain) => explain.run(),
        Command::Look(look) => look.run().await,
        Command::Doctor(doctor) => doctor.run().await,
        Command::Completions(completions) => completions.run(),
        Command::Man(man) => man.run(),
        Command::Schema(schema) => schema.run(),
        Command::DemoApp(app) => app.run().await,
    }
}
