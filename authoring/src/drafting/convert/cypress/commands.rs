//! The commands of `cy`, as operations.

use serde_json::{Value, json};

use super::interpreter::{A_SCRIPT, Interpreter};
use super::syntax::Node;
use super::values::{Js, Operation, Query};

/// The queries that go from elements to elements, each with at most one argument.
const TRAVERSALS: [&str; 15] = [
    "find", "eq", "first", "last", "filter", "not", "closest", "parent", "parents", "children", "next",
    "prev", "nextAll", "prevAll", "siblings",
];
const ACTIONS: [&str; 11] = [
    "click",
    "dblclick",
    "rightclick",
    "type",
    "clear",
    "check",
    "uncheck",
    "select",
    "submit",
    "focus",
    "blur",
];
/// Commands whose work a flow does by itself, or has no need of.
const NEEDLESS: [&str; 8] =
    ["log", "screenshot", "scrollIntoView", "scrollTo", "debug", "pause", "end", "server"];
/// Cypress's own commands that a flow has no step for.
const UNSUPPORTED: &str = "clearAllCookies clearAllLocalStorage clearAllSessionStorage clearCookie clearCookies \
    clearLocalStorage clock exec getAllCookies getCookie getCookies go nextUntil on origin parentsUntil \
    prevUntil readFile selectFile setCookie shadow spread spy stub task tick trigger viewport writeFile";
const A_STUB: &str = "a flow stubs no requests";

/// The arguments of a command without its options. The error says why one is not known.
fn plain(arguments: &[Js]) -> Result<Vec<Value>, String> {
    let own = arguments.iter().filter(|argument| !matches!(argument, Js::Object(_) | Js::Undefined));
    own.map(|argument| argument.to_json().ok_or_else(|| argument.why_unknown())).collect()
}

fn linked(query: &Query, command: &str, arguments: Vec<Value>) -> Query {
    query.iter().cloned().chain([std::iter::once(command.into()).chain(arguments).collect()]).collect()
}

/// The step for the arguments of `cy.request`.
fn request(arguments: &[Js]) -> Option<Value> {
    let all: Vec<_> = arguments.iter().map(Js::to_json).collect::<Option<_>>()?;
    let is_method = |it: &Value| it.as_str().is_some_and(|it| it.chars().all(|c| c.is_ascii_uppercase()));
    let options = match all.as_slice() {
        [options @ Value::Object(_)] => options.clone(),
        [method, url, rest @ ..] if is_method(method) => {
            json!({"method": method, "url": url, "body": rest.first()})
        }
        [url, rest @ ..] => json!({"url": url, "body": rest.first()}),
        [] => return None,
    };
    let method = options["method"].as_str().unwrap_or("get").to_lowercase();
    let body = match &options["body"] {
        _ if options["form"] == true => "form",
        Value::String(_) => "body",
        _ => "json",
    };
    let mut step = json!({ method: options["url"].as_str()? });
    for (key, value) in
        [(body, &options["body"]), ("query", &options["qs"]), ("headers", &options["headers"])]
    {
        if !value.is_null() {
            step[key] = value.clone();
        }
    }
    step["follow"] = (options["followRedirect"] != false).into();
    Some(step)
}

impl Interpreter {
    /// A method of the jQuery object that a callback gets.
    pub fn jquery(&mut self, query: Query, name: &str, arguments: &[Js]) -> Js {
        match (name, plain(arguments).as_deref()) {
            ("text" | "val", Ok([])) => Js::Property(query, name.to_owned()),
            ("attr", Ok([Value::String(attribute)])) => Js::Property(query, format!("attr {attribute}")),
            (_, Ok(values)) if TRAVERSALS.contains(&name) => {
                Js::Elements(linked(&query, name, values.to_vec()))
            }
            _ => self.unfollowed(A_SCRIPT, arguments),
        }
    }

    /// Adds a link to `query`. Cypress asserts by itself that a query finds something.
    fn find(&mut self, query: &Query, command: &str, arguments: Vec<Value>, node: &Node) -> Js {
        self.builds_on(query);
        let (query, assertion) =
            (linked(query, command, arguments), json!({"name": "exist", "negated": false, "values": []}));
        self.operations.push(Operation::Assert {
            query: query.clone(),
            assertion,
            what: node.quoted(),
            is_implied: true,
        });
        Js::Elements(query)
    }

    fn skipped(&mut self, node: &Node, why: &str, arguments: &[Js]) -> Js {
        self.operations.push(Operation::Skipped { what: node.quoted(), why: why.to_owned() });
        self.unfollowed(why, arguments)
    }

    /// Calls the callback of `then` or its like, and gives the subject after it.
    fn call_back(&mut self, callback: &Js, subject: Js) -> Js {
        match self.apply(callback, Js::Object(self.context.clone()), std::slice::from_ref(&subject)) {
            Js::Undefined | Js::Inert | Js::Expectation(..) => subject,
            Js::Chain(own) => *own,
            other => other,
        }
    }

