//! The same journeys in yardstick and in Playwright Test.

use crate::rig::{Rig, find, seconds, side_by_side};

const JOURNEYS: usize = 20;

const BOARD: &str = r#"<h1>Board</h1><a href="new.html">New task</a>"#;
const FORM: &str = r#"<h1>New task</h1><form><label>Title <input></label><label><input type="checkbox"> Urgent</label>
<button>Save</button></form><ul></ul><script>
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const { saved } = await (await fetch("saved.json")).json();
  document.querySelector("ul").innerHTML = `<li>${saved} ${event.target[0].value}</li>`;
};
</script>"#;

const FLOW: &str = "
    steps:
      - goto: /board.html
      - click: { role: link, name: New task }
      - see: { role: heading, name: New task }
      - { fill: { role: textbox, name: Title }, with: Launch }
      - check: { role: checkbox, name: Urgent }
      - click: { role: button, name: Save }
      - see: { text: Saved Launch }
";
const TEST: &str = r#"async ({ page }) => {
  await page.goto("/board.html");
  await page.getByRole("link", { name: "New task" }).click();
  await expect(page.getByRole("heading", { name: "New task" })).toBeVisible();
  await page.getByRole("textbox", { name: "Title" }).fill("Launch");
  await page.getByRole("checkbox", { name: "Urgent" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved Launch")).toBeVisible();
}"#;

pub fn against_playwright() {
    let browser =
        ["chromium-headless-shell", "chromium", "google-chrome"].into_iter().find_map(find).unwrap();
    let rig = Rig::new();
    rig.write("www/board.html", BOARD);
    rig.write("www/new.html", FORM);
    rig.write("www/saved.json", r#"{"saved": "Saved"}"#);
    let flows: String = (0..JOURNEYS).map(|n| format!("  - name: journey {n}{FLOW}")).collect();
    rig.write("flows/a.yaml", format!("flows:\n{flows}"));
    rig.write("yardstick.toml", format!("format = 1\n[browser]\nexecutable = {browser:?}\n"));
    seconds(&mut rig.yardstick("record"));
    let mut commands = Vec::new();
    if let Some(playwright) = find("playwright") {
        let tests: String = (0..JOURNEYS).map(|n| format!("test('journey {n}', {TEST});\n")).collect();
        rig.write("a.spec.js", format!("const {{ test, expect }} = require('@playwright/test');\n{tests}"));
        let launch = format!("{{ executablePath: {browser:?} }}");
        let settings =
            format!("{{ workers: 1, use: {{ baseURL: '{}', launchOptions: {launch} }} }}", rig.url);
        rig.write("playwright.config.js", format!("module.exports = {settings};"));
        let mut command = rig.command(&playwright, &["test"]);
        command.env("NODE_PATH", playwright.with_file_name(".."));
        commands.push(("Playwright Test", command));
    }
    println!("  {JOURNEYS} journeys of 7 steps, in {}", browser.display());
    commands.push(("yardstick", rig.yardstick("replay")));
    side_by_side(3, commands);
}
