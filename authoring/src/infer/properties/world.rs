//! Documents whose meaning is known, and instances that spell them out.

use proptest::prelude::*;
use serde_json::{Value, json};
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Origin, Symbol, Symbols};

use crate::infer::palette::Palette;

pub const KINDS: [&str; 3] = ["user", "task", "project"];
/// How many things of each kind the seed binds.
pub const THINGS: usize = 3;
const FORMATS: [&str; 6] = [
    "%s",
    "%s%3f",
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%Y-%m-%dT%H:%M:%S%.6f%:z",
];
const OFFSETS: [i64; 4] = [0, 3600, 900, 2 * 3600];

#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Number,
    Text,
    InProse,
    Padded,
    InUrl,
    AsKey,
}

#[derive(Clone, Debug)]
pub enum Leaf {
    Literal(Value),
    Id { kind: usize, thing: usize, spelling: Spelling },
    Time { offset: i64, format: &'static str },
    Token,
}

#[derive(Clone, Debug)]
pub enum Document {
    Leaf(Leaf),
    List(Vec<Document>),
    Map(Vec<Document>),
}

fn leaf() -> impl Strategy<Value = Leaf> {
    use Spelling::*;
    let literal = prop_oneof![
        (0..5_i64).prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        Just(Value::Null),
        "[a-z ${}%é٣]{0,12}".prop_map(Value::from),
        Just(json!("2019-03-04")),
    ];
    let spelling = prop::sample::select(&[Number, Text, InProse, Padded, InUrl, AsKey][..]);
    prop_oneof![
        4 => literal.prop_map(Leaf::Literal),
        4 => (0..KINDS.len(), 0..THINGS, spelling).prop_map(|(kind, thing, spelling)| Leaf::Id { kind, thing, spelling }),
        2 => (prop::sample::select(&OFFSETS[..]), prop::sample::select(&FORMATS[..])).prop_map(|(offset, format)| Leaf::Time { offset, format }),
        1 => Just(Leaf::Token),
    ]
}

pub fn document() -> impl Strategy<Value = Document> {
    leaf().prop_map(Document::Leaf).prop_recursive(3, 24, 5, |inner| {
        let children = prop::collection::vec(inner, 1..5);
        prop_oneof![children.clone().prop_map(Document::List), children.prop_map(Document::Map)]
    })
}

impl Document {
    pub fn leaves(&mut self) -> Vec<&mut Leaf> {
        match self {
            Document::Leaf(leaf) => vec![leaf],
            Document::List(children) | Document::Map(children) => {
                children.iter_mut().flat_map(Document::leaves).collect()
            }
        }
    }
}

/// One instance: its ids, its address, its clock and its randomness.
#[derive(Clone, Debug)]
pub struct World {
    pub ids: [[i64; THINGS]; KINDS.len()],
    pub origin: Origin,
    pub now: i64,
    pub seed: u64,
    pub palette: Palette,
}

impl World {
    /// Every table counts from 1.
    pub fn fresh(now: i64) -> World {
        World {
            ids: [[1, 2, 3]; 3],
            origin: Origin::new("http", "127.0.0.1", Some(40_001), ""),
            now,
            seed: 1,
            palette: Palette::default(),
        }
    }

    /// Another fresh instance, on another port.
    pub fn second(now: i64, seed: u64) -> World {
        World { origin: Origin::new("http", "127.0.0.1", Some(40_003), ""), seed, ..World::fresh(now) }
    }

    pub fn coloured(now: i64) -> World {
        let bases = [1_100_000, 1_200_000, 1_300_000];
        World {
            ids: bases.map(|base| [base + 1, base + 2, base + 3]),
            origin: Origin::new("http", "127.0.0.1", Some(40_002), ""),
            palette: Palette::new(KINDS.into_iter().zip(bases).map(|(kind, base)| (kind, base, 0))),
            seed: 2,
            now,
        }
    }

    /// Any numbering, any origin and any clock.
    pub fn any() -> impl Strategy<Value = World> {
        let ids = prop_oneof![Just(1..5_i64), Just(1..2_000_000_000_i64)]
            .prop_flat_map(|range| prop::collection::btree_set(range, THINGS));
        let ids = ids.prop_map(Vec::from_iter).prop_shuffle().prop_map(|ids| [ids[0], ids[1], ids[2]]);
        let origin = (
            prop::sample::select(&["localhost", "app.example", "127.0.0.1"][..]),
            prop::option::of(1024..60_000_u16),
            any::<bool>(),
        );
        ([ids.clone(), ids.clone(), ids], origin, clock(), 3..u64::MAX).prop_map(
            |(ids, (host, port, is_prefixed), now, seed)| World {
                origin: Origin::new("https", host, port, if is_prefixed { "/app" } else { "" }),
                palette: Palette::default(),
                ids,
                now,
                seed,
            },
        )
    }

    pub fn symbols(&self) -> Symbols {
        let of_kind = |(kind, ids): (&'static str, [i64; THINGS])| {
            ids.into_iter()
                .enumerate()
                .map(move |(thing, id)| (Symbol::new(&format!("{kind}:{thing}")), id.into()))
        };
        KINDS.into_iter().zip(self.ids).flat_map(of_kind).collect()
    }

    /// The body that spells out `document`.
    pub fn body(&self, document: &Document) -> Value {
        self.render(document, &mut fastrand::Rng::with_seed(self.seed))
    }

    pub fn timeline(&self) -> Timeline {
        let seed = Window { start: self.now - 10_000, end: self.now - 9000 };
        Timeline { seed, now: Window { start: self.now - 100, end: self.now + 100 }, tolerance: 2000 }
    }

    fn render(&self, document: &Document, random: &mut fastrand::Rng) -> Value {
        let leaf = match document {
            Document::List(children) => {
                return children.iter().map(|child| self.render(child, random)).collect();
            }
            Document::Map(children) => {
                return children
                    .iter()
                    .zip(["a", "b", "c", "d"])
                    .map(|(child, key)| (key, self.render(child, random)))
                    .collect();
            }
            Document::Leaf(leaf) => leaf,
        };
        match leaf {
            Leaf::Literal(value) => value.clone(),
            Leaf::Token => format!("{:032x}", random.u128(..)).into(),
            Leaf::Time { offset, format } => {
                let time = jiff::Timestamp::from_millisecond(self.now + offset * 1000)
                    .unwrap()
                    .strftime(format)
                    .to_string();
                time.parse().map_or_else(|_| time.as_str().into(), Value::Number)
            }
            Leaf::Id { kind, thing, spelling } => {
                let (id, kind) = (self.ids[*kind][*thing], KINDS[*kind]);
                let value = match spelling {
                    Spelling::Number => json!(id),
                    Spelling::Text => json!(id.to_string()),
                    Spelling::InProse => json!(format!("see {kind} #{id}, of 12 in all")),
                    Spelling::Padded => json!(format!("{kind}-{id:05}")),
                    Spelling::InUrl => json!(format!(
                        "{}/{kind}s/{id}?page=1",
                        self.origin.get(yardstick_golden::OriginPart::Base)
                    )),
                    Spelling::AsKey => return json!({ format!("{kind}s"): { id.to_string(): "x" } }),
                };
                json!({ format!("{kind}_id"): value })
            }
        }
    }
}

/// A moment between 2023 and 2090, in milliseconds.
pub fn clock() -> impl Strategy<Value = i64> {
    1_700_000_000_000..3_800_000_000_000_i64
}
