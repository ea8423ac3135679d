//! What the first release of `yardstick-guards` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::ops::AddAssign;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use yardstick_golden::time::Window;
use yardstick_golden::{Golden, Origin};
use yardstick_guards::*;
use yardstick_inventory::{Coverage, Kind, TestTraffic, Traffic};
use yardstick_runtime::{Finding, Report, Review, TestResult, TestRun};
use yardstick_suite::{Invalid, Location, MutantKind, Suite, SuiteError, Test};

exported! {
    const ACCEPTED_FILE: &str;
    const PROOF_FILE: &str;
    const RATCHET_FILE: &str;
    fn false_denials(&Suite, &Traffic) -> Vec<String>;
    fn gaps(&Coverage, &[Kind]) -> Vec<Violation>;
    fn revision(&Path) -> Option<String>;
    fn seal(&str) -> String;
    fn signature(&TestResult) -> String;
    fn steady(&str) -> String;
    fn suite_digest(&Suite) -> String;
    fn unpinned(&Suite, &str) -> Option<Violation>;
    fn weak_tests(&Suite, &[(&Test, &Proof)]) -> Vec<Violation>;
    fn weakenings(&Suite, &str) -> Result<Vec<Violation>, WeakeningError>;
    fn write_whole(&Path, &str) -> std::io::Result<()>;
    type Group = Vec<(&LastTest, &LastDifference)>;
}

exported! {
    struct Acceptance { reason: String, differences: Vec<Pin> }
    impl Acceptance: Clone, Debug, DeserializeOwned, PartialEq, Send, Serialize, Sync;
}

exported! {
    fields Accepted { accepted: Vec<Acceptance> }
    impl Accepted: Clone, Debug, DeserializeOwned, PartialEq, Send, Serialize, Sync;
    fn Accepted::load(&Path) -> Result<Accepted, SuiteError>;
    fn Accepted::pins(&Accepted) -> impl Iterator<Item = &Pin>;
    fn Accepted::add(&mut Accepted, &str, Vec<Pin>, &[Pin]);
    fn Accepted::remove(&mut Accepted, &[Pin]);
    fn Accepted::write(&Accepted, &Path) -> std::io::Result<()>;
}

exported! {
    struct Account {
        literal: usize, symbol: usize, time: usize, random: usize, noise: usize, ambiguous: usize,
        ambiguous_ids: usize, ruled: usize
    }
    impl Account: AddAssign, Clone, Copy, Debug, Default, Eq, PartialEq, Send, Sync;
    fn Account::of(&Golden) -> Account;
    fn Account::total(&Account) -> usize;
}

exported! {
    impl GitError: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct LastDifference {
        step: String, file: String, line: usize, actor: Option<String>, path: String, expected: String,
        actual: String, cause: String, title: String, pin: Option<Pin>
    }
    impl LastDifference: Clone, Debug, DeserializeOwned, Send, Serialize, Sync;
    fn LastDifference::new(&Finding, String, String, Option<Pin>) -> LastDifference;
}

exported! {
    fields LastRun { tests: Vec<LastTest>, stale: Vec<Pin> }
    impl LastRun: Clone, Debug, Default, DeserializeOwned, Send, Serialize, Sync;
    fn LastRun::new(Vec<LastTest>, Vec<Pin>) -> LastRun;
    fn LastRun::load(&Suite) -> Option<LastRun>;
    fn LastRun::save(&LastRun, &Suite) -> std::io::Result<()>;
    fn LastRun::failing(&LastRun) -> impl Iterator<Item = &LastTest>;
    fn LastRun::blocked_by(&LastRun, usize) -> usize;
    fn LastRun::groups(&LastRun) -> Vec<Group>;
}

