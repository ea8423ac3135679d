//! The commands that act, which become a flow's actions. Each is looked at before it is sent, while its element is there.

use serde_json::{Value, json};

use super::driver::{Reply, element_id};
use super::transcript::{Surroundings, Transcript};
use crate::drafting::convert::old_test::{Answer, Deed, Event};
use crate::drafting::convert::typing::{Stroke, typed};

/// The most bytes of an upload that are copied into the suite.
const LARGEST_UPLOAD: u64 = 16 << 20;

/// Playwright's name for one of WebDriver's keys.
fn key_name(key: char) -> Option<String> {
    const NAMES: &str = "- Cancel Help Backspace Tab Clear Enter Enter Shift Control Alt Pause Escape Space PageUp \
        PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown Insert Delete";
    match u32::from(key).checked_sub(0xE000)? {
        code @ 0x31..=0x3C => Some(format!("F{}", code - 0x30)),
        0x3D => Some("Meta".to_owned()),
        code => NAMES.split(' ').nth(code as usize).map(str::to_owned),
    }
}

/// The strokes of a text with WebDriver's keys in it. A modifier is held until it comes again, or the null key does.
fn strokes(text: &str) -> Vec<Stroke> {
    let (mut held, mut strokes) = (Vec::<String>::new(), Vec::new());
    for character in text.chars() {
        let name = key_name(character).or((character == '\t').then(|| "Tab".to_owned()));
        match name.as_deref() {
            Some("-") => held.clear(),
            Some(modifier @ ("Shift" | "Control" | "Alt" | "Meta")) => {
                match held.iter().position(|it| it == modifier) {
                    Some(index) => drop(held.remove(index)),
                    None => held.push(modifier.to_owned()),
                }
            }
            Some("Space") if held.is_empty() => strokes.push(Stroke::Character(' ')),
            None if held.is_empty() => strokes.push(Stroke::Character(character)),
            None if held == ["Shift"] => strokes.extend(character.to_uppercase().map(Stroke::Character)),
            _ => {
                let key = name.unwrap_or_else(|| character.to_string());
                strokes.push(Stroke::Key(held.iter().cloned().chain([key]).collect::<Vec<_>>().join("+")));
            }
        }
    }
    strokes
}

/// The text of a command that types.
fn text_of(body: &Value) -> String {
    let parts = || body["value"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    body["text"].as_str().map_or_else(parts, str::to_owned)
}

/// `step`, or an obstacle if its element has no locator.
fn on(answer: &Answer, step: Option<Value>) -> Vec<Event> {
    if answer.control.locator.is_null() {
        return vec![Deed::Obstacle(format!("no locator finds {}", answer.control.markup)).into()];
    }
    step.into_iter().map(|step| Event::action(step, &answer.page)).collect()
}

fn upload(surroundings: &mut Surroundings, answer: &Answer, path: &str) -> Vec<Event> {
    let is_small = std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_UPLOAD);
    let Some(bytes) = is_small.then(|| std::fs::read(path).ok()).flatten() else {
        return vec![
            Deed::Obstacle("it uploads several files, or one of more than 16 MiB".to_owned()).into(),
        ];
    };
    let filename = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let file = surroundings.draft.keep_file(filename, &bytes);
    on(answer, Some(json!({"upload": answer.control.locator, "file": file, "filename": filename})))
}

impl Transcript {
    async fn control(
        &mut self,
        surroundings: &mut Surroundings,
        id: &str,
        name: &str,
    ) -> Result<Answer, Reply> {
        let selector = self.selector_of(id);
        self.ask(surroundings, "control", name, &selector, &[id.to_owned()]).await
    }

