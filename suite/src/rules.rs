//! Reading rules.

use yardstick_golden::{JsonPath, Rule, RuleKind};

use crate::region::parse_region;
use crate::{Node, SuiteError, suggestion};

const PLACES: [&str; 4] = ["path", "header", "line", "region"];
const KINDS: [&str; 7] = ["shape", "unordered", "ignore", "own", "literal", "time", "id"];

pub(crate) fn parse_rules(nodes: &[Node]) -> Result<Vec<Rule>, SuiteError> {
    nodes.iter().map(parse_rule).collect()
}

fn parse_rule(node: &Node) -> Result<Rule, SuiteError> {
    let fields = node.fields("a rule", &[&PLACES[..], &["match", "kind", "reason"]].concat())?;
    let (place, selector) = fields.one_of(&PLACES)?.ok_or_else(|| {
        node.error("a rule needs a `path` or a `header`")
            .help("in a page, it can also select a `line` or a `region`")
    })?;
    let in_headers = place == "header";
    let query = |query: &str| JsonPath::parse(query).map_err(|message| selector.error(message));
    let path = match place {
        "line" => JsonPath::lines(selector.words("the line's text")?),
        "region" => JsonPath::region(parse_region(selector)?),
        "header" => query(&format!("$['{}']", selector.str()?.to_ascii_lowercase()))?,
        _ => query(selector.str()?)?,
    };
    let matching = fields.required("match").map_err(|error| error.help(suggestion("", KINDS)))?;
    let kind = match matching.str()? {
        "shape" => RuleKind::Shape,
        "unordered" => RuleKind::Unordered,
        "ignore" | "ignored" => RuleKind::Ignore,
        "own" => RuleKind::Own,
        "literal" => RuleKind::Literal,
        "time" => RuleKind::Time,
        "id" => RuleKind::Id(fields.required("kind")?.words("the kind")?.to_owned()),
        other => {
            return Err(matching
                .error(format!("a rule cannot match `{other}`"))
                .help(suggestion(other, KINDS)));
        }
    };
    if matches!(place, "line" | "region") && kind != RuleKind::Ignore {
        return Err(matching
            .error(format!("a rule on a `{place}` can only ignore it"))
            .help("write `match: ignore`"));
    }
    if !matches!(kind, RuleKind::Id(_))
        && let Some(node) = fields.get("kind")
    {
        return Err(node.error("`kind` goes only with `match: id`"));
    }
    let reason = fields.required("reason").and_then(|reason| reason.words("the reason"));
    let reason =
        reason.map_err(|error| error.help("say why this value cannot be compared as `record` would"))?;
    Ok(Rule { path, in_headers, kind, reason: reason.to_owned() })
}
