//! The loop that has an agent write tests: for the inventories' gaps, and for code that never ran.

use std::collections::BTreeSet;
use std::time::Instant;

use yardstick_guards::weakenings;
use yardstick_history::Repository;
use yardstick_inventory::{Coverage, Standing, Traffic};
use yardstick_suite::{GOLDEN_DIR, Suite, Test};

use crate::agent::Agent;
use crate::card::entry_card;
use crate::driver::{DriveError, DriveOptions, load, lock};
use crate::journal::Attempt;
use crate::worktree::Worktree;

/// The folders of a suite in which an agent may add to it. All else is the legacy app's to say, or a person's.
const OPEN_FOLDERS: [&str; 4] = ["probes/", "flows/", "fragments/", "files/"];

/// Something that no test reaches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// What commits call it. No other gap has it.
    pub title: String,
    card: String,
    is_code: bool,
}

impl Gap {
    /// Code of the legacy app that never ran.
    pub fn in_code(title: String, card: String) -> Gap {
        Gap { title, card, is_code: true }
    }
}

/// What a drive over gaps needs from the program around it.
pub trait Legacy {
    /// The code that has not run so far, the largest first.
    fn unreached(&self, suite: &Suite) -> Vec<Gap>;
    /// Records the tests with these ids on the legacy app, and tries their mutants. The error says what went wrong.
    fn prove(&mut self, tests: &[String]) -> impl Future<Output = Result<(), String>>;
    /// Whether the code of `gap` ran while the latest tests were proven. If so, all that they ran counts from now on.
    fn has_reached(&mut self, gap: &Gap) -> bool;
    /// Tells the user what is happening.
    fn tell(&mut self, line: &str);
}

/// What a drive over gaps came to.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Filled {
    /// The gaps that were closed, each with its commit.
    pub closed: Vec<(String, String)>,
    /// Those that were given up, each with why the last attempt was set aside.
    pub blocked: Vec<(String, String)>,
    /// How many the time limit left untried.
    pub untried: usize,
}

/// The gaps of the inventories, features first.
fn listed_gaps(options: &DriveOptions) -> Result<(Suite, Vec<Gap>), String> {
    let (suite, inventory) = load(&options.suite)?;
    let coverage =
        Coverage::measure(&suite, &inventory, &Traffic::load(&suite).map_err(|error| error.to_string())?);
    let mut gaps = Vec::new();
    for section in &coverage.sections {
        for entry in section.entries.iter().filter(|entry| entry.standing == Standing::Gap) {
            let title = format!("the {} {}", section.kind.noun(), entry.item.id);
            gaps.push(Gap { title, card: entry_card(&suite, section, entry), is_code: false });
        }
    }
    Ok((suite, gaps))
}

struct Filler<'f, L> {
    options: &'f DriveOptions,
    legacy: &'f mut L,
    tree: Worktree,
    /// The suite's folder from the repository's, with a slash unless they are one.
    folder: String,
    deadline: Instant,
}