    /// The events of `click`, `clear`, `submit` or `value` on an element.
    pub async fn on_element(
        &mut self,
        surroundings: &mut Surroundings,
        id: &str,
        command: &str,
        body: &Value,
    ) -> Result<Vec<Event>, Reply> {
        let text = text_of(body);
        let answer = self.control(surroundings, id, if command == "value" { &text } else { "\n" }).await?;
        let control = &answer.control;
        if answer.is_option {
            // The client has looked through the list's options.
            self.pending.retain(|read| !read.is_wait);
        }
        Ok(match command {
            "submit" if control.value.is_some() => {
                on(&answer, Some(json!({"press": "Enter", "on": control.locator})))
            }
            "clear" => on(&answer, Some(json!({"fill": control.locator, "with": ""}))),
            "value" if control.takes_files => upload(surroundings, &answer, &text),
            "value" if control.options.as_ref().is_some_and(|chosen| !chosen.is_empty()) => {
                on(&answer, control.click())
            }
            "value" if control.value.is_some() && control.locator.is_null() => on(&answer, None),
            "value" => typed(control, &strokes(&text), &answer.page),
            _ => on(&answer, control.click()),
        })
    }

    /// The events of typing `text` where the focus is.
    async fn on_focus(&mut self, surroundings: &mut Surroundings, text: &str) -> Result<Vec<Event>, Reply> {
        let script = json!({"script": "return document.activeElement", "args": []});
        let reply = surroundings
            .driver
            .send("POST", &format!("/session/{}/execute/sync", self.session), &script)
            .await;
        let id = reply.value().and_then(element_id).map(str::to_owned).ok_or(reply)?;
        let mut answer = self.control(surroundings, &id, "\n").await?;
        if answer.control.value.is_none() {
            answer.control.locator = Value::Null;
        }
        Ok(typed(&answer.control, &strokes(text), &answer.page))
    }

    /// The events of a chain of pointer and key actions.
    async fn chain(&mut self, surroundings: &mut Surroundings, body: &Value) -> Result<Vec<Event>, Reply> {
        let sources = body["actions"].as_array().cloned().unwrap_or_default();
        let of_type = |kind: &str| -> Vec<Value> {
            let own = sources.iter().filter(|source| source["type"] == kind);
            own.flat_map(|source| source["actions"].as_array().cloned().unwrap_or_default()).collect()
        };
        let (mut events, mut over, mut pressed) = (Vec::<Event>::new(), None::<Answer>, None::<Answer>);
        let mut is_hover = false;
        for action in of_type("pointer") {
            match action["type"].as_str().unwrap_or_default() {
                "pointerMove" => {
                    let Some(id) = element_id(&action["origin"]) else {
                        return Ok(vec![
                            Deed::Obstacle("it moves the pointer by coordinates".to_owned()).into(),
                        ]);
                    };
                    self.uses(id);
                    (over, is_hover) = (Some(self.control(surroundings, id, "\n").await?), pressed.is_none());
                    self.pointed = Some(id.to_owned());
                }
                "pointerDown" => {
                    if let (None, Some(id)) = (&over, self.pointed.clone()) {
                        over = Some(self.control(surroundings, &id, "\n").await?);
                    }
                    (pressed, is_hover) = (over.clone(), false);
                }
                "pointerUp" => {
                    let Some((from, to)) = pressed.take().zip(over.as_ref()) else { continue };
                    let locator = &from.control.locator;
                    let is_second =
                        events.pop_if(|last| last.step() == Some(&json!({"click": locator}))).is_some();
                    let step = match () {
                        () if *locator != to.control.locator => {
                            Some(json!({"drag": locator, "to": to.control.locator}))
                        }
                        () if action["button"] == 2 => Some(json!({"click": locator, "right": true})),
                        () if is_second => Some(json!({"click": locator, "double": true})),
                        () => from.control.click(),
                    };
                    events.extend(on(&from, step));
                }
                _ => {}
            }
        }
        if let Some(answer) = over.as_ref().filter(|_| is_hover) {
            events.extend(on(answer, Some(json!({"hover": answer.control.locator}))));
        }
        let is_modifier = |key: &str| {
            key.chars().all(|key| ['\u{e008}', '\u{e009}', '\u{e00a}', '\u{e03d}'].contains(&key))
        };
        let keys = of_type("key");
        let keys = keys
            .iter()
            .filter_map(|it| it["value"].as_str().filter(|key| it["type"] == "keyDown" || is_modifier(key)));
        let text: String = keys.collect();
        events.extend(match over.filter(|answer| answer.control.value.is_some()) {
            _ if text.is_empty() => vec![],
            Some(field) => typed(&field.control, &strokes(&text), &field.page),
            None => self.on_focus(surroundings, &text).await?,
        });
        Ok(events)
    }

