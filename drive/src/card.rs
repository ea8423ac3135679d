//! Cards: all that someone needs to know for one piece of work, in Markdown.

use std::fmt::Write;

use yardstick_history::LastRun;
use yardstick_inventory::{Challenge, Challenges, Coverage, Entry, Kind, Section, Standing};
use yardstick_reports::compact;
use yardstick_reports::terminal::{counted, printable_lines};
use yardstick_suite::{Location, Suite, golden_file, read_text};

use crate::Work;

/// The most bytes of differences on a card.
const DIFFERENCE_BYTES: usize = 5000;
/// The most tests that a card quotes.
const QUOTED_TESTS: usize = 3;
/// The most lines that it quotes of each.
const QUOTED_LINES: usize = 40;

/// The list item that starts at `at`, as its file has it.
fn source(suite: &Suite, at: &Location) -> String {
    let text = read_text(&suite.root.join(&*at.file)).unwrap_or_default();
    let mut lines = text.lines().skip(at.line.saturating_sub(1));
    let first = lines.next().unwrap_or("");
    let indent = |line: &str| line.len() - line.trim_start().len();
    let inner = lines.take_while(|line| line.trim().is_empty() || indent(line) > indent(first));
    let item = [first]
        .into_iter()
        .chain(inner)
        .take(QUOTED_LINES)
        .map(|line| line.get(indent(first)..).unwrap_or(""));
    let secrets = yardstick_runtime::Secrets::of(suite, std::iter::empty());
    secrets.hide(&printable_lines(item.collect::<Vec<_>>().join("\n").trim_end()))
}

/// The card for making `work` pass.
pub fn work_card(suite: &Suite, work: &Work, last: &LastRun) -> String {
    let mut card = format!("# Make this match the legacy app: {}\n\n", work.title);
    let _ = writeln!(
        card,
        "{}",
        format!("It holds back {}. {}", counted(work.reach, "test"), work.description).trim_end()
    );
    let part = work.part_of(last);
    let differences = compact::capped(&compact::causes(&part.groups(), last), "", DIFFERENCE_BYTES);
    let _ = writeln!(card, "\n## What differs\n\n````text\n{differences}````\n\n## What the tests do\n");
    for test in suite.all_tests().filter(|test| work.tests.contains(&test.id)).take(QUOTED_TESTS) {
        let own_step = test.steps.iter().find(|step| Some(step.at.line) == work.seed_line);
        let at = own_step.map_or(&test.at, |step| &step.at);
        let golden = suite.root.join(golden_file(&test.id));
        let _ = writeln!(
            card,
            "From {at}. All that the legacy app answered is in {}.\n\n````yaml\n{}\n````\n",
            golden.display(),
            source(suite, at)
        );
    }
    let _ = writeln!(
        card,
        "## Done when\n\nThe `again` command above passes, and nothing that passed before fails.\n\n\
         Change the rewrite, and never the suite in {}: its tests, goldens and guards say what the legacy app \
         does. If a difference looks intended, leave it and say so; a person can accept it.",
        suite.root.display()
    );
    card
}

/// The card for the next covered operation that no test challenges. A suite that makes no challenge at
/// all gets none, since `amplify` is the way to begin.
pub fn challenge_card(suite: &Suite, coverage: &Coverage) -> Option<String> {
    let challenges = Challenges::of(suite, coverage);
    let section = coverage.sections.iter().find(|it| it.kind == Kind::Operation && !challenges.is_empty())?;
    let covered = section.entries.iter().filter(|entry| entry.standing == Standing::Covered);
    let mut lacking = covered.filter(|entry| challenges.made_of(section.kind, entry).next().is_none());
    let (entry, others) = (lacking.next()?, lacking.count());
    let test = suite.tests.iter().find(|test| entry.tests.contains(&test.id))?;
    let (id, kinds) =
        (&entry.item.id, Challenge::all().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", "));
    Some(format!(
        "# Challenge the operation `{id}`\n\nNo step tries it beyond its happy path. It is one of {} like that.\n\n\
         ## A test to go by\n\nFrom {}:\n\n````yaml\n{}\n````\n\n## Done when\n\n\
         A probe sends it as somebody who should be refused, on another's thing or with odd values, and reads back. \
         `yardstick amplify` writes such probes, unless it names a reason to leave the operation out. A step counts when \
         its name begins with one of {kinds} and the operation, as in `name: \"{}\"`.\n",
        counted(others + 1, "operation"),
        test.at,
        source(suite, &test.at),
        Challenge::Who.step_name(id, "as anonymous"),
    ))
}

