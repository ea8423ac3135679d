// One identity's browser context, which knows when the app has finished reacting.

import type { BrowserContext, Dialog, Page, Request } from "@playwright/test";
import { settings } from "../settings";
import { pause } from "./environment";
import { countPendingWork, isAtRest } from "./in-page";

/** A worker's script is never reported as loaded, so no script is waited for longer, in milliseconds. */
const SCRIPT_PATIENCE = 500;
/** The addresses, without their queries, of the requests that were taken for long polls. */
const longPolls = new Set<string>();

export class Window {
  /** The tabs in the order in which they were switched to. */
  private readonly visited: Page[] = [];
  /** The requests that have no answer yet, each with when it is given up. */
  private readonly open = new Map<Request, number>();
  private changes = 0;
  private unexpectedDialog?: string;
  /** Answers the dialog that the running action should open. */
  onDialog?: (dialog: Dialog) => Promise<void>;

  private constructor(readonly context: BrowserContext) {}

  static async open(context: BrowserContext): Promise<Window> {
    const window = new Window(context);
    await context.addInitScript(countPendingWork);
    context.on("request", (request) => {
      if (!["document", "script", "xhr", "fetch"].includes(request.resourceType())) return;
      if (longPolls.has(request.url().split("?")[0])) return;
      const patience = request.resourceType() === "script" ? SCRIPT_PATIENCE : settings.timeout / 2;
      window.open.set(request, Date.now() + patience);
      window.changes += 1;
    });
    const done = (request: Request) => (window.changes += Number(window.open.delete(request)));
    context.on("requestfinished", done).on("requestfailed", done);
    context.on("dialog", (dialog) => {
      if (window.onDialog) return window.onDialog(dialog);
      if (dialog.type() === "beforeunload") return dialog.accept();
      window.unexpectedDialog = dialog.message();
      return dialog.dismiss();
    });
    await window.switchTo(await context.newPage());
    return window;
  }

  get page(): Page {
    const page = this.visited.findLast((tab) => !tab.isClosed());
    if (!page) throw new Error("Every tab is closed.");
    return page;
  }

  get unvisited(): Page | undefined {
    return this.context.pages().find((page) => !this.visited.includes(page));
  }

  async switchTo(page: Page): Promise<void> {
    if (!this.visited.includes(page)) {
      // A page that is left never finishes its requests.
      page.on("domcontentloaded", () => this.forgetRequestsBefore(page));
      // Playwright calls this before each action and each check.
      await page.addLocatorHandler(page.locator("html"), () => this.cameToRest(), { noWaitAfter: true });
    }
    this.visited.push(page);
    await page.bringToFront();
  }

  private forgetRequestsBefore(page: Page): void {
    for (const request of this.open.keys()) {
      const isOwn = !request.serviceWorker() && request.frame().page() === page;
      const referer = request.headers().referer;
      if (isOwn && referer && referer !== page.url().split("#")[0]) this.open.delete(request);
    }
  }

  /** A request that outlasts half the timeout is taken for a long poll, and a page that never rests for polling. */
  private async cameToRest(): Promise<void> {
    for (const deadline = Date.now() + settings.timeout * 0.6; Date.now() < deadline; await pause(10)) {
      for (const [request, end] of this.open) {
        if (Date.now() < end) continue;
        this.open.delete(request);
        const isPoll = request.method() === "GET" && ["xhr", "fetch"].includes(request.resourceType());
        if (isPoll) longPolls.add(request.url().split("?")[0]);
      }
      if (this.open.size > 0) continue;
      const [before, page] = [this.changes, this.visited.findLast((tab) => !tab.isClosed())];
      // The question is lost if the page navigates meanwhile.
      if (!page || ((await page.evaluate(isAtRest).catch(() => false)) && this.changes === before)) return;
    }
  }

  /** Waits for what the last action set off. */
  async settled(): Promise<void> {
    await this.cameToRest();
    const message = this.unexpectedDialog;
    this.unexpectedDialog = undefined;
    if (message !== undefined) throw new Error(`A dialog opened that the test does not expect: ${message}`);
  }
}
