//! Browser steps as Playwright's locators, actions and assertions.

use yardstick_golden::Pattern;
use yardstick_golden::value::PROSE_KEY;
use yardstick_suite::{
    BrowserStep, By, Containing, Dialog, Expectation, Gesture, Locator, Nth, Reading, Step, Tab, Text,
};

use crate::js::Js;
use crate::scope::Exported;
use crate::steps::Function;

/// Roles that a layer over the page has itself. They are looked for in the whole page, since `screen` is that layer.
const LAYER_ROLES: [&str; 7] = ["dialog", "alertdialog", "alert", "status", "menu", "listbox", "tooltip"];
/// Roles whose value Playwright's `toHaveValue` reads as a flow does.
const TYPED_ROLES: [&str; 3] = ["textbox", "searchbox", "spinbutton"];
const CONTROL_ROLES: [&str; 9] =
    ["link", "button", "textbox", "searchbox", "spinbutton", "combobox", "listbox", "checkbox", "radio"];
/// What the project's `detailsOf` tells of a control.
const READABLE_DETAILS: [&str; 4] = ["url", "value", "checked", "disabled"];

/// What a snapshot holds of a control, besides its role and its name.
fn details_of(control: &Pattern) -> impl Iterator<Item = (&str, &Pattern)> {
    let entries = if let Pattern::Map { entries, .. } = control { entries.as_slice() } else { &[] };
    let named = entries.iter().filter_map(|(name, value)| Some((name.as_literal()?, value)));
    named.filter(|(name, _)| !["role", "name"].contains(name))
}

/// Where a locator is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// In what no modal covers.
    Screen,
    Page,
}

