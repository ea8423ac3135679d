// Someone who uses the app, by requests and in a browser. Each test has its own session of each.

import { readFile } from "node:fs/promises";
import {
  type APIRequestContext,
  type Browser,
  expect,
  type Locator,
  type Page,
  request,
} from "@playwright/test";
import { settings } from "../settings";
import { isOfTheApp, pathOf, urlOf } from "./environment";
import { front } from "./locators";
import { type Fields, Reply, type RequestOptions, send, type Upload } from "./requests";
import { type Json, Symbols, Unbound } from "./symbols";
import { Window } from "./window";

type Login = (own: { self: Identity; symbols: Symbols }) => Promise<void>;

export interface Credentials {
  basic?: (symbols: Symbols) => [user: string, password: string];
  bearer?: (symbols: Symbols) => string;
  headers?: (symbols: Symbols) => Record<string, string>;
  /** Runs before the first request. Without a `browserLogin`, the browser starts with its cookies. */
  login?: Login;
  /** Runs when the browser opens. */
  browserLogin?: Login;
}

/** What the identities of one test share. */
export interface Surroundings {
  symbols: Symbols;
  browser?: Browser;
  /** Waits for what any identity's last action set off. */
  settled(): Promise<void>;
}

export class Identity {
  /** The test's symbols, and those that this identity's login bound. */
  readonly symbols: Symbols;
  private client?: APIRequestContext;
  private window?: Window;
  private lastPage?: Reply;
  private isSigningIn = false;

  constructor(
    private readonly credentials: Credentials,
    private readonly surroundings: Surroundings,
  ) {
    this.symbols = new Symbols({}, surroundings.symbols);
  }

  private headers(): Record<string, string> {
    const { basic, bearer, headers } = this.credentials;
    const own = [
      () =>
        basic && { authorization: `Basic ${Buffer.from(basic(this.symbols).join(":")).toString("base64")}` },
      () => bearer && { authorization: `Bearer ${bearer(this.symbols)}` },
      () => headers?.(this.symbols),
    ].map((make) => {
      try {
        return make();
      } catch (error) {
        // A login goes without the token that it is about to bind.
        if (this.isSigningIn && error instanceof Unbound) return undefined;
        throw error;
      }
    });
    return Object.assign({}, settings.headers?.(), ...own);
  }

  /** Runs the `login`, unless it has run. */
  async signIn(): Promise<APIRequestContext> {
    if (this.client) return this.client;
    // An app may show the user agent, and this is the one that was recorded.
    this.client = await request.newContext({ userAgent: "yardstick" });
    this.isSigningIn = true;
    await this.credentials.login?.({ self: this, symbols: this.symbols });
    this.isSigningIn = false;
    return this.client;
  }

  async request(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    await this.surroundings.settled();
    const reply = await send(await this.signIn(), method, path, this.headers(), options);
    if (this.isSigningIn && reply.status >= 400) throw new Error(`A login got ${reply.status} from ${path}.`);
    if (reply.headers["content-type"]?.includes("html") && reply.text) this.lastPage = reply;
    return reply;
  }

  get = (path: string, options?: RequestOptions) => this.request("GET", path, options);
  post = (path: string, options?: RequestOptions) => this.request("POST", path, options);
  put = (path: string, options?: RequestOptions) => this.request("PUT", path, options);
  patch = (path: string, options?: RequestOptions) => this.request("PATCH", path, options);
  delete = (path: string, options?: RequestOptions) => this.request("DELETE", path, options);
  head = (path: string, options?: RequestOptions) => this.request("HEAD", path, options);
  options = (path: string, options?: RequestOptions) => this.request("OPTIONS", path, options);

  rpc(method: string, params?: Json, options: RequestOptions & { path?: string } = {}): Promise<Reply> {
    const json = { jsonrpc: "2.0", id: 1, method, ...(params === undefined ? {} : { params }) };
    return this.post(options.path ?? settings.rpcPath, { ...options, json });
  }

  graphql(query: string, variables?: Json, options: RequestOptions & { path?: string } = {}): Promise<Reply> {
    const json = { query, ...(variables === undefined ? {} : { variables }) };
    return this.post(options.path ?? settings.graphqlPath, { ...options, json });
  }

