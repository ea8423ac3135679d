//! What the first release of `yardstick-inventory` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use yardstick_inventory::*;
use yardstick_suite::{Invalid, Location, Suite, SuiteError, Test};

exported! {
    const COVERAGE_FILE: &str;
    const TRAFFIC_FILE: &str;
    const VARIABLE: &str;
    fn generalised(&str, &dyn Fn(&str) -> bool) -> String;
    fn graphql_operations(&str) -> BTreeSet<String>;
    type Requests = BTreeMap<String, BTreeSet<Answer>>;
}

exported! {
    enum Answer { Success, Denied, Invalid, NotFound, Error }
    impl Answer: Clone, Copy, Debug, DeserializeOwned, Eq, Ord, PartialEq, PartialOrd, Send, Serialize, Sync;
    const Answer::ALL: [Answer; 5];
    fn Answer::name(Answer) -> &'static str;
}

exported! {
    struct Coverage {
        sections: Vec<Section>, stale: Vec<String>, untouched_tables: BTreeMap<String, Vec<String>>
    }
    impl Coverage: Clone, Debug, Default, Send, Sync;
    fn Coverage::measure(&Suite, &Inventory, &Traffic) -> Coverage;
    fn Coverage::is_known(&Coverage) -> bool;
}

exported! {
    struct Entry {
        item: Item, standing: Standing, reason: Option<String>, tests: Vec<String>, answers: BTreeSet<Answer>,
        progress: Option<Progress>, is_proven: bool
    }
    impl Entry: Clone, Debug, Send, Sync;
}

exported! {
    struct Exclusion { globs: Vec<String>, groups: Vec<String>, reason: String, at: Location }
    impl Exclusion: Clone, Debug, Send, Sync;
    fn Exclusion::matches(&Exclusion, &Item) -> bool;
}

exported! {
    struct Figures {
        total: usize, covered: usize, partial: usize, excluded: usize, gaps: usize, passing: usize,
        failing: usize, proven: usize
    }
    impl Figures: Clone, Copy, Debug, Default, Eq, PartialEq, Send, Sync;
    fn Figures::tested(&Figures) -> usize;
}

exported! {
    struct Inventory { lists: Vec<List> }
    impl Inventory: Clone, Debug, Default, Send, Sync;
    fn Inventory::load(&Suite) -> Result<Inventory, Invalid>;
    fn Inventory::list(&Inventory, Kind) -> Option<&List>;
}

exported! {
    struct Item {
        id: String, group: String, title: String, description: String, identities: Vec<String>,
        partial: Option<String>, excluded: Option<String>, at: Location
    }
    impl Item: Clone, Debug, Eq, PartialEq, Send, Sync;
    fn Item::new(&str, &str, &str) -> Item;
}

exported! {
    enum Kind { Feature, Operation, Journey }
    impl Kind: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    const Kind::ALL: [Kind; 3];
    fn Kind::noun(Kind) -> &'static str;
    fn Kind::plural(Kind) -> &'static str;
    fn Kind::file(Kind) -> &'static str;
    fn Kind::group_key(Kind) -> &'static str;
}

exported! {
    struct List { kind: Kind, items: Vec<Item>, exclusions: Vec<Exclusion>, spec: Option<SpecSource> }
    impl List: Clone, Debug, Send, Sync;
    fn List::parse(Kind, &str) -> Result<List, Vec<SuiteError>>;
    fn List::excuse(&List, &Item) -> Option<&String>;
}

exported! {
    fields Listing { list: List }
    impl Listing: Debug, Send, Sync;
    fn Listing::open(&Path, Kind) -> Result<Listing, Invalid>;
    fn Listing::merge(&Listing, &[Item], Option<&SpecSource>, bool) -> Result<Merged, Invalid>;
}

exported! {
    struct Merged { text: String, new: Vec<Item>, gone: Vec<Item> }
    impl Merged: Debug, Send, Sync;
}

exported! {
    enum Progress { Passing, Failing, Unknown }
    impl Progress: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    fn Progress::name(Progress) -> &'static str;
}

exported! {
    impl Router: Debug, Send, Sync;
    fn Router::find(&Router, &str) -> Option<usize>;
}

exported! {
    struct Section { kind: Kind, entries: Vec<Entry> }
    impl Section: Clone, Debug, Send, Sync;
    fn Section::figures(&Section) -> Figures;
    fn Section::groups(&Section) -> Vec<(&str, Vec<&Entry>)>;
    fn Section::answered(&Section, Answer) -> usize;
}

exported! {
    enum SpecSource { File(String), Get(String) }
    impl SpecSource: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    enum Standing { Covered, Partial, Excluded, Gap }
    impl Standing: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    fn Standing::name(Standing) -> &'static str;
}

exported! {
    enum TableUse { Changed, Unchanged }
    impl TableUse: Clone, Copy, Debug, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
}

exported! {
    struct TestTraffic { steps: String, requests: Requests, browser: Requests }
    impl TestTraffic: Clone, Debug, Default, DeserializeOwned, Eq, PartialEq, Send, Sync;
    fn TestTraffic::all(&TestTraffic) -> impl Iterator<Item = (&String, &BTreeSet<Answer>)>;
}

exported! {
    struct Traffic {
        tests: BTreeMap<String, TestTraffic>, tables: BTreeMap<String, BTreeMap<String, TableUse>>
    }
    impl Traffic: Clone, Debug, Default, DeserializeOwned, Send, Sync;
    fn Traffic::load(&Suite) -> Result<Traffic, SuiteError>;
    fn Traffic::learn(&mut Traffic, &str, TestTraffic);
    fn Traffic::lacking(&Traffic, &Suite) -> impl Iterator<Item = &Test>;
    fn Traffic::untouched_tables(&Traffic, &Suite) -> BTreeMap<String, Vec<String>>;
    fn Traffic::render(&Traffic) -> String;
}

fn coverage_prove(this: &mut Coverage, is_proven: impl Fn(&str) -> bool) {
    let () = Coverage::prove(this, is_proven);
}

fn coverage_judge(this: &mut Coverage, passed: impl Fn(&str) -> Option<bool>) {
    let () = Coverage::judge(this, passed);
}

fn figures_of<'e>(entries: impl IntoIterator<Item = &'e Entry>) {
    let _: Figures = Figures::of(entries);
}

fn listing_exclude(this: &Listing, outdated: impl Fn(&Exclusion) -> bool, new: &[(String, Vec<&str>)]) {
    let _: Result<String, Invalid> = Listing::exclude(this, outdated, new);
}

fn router_new<'i>(ids: impl Iterator<Item = &'i str>) {
    let _: Router = Router::new(ids);
}
