//! The files of an exported project.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::Symbol;
use yardstick_suite::{Layer, Suite, Test};

use crate::js::{Js, in_comment, key, quoted};
use crate::scope::{Exported, Needs, Scope};
use crate::steps::{Function, Omission, Recorded, fixtures_of};

/// The files that are the same in every project.
const COPIED: [(&str, &str); 17] = [
    ("eslint.config.mjs", include_str!("../project/eslint.config.mjs")),
    ("package.json", include_str!("../project/package.json")),
    ("playwright.config.ts", include_str!("../project/playwright.config.ts")),
    ("support/chromium.ts", include_str!("../project/support/chromium.ts")),
    ("support/environment.ts", include_str!("../project/support/environment.ts")),
    ("support/expect.ts", include_str!("../project/support/expect.ts")),
    ("support/fixtures.ts", include_str!("../project/support/fixtures.ts")),
    ("support/identity.ts", include_str!("../project/support/identity.ts")),
    ("support/in-page.ts", include_str!("../project/support/in-page.ts")),
    ("support/index.ts", include_str!("../project/support/index.ts")),
    ("support/locators.ts", include_str!("../project/support/locators.ts")),
    ("support/patterns.ts", include_str!("../project/support/patterns.ts")),
    ("support/requests.ts", include_str!("../project/support/requests.ts")),
    ("support/stores.ts", include_str!("../project/support/stores.ts")),
    ("support/symbols.ts", include_str!("../project/support/symbols.ts")),
    ("support/window.ts", include_str!("../project/support/window.ts")),
    ("tsconfig.json", include_str!("../project/tsconfig.json")),
];

/// What became of one flow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportedTest {
    /// The flow's id.
    pub id: String,
    /// Why its test is skipped, if it is.
    pub skipped: Option<String>,
    /// What its test lacks.
    pub omissions: Vec<Omission>,
}

/// A Playwright Test project, in memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Project {
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    /// One for each flow of the suite.
    pub tests: Vec<ExportedTest>,
    /// What its seed lacks.
    pub seed_omissions: Vec<Omission>,
    /// The environment variables that it reads, besides the base URL.
    pub variables: BTreeSet<String>,
}

/// The body of `settings.ts`.
fn settings(suite: &Suite) -> String {
    let (config, mut scope) = (&suite.config, Scope::default());
    let (target, browser) = (&config.target, &config.browser);
    let mut lazily = |write: &dyn Fn(&mut Scope) -> Exported| {
        let mut own = Scope::default();
        let value = write(&mut own).ok().filter(|_| own.needs.fixtures.is_empty())?;
        scope.needs.add(&own.needs);
        Some(value.arrow(""))
    };
    let mut entries = Vec::new();
    let base_url = target.base_urls.first().and_then(|url| lazily(&|scope| scope.text(url)));
    entries.extend(base_url.map(|url| ("baseUrl", url)));
    if !target.headers.is_empty() {
        entries.extend(lazily(&|scope| scope.fields(&target.headers, Scope::text)).map(|it| ("headers", it)));
    }
    let stores: Vec<_> = config
        .stores
        .iter()
        .filter_map(|(name, store)| Some((key(name), lazily(&|scope| scope.text(&store.url))?)))
        .collect();
    entries.extend((!stores.is_empty()).then_some(("stores", Js::Object(stores))));
    let zone = config.zone.to_string();
    entries.extend([
        ("rpcPath", Js::string(target.rpc_path.as_deref().unwrap_or("/"))),
        ("graphqlPath", Js::string(&target.graphql_path)),
        ("requestTimeout", Js::code(target.timeout.as_millis())),
        ("timeout", Js::code(browser.timeout.as_millis())),
        ("retries", Js::code(browser.retries)),
        (
            "viewport",
            Js::object([("width", Js::code(browser.viewport.0)), ("height", Js::code(browser.viewport.1))]),
        ),
        ("locale", Js::string(&browser.locale)),
        ("zone", Js::string(&zone)),
        ("testId", Js::string(&browser.test_id)),
    ]);
    scope.constant("type Settings");
    let import = scope.needs.import("./").replace("support\"", "support/environment\"");
    format!("{import}\nexport const settings: Settings = {};\n", Js::object(entries).laid_out(0, 110))
}