exported! {
    struct LastTest {
        id: String, verdict: String, signature: String, blocked_at: Option<usize>, notes: Vec<String>,
        differences: Vec<LastDifference>, again: String
    }
    impl LastTest: Clone, Debug, DeserializeOwned, Send, Serialize, Sync;
    fn LastTest::new(&TestResult, Vec<LastDifference>, String) -> LastTest;
    fn LastTest::passed(&LastTest) -> bool;
}

exported! {
    struct Leak { at: Location, kind: LeakKind, place: String, found: String, cure: String }
    impl Leak: Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Send, Sync;
}

exported! {
    impl LeakGuard: Debug, Send, Sync;
    fn LeakGuard::new(&Suite) -> LeakGuard;
    fn LeakGuard::during(LeakGuard, &Origin, &[String], Window) -> LeakGuard;
    fn LeakGuard::inspect(&mut LeakGuard, &Test, &Golden);
    fn LeakGuard::finish(LeakGuard) -> Vec<Leak>;
}

exported! {
    enum LeakKind { Host, RawId, WallClock, Secret, TypedId }
    impl LeakKind: Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Send, Sync;
    fn LeakKind::name(LeakKind) -> &'static str;
}

exported! {
    struct Mutated {
        tests: Vec<MutatedTest>, failed: Vec<TestResult>, warnings: Vec<String>, duration: Duration,
        matching: Duration
    }
    impl Mutated: Clone, Debug, Default, Send, Sync;
    fn Mutated::proofs(&Mutated) -> Vec<(&Test, &Proof)>;
    fn Mutated::unrun(&Mutated) -> impl Iterator<Item = (&Test, &Unrun)>;
    fn Mutated::stale_waivers(&Mutated, &Suite) -> Vec<String>;
}

exported! {
    struct MutatedTest { test: &Test, proof: Proof, unrun: Vec<Unrun>, is_stored: bool }
    impl MutatedTest: Clone, Debug, Send, Sync;
}

exported! {
    impl Pardons: Debug, Send, Sync;
    fn Pardons::new(&Accepted) -> Pardons;
    fn Pardons::apply(&mut Pardons, &Review, &mut TestResult);
    fn Pardons::stale(Pardons, &Suite) -> Vec<Pin>;
}

exported! {
    struct Pin { test: String, step: String, path: String, legacy: Option<Value>, rewrite: Option<Value> }
    impl Pin: Clone, Debug, DeserializeOwned, PartialEq, Send, Serialize, Sync;
    fn Pin::place(&Test, &Finding) -> Option<Pin>;
    fn Pin::is_at(&Pin, &Pin) -> bool;
}

exported! {
    struct Proof { killed: BTreeMap<String, usize>, survivors: Vec<Survivor> }
    impl Proof: Clone, Debug, Default, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
    fn Proof::only(&Proof, &[MutantKind]) -> Proof;
    fn Proof::proves(&Proof, &Test) -> bool;
}

exported! {
    impl Proofs: Debug, Send, Sync;
    fn Proofs::load(&Suite) -> Result<Proofs, SuiteError>;
    fn Proofs::current(&Proofs, &Test) -> Option<&Proof>;
    fn Proofs::save(&Proofs, &[(&Test, Proof)]) -> std::io::Result<()>;
    fn Proofs::mark(&Proofs, &mut Coverage);
    fn Proofs::demanded(&Proofs) -> Vec<Violation>;
}

exported! {
    struct Ratchet { tests: BTreeSet<String> }
    impl Ratchet: Clone, Debug, Default, Eq, PartialEq, Send, Sync;
    fn Ratchet::load(&Path) -> Result<Option<Ratchet>, SuiteError>;
    fn Ratchet::standing(&Ratchet, &Report) -> RatchetStanding;
    fn Ratchet::vanished(&Ratchet, &Suite) -> Vec<Violation>;
    fn Ratchet::add(&Path, &[String]) -> std::io::Result<()>;
}

exported! {
    struct RatchetStanding { held: usize, broken: Vec<String>, newly_green: Vec<String>, is_updated: bool }
    impl RatchetStanding: Clone, Debug, Default, Eq, PartialEq, Send, Sync;
}

