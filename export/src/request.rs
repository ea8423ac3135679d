//! Requests and queries, with the checks of what they give.

use yardstick_golden::Pattern;
use yardstick_golden::value::KIND_KEY;
use yardstick_suite::{Bind, Body, Call, FormPart, Query, Request, Source, Step};

use crate::js::Js;
use crate::scope::{Exported, Scope};
use crate::steps::Function;

fn part(scope: &mut Scope, part: &FormPart) -> Exported {
    match part {
        FormPart::Value(text) => scope.text(text),
        FormPart::Upload { filename, media_type, content } => {
            scope.upload(filename, media_type.as_ref(), content)
        }
    }
}

/// The call that sends `request` as `actor`.
fn call(scope: &mut Scope, step: &Step, actor: &Js, request: &Request) -> Exported {
    let mut options = Vec::new();
    let (method, mut arguments, endpoint) = match &request.call {
        Call::Http { method, path, body } => {
            options.extend(match body {
                None => None,
                Some(Body::Json(data)) => Some(("json", scope.data(data)?)),
                Some(Body::Form(fields)) => Some(("form", scope.fields(fields, Scope::text)?)),
                Some(Body::Multipart(parts)) => Some(("multipart", scope.fields(parts, part)?)),
                Some(Body::Text(text)) => Some(("body", scope.text(text)?)),
                Some(Body::File(path)) => Some(("body", scope.file(path))),
            });
            (*method, vec![Some(scope.path(path)?)], &None)
        }
        Call::Rpc { method, params: data, path } | Call::Graphql { query: method, variables: data, path } => {
            let name = if matches!(request.call, Call::Rpc { .. }) { "rpc" } else { "graphql" };
            (name, vec![Some(scope.text(method)?), data.as_ref().map(|it| scope.data(it)).transpose()?], path)
        }
        Call::Submit { form, fields } => {
            let fields = (!fields.is_empty()).then(|| scope.fields(fields, part)).transpose()?;
            ("submit", vec![Some(scope.text(form)?), fields], &None)
        }
    };
    if let Some(path) = endpoint {
        options.push(("path", scope.path(path)?));
    }
    for (name, pairs) in [("query", &request.query), ("headers", &request.headers)] {
        if !pairs.is_empty() {
            options.push((name, scope.fields(pairs, Scope::text)?));
        }
    }
    options.extend(request.follow.then(|| ("follow", Js::code(true))));
    options.extend(step.timeout.map(|timeout| ("timeout", Js::code(timeout.as_millis()))));
    arguments.push((!options.is_empty()).then(|| Js::object(options)));
    while arguments.pop_if(|argument| argument.is_none()).is_some() {}
    Ok(actor.method(
        method,
        arguments.into_iter().map(|argument| argument.unwrap_or_else(|| Js::code("undefined"))),
    ))
}

/// The kind of body that a golden holds. One of format 1 only tells by the media type.
fn kind_of(golden: &Pattern) -> String {
    let text = |pattern: Option<&Pattern>| pattern?.view().as_str().map(str::to_owned);
    let media_type =
        || text(golden.get("headers")?.get("content-type")).or_else(|| text(golden.get("filename")));
    text(golden.get(KIND_KEY)).unwrap_or_else(|| {
        let media_type = media_type().unwrap_or_default();
        ["json", "csv", "html"]
            .into_iter()
            .find(|kind| media_type.ends_with(kind))
            .unwrap_or("other")
            .to_owned()
    })
}

