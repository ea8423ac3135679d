//! What real frameworks print as their routes can be covered, to the last operation.

use std::process::Command;

use crate::requests::{agreeable, covered};
use crate::support::{Run, Suite, skip};

const RAILS: &str = r#"
require "rails"
require "action_controller/railtie"
require "action_dispatch/routing/inspector"
module Blog; class Engine < Rails::Engine; isolate_namespace Blog; end; end
class Shop < Rails::Application
  config.eager_load = false
  config.logger = Logger.new(nil)
  config.secret_key_base = "none"
end
Shop.initialize!
Blog::Engine.routes.draw { root "articles#index"; resources :articles, only: :show }
Shop.routes.draw do
  resources(:posts, only: [:index, :destroy]) { get :search, on: :collection }
  get "posts/:id", to: "posts#show"
  match "ping", to: "health#ping", via: :all
  mount Blog::Engine, at: "/blog"
  mount proc { [200, {}, []] }, at: "/rack"
end
forms = ActionDispatch::Routing::ConsoleFormatter
form = ARGV.empty? ? forms::Sheet.new : forms::Expanded.new(width: 60)
puts ActionDispatch::Routing::RoutesInspector.new(Shop.routes.routes).format(form)
"#;
const FLASK: &str = r#"
from flask import Flask
app = Flask(__name__, static_folder=None)
app.add_url_rule("/jobs/<int:id>:cancel", "a", print, methods=["POST"])
app.add_url_rule("/pages/<any(about, help):name>/raw", "b", print)
app.add_url_rule("/files/<string(minlength=2, maxlength=3):lang>/<path:name>", "c", print)
"#;
const LARAVEL: &str = r#"<?php
require "Illuminate/autoload.php";
$app = new Illuminate\Foundation\Application(__DIR__);
$app["router"]->domain("{account}.shop.test")->get("orders/{order}", fn() => "");
$app["router"]->put("posts/{post:slug}", fn() => "");
$command = new Illuminate\Foundation\Console\RouteListCommand($app["router"]);
$command->setLaravel($app);
$command->run(new Symfony\Component\Console\Input\ArgvInput(), new Symfony\Component\Console\Output\ConsoleOutput());
"#;

/// A suite whose inventory is from what `command` prints for `source`, which it finds in the file `name`. `None`
/// if the framework is not installed.
fn discovered(name: &str, source: &str, command: &[&str]) -> Option<Suite> {
    let suite = Suite::new(&[(name, source)]);
    let printed = Command::new(command[0]).args(&command[1..]).current_dir(suite.root()).output();
    let Some(printed) = printed.ok().filter(|printed| printed.status.success()) else {
        skip(&format!("`{}` failed; run .ci/setup", command.join(" ")));
        return None;
    };
    suite.write("routes.txt", printed.stdout);
    suite.run(&["discover", "api", "routes.txt"]).exits(0);
    Some(suite)
}

#[track_caller]
fn covers_all(suite: &Suite, steps: &str, ids: &[&str]) -> Run {
    assert_eq!(covered(suite, steps, &agreeable(), ""), ids);
    suite.run(&["coverage"]).exits(0).never_says("match no operation")
}

#[test]
fn rails_routes_are_covered_with_formats_engines_any_method_and_a_forms_own_method() {
    let steps = "{ get: /posts.json }, { get: /posts/search.json }, { get: /posts/7 }, { put: /ping }, \
        { post: /posts/7, form: { _method: delete } }, { get: /blog }, { get: /blog/articles/1 }";
    let ids = [
        "GET /posts/search",
        "GET /posts",
        "DELETE /posts/{id}",
        "GET /posts/{id}",
        "ANY /ping",
        "GET /blog",
        "GET /blog/articles/{id}",
    ];
    for command in [&["ruby", "app.rb"][..], &["ruby", "app.rb", "expanded"]] {
        let Some(suite) = discovered("app.rb", RAILS, command) else { return };
        covers_all(&suite, steps, &ids);
    }
}

#[test]
fn flask_routes_are_covered_with_a_colon_and_with_converters_that_take_arguments() {
    let Some(suite) = discovered("app.py", FLASK, &["/usr/bin/python3", "-m", "flask", "routes"]) else {
        return;
    };
    let steps = "{ post: '/jobs/7:cancel' }, { get: /pages/help/raw }, { get: /files/en/a/b.txt }";
    covers_all(
        &suite,
        steps,
        &["POST /jobs/{id}:cancel", "GET /pages/{name}/raw", "GET /files/{lang}/{name*}"],
    );
}

#[test]
fn laravel_routes_are_covered_whatever_their_domain() {
    let steps = "{ get: /orders/7 }, { post: /posts/tea, multipart: { _method: PUT } }";
    let ids = ["GET /orders/{order}", "PUT /posts/{post}"];
    // Releases after the eighth print lines, with the domain in front of the path.
    let lines = "  GET|HEAD  {account}.shop.test/orders/{order} ....\n  PUT  posts/{post} ....\n";
    for (source, command) in
        [(lines, &["cat", "app"][..]), (LARAVEL, &["php", "app"]), (LARAVEL, &["php", "app", "--json"])]
    {
        let Some(suite) = discovered("app", source, command) else { return };
        covers_all(&suite, steps, &ids);
    }
}

#[test]
fn a_listing_in_json_is_read_among_warnings_and_refused_if_it_is_cut_off() {
    let list = r#"[{"domain":null,"method":"GET|HEAD","uri":"orders","action":"Closure"}]"#;
    let suite = Suite::new(&[
        ("whole", &format!("PHP Deprecated: old\n{list}\nDone.\n")),
        ("cut", &format!("Old\n{}", &list[..50])),
    ]);
    suite.run(&["discover", "api", "cut"]).exits(2).says("cut:2").says("not valid JSON");
    suite.run(&["discover", "api", "whole"]).exits(0).says("new  GET /orders").says("1 operation:");
}
