//! Handing one card to a fresh process of the agent.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use yardstick_runtime::{Process, Secrets};
use yardstick_suite::read_text;

/// The most bytes of notes that a card carries; the latest are kept.
const NOTES: usize = 3000;

#[derive(Debug)]
pub(crate) struct Agent<'a> {
    pub command: &'a str,
    /// Where it runs.
    pub folder: &'a Path,
    /// Where its cards, notes and logs are kept.
    pub output: PathBuf,
    /// What must not stay in those.
    pub secrets: Secrets,
}

/// Takes the secrets out of files when it is dropped, which Ctrl-C does too.
struct Scrubbing<'s>(&'s Secrets, [&'s Path; 2]);

impl Drop for Scrubbing<'_> {
    fn drop(&mut self) {
        self.1.iter().for_each(|file| self.0.scrub(file));
    }
}

impl Agent<'_> {
    /// Gives it `card` on standard input, and waits. Gives its log, and whether it ran out of time.
    pub async fn work(&self, card: &str, limit: Duration) -> std::io::Result<(PathBuf, bool)> {
        std::fs::create_dir_all(&self.output)?;
        let (card_file, notes_file) = (self.output.join("card.md"), self.output.join("notes.md"));
        let notes = self.secrets.hide(&read_text(&notes_file).unwrap_or_default());
        let notes = &notes[notes.ceil_char_boundary(notes.len().saturating_sub(NOTES))..];
        let advice =
            format!("Add a line to {} for anything that the next attempt should know.", notes_file.display());
        std::fs::write(
            &card_file,
            format!(
                "{card}\n## Notes from earlier work\n\n{}\n\n{advice}\n",
                if notes.is_empty() { "None yet." } else { notes.trim_end() }
            ),
        )?;
        let log = (1..)
            .map(|number| self.output.join(format!("agent-{number}.log")))
            .find(|log| !log.exists())
            .unwrap_or_default();
        let environment =
            [("YARDSTICK_CARD", card_file.as_os_str()), ("YARDSTICK_NOTES", notes_file.as_os_str())];
        let command = format!("exec <\"$YARDSTICK_CARD\"\n{}", self.command);
        // It is dropped after the process, so the log is whole by then.
        let scrubbed_log = log.clone();
        let _scrubbing = Scrubbing(&self.secrets, [&scrubbed_log, &notes_file]);
        let (mut process, began) =
            (Process::start(&command, self.folder, &environment, log.clone())?, Instant::now());
        while process.exit_status().is_none() {
            if began.elapsed() >= limit {
                return Ok((log, true));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok((log, false))
    }
}