    fn fixture(&mut self, name: &str) -> Js {
        let file = self.root.join("cypress/fixtures").join(name);
        self.load(&if name.ends_with(".json") { file } else { file.with_added_extension("json") })
    }

    /// A command that starts a chain, whatever stands before it.
    fn parent_command(&mut self, name: &str, arguments: &[Js], node: &Node) -> Option<Js> {
        let first = arguments.first().cloned().unwrap_or_default();
        let mut step = |step: Value| {
            self.operations.push(Operation::Step(step));
            Js::unknown(A_SCRIPT)
        };
        Some(match (name, first.text()) {
            ("visit", Some(url)) => step(json!({"goto": url})),
            ("visit", None) if let Some(url) = first.to_json().and_then(|it| it.get("url").cloned()) => {
                step(json!({"goto": url}))
            }
            ("reload", _) => step(json!({"reload": "page"})),
            ("go", Some(way)) if way == "back" || way == "-1" => step(json!({"back": "page"})),
            ("request", _) if let Some(request) = request(arguments) => {
                step(request);
                Js::Response
            }
            ("get" | "wait", Some(alias)) if alias.starts_with('@') => {
                let subject = self.context.get(alias[1..].split('.').next().unwrap_or_default());
                subject.unwrap_or_else(|| Js::Unknown(format!("nothing has the alias `{alias}`")))
            }
            ("get", Some(selector)) => self.find(&self.within.clone(), "get", vec![selector.into()], node),
            ("focused", _) => self.find(&vec![], "focused", vec![], node),
            ("root", _) if self.within.is_empty() => Js::Elements(vec![json!(["get", "html"])]),
            ("root", _) => Js::Elements(self.within.clone()),
            ("url", _) => Js::Address("href".to_owned()),
            ("hash", _) => Js::Address("hash".to_owned()),
            ("location", part) => Js::Address(part.unwrap_or_default()),
            ("title", _) => Js::Title,
            ("wrap", _) => first,
            ("fixture", Some(name)) => self.fixture(&name),
            ("session", _) => self.call_back(&arguments.get(1).cloned().unwrap_or_default(), Js::Undefined),
            ("window" | "document", _) => Js::unknown(A_SCRIPT),
            ("intercept" | "route", _)
                if arguments.iter().all(|it| it.text().is_some() || matches!(it, Js::Regex(..)))
                    || arguments.len() == 1 =>
            {
                Js::unknown("a flow does not look at the page's own requests")
            }
            ("intercept" | "route", _) => self.skipped(node, A_STUB, arguments),
            ("on", Some(event)) if event == "window:confirm" => {
                let answer = self.apply(
                    &arguments.get(1).cloned().unwrap_or_default(),
                    Js::Undefined,
                    &[Js::unknown("a flow checks only that a dialog opens")],
                );
                self.operations
                    .extend(matches!(answer, Js::Plain(Value::Bool(false))).then_some(Operation::Dismiss));
                Js::Undefined
            }
            // Each flow starts with a clean browser.
            (_, _)
                if name.starts_with("clear")
                    && name != "clear"
                    && self.operations.iter().all(|it| !matches!(it, Operation::Act { .. })) =>
            {
                Js::Undefined
            }
            ("visit" | "get" | "request", None) => self.skipped(node, &first.why_unknown(), arguments),
            _ => return None,
        })
    }

    /// A command on the elements of `query`.
    fn element_command(&mut self, query: &Query, name: &str, arguments: &[Js], node: &Node) -> Option<Js> {
        let callback = arguments.last().cloned().unwrap_or_default();
        let subject = Js::Elements(query.clone());
        if name == "within" {
            self.builds_on(query);
            let outer = std::mem::replace(&mut self.within, query.clone());
            self.call_back(&callback, subject.clone());
            self.within = outer;
            return Some(subject);
        } else if name == "each" {
            self.builds_on(query);
            let (outer, index) =
                (std::mem::take(&mut self.operations), Js::unknown("it depends on a position in a list"));
            self.apply(
                &callback,
                Js::Object(self.context.clone()),
                &[Js::Elements(linked(query, "each", vec![])), index, subject.clone()],
            );
            let operations = std::mem::replace(&mut self.operations, outer);
            self.operations.push(Operation::Each { query: query.clone(), operations });
            return Some(subject);
        }
        let is_hover = name == "realHover"
            || name == "trigger"
                && ["mouseover", "mouseenter"].contains(&arguments.first()?.text()?.as_str());
        if !is_hover && name != "contains" && !TRAVERSALS.contains(&name) && !ACTIONS.contains(&name) {
            return None;
        }
        let mut values = match plain(arguments) {
            Ok(values) => values,
            Err(why) => return Some(self.skipped(node, &why, arguments)),
        };
        if name == "contains" && values.len() == 1 {
            values.insert(0, Value::Null);
        }
        if name == "contains" || TRAVERSALS.contains(&name) {
            return Some(self.find(query, name, values, node));
        }
        self.builds_on(query);
        // `check("a")` means those of the boxes that have this value.
        let chosen = values.first().filter(|_| name.ends_with("check")).map(|wanted| {
            let all = wanted.as_array().map_or(std::slice::from_ref(wanted), Vec::as_slice);
            let selectors: Vec<_> = all
                .iter()
                .map(|it| format!("[value={}]", json!(it.as_str().map_or(it.to_string(), str::to_owned))))
                .collect();
            linked(query, "filter", vec![selectors.join(", ").into()])
        });
        let query = chosen.as_ref().unwrap_or(query);
        let is_multiple = matches!(&callback, Js::Object(options) if options.get("multiple").is_some());
        let (command, argument) =
            (if is_hover { "hover" } else { name }.to_owned(), values.first().cloned().unwrap_or_default());
        let act = |query: Query| Operation::Act { query, command, argument, what: node.quoted() };
        self.operations.push(match name {
            _ if is_multiple || name.ends_with("check") => {
                Operation::Each { query: query.clone(), operations: vec![act(linked(query, "each", vec![]))] }
            }
            _ => act(query.clone()),
        });
        Some(subject)
    }