exported! {
    struct Repository { root: PathBuf }
    impl Repository: Clone, Debug, Send, Sync;
    fn Repository::around(&Path) -> Result<Repository, GitError>;
    fn Repository::run(&Repository, &[&str]) -> Result<String, GitError>;
    fn Repository::run_with(&Repository, &[&str], Option<&Path>, &[u8]) -> Result<String, GitError>;
    fn Repository::relative(&Repository, &Path) -> Option<String>;
    fn Repository::tree(&Repository, Option<&str>, &[String]) -> Result<String, GitError>;
    fn Repository::export(&Repository, &str, &str, &Path) -> Result<bool, GitError>;
}

exported! {
    struct Rewrite { commit: Option<String>, dirty: bool, tree: String }
    impl Rewrite: Clone, Debug, DeserializeOwned, PartialEq, Send, Serialize, Sync;
    fn Rewrite::at(&Path, &Suite, &[PathBuf]) -> Result<Option<Rewrite>, GitError>;
}

exported! {
    impl RunEvidence: Clone, Debug, DeserializeOwned, Send, Serialize, Sync;
    fn RunEvidence::new(&Suite, String, Option<Rewrite>, &Report, u8) -> RunEvidence;
    fn RunEvidence::selected(RunEvidence, bool) -> RunEvidence;
    fn RunEvidence::write(RunEvidence, &Path, &[PathBuf]) -> std::io::Result<()>;
    fn RunEvidence::verify(&Path, &Suite, &Path, Option<&Ratchet>) -> Result<String, Vec<Violation>>;
}

exported! {
    struct Score { killed: usize, survived: usize, waived: usize }
    impl Score: Clone, Copy, Debug, Default, Eq, PartialEq, Send, Sync;
    fn Score::percent(Score) -> Option<f64>;
}

exported! {
    struct Survivor { kind: MutantKind, step: usize, count: usize, what: String, cure: String }
    impl Survivor: Clone, Debug, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
    fn Survivor::waiver(&Survivor, &Test) -> Option<&str>;
    fn Survivor::at(&Survivor, &Test) -> &Location;
}

exported! {
    impl TrafficReader: Debug, Default, Send, Sync;
    fn TrafficReader::survey(&mut TrafficReader, &TestRun);
    fn TrafficReader::read(&TrafficReader, &Test, &TestRun) -> TestTraffic;
}

exported! {
    struct Unrun { mutant: Survivor, reason: String }
    impl Unrun: Clone, Debug, Send, Sync;
}

exported! {
    struct Violation { guard: &'static str, at: Location, message: String, cure: String }
    impl Violation: Clone, Debug, Eq, From<Leak>, PartialEq, Send, Sync;
    fn Violation::edited(&Golden) -> Option<Violation>;
}

exported! {
    enum WeakeningError {
        Git(String, GitError), NoCommit(String), NoSuite(String), Unreadable(String, Invalid),
        Invalid(Invalid)
    }
    impl WeakeningError: Debug, Display, From<Invalid>, Send, Sync, std::error::Error;
}

exported! {
    impl Witnesses: Debug, Default, Send, Sync;
}

fn mutated_score(this: &Mutated, wanted: impl Fn(MutantKind) -> bool) {
    let _: Score = Mutated::score(this, wanted);
}

fn score_of<'p>(
    proofs: impl IntoIterator<Item = (&'p Test, &'p Proof)>,
    wanted: impl Fn(MutantKind) -> bool,
) {
    let _: Score = Score::of(proofs, wanted);
}

fn witnesses_add<'l>(this: &mut Witnesses, locators: impl IntoIterator<Item = &'l String>) {
    let () = Witnesses::add(this, locators);
}

fn witnesses_lacking<'t>(this: &Witnesses, tests: impl Iterator<Item = &'t Test>) {
    let _: Vec<Violation> = Witnesses::lacking(this, tests);
}