impl Project {
    /// The project for the flows of `suite`. It fails if one of the files that they send cannot be read.
    pub fn of(suite: &Suite) -> std::io::Result<Project> {
        let mut project = Project::default();
        COPIED.iter().for_each(|(path, text)| project.add(path, text));
        project.add(".gitignore", "node_modules/\ntest-results/\nplaywright-report/\n.seeded.json\n");
        let mut needs = Needs::default();
        let seeded = project.add_seed(suite, &mut needs);
        project.add_identities(suite, &mut needs);
        project.add("settings.ts", &settings(suite));
        let flows: Vec<_> = suite.tests.iter().filter(|test| test.layer == Layer::Flow).collect();
        for tests in flows.chunk_by(|a, b| a.at.file == b.at.file) {
            project.add_spec(suite, tests, &seeded, &mut needs);
        }
        for path in &needs.files {
            project.files.insert(format!("data/{path}"), std::fs::read(suite.root.join(path))?);
        }
        let needed = flows.iter().copied().chain([&suite.seed]).flat_map(|test| &test.needs);
        project.variables = needed.filter_map(Symbol::variable).map(str::to_owned).collect();
        let in_stores = suite.config.stores.values().flat_map(|store| store.url.symbols());
        project.variables.extend(in_stores.filter_map(Symbol::variable).map(str::to_owned));
        if !suite.config.stores.is_empty()
            && String::from_utf8_lossy(&project.files["settings.ts"]).contains("DATA_DIR")
        {
            project.variables.insert("YARDSTICK_DATA_DIR".to_owned());
        }
        project.add("README.md", &project.readme());
        Ok(project)
    }