    async fn switch_window(&mut self, surroundings: &Surroundings, handle: &str) -> Option<Value> {
        let current =
            surroundings.driver.send("GET", &format!("/session/{}/window", self.session), &Value::Null).await;
        let current = current.value().and_then(Value::as_str);
        if self.windows.is_empty() {
            self.windows.extend(current.map(str::to_owned));
        }
        match self.windows.iter().position(|known| known == handle) {
            // After a tab is closed, a flow is in the one before it already.
            Some(_) if current.is_none_or(|current| current == handle) => None,
            Some(index) => Some(json!({"tab": index + 1})),
            None => {
                self.windows.push(handle.to_owned());
                Some(json!({"tab": "new"}))
            }
        }
    }

    /// The events of a command that acts on the page or the browser, or `None` for any other command.
    pub async fn on_page(
        &mut self,
        surroundings: &mut Surroundings,
        method: &str,
        command: &str,
        body: &Value,
    ) -> Result<Option<Vec<Event>>, Reply> {
        let step = match (method, command) {
            ("POST", "url") if body["url"].as_str().is_some_and(|url| url.starts_with("http")) => {
                json!({"goto": body["url"]})
            }
            ("POST", "refresh") => json!({"reload": "page"}),
            ("POST", "back") => json!({"back": "page"}),
            ("POST", "actions") => return self.chain(surroundings, body).await.map(Some),
            ("POST", "keys") => return self.on_focus(surroundings, &text_of(body)).await.map(Some),
            ("POST", "moveto" | "click" | "doubleclick") => {
                self.pointed = body["element"].as_str().map(str::to_owned).or(self.pointed.take());
                let Some(id) = self.pointed.clone() else { return Ok(None) };
                let answer = self.control(surroundings, &id, "\n").await?;
                let locator = &answer.control.locator;
                let step = match command {
                    "moveto" => json!({"hover": locator}),
                    _ => {
                        json!({"click": locator, "double": command == "doubleclick", "right": body["button"] == 2})
                    }
                };
                return Ok(Some(on(&answer, Some(step))));
            }
            ("POST", "window") => {
                let handle = body["handle"].as_str().or(body["name"].as_str()).unwrap_or_default();
                let step = self.switch_window(surroundings, handle).await;
                return Ok(Some(
                    step.map(|step| Event::action(step, &Default::default())).into_iter().collect(),
                ));
            }
            ("DELETE", "window") if self.windows.len() > 1 => json!({"tab": "close"}),
            ("DELETE", "cookie") => return Ok(Some(vec![Deed::SignedOut.into()])),
            ("POST", "forward" | "cookie" | "window/new" | "buttondown") => {
                return Ok(Some(vec![
                    Deed::Obstacle(format!("a flow has no step for the command `{command}`")).into(),
                ]));
            }
            _ => return Ok(None),
        };
        let page = match self.ask(surroundings, "page", "", "", &[]).await {
            Ok(answer) => answer.page,
            Err(reply) if reply.says("unexpected alert open") => return Err(reply),
            Err(_) => Default::default(),
        };
        Ok(Some(vec![Event::action(step, &page)]))
    }

    /// Notes how a dialog was answered, on the action that opened it.
    pub fn answered(&mut self, key: &str, value: Value) {
        if let Some(Event { deed: Deed::Action { step, .. }, .. }) = self.last_action() {
            step[key] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modifier_is_held_until_it_is_let_go() {
        let key = |name: &str| Stroke::Key(name.to_owned());
        let expected =
            [key("Control+a"), Stroke::Character('b'), Stroke::Character('C'), key("Enter"), key("F2")];
        assert_eq!(strokes("\u{e009}a\u{e000}b\u{e008}c\u{e008}\u{e007}\u{e032}"), expected);
    }
}
