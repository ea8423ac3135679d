// Which browser the tests run in.

import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { chromium, type LaunchOptions } from "@playwright/test";

const WITH_WINDOW = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];
const WITHOUT_WINDOW = ["chromium-headless-shell", "chrome-headless-shell"];

function find(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}

/** The browser that YARDSTICK_BROWSER names, or else Playwright's own, or else the system's. */
export function launchOptions(): LaunchOptions {
  // Workers do not get the command line, so they learn the choice from the environment.
  if (!process.env.YARDSTICK_BROWSER && !existsSync(chromium.executablePath())) {
    const needsWindow = process.argv.some((argument) => /^--(headed|debug|ui)$/.test(argument));
    const found = [...(needsWindow ? [] : WITHOUT_WINDOW), ...WITH_WINDOW].map(find).find(Boolean);
    if (found) process.env.YARDSTICK_BROWSER = found;
  }
  const named = process.env.YARDSTICK_BROWSER;
  return { executablePath: named ? (find(named) ?? named) : undefined };
}
