// Locators and actions for old markup, where Playwright's own would mean something else than the flow did.

import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";
import { pathOf } from "./environment";
import { engine, shownText } from "./in-page";
import { escaped } from "./patterns";

type Scope = Page | Locator | FrameLocator;

/** The source of the selector engine that the functions below use. */
export const ENGINE = { name: "shown", source: `(${engine})(${shownText})` };

/** Spaces, and the glyphs of icon fonts. */
const GAP = "[\\s\\ue000-\\uf8ff]*";

/** Those, and the marks that style sheets put around a name, such as a required field's star or a menu's arrow. */
const ORNAMENT = "[\\s\\ue000-\\uf8ff*:\\u2039\\u203a\\u2190-\\u27bf]*";

function spaced(text: string): string {
  return text.trim().split(/\s+/).map(escaped).join(GAP);
}

function ask(scope: Scope, question: string, pattern = ""): Locator {
  return scope.locator(`${ENGINE.name}=${JSON.stringify([question, pattern])}`);
}

function whole(text: string): string {
  return `^${GAP}${spaced(text)}${GAP}$`;
}

/** A whole name, whatever its spacing and its ornaments. */
export function exactly(name: string): RegExp {
  return new RegExp(`^${ORNAMENT}${spaced(name)}${ORNAMENT}$`);
}

/** What a person can reach: an open modal and what lies over it, or else the whole page. */
export function front(page: Page): Locator {
  return ask(page, "front");
}

/** As `getByLabel`, and also by a label that only stands before its field. */
export function field(scope: Scope, label: string): Locator {
  const name = new RegExp(whole(label));
  const labelled = scope.getByLabel(name).or(ask(scope, "caption", name.source));
  const styled = scope.locator("input:is([type=checkbox], [type=radio], [type=file])");
  return labelled.filter({ visible: true }).or(labelled.and(styled));
}

/** As `getByText`, by visible text alone, and also where the text shares its element with others. */
export function text(scope: Scope, shown: string): Locator {
  return ask(scope, "text", whole(shown));
}

/** The innermost matches that show these whole words, or that hold a match of `inner`. */
export function containing(locator: Locator, inner: string | Locator): Locator {
  const letter = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]";
  const boundary = `(?:(?<!${letter})|(?!${letter}))`;
  const holders =
    typeof inner === "string"
      ? ask(locator, "says", boundary + spaced(inner) + boundary)
      : locator.filter({ has: inner });
  return holders.filter({ hasNot: holders });
}

/** The matches that stand in the table column with this heading. */
export function inColumn(locator: Locator, heading: string): Locator {
  return ask(locator, "column", whole(heading));
}

/** For `toHaveURL`: a path under the base URL, in which `*` is anything. The fragment counts if it has one. */
export function path(glob: string): (url: URL) => boolean {
  const pattern = new RegExp(`^${escaped(pathOf(glob)).replaceAll("\\*", ".*").replaceAll("\\?", ".")}$`);
  return (url) => {
    const own = pathOf(glob.includes("#") ? url.href : url.href.split("#")[0]);
    const decoded = own.replace(/(%[0-9a-f]{2})+/gi, (run) =>
      Buffer.from(run.replaceAll("%", ""), "hex").toString(),
    );
    return (own.startsWith("/") || glob.startsWith("http")) && (pattern.test(own) || pattern.test(decoded));
  };
}

/** What a field holds, or any other element's text. */
export async function valueOf(locator: Locator): Promise<string> {
  const held = await locator.evaluate((element) => {
    if (element instanceof HTMLSelectElement)
      return [...element.selectedOptions].map((it) => it.label).join(", ");
    return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
      ? element.value
      : null;
  });
  return (held ?? (await locator.evaluate(shownText))).trim().replace(/\s+/g, " ");
}

/** Where a control leads, what it holds, and its states. What it does not have is undefined. */
export function detailsOf(control: Locator) {
  return control.evaluate((element) => {
    const isLink =
      element instanceof HTMLAnchorElement && !/^(#?$|javascript:)/i.test(element.getAttribute("href") ?? "");
    const isBox = element.matches("input:is([type=checkbox], [type=radio])");
    const isTyped =
      !isBox &&
      element.matches("textarea, input:not([type=password], [type=submit], [type=button], [type=reset])");
    const chosen = element instanceof HTMLSelectElement ? [...element.selectedOptions] : [];
    return {
      url: isLink ? element.href : undefined,
      value:
        (isTyped ? (element as HTMLInputElement).value : chosen.map((it) => it.label.trim()).join(", ")) ||
        undefined,
      checked: isBox ? element.matches(":checked") : undefined,
      disabled: element.matches(":disabled, [disabled], [aria-disabled=true]") || undefined,
    };
  });
}

/** As `fill`, also for a field that moves its caret when it gets the focus, which makes `fill` append. */
export async function fill(locator: Locator, value: string): Promise<void> {
  await expect(locator).toBeEditable();
  await locator.focus();
  await locator.fill(value);
}

/** As `setChecked`, also for a box that its label hides, or that leaves the page once it is ticked. */
export async function setChecked(box: Locator, checked: boolean): Promise<void> {
  await expect(box).toBeEnabled();
  if ((await box.isChecked()) === checked) return;
  const isBehindLabel = await box.evaluate((element) => {
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const isOnTop = document.elementFromPoint(x + width / 2, y + height / 2) === element;
    return !isOnTop && Boolean((element as HTMLInputElement).labels?.length);
  });
  if (isBehindLabel) await box.evaluate((element) => (element as HTMLInputElement).labels?.[0].click());
  else await box.click();
}

/** Gives a file to a file field, or to whatever opens the file chooser. */
export async function upload(locator: Locator, file: { name: string; mimeType?: string; buffer: Buffer }) {
  const payload = { mimeType: "", ...file };
  await expect(locator).toBeAttached();
  if (await locator.evaluate((element) => element.matches("input[type=file]")))
    return locator.setInputFiles(payload);
  const [chooser] = await Promise.all([locator.page().waitForEvent("filechooser"), locator.click()]);
  await chooser.setFiles(payload);
}
