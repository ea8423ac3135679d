//! The files of a project, and what they import from each other.

use std::path::Path;

use yardstick_suite::{Location, read_text};

use super::interpreter::{DEEPEST_CALL, Interpreter};
use super::syntax::Node;
use super::values::{Js, Object, Scope};

const LARGEST_FILE: u64 = 4 << 20;

impl Interpreter {
    /// Loads a file once, and gives what it exports.
    pub fn load(&mut self, path: &Path) -> Js {
        if let Some(exports) = self.modules.get(path) {
            return exports.clone();
        }
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let text = match std::fs::metadata(path) {
            Ok(file) if file.len() > LARGEST_FILE => Err("it has more than 4 MiB".to_owned()),
            _ => read_text(path).map_err(|error| error.to_string()),
        };
        let text = text.map_err(|why| Location::file(&name).error(format!("cannot read it: {why}")));
        if name.ends_with(".json") {
            let value = text.ok().and_then(|text| serde_json::from_str(&text).ok());
            return value
                .map_or_else(|| Js::Unknown(format!("{name} is no JSON file")), |value| Js::of(&value));
        }
        let (module, exports, scope) =
            (Object::default(), Js::Object(Object::default()), Scope::default().inner());
        module.set("exports", exports.clone());
        scope.declare("module", Js::Object(module.clone()));
        scope.declare("exports", exports.clone());
        self.modules.insert(path.to_owned(), exports);
        self.loading.push(path.to_owned());
        match text.and_then(|text| Node::parse(&name, &text)) {
            Ok(program) => drop(self.block(&program, &scope)),
            Err(error) => self.errors.push(error),
        }
        self.loading.pop();
        let exports = module.get("exports").unwrap_or_default();
        self.modules.insert(path.to_owned(), exports.clone());
        exports
    }

    /// What the module `name` exports, for an import at `at`.
    pub fn import(&mut self, name: &str, at: &Location) -> Js {
        let from = self.root.join(&*at.file);
        let stem = from.parent().unwrap_or(&self.root).join(name).to_string_lossy().into_owned();
        let endings = ["", ".js", ".ts", ".jsx", ".tsx", ".json", "/index.js", "/index.ts"];
        let file = endings
            .iter()
            .filter_map(|ending| Path::new(&format!("{stem}{ending}")).canonicalize().ok())
            .find(|it| it.is_file());
        match file.filter(|_| name.starts_with('.') && self.loading.len() < DEEPEST_CALL) {
            Some(file) => self.load(&file),
            None => Js::Unknown(format!("it needs the package `{name}`")),
        }
    }

    pub fn imports(&mut self, clause: &Node, module: &Js, scope: &Scope) {
        match clause.kind() {
            "identifier" => {
                let default = self.member(module.clone(), "default");
                let has_default = matches!(module, Js::Object(own) if own.get("default").is_some());
                scope.declare(clause.text(), if has_default { default } else { module.clone() });
            }
            "namespace_import" => {
                clause.children().iter().for_each(|name| scope.declare(name.text(), module.clone()))
            }
            "import_specifier" => {
                let value = self.member(module.clone(), clause.field_text("name"));
                scope.declare(clause.field("alias").map_or(clause.field_text("name"), Node::text), value);
            }
            _ => clause.children().iter().for_each(|inner| self.imports(inner, module, scope)),
        }
    }

    pub fn export(&mut self, node: &Node, scope: &Scope) {
        let Some(Js::Object(exports)) = scope.get("exports") else { return };
        let source = node
            .field("source")
            .and_then(|it| self.value(it, scope).text())
            .map(|it| self.import(&it, node.at()));
        if let Some(value) = node.field("value") {
            exports.set("default", self.value(value, scope));
        } else if let Some(declaration) = node.field("declaration") {
            self.statement(declaration, scope);
            for name in
                std::iter::once(declaration).chain(declaration.children()).filter_map(|it| it.field("name"))
            {
                exports.set(
                    if node.has("default") { "default" } else { name.text() },
                    scope.get(name.text()).unwrap_or_default(),
                );
            }
        } else if let (Some(Js::Object(all)), false) = (&source, node.has("export_clause")) {
            all.entries().into_iter().for_each(|(name, value)| exports.set(&name, value));
        }
        for item in node.children().iter().filter(|it| it.kind() == "export_clause").flat_map(Node::children)
        {
            let name = item.field_text("name");
            let value = source
                .clone()
                .map_or_else(|| scope.get(name).unwrap_or_default(), |it| self.member(it, name));
            exports.set(item.field("alias").map_or(name, Node::text), value);
        }
    }
}