/// The card for the next item that no test covers, features first; `None` if there is no gap.
pub fn gap_card(suite: &Suite, coverage: &Coverage) -> Option<String> {
    let (section, entry) = coverage.sections.iter().find_map(|section| {
        Some((section, section.entries.iter().find(|entry| entry.standing == Standing::Gap)?))
    })?;
    Some(entry_card(suite, section, entry))
}

/// The card for making the legacy app's code at `place` run, which has so many `lines` and begins with `source`.
pub fn code_card(suite: &Suite, place: &str, lines: usize, source: Option<&str>) -> String {
    let quoted = source.map(|source| format!("\n## The code\n\n````text\n{}````\n", printable_lines(source)));
    let example = suite.tests.iter().rfind(|test| !test.is_shared()).map(|test| {
        format!(
            "\n## A test to go by\n\nFrom {}:\n\n````yaml\n{}\n````\n",
            test.at,
            self::source(suite, &test.at)
        )
    });
    format!(
        "# Make this code of the legacy app run: {place}\n\nNo test reaches its {}.\n{}{}\n## Done when\n\n\
         A new probe or flow sends what makes it run. It makes its own data, reads its writes back, and cleans up in \
         `finally`. It holds no expected values. Leave the app's code as it is. If no request can reach this, say so.\n",
        counted(lines, "line"),
        quoted.unwrap_or_default(),
        example.unwrap_or_default(),
    )
}

/// The card for covering `entry`, which is a gap.
pub(crate) fn entry_card(suite: &Suite, section: &Section, entry: &Entry) -> String {
    let (item, noun) = (&entry.item, section.kind.noun());
    let mut card = format!(
        "# Cover the {noun} `{}`{}\n\n",
        item.id,
        if item.title.is_empty() { String::new() } else { format!(": {}", item.title) }
    );
    let _ = writeln!(
        card,
        "{}\n",
        format!(
            "It is listed at {}, and is one of {}. {}",
            item.at,
            counted(section.figures().gaps, "gap"),
            item.description
        )
        .trim_end()
    );
    let neighbours =
        section.entries.iter().filter(|other| other.item.group == item.group).flat_map(|other| &other.tests);
    if let Some(test) = neighbours
        .filter_map(|id| suite.tests.iter().find(|test| test.id == *id))
        .next()
        .or(suite.tests.first())
    {
        let _ = writeln!(
            card,
            "## A test to go by\n\nFrom {}:\n\n````yaml\n{}\n````\n",
            test.at,
            source(suite, &test.at)
        );
    }
    let how = match section.kind {
        Kind::Feature => format!("Write a probe or a flow with `covers: [{}]`.", item.id),
        Kind::Operation => "Write a probe that sends it and gets a success.".to_owned(),
        Kind::Journey => "Write a flow that opens the page; `yardstick look` lists its locators.".to_owned(),
    };
    let _ = writeln!(
        card,
        "## Done when\n\n{how} It makes its own data, reads its writes back, and cleans up in `finally`. It holds no \
         expected values.\nThen `yardstick record --only 'ITS ID'` on the legacy app passes, and `yardstick check` no longer \
         names this gap.\n\nIf it truly cannot be tested, give the item an `excluded` reason that a reviewer can check."
    );
    card
}
