//! The cut-over: the seed runs on the legacy app, and all else on a rewrite that has taken over its data.

use crate::support::*;

/// Keeps its one account in `$DATA_DIR/FILE`. Its arguments are that file's name, and what it hashes a token with.
const SERVER: &str = r#"
const [fs, crypto, [file, hash]] = [require("fs"), require("crypto"), process.argv.slice(2)];
const path = `${process.env.DATA_DIR}/${file}`;
const digest = (token) => crypto.createHash(hash).update(token).digest("hex");
require("http").createServer((request, reply) => {
  const send = (status, body) => reply.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (request.method === "POST") {
    const [id, token] = [1000 + crypto.randomInt(8000), crypto.randomBytes(16).toString("hex")];
    const url = `http://${request.headers.host}/users/${id}`;
    fs.writeFileSync(path, JSON.stringify({ id, url, digest: digest(token) }));
    return send(201, { id, token, url });
  }
  const user = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path)) : {};
  const isKnown = request.url === `/users/${user.id}` && digest(request.headers["x-token"] ?? "") === user.digest;
  isKnown ? send(200, { id: user.id, url: user.url }) : send(401, {});
}).listen(process.env.PORT, "127.0.0.1");
"#;

#[test]
fn old_ids_tokens_and_links_must_work_on_the_rewrite() {
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\ntarget.start = 'node server.cjs old.json sha1'"),
        ("server.cjs", SERVER),
        (
            "seed.yaml",
            "seed: [{ post: /users, bind: { 'user:A': $.id, 'token:A': $.token, 'link:A': $.url } }]",
        ),
        ("probes/a.yaml", &probes(&[("me", "{ get: '${link:A}', headers: { x-token: '${token:A}' } }")])),
    ]);
    suite.run(&["record", "--skip-experiment", "clock"]).exits(0);
    let cut_over = |hash: &str, command: &str| {
        suite.run(&["replay", "--start", &format!("node server.cjs new.json {hash}"), "--cut-over", command])
    };
    let migrate = r#"cp "$LEGACY_DATA_DIR/old.json" "$DATA_DIR/new.json""#;
    cut_over("sha1", migrate).exits(0).says("after a cut-over");

    // With its own seed, a rewrite that hashes in another way passes.
    suite.run(&["replay", "--start", "node server.cjs new.json sha256"]).exits(0);
    let run = cut_over("sha256", migrate).exits(1).says("--cut-over");
    assert_eq!((run.verdict("seed"), run.paths("me")[0]), ("pass", "status"));
    cut_over("sha1", "true").exits(1);
    cut_over("sha1", "echo no such column; exit 3")
        .exits(3)
        .says("the cut-over's command failed")
        .says("no such column");
    cut_over("sha1", "PGPASSWORD=hunter2222 sh -c 'echo as $PGPASSWORD; exit 1'")
        .exits(3)
        .never_says("hunter2222");

    // The seed passes on the legacy app, which says nothing of the rewrite.
    let flags = ["replay", "--start", "node server.cjs new.json sha1", "--cut-over", migrate];
    suite.run(&[&flags[..], &["--only", "seed"]].concat()).exits(3).says("no test is left for the rewrite");
    suite.run(&[&flags[..], &["--ratchet"]].concat()).exits(2);
    suite.run(&["replay", "--cut-over", migrate]).exits(2).says("--start");
}