  /** Sends a form of the last page that a request got, with these values in place of its own. */
  async submit(
    name: string,
    fields: Fields<string | Upload> = {},
    options: RequestOptions = {},
  ): Promise<Reply> {
    await this.signIn();
    if (!this.lastPage) throw new Error(`There is no page to submit "${name}" from.`);
    const [method, url, own] = this.lastPage.submission(name, fields);
    return this.request(method, url, { ...options, ...own, headers: { ...own.headers, ...options.headers } });
  }

  async cookie(name: string): Promise<string | undefined> {
    const { cookies } = await (await this.signIn()).storageState();
    return cookies.find((cookie) => cookie.name === name)?.value;
  }

  /** Opens a clean browser context and signs in there, unless that is done. */
  async open(): Promise<Window> {
    if (this.window) return this.window;
    const { browser } = this.surroundings;
    if (!browser) throw new Error("The seed has no browser.");
    const { browserLogin, login } = this.credentials;
    const storageState = login && !browserLogin ? await (await this.signIn()).storageState() : undefined;
    const context = await browser.newContext({ storageState });
    const headers = browserLogin ? (settings.headers?.() ?? {}) : this.headers();
    if (Object.keys(headers).length > 0) {
      await context.route(isOfTheApp, (route) =>
        route.continue({ headers: { ...route.request().headers(), ...headers } }),
      );
    }
    this.window = await Window.open(context);
    await browserLogin?.({ self: this, symbols: this.symbols });
    return this.window;
  }

  /** The current tab. */
  get page(): Page {
    if (!this.window) throw new Error("Call `goto` or `open` first.");
    return this.window.page;
  }

  /** The part of the current tab that no modal covers. */
  get screen(): Locator {
    return front(this.page);
  }

  /** Waits for what the last action set off. */
  async settled(): Promise<void> {
    await this.window?.settled();
  }

  private async settledPage(): Promise<Page> {
    await this.open();
    await this.surroundings.settled();
    return this.page;
  }

  async goto(path: string): Promise<void> {
    await (await this.settledPage()).goto(urlOf(path), { waitUntil: "domcontentloaded" });
  }

  async reload(): Promise<void> {
    await (await this.settledPage()).reload({ waitUntil: "domcontentloaded" });
  }

  async back(): Promise<void> {
    await (await this.settledPage()).goBack({ waitUntil: "domcontentloaded" });
  }

  /** Presses a key where the focus is. */
  async press(key: string): Promise<void> {
    await (await this.settledPage()).keyboard.press(key);
  }

  /** The path and query of the current tab. */
  async path(): Promise<string> {
    return pathOf((await this.settledPage()).url());
  }

  /** Switches to a tab that the page has opened, or to one by its number, from 1. */
  async switchTab(which: "new" | number): Promise<void> {
    const window = await this.open();
    const find = () => (which === "new" ? window.unvisited : window.context.pages()[which - 1]);
    await expect.poll(() => Boolean(find()), `the tab ${which}`).toBe(true);
    await window.switchTo(find() as Page);
  }

  /** Runs an action that must open an `alert`, a `confirm` or a `prompt`, and answers that. */
  async withDialog(
    reply: "accept" | "dismiss" | { answer: string },
    action: () => Promise<unknown>,
  ): Promise<void> {
    const window = await this.open();
    window.onDialog = (dialog) => {
      window.onDialog = undefined;
      return reply === "dismiss"
        ? dialog.dismiss()
        : dialog.accept(reply === "accept" ? undefined : reply.answer);
    };
    await action();
    await expect.poll(() => window.onDialog === undefined, "a dialog").toBe(true);
  }

  /** Clicks, and gives the file that comes. */
  async download(locator: Locator): Promise<Reply & { filename: string }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), locator.click()]);
    const content = new Reply(download.url(), 200, {}, await readFile(await download.path(), "utf8"));
    return Object.assign(content, { filename: download.suggestedFilename() });
  }

  async close(): Promise<void> {
    await this.window?.context.close();
    await this.client?.dispose();
  }
}
