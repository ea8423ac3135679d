//! An API of orders that pass through states, with lines, limits and a list of several pages.

use std::collections::BTreeMap;

use crate::support::{App, Reply, Request, Suite, Value, json};

const SEED: &str = r#"seed:
  - { post: /orders, json: { title: Stock }, bind: { "order:Stock": $.id } }
  - { post: "/orders/${order:Stock}/lines", json: { label: Nails, amount: 5 }, bind: { "line:Nails": $.id } }
"#;

const PROBES: &str = r#"fragments:
  - name: order
    outputs: ["order:A", "line:A"]
    steps:
      - { post: /orders, json: { title: Tools }, bind: { "order:A": $.id } }
      - { post: "/orders/${order:A}/lines", json: { label: Saw, amount: 2 }, bind: { "line:A": $.id } }
probes:
  - name: edit
    steps:
      - use: order
      - { put: "/orders/${order:A}/lines/${line:A}", json: { label: Axe, amount: 3 } }
      - get: /orders/${order:A}/lines
      - { put: "/orders/${order:A}", json: { title: Gear } }
    finally: [{ delete: "/orders/${order:A}" }]
  - name: ship
    steps: [use: order, { post: "/orders/${order:A}/submit" }, { post: "/orders/${order:A}/ship" }]
    finally: [{ delete: "/orders/${order:A}" }]
  - name: list
    steps: [{ get: "/orders?page=1" }, { get: "/orders?q=Stock" }]
"#;

#[derive(Default)]
struct Shop {
    bug: &'static str,
    last: u32,
    orders: BTreeMap<u32, Value>,
    lines: BTreeMap<u32, Value>,
}

impl Shop {
    fn title(&self, request: &Request, checks_others: bool) -> Option<String> {
        let sent = request.json()["title"].as_str()?.to_owned();
        let title = if self.bug == "keeps spaces" && sent.trim() != "" { &sent } else { sent.trim() };
        let is_taken = checks_others && self.orders.values().any(|order| order["title"] == title);
        let most = if self.bug == "longer titles" { 61 } else { 60 };
        ((1..=most).contains(&title.len()) && !is_taken).then(|| title.to_owned())
    }

    fn line(&self, request: &Request, id: u32, order: u32) -> Option<Value> {
        let (sent, most) = (request.json(), if self.bug == "any amount" { u64::MAX } else { 1_000_000 });
        let amount = sent["amount"].as_u64().filter(|it| *it <= most)?;
        Some(json!({"id": id, "order_id": order, "label": sent["label"].as_str()?, "amount": amount}))
    }

    fn list(&self, request: &Request) -> Option<Value> {
        let case =
            |text: &str| if self.bug == "minds the case" { text.to_owned() } else { text.to_lowercase() };
        let wanted = case(&request.param("q").unwrap_or_default());
        let page: usize = request.param("page").map_or(Some(1), |it| it.parse().ok())?;
        let skipped = page.checked_sub(1)? * if self.bug == "skips a row" { 11 } else { 10 };
        let found = self.orders.values().filter(|it| case(it["title"].as_str().unwrap()).contains(&wanted));
        Some(found.skip(skipped).take(10).cloned().collect())
    }

    fn order(&mut self, request: &Request, id: u32, rest: &[&str]) -> Option<Value> {
        let (state, bug) = (self.orders.get(&id)?["state"].clone(), self.bug);
        let mut lines: Vec<_> = self.lines.values().filter(|it| it["order_id"] == id).cloned().collect();
        let is_open = state == "open" || (bug == "edits what is shipped" && state == "shipped");
        let (field, value) = match (request.method.as_str(), rest) {
            ("DELETE", []) => return self.orders.remove(&id),
            ("PUT", []) if is_open => ("title", self.title(request, bug != "renames to any title")?),
            ("POST", ["submit"]) if is_open && (!lines.is_empty() || bug == "submits nothing") => {
                ("state", "sent".into())
            }
            ("POST", ["ship"]) if state == "sent" => ("state", "shipped".into()),
            ("GET", ["lines"]) => {
                lines.sort_by_key(|it| it["amount"].as_u64().filter(|_| bug != "lines by id"));
                return Some(lines.into());
            }
            ("POST", ["lines"]) if is_open => {
                self.lines.insert(self.last, self.line(request, self.last, id)?);
                return self.lines.get(&self.last).cloned();
            }
            ("PUT", ["lines", line]) if is_open => {
                let (line, ids) =
                    (line.parse().ok()?, lines.iter().map(|it| it["id"].as_u64().unwrap() as u32));
                ids.clone().find(|own| *own == line)?;
                for own in ids.filter(|own| *own == line || bug == "edits every line") {
                    self.lines.insert(own, self.line(request, own, id)?);
                }
                return self.lines.get(&line).cloned();
            }
            _ => return None,
        };
        self.orders.get_mut(&id)?[field] = value.into();
        self.orders.get(&id).cloned()
    }

    fn answer(&mut self, request: &Request) -> Option<Value> {
        self.last += u32::from(request.method == "POST");
        match (request.method.as_str(), &request.path.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", [""]) => Some(json!({})),
            ("GET", ["orders"]) => self.list(request),
            ("POST", ["orders"]) => {
                let order = json!({"id": self.last, "title": self.title(request, true)?, "state": "open"});
                Some(self.orders.entry(self.last).or_insert(order).clone())
            }
            (_, ["orders", id, rest @ ..]) => self.order(request, id.parse().ok()?, rest),
            _ => None,
        }
    }
}

fn shop(last: u32, bug: &'static str) -> App {
    App::with_state(Shop { bug, last, ..Shop::default() }, |shop, request| {
        shop.answer(request).map_or_else(|| Reply::json(json!({"error": "no"})).status(422), Reply::json)
    })
}

#[test]
fn states_limits_siblings_and_second_pages_are_challenged() {
    let written = Suite::new(&[("seed.yaml", SEED), ("probes/orders.yaml", PROBES)]);
    let amplified = written.copy();
    written.record(&shop(1000, "")).exits(0);
    amplified.run(&["amplify", "--disposable", "--base-url", &shop(1000, "").url]).exits(0);
    amplified.record(&shop(1000, "")).exits(0);
    amplified.replay(&shop(7000, "")).exits(0);
    for (bug, step) in [
        ("edits what is shipped", "after POST /orders/{}/ship"),
        ("submits nothing", "POST /orders/{}/submit before POST /orders/{}/lines"),
        ("edits every line", "/lines"),
        ("longer titles", "with title of 61 characters"),
        ("any amount", "with amount far too large"),
        ("keeps spaces", "with title between spaces"),
        ("renames to any title", "PUT /orders/{} with title that another has"),
        ("lines by id", "GET /orders/{}/lines among more rows"),
        ("minds the case", "GET /orders searching for zULU"),
        ("skips a row", "GET /orders on its second page"),
    ] {
        written.replay(&shop(7000, bug)).exits(0);
        let run = amplified.replay(&shop(7000, bug));
        assert!(run.report.to_string().contains(step), "{bug} does not show at `{step}`:\n{}", run.output());
        run.exits(1);
    }
}