    fn add(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), text.into());
    }

    /// Gives the symbols that the seed binds.
    fn add_seed(&mut self, suite: &Suite, all: &mut Needs) -> BTreeSet<Symbol> {
        let mut seed = Function::new(suite, "seed", 1, BTreeSet::new());
        let golden = suite.golden(&suite.seed).map_err(|problem| problem.to_string());
        seed.steps(&suite.seed.steps, golden.as_ref().map_err(Clone::clone));
        seed.clean_up(&suite.seed.finally);
        seed.scope.constant("seedWith");
        let needs = &seed.scope.needs;
        let code = format!(
            "// Makes the data that all tests share. From seed.yaml.\n\nimport {{ identities }} from \"./identities\";\n{}\n\
             export default seedWith(identities, async ({}) => {{\n{}}});\n",
            needs.import("./"),
            needs.parameter(),
            seed.code
        );
        self.add("seed.ts", &code);
        all.add(needs);
        self.seed_omissions = seed.omissions;
        seed.scope.bound
    }

    fn add_identities(&mut self, suite: &Suite, all: &mut Needs) {
        let mut module = Function::new(suite, "identities", 1, BTreeSet::new());
        // Whether its symbols are bound is asked where an identity is used.
        let bound = suite.all_tests().flat_map(Test::bound_symbols).cloned().collect();
        let mut entries = String::new();
        for (name, actor) in fixtures_of(suite) {
            let mut attempt = module.clone();
            entries += &match attempt.credentials(&actor, 1, &bound) {
                Ok(credentials) => {
                    module = attempt;
                    format!("  {name}: {credentials},\n")
                }
                Err(reason) => {
                    format!("  // NOT EXPORTED: {}\n", in_comment(&format!("{}: {reason}.", actor.name)))
                }
            };
        }
        module.scope.needs.helpers.extend(["type Credentials", "testWith"]);
        let code = format!(
            "// Who the tests act as. Each is a fixture of `test`. From yardstick.toml.\n\n{}\n\
             export const identities = {{\n{entries}}} satisfies Record<string, Credentials>;\n\n\
             export const test = testWith(identities);\n",
            module.scope.needs.import("./")
        );
        self.add("identities.ts", &code);
        all.add(&module.scope.needs);
    }

    /// Adds the tests of one file of flows.
    fn add_spec(&mut self, suite: &Suite, tests: &[&Test], seeded: &BTreeSet<Symbol>, all: &mut Needs) {
        let (mut needs, mut recorded, mut code) = (Needs::default(), Recorded::default(), String::new());
        needs.helpers.insert("from");
        for test in tests {
            let title = test.id.split_once(": ").map_or(test.id.as_str(), |(_, name)| name);
            let mut function = Function::new(suite, title, 1, seeded.clone());
            (function.checks_bodies, function.recorded) = (true, recorded);
            let golden = suite.golden(test).map_err(|problem| format!("{problem}; run `yardstick record`"));
            function.steps(&test.steps, golden.as_ref().map_err(Clone::clone));
            function.clean_up(&test.finally);
            let unchecked = (function.checks == 0).then(|| "none of its checks could be exported".to_owned());
            let skipped = function.obstacle.or(unchecked);
            let (comment, method) = match &skipped {
                Some(reason) => (format!("// Skipped: {}.\n", in_comment(reason)), "test.fixme"),
                None => (String::new(), "test"),
            };
            let (source, parameter) = (quoted(&test.at.to_string()), function.scope.needs.parameter());
            code += &format!(
                "\n{comment}{method}({}, from({source}), async ({parameter}) => {{\n{}}});\n",
                quoted(title),
                function.code
            );
            needs.add(&function.scope.needs);
            recorded = function.recorded;
            self.tests.push(ExportedTest { id: test.id.clone(), skipped, omissions: function.omissions });
        }
        let file = tests.first().map_or("", |test| &test.at.file);
        let stem = file.trim_start_matches("flows/").rsplit_once('.').map_or(file, |(stem, _)| stem);
        let root = "../".repeat(1 + stem.matches('/').count());
        let mut imports = format!("import {{ test }} from \"{root}identities\";\n{}", needs.import(&root));
        if !recorded.values.is_empty() {
            let own = quoted(&format!("./{}.recorded", stem.rsplit('/').next().unwrap_or(stem)));
            imports += &format!("import * as recorded from {own};\n");
            let values: String =
                recorded.values.iter().map(|(_, declaration)| format!("\n{declaration}")).collect();
            let head = "// What the app gave when the tests of this name were recorded.\n";
            let import =
                Some(recorded.needs.import(&root)).filter(|it| !it.is_empty()).map(|it| format!("\n{it}"));
            self.add(
                &format!("tests/{stem}.recorded.ts"),
                &format!("{head}{}{values}", import.unwrap_or_default()),
            );
        }
        self.add(&format!("tests/{stem}.spec.ts"), &format!("{imports}{code}"));
        all.add(&needs);
    }

    fn readme(&self) -> String {
        let mut text = include_str!("../project/README.md").to_owned();
        if !self.variables.is_empty() {
            let names: Vec<_> = self.variables.iter().map(|name| format!("`{name}`")).collect();
            text += &format!("\n## Variables of this suite\n\n{}\n", names.join(", "));
        }
        let line = |it: &Omission| {
            format!("- {}\n", in_comment(&format!("{}, `{}`: {}", it.at, it.step, it.reason)))
        };
        let omissions = self.seed_omissions.iter().chain(self.tests.iter().flat_map(|test| &test.omissions));
        let skipped =
            self.tests.iter().filter_map(|test| Some(format!("- {}: {}\n", test.id, test.skipped.as_ref()?)));
        for (heading, lines) in
            [("Not exported", omissions.map(line).collect::<String>()), ("Skipped", skipped.collect())]
        {
            if !lines.is_empty() {
                text += &format!("\n## {heading}\n\n{lines}");
            }
        }
        text
    }
}
