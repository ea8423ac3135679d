//! The recipes for measuring an app's code work word for word, with the real tools.

use std::process::Command;

use crate::support::{BINARY, Run, Suite, skip};

/// Follows the section of the docs on `language` for the program `app`, which has one line with `never` that no request
/// runs. `tool` is a command that succeeds where the recipe's tools are installed.
fn follows(language: &str, tool: &str, (file, app): (&str, &str)) {
    let tools =
        format!("/var/tmp/yardstick-c8/node_modules/.bin:/usr/bin:{}", std::env::var("PATH").unwrap());
    if !Command::new("sh").args(["-c", tool]).env("PATH", &tools).output().unwrap().status.success() {
        return skip(&format!("`{tool}` fails; .ci/setup installs what it needs"));
    }
    let page = include_str!("../../../docs/code-coverage.md");
    let section = page.split("\n### ").find(|section| section.starts_with(language)).unwrap();
    let suite = Suite::new(&[(file, app), ("probes/a.yaml", "probes: [{ name: one, steps: [{ get: / }] }]")]);
    let mut script =
        format!("set -e\nPATH='{}':'{tools}'\n", std::path::Path::new(BINARY).parent().unwrap().display());
    for pair in section.split("```").collect::<Vec<_>>().chunks_exact(2) {
        match pair[1].split_once('\n').unwrap() {
            ("sh", commands) => {
                script += &commands
                    .replace("yardstick replay", "yardstick record --skip-experiment repeat,pause,clock")
            }
            (_, content) => suite.write(pair[0].rsplit('`').nth(1).unwrap(), content),
        }
    }
    let run = Run::of(Command::new("sh").args(["-c", &script]).current_dir(suite.root()));
    let line = app.lines().position(|line| line.contains("never")).unwrap() + 1;
    let run = run.exits(0).says("CODE  lines ").never_says("lines 0 of");
    let spans = run.stdout.lines().filter_map(|line| {
        line.split_once(file.rsplit('/').next()?)?.1.strip_prefix(':')?.split(' ').next()?.split_once('-')
    });
    let spans: Vec<(usize, usize)> =
        spans.map(|(first, last)| (first.parse().unwrap(), last.parse().unwrap())).collect();
    assert!(matches!(spans[..], [(first, last)] if (first..=last).contains(&line)), "{run}");
}

#[test]
fn php() {
    let app = "<?php\nif (isset($_GET['drop'])) {\n    echo 'never';\n}\necho 'hello';\n";
    follows("PHP", "php --ri pcov", ("app/index.php", app));
}

#[test]
fn python() {
    let app = "import sys, wsgiref.simple_server as server\ndef drop():\n    return 'never'\ndef app(request, start):\n    \
               start('200 OK', [])\n    return [b'hello']\nserver.make_server('127.0.0.1', int(sys.argv[1]), app).serve_forever()\n";
    follows("Python", "python3 -m coverage --version", ("app/server.py", app));
}

#[test]
fn ruby() {
    let app = "require 'socket'\ndef drop\n  'never'\nend\nserver = TCPServer.new('127.0.0.1', ENV['PORT'])\nloop do\n  \
               client = server.accept\n  nil until client.gets.to_s.strip.empty?\n  \
               client.write(\"HTTP/1.1 200 OK\\r\\nConnection: close\\r\\n\\r\\nhello\")\n  client.close\nend\n";
    follows("Ruby", "ruby --version", ("app/server.rb", app));
}

#[test]
fn node() {
    let app = "function drop() {\n  return 'never';\n}\n\
               require('http').createServer((_, reply) => reply.end('hello')).listen(process.env.PORT, '127.0.0.1');\n";
    follows("Node", "c8 --version", ("app/server.js", app));
}
