//! Making one step from another: with another identity, id, field or method.

use serde_json::Value;

use super::template::map_strings;
use super::{
    ActionSpec, ActorSpec, BindSpec, BodySpec, BrowserSpec, CallSpec, JsonTemplate, Method, Pairs,
    RequestSpec, StepSpec, Template, Yaml,
};

impl StepSpec {
    /// The same step as another identity.
    pub fn acting_as(self, actor: ActorSpec) -> Self {
        StepSpec { actor: Some(actor), ..self }
    }

    /// The same step under another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        StepSpec { name: Some(name.into()), ..self }
    }

    /// Makes it bind `symbol`, in place of any bind that it has for that symbol.
    pub fn bind(&mut self, symbol: impl Into<String>, bind: BindSpec) {
        let symbol = symbol.into();
        match self.binds.iter_mut().find(|(known, _)| *known == symbol) {
            Some((_, known)) => *known = bind,
            None => self.binds.push((symbol, bind)),
        }
    }

    /// Its request, if it is one.
    pub fn request(&self) -> Option<&RequestSpec> {
        if let ActionSpec::Request(request) = &self.action { Some(request) } else { None }
    }

    /// Its request, if it is one, for changing it in place.
    pub fn request_mut(&mut self) -> Option<&mut RequestSpec> {
        if let ActionSpec::Request(request) = &mut self.action { Some(request) } else { None }
    }

    /// What it does in the browser, if it is a browser step.
    pub fn browser(&self) -> Option<&BrowserSpec> {
        if let ActionSpec::Browser(step) = &self.action { Some(step) } else { None }
    }

    /// What it does in the browser, if it is a browser step, for changing it in place.
    pub fn browser_mut(&mut self) -> Option<&mut BrowserSpec> {
        if let ActionSpec::Browser(step) = &mut self.action { Some(step) } else { None }
    }

    /// The same step with `replacement` for each reference to `symbol`. A number that replaces a whole JSON
    /// string is sent as a number.
    pub fn replace_symbol(&self, symbol: &str, replacement: &Template) -> Self {
        let reference = Template::symbol(symbol);
        let replace = |text: &str| {
            if text == reference.as_source() {
                return replacement.write();
            }
            let (mut replaced, mut rest) = (String::new(), text);
            while let Some((before, after)) = rest.split_once(reference.as_source()) {
                let is_escaped = before.ends_with('$');
                replaced += before;
                replaced += if is_escaped { &reference } else { replacement }.as_source();
                rest = after;
            }
            (replaced + rest).into()
        };
        // Only texts change, and any text can be read back.
        Self::from_value(&map_strings(&self.write(), &replace)).unwrap_or_else(|_| self.clone())
    }

    /// The same request with another method. `None` unless it is a plain HTTP request.
    pub fn with_method(mut self, new: Method) -> Option<Self> {
        let CallSpec::Http { method, .. } = &mut self.request_mut()?.call else { return None };
        *method = new;
        Some(self)
    }

    /// The same request with `value` in the top-level field `name` of its JSON, its form, its parameters or
    /// its variables. `None` if it has none of those, or if a form cannot hold `value`.
    pub fn with_field(mut self, name: &str, value: JsonTemplate) -> Option<Self> {
        self.request_mut()?.call.fields()?.set(Template::source(name), value)?;
        Some(self)
    }

    /// The same request without the top-level field `name`. `None` if it has no such field.
    pub fn without_field(mut self, name: &str) -> Option<Self> {
        self.request_mut()?.call.fields()?.remove(name).then_some(self)
    }
}

/// The named values that a request sends in its body.
trait BodyFields {
    /// Sets one. `None` if the body cannot hold `value`.
    fn set(&mut self, name: Template, value: JsonTemplate) -> Option<()>;

    /// Removes one, and says whether it was there.
    fn remove(&mut self, name: &str) -> bool;
}

impl BodyFields for JsonTemplate {
    fn set(&mut self, name: Template, value: JsonTemplate) -> Option<()> {
        self.as_source_mut().as_object_mut()?.insert(name.as_source().to_owned(), value.write());
        Some(())
    }

    fn remove(&mut self, name: &str) -> bool {
        self.as_source_mut().as_object_mut().and_then(|map| map.shift_remove(name)).is_some()
    }
}

impl<T: From<Template>> BodyFields for Pairs<T> {
    fn set(&mut self, name: Template, value: JsonTemplate) -> Option<()> {
        let text = match value.write() {
            Value::String(source) => Template::source(source),
            Value::Number(number) => Template::number(number),
            Value::Bool(flag) => flag.into(),
            Value::Null | Value::Array(_) | Value::Object(_) => return None,
        };
        Pairs::set(self, name, text.into());
        Some(())
    }

    fn remove(&mut self, name: &str) -> bool {
        Pairs::remove(self, name)
    }
}

impl CallSpec {
    fn fields(&mut self) -> Option<&mut dyn BodyFields> {
        Some(match self {
            CallSpec::Http { body, .. } => match body.as_mut()? {
                BodySpec::Json(data) => data,
                BodySpec::Form(fields) => fields,
                BodySpec::Multipart(parts) => parts,
                BodySpec::Text(_) | BodySpec::File(_) => return None,
            },
            CallSpec::Rpc { params: data, .. } | CallSpec::Graphql { variables: data, .. } => {
                data.as_mut()?
            }
            CallSpec::Submit { fields, .. } => fields,
        })
    }
}
