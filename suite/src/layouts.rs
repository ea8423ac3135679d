//! Where a suite's layouts are stored, and the test that has their differences.

use std::path::Path;

use yardstick_golden::{Golden, Layout};

use crate::goldens::read_stored;
use crate::{GOLDEN_DIR, GoldenProblem, Layer, Location, Step, Suite, Test, golden_file};

/// Puts the layouts that the steps of `golden` refer to back into them.
pub(crate) fn make_whole(root: &Path, golden: &mut Golden) -> Result<(), GoldenProblem> {
    let mut layouts: Vec<Layout> = Vec::new();
    for step in &mut golden.steps {
        let Some(name) = Layout::named_by(&step.pattern).map(str::to_owned) else { continue };
        let id = Layout::id_of(&name);
        let broken = |problem: &str| {
            let error = Location::file(&golden_file(&id))
                .error(format!("this layout {problem}, and `{}` needs it", golden.test));
            GoldenProblem::Unreadable(
                error.help("restore it from version control, or record the whole suite again"),
            )
        };
        if layouts.iter().all(|layout| layout.name() != name) {
            let stored = match read_stored(root, &id).0 {
                Err(GoldenProblem::Missing) => Err(broken("is missing")),
                stored => stored,
            }?;
            golden.edited |= stored.edited;
            layouts.extend(Layout::from_golden(&stored));
        }
        let layout =
            layouts.iter().find(|layout| layout.name() == name).ok_or_else(|| broken("is damaged"))?;
        if !layout.put_back_into(&mut step.pattern) {
            return Err(broken("is from another recording"));
        }
    }
    Ok(())
}

impl Step {
    /// The name of the layout that its pages have. One identity sees another in the browser than in requests.
    pub fn layout_name(&self) -> String {
        let name = &self.actor.name;
        if self.browser().is_some() { format!("{name} in the browser") } else { name.clone() }
    }
}

impl Suite {
    /// The files of its layouts, as paths from the suite's folder.
    pub fn layout_files(&self) -> Vec<String> {
        Suite::files(&self.root, &format!("{GOLDEN_DIR}/{}", Layout::TEST), &["json"]).unwrap_or_default()
    }

    /// Its layouts. One that cannot be read is left out here, and reported for each golden that needs it.
    pub fn layouts(&self) -> Vec<Layout> {
        let read = |file: &String| {
            Layout::from_golden(&Golden::parse(&crate::read_text(&self.root.join(file)).ok()?).ok()?)
        };
        self.layout_files().iter().filter_map(read).collect()
    }

    /// The tests whose pages have a layout, and so decide the verdict of the test `layout`.
    pub fn tests_with_a_layout(&self) -> impl Iterator<Item = &Test> {
        let refers =
            |golden: Golden| golden.steps.iter().any(|step| Layout::named_by(&step.pattern).is_some());
        self.all_tests().filter(move |test| read_stored(&self.root, &test.id).0.is_ok_and(refers))
    }

    /// The test that has the differences in the layouts. It never runs: its one step stands for whichever page
    /// showed a difference. `None` if the suite has no step that could show a page.
    pub fn layout_test(&self) -> Option<Test> {
        let page = self.all_tests().flat_map(Test::frozen_steps).find(|step| step.has_actor())?;
        let step = Step { label: Layout::TEST.to_owned(), ..page.clone() };
        let at = Location::file(&format!("{GOLDEN_DIR}/{}", Layout::TEST));
        Some(Test::new(Layout::TEST, Layer::Probe, &at, vec![step], vec![]))
    }
}