impl Function<'_> {
    fn exactly(&mut self, text: &Text) -> Exported {
        let text = self.scope.text(text)?;
        Ok(self.scope.helper("exactly", [text]))
    }

    /// The elements of a locator's kind and name, in `root`.
    fn candidates(&mut self, root: &Js, by: &By) -> Exported {
        let visible = |locator: Js| locator.method("filter", [Js::object([("visible", Js::code(true))])]);
        Ok(match by {
            By::Role { role: "document", .. } => root.method("locator", [Js::string("html")]),
            By::Role { role: "iframe", name: None } => {
                visible(root.method("locator", [Js::string("iframe, frame")]))
            }
            By::Role { role: "iframe", name: Some(name) } => {
                let name = Js::call("JSON.stringify", [self.scope.text(name)?]).flat();
                let selector = format!("`:is(iframe, frame):is([title=${{{name}}}], [name=${{{name}}}])`");
                root.method("locator", [Js::Code(selector)])
            }
            By::Role { role, name } => {
                let name = name.as_ref().map(|name| self.exactly(name)).transpose()?;
                root.method(
                    "getByRole",
                    [Js::string(role)].into_iter().chain(name.map(|it| Js::object([("name", it)]))),
                )
            }
            By::Label(label) => {
                let label = self.scope.text(label)?;
                self.scope.helper("field", [root.clone(), label])
            }
            By::Text(text) => {
                let text = self.scope.text(text)?;
                self.scope.helper("text", [root.clone(), text])
            }
            By::Placeholder(text) => visible(root.method("getByPlaceholder", [self.exactly(text)?])),
            By::Title(text) => visible(root.method("getByTitle", [self.exactly(text)?])),
            By::TestId(id) => visible(root.method("getByTestId", [self.scope.text(id)?])),
        })
    }

    fn locate(&mut self, actor: &Js, locator: &Locator, reach: Reach) -> Exported {
        let document = match &locator.frame {
            Some(frame) => self.locate(actor, frame, reach)?.method("contentFrame", []),
            None => Js::code(format!("{}.page", actor.flat())),
        };
        self.locate_in(actor, &document, locator, if locator.frame.is_some() { Reach::Page } else { reach })
    }

    fn locate_in(&mut self, actor: &Js, document: &Js, locator: &Locator, reach: Reach) -> Exported {
        let is_layer =
            matches!(locator.by, By::Role { role, .. } if role == "document" || LAYER_ROLES.contains(&role));
        let root = match &locator.within {
            Some(within) => Some(self.locate_in(actor, document, within, reach)?),
            None if reach == Reach::Screen && !is_layer => Some(Js::code(format!("{}.screen", actor.flat()))),
            None => None,
        };
        let mut found = match &locator.containing {
            None => self.candidates(root.as_ref().unwrap_or(document), &locator.by)?,
            // `containing` looks for its own matches inside each match, so they must not depend on the root.
            Some(containing) => {
                let inner = match containing {
                    Containing::Words(words) => self.scope.text(words)?,
                    Containing::Match(inner) => self.locate_in(actor, document, inner, Reach::Page)?,
                };
                let all = self.candidates(document, &locator.by)?;
                let holders = self.scope.helper("containing", [all, inner]);
                root.map_or(holders.clone(), |root| root.method("locator", [holders]))
            }
        };
        if let Some(column) = &locator.column {
            let column = self.scope.text(column)?;
            found = self.scope.helper("inColumn", [found, column]);
        }
        Ok(match locator.nth {
            None => found,
            Some(Nth::Last) => found.method("last", []),
            Some(Nth::Number(1)) => found.method("first", []),
            Some(Nth::Number(number)) => found.method("nth", [Js::code(number - 1)]),
        })
    }

    /// The call that does `gesture`, if it is an action.
    fn action(&mut self, actor: &Js, gesture: &Gesture) -> Exported<Option<Js>> {
        let find = |function: &mut Self, locator| function.locate(actor, locator, Reach::Screen);
        Ok(Some(match gesture {
            Gesture::Goto(path) => actor.method("goto", [self.scope.path(path)?]),
            Gesture::Reload => actor.method("reload", []),
            Gesture::Back => actor.method("back", []),
            Gesture::Tab(Tab::New) => actor.method("switchTab", [Js::string("new")]),
            Gesture::Tab(Tab::Number(number)) => actor.method("switchTab", [Js::code(number)]),
            Gesture::Tab(Tab::Close) => actor.method("page.close", []),
            Gesture::Click { locator, double, right } => {
                let button = right.then(|| Js::object([("button", Js::string("right"))]));
                find(self, locator)?.method(if *double { "dblclick" } else { "click" }, button)
            }
            Gesture::Fill { locator, value } => {
                let arguments = [find(self, locator)?, self.scope.text(value)?];
                self.scope.helper("fill", arguments)
            }
            Gesture::Press { key, on: None } => actor.method("press", [self.scope.text(key)?]),
            Gesture::Press { key, on: Some(on) } => find(self, on)?.method("press", [self.scope.text(key)?]),
            Gesture::Check { locator, checked } => {
                let found = find(self, locator)?;
                self.scope.helper("setChecked", [found, Js::code(checked)])
            }
            Gesture::Select { locator, options } => {
                let option = |label| Ok(Js::object([("label", self.scope.text(label)?)]));
                let mut options = options.iter().map(option).collect::<Exported<Vec<_>>>()?;
                let options = if options.len() == 1 { options.remove(0) } else { Js::List(options) };
                find(self, locator)?.method("selectOption", [options])
            }
            Gesture::Hover(locator) => find(self, locator)?.method("hover", []),
            Gesture::Drag { locator, to } => find(self, locator)?
                .method("dragTo", [find(self, to)?, Js::object([("steps", Js::code(10))])]),
            Gesture::Upload { locator, filename, media_type, content } => {
                let arguments =
                    [find(self, locator)?, self.scope.upload(filename, media_type.as_ref(), content)?];
                self.scope.helper("upload", arguments)
            }
            _ => return Ok(None),
        }))
    }

    /// Adds an assertion that waits, for as long as `step` says.
    fn eventually(&mut self, step: &Step, subject: &Js, matcher: &str, argument: Option<Js>) {
        let timeout = step.timeout.map(|timeout| Js::object([("timeout", Js::code(timeout.as_millis()))]));
        let assertion = self.scope.helper("expect", [subject.clone()]);
        self.statement(assertion.method(matcher, argument.into_iter().chain(timeout)).awaited());
    }

    fn see(&mut self, step: &Step, actor: &Js, locator: &Locator, expectation: &Expectation) -> Exported<()> {
        if let (By::Role { role: "document", name: Some(title) }, None) = (&locator.by, &locator.containing) {
            let title = self.exactly(title)?;
            self.eventually(step, &Js::code(format!("{}.page", actor.flat())), "toHaveTitle", Some(title));
            return Ok(());
        }
        let all = self.locate(actor, locator, Reach::Screen)?;
        let value = expectation.value.as_ref().map(|value| self.scope.text(value)).transpose()?;
        let matches = match expectation.count {
            Some(count) if count > 1 => {
                self.eventually(step, &all, "toHaveCount", Some(Js::code(count)));
                (0..count).map(|index| all.method("nth", [Js::code(index)])).collect()
            }
            _ if value.is_none() && expectation.states.is_empty() => {
                self.eventually(step, &all, "toBeVisible", None);
                vec![]
            }
            _ => vec![all],
        };
        for found in matches {
            match (&value, &locator.by) {
                (None, _) => {}
                (Some(value), By::Role { role, .. }) if TYPED_ROLES.contains(role) => {
                    self.eventually(step, &found, "toHaveValue", Some(value.clone()));
                }
                (Some(value), _) => self.eventually(step, &found, "toShow", Some(value.clone())),
            }
            for &(state, wanted) in &expectation.states {
                let (matcher, argument) = match state {
                    "checked" => ("toBeChecked", None),
                    "disabled" => ("toBeDisabled", None),
                    "enabled" => ("toBeEnabled", None),
                    "focused" => ("toBeFocused", None),
                    _ => ("toBeInState", Some(Js::object([(state, Js::code(wanted))]))),
                };
                let not = if wanted || argument.is_some() { "" } else { "not." };
                self.eventually(step, &found, &format!("{not}{matcher}"), argument);
            }
        }
        Ok(())
    }

    fn snapshot(
        &mut self,
        step: &Step,
        actor: &Js,
        region: Option<&Locator>,
        golden: &Pattern,
    ) -> Exported<()> {
        let lines = match golden.get("body").and_then(|body| body.get(PROSE_KEY)) {
            Some(Pattern::Prose(lines)) => lines.as_slice(),
            Some(Pattern::Text(line)) => std::slice::from_ref(line),
            None => &[],
            Some(_) => return Err("a rule frees its text".to_owned()),
        };
        if self
            .suite
            .rules_of(step)
            .any(|rule| rule.region().is_some() || rule.path.to_string().starts_with("line "))
        {
            return Err("a rule leaves out a part of its text".to_owned());
        }
        let found = match region {
            Some(region) => self.locate(actor, region, Reach::Screen)?,
            None => actor.method("page.locator", [Js::string("body")]),
        };
        let part = |name| golden.get("body").and_then(|body| body.get(name));
        let controls =
            if let Some(Pattern::List(controls, _)) = part("controls") { controls.as_slice() } else { &[] };
        let mut uncompared =
            controls.iter().flat_map(details_of).count() + usize::from(part("images").is_some());
        // The text of one control only repeats its locator. What it holds, or where it leads, is the point.
        let is_control = |region: &Locator| match region.by {
            By::Role { role, .. } => CONTROL_ROLES.contains(&role),
            By::Label(_) | By::Placeholder(_) => true,
            _ => false,
        };
        match controls {
            [control] if region.is_some_and(is_control) => {
                let details: Vec<_> =
                    details_of(control).filter(|(name, _)| READABLE_DETAILS.contains(name)).collect();
                uncompared -= details.len();
                let expected = self.recorded(|scope| {
                    Js::object(details.iter().map(|(name, it)| (*name, scope.expected(it))))
                });
                self.statement(actor.method("settled", []).awaited());
                let actual = self.scope.helper("detailsOf", [found]).awaited();
                self.assert(actual, "toEqual", expected);
            }
            _ if lines.is_empty() && uncompared > 0 => {
                return Err("it has no text, and its controls and images are not compared".to_owned());
            }
            _ => {
                let lines = self.recorded(|scope| scope.lines(lines));
                self.eventually(
                    step,
                    &found,
                    if self.is_format_1 { "toReadPlainly" } else { "toRead" },
                    Some(lines),
                );
            }
        }
        if uncompared > 0 {
            self.omit_part(step, "some of what it holds of controls and images is not compared");
        }
        Ok(())
    }

    /// Writes a browser step. `golden` is what it gave when it was recorded, if it is frozen.
    pub fn browser_step(
        &mut self,
        step: &Step,
        actor: &Js,
        own: &BrowserStep,
        golden: Exported<&Pattern>,
    ) -> Exported<()> {
        if self.opened.insert(actor.flat())
            && !matches!(own.gesture, Gesture::Goto(_) if self.scope.own.is_none())
        {
            self.statement(actor.method("open", []).awaited());
        }
        if let Some(action) = self.action(actor, &own.gesture)? {
            let reply = match &own.dialog {
                None => None,
                Some(Dialog::Dismiss) => Some(Js::string("dismiss")),
                Some(Dialog::Accept { answer: None }) => Some(Js::string("accept")),
                Some(Dialog::Accept { answer: Some(answer) }) => {
                    Some(Js::object([("answer", self.scope.text(answer)?)]))
                }
            };
            let action =
                reply.map_or(action.clone(), |reply| actor.method("withDialog", [reply, action.arrow("")]));
            self.statement(action.awaited());
            return Ok(());
        }
        match &own.gesture {
            Gesture::See { locator, expectation } => self.see(step, actor, locator, expectation)?,
            Gesture::Gone(locator) => {
                let found = self.locate(actor, locator, Reach::Page)?;
                self.eventually(step, &found, "toHaveCount", Some(Js::code(0)));
            }
            // It must not wait for a match to leave: a message that fades away was still shown.
            Gesture::Absent { locator, .. } => {
                let count = self.locate(actor, locator, Reach::Page)?.method("count", []).awaited();
                self.statement(actor.method("settled", []).awaited());
                self.assert(count, "toBe", Js::code(0));
            }
            Gesture::Url(glob) => {
                let glob = self.scope.text(glob)?;
                let path = self.scope.helper("path", [glob]);
                self.eventually(step, &Js::code(format!("{}.page", actor.flat())), "toHaveURL", Some(path));
            }
            Gesture::Snapshot(_) if !step.binds.is_empty() => {
                return Err("it binds from a snapshot".to_owned());
            }
            Gesture::Snapshot(region) => self.snapshot(step, actor, region.as_ref(), golden?)?,
            Gesture::Download(locator) => {
                let (golden, found) = (golden?, self.locate(actor, locator, Reach::Screen)?);
                let file = self.declare("download", actor.method("download", [found]).awaited());
                self.bind_from_body(step, &Js::code(format!("{file}.body")))?;
                if let Some(name) = golden.get("filename") {
                    let name = self.recorded(|scope| scope.expected(name));
                    self.assert(Js::code(format!("{file}.filename")), "toEqual", name);
                }
                self.check_body(step, &file, golden);
            }
            Gesture::Read(reading) => {
                let value = match reading {
                    Reading::Url => actor.method("path", []),
                    Reading::Element { locator, attribute } => {
                        let found = self.locate(actor, locator, Reach::Screen)?;
                        self.statement(actor.method("settled", []).awaited());
                        match attribute {
                            Some(name) => found.method("getAttribute", [Js::string(name)]),
                            None => self.scope.helper("valueOf", [found]),
                        }
                    }
                };
                self.bind_from_body(step, &value.awaited())?;
            }
            _ => return Err("Playwright has no such step".to_owned()),
        }
        Ok(())
    }
}
