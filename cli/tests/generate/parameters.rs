//! Operations are reached whose specs ask for more than a path and a JSON body.

use crate::support::{App, Reply, Request, Suite, json};

const SPEC: &str = "openapi: 3.0.3
servers: [{ url: 'https://shop.example.invalid/v1' }]
paths:
  /tenant: { get: { parameters: [{ name: X-Tenant, in: header, required: true, schema: { enum: [north] } }] } }
  /styles:
    get:
      parameters:
        - { name: a, in: query, required: true, explode: false, schema: { type: array, example: [1, 2] } }
        - { name: b, in: query, required: true, style: pipeDelimited, schema: { type: array, example: [1, 2] } }
        - { name: c, in: query, required: true, schema: { type: array, example: [1, 2] } }
        - { name: d, in: query, required: true, style: deepObject, schema: { properties: { e: { enum: [f] } } } }
  /report/{year}/{lang}:
    get:
      parameters:
        - { name: year, in: path, required: true, schema: { type: integer, minimum: 2000 } }
        - { name: lang, in: path, required: true, style: label, schema: { type: string, maxLength: 2 } }
  /vendor: { post: { requestBody: { content: { application/vnd.shop+json: { schema: { type: object } } } } } }
  /short:
    post:
      requestBody:
        content:
          application/json:
            schema:
              required: [name, note]
              properties: { name: { type: string, maxLength: 5 }, note: { type: string, minLength: 30 } }
  /deep: { post: { requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/A' } } } } } }
components:
  schemas:
    A: { allOf: [{ $ref: '#/components/schemas/B' }] }
    B: { allOf: [{ allOf: [{ allOf: [{ $ref: '#/components/schemas/C' }] }] }, { $ref: '#/components/schemas/A' }] }
    C: { allOf: [{ required: [size], properties: { size: { enum: [large] } } }] }
";

fn is_right(request: &Request) -> bool {
    let length = |key: &str| request.json()[key].as_str().map_or(0, str::len);
    match request.path.as_str() {
        "/v1/tenant" => request.header("x-tenant") == Some("north"),
        "/v1/styles" => request.query == "a=1%2C2&b=1%7C2&c=1&c=2&d%5Be%5D=f",
        "/v1/vendor" => request.header("content-type") == Some("application/vnd.shop+json"),
        "/v1/short" => (1..=5).contains(&length("name")) && length("note") >= 30,
        "/v1/deep" => request.json()["size"] == "large",
        path => path.strip_prefix("/v1/report/2000/.").is_some_and(|lang| lang.len() == 2),
    }
}

#[test]
fn headers_styles_media_types_lengths_and_deep_schemas_are_as_the_spec_asks_under_its_own_base_path() {
    let app = App::new(|request| Reply::json(json!({})).status(if is_right(request) { 200 } else { 400 }));
    let config = format!("format = 1\ntarget.base_url = '{}/v1'\n", app.url);
    let suite = Suite::new(&[("yardstick.toml", &config), ("spec.yaml", SPEC)]);
    suite.run(&["discover", "api", "spec.yaml"]).exits(0);
    suite.run(&["generate", "--disposable", "--keep-gaps"]).exits(0).says("6 of 6");
    suite.run(&["record"]).exits(0);
    suite.run(&["coverage"]).exits(0).says("6 of 6 covered");
}