impl<L: Legacy> Filler<'_, L> {
    /// Puts back what an agent's own `record` or `mutate` wrote, and names any other change that is not its to make.
    fn confine(&self, attempt: &Attempt) -> Result<Option<String>, DriveError> {
        let git = &self.tree.0;
        for path in [GOLDEN_DIR, "guards/mutation.json", "inventory/traffic.json", "inventory/coverage.md"] {
            let path = format!(":(top){}{path}", self.folder);
            git.run(&["clean", "--quiet", "--force", "-d", "--", &path])?;
            // It fails for a file that the suite did not have.
            let _ = git.run(&["checkout", &attempt.base, "--", &path]);
        }
        let changed =
            git.run(&["diff-tree", "-r", "--name-only", "-z", &attempt.base, &git.tree(None, &[])?])?;
        let is_open = |path: &&str| {
            path.strip_prefix(&self.folder)
                .is_some_and(|it| OPEN_FOLDERS.iter().any(|open| it.starts_with(open)))
        };
        Ok(changed.split('\0').filter(|path| !path.is_empty()).find(|path| !is_open(path)).map(str::to_owned))
    }

    /// The ids of the tests that close `gap`, or why what the agent left does not.
    async fn judge(&mut self, gap: &Gap, before: &Suite, attempt: &Attempt) -> Result<Vec<String>, String> {
        if let Some(path) = self.confine(attempt).map_err(|error| error.to_string())? {
            return Err(format!(
                "It changed {path}, and may only add to the suite's {}.",
                OPEN_FOLDERS.join(", ")
            ));
        }
        let (suite, _) =
            load(&self.options.suite).map_err(|error| format!("The suite is not valid.\n{error}"))?;
        let essence = |test: &Test| {
            (test.digest.clone(), test.covers.iter().map(|it| it.0.clone()).collect::<BTreeSet<_>>())
        };
        let is_new =
            |test: &&Test| !before.tests.iter().any(|old| old.id == test.id && essence(old) == essence(test));
        let tests: Vec<_> = suite.tests.iter().filter(is_new).map(|test| test.id.clone()).collect();
        if tests.is_empty() {
            return Err("It added no test.".to_owned());
        }
        self.legacy.prove(&tests).await?;
        let (suite, gaps) = listed_gaps(self.options)?;
        if let Some(found) = weakenings(&suite, &attempt.base).map_err(|error| error.to_string())?.first() {
            return Err(format!("It weakened the suite: {} ({}).", found.message, found.at));
        }
        let is_closed = if gap.is_code {
            self.legacy.has_reached(gap)
        } else {
            gaps.iter().all(|it| it.title != gap.title)
        };
        if is_closed { Ok(tests) } else { Err(format!("Its tests do not reach {}.", gap.title)) }
    }

    /// Hands `gap` to the agent until an attempt is kept. Gives the commit, or why the last attempt was not kept.
    async fn fill(&mut self, gap: &Gap, suite: &Suite) -> Result<Result<String, String>, DriveError> {
        let agent = Agent {
            command: &self.options.agent,
            folder: &self.options.folder,
            output: suite.output_dir("drive")?,
            secrets: yardstick_runtime::Secrets::of(suite, std::iter::empty()),
        };
        let mut diagnosis = String::new();
        let deadline = self.deadline;
        for number in (1..=self.options.attempts).take_while(|_| Instant::now() < deadline) {
            self.legacy.tell(&format!("attempt {number} at {}", gap.title));
            let earlier = if number > 1 {
                format!("\n## The last attempt\n\nIt was set aside.\n\n````text\n{diagnosis}\n````\n")
            } else {
                String::new()
            };
            let (attempt, limit) = (
                self.tree.begin(&gap.title)?,
                self.options.agent_limit.min(self.deadline.saturating_duration_since(Instant::now())),
            );
            let (log, timed_out) = agent.work(&format!("{}{earlier}", gap.card), limit).await?;
            self.tree.gather(&attempt)?;
            let judged = match timed_out {
                true => Err(format!("The agent ran for more than its limit of {limit:.0?}.")),
                false => self.judge(gap, suite, &attempt).await,
            };
            let problem = match judged {
                Ok(tests) => {
                    return Ok(Ok(self.tree.commit(&format!(
                        "Cover {}\n\n- {}",
                        gap.title,
                        tests.join("\n- ")
                    ))?));
                }
                Err(problem) => problem,
            };
            let branch =
                self.tree.set_aside(&attempt, &format!("Failed attempt at {}\n\n{problem}", gap.title))?;
            let kept = branch.map_or("nothing changed".to_owned(), |branch| format!("set aside on {branch}"));
            self.legacy.tell(&format!(
                "  {kept}: {} The agent's log is {}",
                problem.lines().next().unwrap_or(""),
                log.display()
            ));
            if std::mem::replace(&mut diagnosis, problem) == diagnosis {
                break;
            }
        }
        Ok(Err(diagnosis))
    }
}

/// Hands each gap to the agent. An addition is committed if it weakens nothing, records on the legacy app, kills its
/// mutants and closes its gap.
pub async fn fill_gaps(options: &DriveOptions, legacy: &mut impl Legacy) -> Result<Filled, DriveError> {
    let tree = Worktree(Repository::around(&options.folder)?);
    tree.0.run(&["var", "GIT_AUTHOR_IDENT"])?;
    let _lock = lock(&tree)?;
    let folder =
        tree.0.relative(&options.suite).filter(|_| tree.changes().is_ok_and(|changes| changes.is_empty()));
    let folder = folder.ok_or_else(|| {
        DriveError::Usage("the suite must be in this repository, with no uncommitted changes, which a failed attempt would take away".into())
    })?;
    let folder = if folder.is_empty() { folder } else { folder + "/" };
    let mut filler = Filler { options, legacy, tree, folder, deadline: Instant::now() + options.total_limit };
    let mut filled = Filled::default();
    loop {
        let (suite, mut gaps) = listed_gaps(options).map_err(DriveError::Usage)?;
        gaps.extend(filler.legacy.unreached(&suite));
        gaps.retain(|gap| filled.blocked.iter().all(|(title, _)| *title != gap.title));
        let Some(gap) = gaps.first().filter(|_| Instant::now() < filler.deadline) else {
            return Ok(Filled { untried: gaps.len(), ..filled });
        };
        match filler.fill(gap, &suite).await? {
            Ok(commit) => {
                filler.legacy.tell(&format!("  kept as {commit}"));
                filled.closed.push((gap.title.clone(), commit));
            }
            Err(diagnosis) => filled.blocked.push((gap.title.clone(), diagnosis)),
        }
    }
}