impl Function<'_> {
    /// `read`, repeated if the step has an `until`.
    fn repeated(&mut self, step: &Step, read: Js) -> Exported {
        let Some(until) = &step.until else { return Ok(read.awaited()) };
        let arguments = [self.scope.text(&until.path)?, read.arrow("")];
        let timeout = step.timeout.map(|timeout| Js::code(timeout.as_millis()));
        Ok(self.scope.helper("until", arguments.into_iter().chain(timeout)).awaited())
    }

    fn bind(&mut self, bind: &Bind, value: Js) -> Exported<()> {
        let regex = bind.regex.as_ref().map(|regex| regex.as_str());
        if regex.is_some_and(|regex| {
            regex.replace("(?:", "").contains("(?") || regex.contains("[[:") || regex.contains("\\p")
        }) {
            return Err("JavaScript would read its regular expression in another way".to_owned());
        }
        let arguments = [Js::string(bind.symbol.as_str()), value].into_iter().chain(regex.map(Js::string));
        let statement = self.scope.fixture("symbols").method("bind", arguments);
        self.statement(statement);
        self.scope.bound.insert(bind.symbol.clone());
        Ok(())
    }

    fn picked(&mut self, source: &Source, body: &Js) -> Exported {
        match source {
            Source::Path(path) if path.source != "$" => {
                let path = self.scope.text(path)?;
                Ok(self.scope.helper("pick", [body.clone(), path]))
            }
            Source::Path(_) | Source::Body => Ok(body.clone()),
            other => Err(format!("the helpers cannot bind {other}")),
        }
    }

    /// Binds the symbols of a step that only has a body.
    pub fn bind_from_body(&mut self, step: &Step, body: &Js) -> Exported<()> {
        for bind in &step.binds {
            let value = self.picked(&bind.source, body)?;
            self.bind(bind, value)?;
        }
        Ok(())
    }

    /// Checks the body of the reply in the variable `reply`, if the helpers can read its kind.
    pub fn check_body(&mut self, step: &Step, reply: &str, golden: &Pattern) {
        let Some(body) = golden.get("body") else { return };
        let property = match (kind_of(golden).as_str(), body) {
            ("json", _) => "body",
            ("csv", Pattern::List(rows, _)) if rows.iter().all(|row| matches!(row, Pattern::Map { .. })) => {
                "rows"
            }
            ("text", Pattern::Text(_)) => "text.trimEnd()",
            (kind, _) => {
                return self.omit_part(step, &format!("its body, of the kind `{kind}`, is not compared"));
            }
        };
        let expected = self.recorded(|scope| scope.expected(body));
        self.assert(Js::code(format!("{reply}.{property}")), "toEqual", expected);
    }

    pub fn request(
        &mut self,
        step: &Step,
        actor: &Js,
        request: &Request,
        golden: Exported<&Pattern>,
    ) -> Exported<()> {
        if step.pages.is_some() || step.each.is_some() {
            return Err("the helpers do not walk through lists".to_owned());
        }
        if self.scope.own.is_some() && self.signed_in.insert(actor.flat()) {
            self.statement(actor.method("signIn", []).awaited());
        }
        if step.awaits_a_tick() {
            let pause = self.scope.helper("pause", [Js::code(1000)]);
            self.statement(pause.awaited());
        }
        let call = call(&mut self.scope, step, actor, request)?;
        let call = self.repeated(step, call)?;
        let status = golden.as_ref().ok().and_then(|golden| golden.get("status"));
        if step.binds.is_empty() && status.is_none() {
            self.statement(call);
            return Ok(());
        }
        let stem = match (&request.call, step.binds.first()) {
            (Call::Rpc { method, .. }, _) => method.as_literal().unwrap_or_default(),
            (_, Some(bind)) => bind.symbol.kind(),
            _ => "",
        };
        let reply = self.declare(&format!("{stem} reply"), call);
        if let Some(status) = status {
            let status = self.scope.expected(status);
            self.assert(Js::code(format!("{reply}.status")), "toEqual", status);
        }
        let is_json = golden.as_ref().map_or(true, |golden| kind_of(golden) == "json");
        for bind in &step.binds {
            let value = match &bind.source {
                Source::Header(name) => Js::code(format!("{reply}.headers[{}]", Js::string(name).flat())),
                Source::Cookie(name) => actor.method("cookie", [Js::string(name)]).awaited(),
                Source::Field(name) => Js::code(&reply).method("field", [Js::string(name)]),
                Source::Body => Js::code(format!("{reply}.text")),
                Source::Path(_) if !is_json => {
                    return Err("it binds by a path into a body that is not JSON".to_owned());
                }
                other => self.picked(other, &Js::code(format!("{reply}.body")))?,
            };
            self.bind(bind, value)?;
        }
        if let (Ok(golden), true) = (golden, self.checks_bodies) {
            self.check_body(step, &reply, golden);
        }
        Ok(())
    }

    pub fn query(
        &mut self,
        step: &Step,
        store: &str,
        query: &Query,
        golden: Exported<&Pattern>,
    ) -> Exported<()> {
        let mut arguments = vec![Js::string(store)];
        match query {
            Query::Table(_) => return Err("the helpers do not read whole tables".to_owned()),
            Query::Sql { text, args } => {
                arguments.push(Js::string(text));
                let values = args.iter().map(|value| self.scope.data(value)).collect::<Exported<Vec<_>>>()?;
                arguments.extend((!values.is_empty()).then_some(Js::List(values)));
            }
        }
        let read = Js::call(self.scope.fixture("sql").flat(), arguments);
        let read = self.repeated(step, read)?;
        let expected = golden.ok().and_then(|golden| golden.get("body")).filter(|_| self.checks_bodies);
        if step.binds.is_empty() && expected.is_none() {
            self.statement(read);
            return Ok(());
        }
        let rows = Js::code(self.declare("rows", read));
        self.bind_from_body(step, &rows)?;
        if let Some(expected) = expected {
            let expected = self.recorded(|scope| scope.expected(expected));
            self.assert(rows, "toEqual", expected);
        }
        Ok(())
    }
}