    /// Follows `cy.name(…)`, or `.name(…)` after `subject`, and gives the next subject.
    pub fn command(&mut self, subject: Option<Js>, name: &str, arguments: &[Js], node: &Node) -> Js {
        let (first, last) =
            (arguments.first().cloned().unwrap_or_default(), arguments.last().cloned().unwrap_or_default());
        let subject = match subject {
            None if name == "contains" => Js::Elements(self.within.clone()),
            subject => subject.unwrap_or_default(),
        };
        if let Some((function, takes_subject)) = self.commands.get(name).cloned() {
            let arguments: Vec<_> =
                takes_subject.then(|| subject.clone()).into_iter().chain(arguments.iter().cloned()).collect();
            return match self.apply(&function, Js::Object(self.context.clone()), &arguments) {
                Js::Chain(own) => *own,
                // With no result of its own, it yields what its last command did.
                Js::Undefined => match self.operations.last() {
                    Some(Operation::Assert { query, .. } | Operation::Act { query, .. }) => {
                        Js::Elements(query.clone())
                    }
                    _ => subject,
                },
                other => other,
            };
        }
        if let Some(next) = self.parent_command(name, arguments, node) {
            return next;
        } else if let Js::Elements(query) = &subject {
            // A bare `get` that is only passed on is no assertion of its own.
            if ["as", "then", "should", "invoke", "its"].contains(&name)
                && query.last().is_some_and(|link| link[0] != "contains")
            {
                self.builds_on(query);
            }
            if let Some(next) = self.element_command(query, name, arguments, node) {
                return next;
            }
        }
        match (name, first.text()) {
            ("as", Some(alias)) => self.context.set(&alias, subject.clone()),
            ("then", _) => return self.call_back(&last, subject),
            ("should" | "and", None) => drop(self.call_back(&last, subject.clone())),
            ("should" | "and", Some(chainer)) => {
                self.assert(&subject, &chainer, &arguments[1..], node);
                if let (Js::Elements(query), [_, attribute], "have.attr") =
                    (&subject, arguments, chainer.as_str())
                {
                    return Js::Property(
                        query.clone(),
                        format!("attr {}", attribute.text().unwrap_or_default()),
                    );
                } else if arguments.len() == 2
                    && ["have.css", "have.prop", "have.property"].contains(&chainer.as_str())
                    && !matches!(subject, Js::Response)
                {
                    return Js::unknown(A_SCRIPT);
                }
            }
            ("its", Some(path)) => {
                return path.split('.').fold(subject, |object, name| self.member(object, name));
            }
            ("invoke", Some(method)) => {
                return match self.method(subject, &method, &arguments[1..], node) {
                    Js::Unknown(why) => self.skipped(node, &why, &[]),
                    result => result,
                };
            }
            ("each", _) if matches!(subject, Js::List(_)) => {
                drop(self.method(subject.clone(), "forEach", arguments, node))
            }
            ("wait", _) => {}
            _ if NEEDLESS.contains(&name) => {}
            _ if let Js::Unknown(why) = &subject
                && name == "contains" =>
            {
                self.operations.push(Operation::Unread { what: node.quoted(), why: why.clone() });
            }
            _ if let Js::Unknown(why) = &subject => return self.skipped(node, why, arguments),
            _ => {
                let unknown = self.skipped(node, &format!("a flow has no step for `{name}`"), arguments);
                if !UNSUPPORTED.split(' ').any(|own| own == name) {
                    let why = format!("a command that is not known may assert something: `{name}`");
                    self.operations.push(Operation::Unread { what: node.quoted(), why });
                }
                return if matches!(subject, Js::Elements(_)) && ["trigger", "selectFile"].contains(&name) {
                    subject
                } else {
                    unknown
                };
            }
        }
        subject
    }
}
