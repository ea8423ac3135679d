// Playwright's `expect`, with matchers for what a region or an element shows.

import { expect as base, type Locator } from "@playwright/test";
import { settings } from "../settings";
import { pause } from "./environment";
import { shownText } from "./in-page";
import { valueOf } from "./locators";
import { escaped, type Like } from "./patterns";

type Line = string | Like;

/** Spacing is up to the markup, but digits neither join nor part. */
function spelledLoosely(text: string): string {
  const tokens = text.match(/\d+|\S/gu) ?? [];
  return tokens.map((token) => (/^\d/.test(token) ? `${token}(?!\\d)` : escaped(token))).join("\\s*");
}

/** Where `actual` departs from `lines`, if it does. */
function firstDifference(actual: string, lines: Line[]): string | undefined {
  const sources = lines.map((line) =>
    typeof line === "string" ? spelledLoosely(line) : line.source(spelledLoosely),
  );
  const start = (count: number, end = "") =>
    new RegExp(`^\\s*${sources.slice(0, count).join("\\s*")}${end}`).exec(actual);
  if (start(lines.length, "\\s*$")) return undefined;
  let matched = 0;
  while (matched < lines.length && start(matched + 1)) matched += 1;
  const rest = actual.slice(start(matched)?.[0].length).trim().replace(/\s+/g, " ").slice(0, 200);
  const [before, wanted] = [lines[matched - 1], lines[matched]].map((line) => JSON.stringify(line));
  return `After:    ${before ?? "the start"}\nExpected: ${wanted ?? "the end"}\nReceived: ${JSON.stringify(rest)}`;
}

interface Options {
  timeout?: number;
}

/** Asks until there is no `objection` to the one match of `locator`, or the time is up. */
async function eventually(locator: Locator, options: Options, objection: () => Promise<string | undefined>) {
  await base(locator).toBeAttached(options);
  const deadline = Date.now() + (options.timeout ?? settings.timeout);
  for (;;) {
    const found = await objection();
    if (!found || Date.now() > deadline)
      return { pass: !found, message: () => `${locator}\n${found ?? "It matches."}` };
    await pause(100);
  }
}

export const expect = base.extend({
  /** The region shows these lines, in this order, and nothing else. */
  toRead(region: Locator, lines: Line[], options: Options = {}) {
    return eventually(region, options, async () =>
      firstDifference(await region.evaluate(shownText, true), lines),
    );
  },

  /** As `toRead`, without a list's options and the labels of images and icons. */
  toReadPlainly(region: Locator, lines: Line[], options: Options = {}) {
    return eventually(region, options, async () => firstDifference(await region.evaluate(shownText), lines));
  },

  /** A field holds this value, a list has this option chosen, or any other element shows this text. */
  toShow(locator: Locator, wanted: string, options: Options = {}) {
    return eventually(locator, options, async () => {
      const actual = await valueOf(locator);
      if (actual === wanted.trim().replace(/\s+/g, " ")) return undefined;
      return `Expected: ${JSON.stringify(wanted)}\nReceived: ${JSON.stringify(actual)}`;
    });
  },

  /** It has each state, by ARIA or as an `option` or a `details` has it. */
  toBeInState(
    locator: Locator,
    wanted: { expanded?: boolean; selected?: boolean; pressed?: boolean },
    options: Options = {},
  ) {
    return eventually(locator, options, async () => {
      const actual: Record<string, boolean | undefined> = await locator.evaluate((element) => {
        const aria = (state: string) => element.getAttribute(`aria-${state}`)?.includes("true");
        const details = element.matches("details, summary") ? element.closest("details") : null;
        const selected = element instanceof HTMLOptionElement ? element.selected : Boolean(aria("selected"));
        return { expanded: details?.open ?? aria("expanded"), selected, pressed: aria("pressed") };
      });
      const holds = Object.entries(wanted).every(([state, value]) => actual[state] === value);
      return holds ? undefined : `Expected: ${JSON.stringify(wanted)}\nReceived: ${JSON.stringify(actual)}`;
    });
  },
});
