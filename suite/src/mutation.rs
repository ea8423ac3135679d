//! What a suite asks of its mutants, and which survivors it waives.

use crate::{Node, SuiteError};

/// The ways in which `mutate` breaks a test's world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MutantKind {
    /// A changed observation, held against the golden.
    Response,
    /// A write that is answered and not sent.
    Drop,
    /// A browser's action that is left out.
    Skip,
    /// A browser's action whose request does not reach the app.
    Swallow,
    /// A check whose matches are hidden.
    Hide,
}

impl MutantKind {
    /// Every kind.
    pub const ALL: [MutantKind; 5] =
        [MutantKind::Response, MutantKind::Drop, MutantKind::Skip, MutantKind::Swallow, MutantKind::Hide];

    /// The word by which suites and reports name it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The kind with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<MutantKind> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Whether it needs the target.
    pub fn is_live(self) -> bool {
        self != MutantKind::Response
    }
}

/// Why mutants of one step may survive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiver {
    /// `None` for every live kind.
    pub kind: Option<MutantKind>,
    /// Why no step can notice the mutant.
    pub reason: String,
}

impl Waiver {
    /// Whether it applies to mutants of `kind`.
    pub fn covers(&self, kind: MutantKind) -> bool {
        self.kind.map_or(kind.is_live(), |own| own == kind)
    }

    /// Reads a reason, or a mapping from kinds to reasons.
    pub(crate) fn parse_all(node: &Node) -> Result<Vec<Waiver>, SuiteError> {
        let waiver = |kind, node: &Node| match node.words("the reason")? {
            "true" | "false" | "yes" => {
                Err(node.error("a waiver needs a reason").help("say why no step can notice this mutant"))
            }
            reason => Ok(Waiver { kind, reason: reason.to_owned() }),
        };
        if !node.is_map() {
            return Ok(vec![waiver(None, node)?]);
        }
        node.fields("`waive`", &MutantKind::ALL.map(MutantKind::name))?;
        node.entries()?.iter().map(|(kind, reason)| waiver(MutantKind::named(kind.key()), reason)).collect()
    }
}

/// `[mutation]` in `yardstick.toml`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MutationSettings {
    /// `check` and a whole replay fail unless every test has current results, with no survivor that counts.
    pub required: bool,
    /// The least percentage of mutants that must be killed.
    pub min_score: Option<f64>,
}

impl MutationSettings {
    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields = node.fields("`[mutation]`", &["required", "min_score"])?;
        let percentage = |node: &Node| match node.key().trim_end_matches(['%', ' ']).parse::<f64>() {
            Ok(score) if score > 0.0 && score < 1.0 => Err(node
                .error("this score is a percentage")
                .help(format!("write {}", (score * 1e4).round() / 100.0))),
            Ok(score) if (0.0..=100.0).contains(&score) => Ok(score),
            _ => Err(node.expected("a percentage, such as 99")),
        };
        Ok(MutationSettings {
            required: fields.flag("required")?,
            min_score: fields.optional("min_score", percentage)?,
        })
    }
}
