// Requests to the app, and what can be read from its replies.

import type { APIRequestContext } from "@playwright/test";
import { parse } from "node-html-parser";
import { settings } from "../settings";
import { isOfTheApp, pause, urlOf } from "./environment";
import { type Json, selects } from "./symbols";

const MOST_REDIRECTS = 20;

export interface Upload {
  name: string;
  mimeType?: string;
  buffer: Buffer;
}

/** Names and values. A list repeats its name. */
export type Fields<T = string> = Record<string, T | T[]>;

export interface RequestOptions {
  query?: Fields;
  headers?: Fields;
  json?: Json;
  form?: Fields;
  multipart?: Fields<string | Upload>;
  body?: string | Buffer;
  /** Follow redirects within the app. */
  follow?: boolean;
  timeout?: number;
}

function pairsOf<T>(fields: Fields<T> = {}): [string, T][] {
  return Object.entries(fields).flatMap(([name, values]) =>
    (Array.isArray(values) ? values : [values]).map((value): [string, T] => [name, value]),
  );
}

export class Reply {
  constructor(
    readonly url: string,
    readonly status: number,
    readonly headers: Record<string, string>,
    readonly text: string,
  ) {}

  /** The body's value if it is JSON, and else its text. */
  get body(): Json {
    try {
      return JSON.parse(this.text) as Json;
    } catch {
      return this.text;
    }
  }

  /** The rows of a CSV body, by its first line's headings. */
  get rows(): Record<string, string>[] {
    const delimiter = /^(?:"[^"]*"|[^"\n,;\t])*([,;\t])/.exec(this.text)?.[1] ?? ",";
    const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${delimiter}\\r\\n]*))(${delimiter}|\\r?\\n)`, "gy");
    const lines: string[][] = [[]];
    for (const [, quoted, plain, end] of `${this.text.replace(/^\ufeff|[\r\n]+$/g, "")}\n`.matchAll(cell)) {
      lines[lines.length - 1].push(quoted?.replaceAll('""', '"') ?? plain);
      if (end !== delimiter) lines.push([]);
    }
    const [headings, ...rows] = lines.slice(0, -1);
    return rows.map((row) => Object.fromEntries(row.map((value, column) => [headings[column], value])));
  }

  /** The value of a form field or of a `<meta>` tag. */
  field(name: string): string | undefined {
    const named = parse(this.text)
      .querySelectorAll("[name]")
      .find((it) => it.getAttribute("name") === name);
    return named?.getAttribute("value") ?? named?.getAttribute("content");
  }

  /** The request that this page's form makes. `name` is its button's text, or the end of its action. */
  submission(name: string, given: Fields<string | Upload>): [string, string, RequestOptions] {
    for (const form of parse(this.text).querySelectorAll("form")) {
      const buttons = form.querySelectorAll("button, input[type=submit]");
      const button = buttons.find((it) => (it.text.trim() || it.getAttribute("value")) === name);
      const action = new URL(
        button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "",
        this.url,
      );
      if (!button && !action.pathname.endsWith(name)) continue;
      const own: Record<string, string[]> = {};
      for (const control of form.querySelectorAll(
        "input[name], select[name], textarea[name], button[name]",
      )) {
        const type = control.getAttribute("type")?.toLowerCase() ?? "";
        const isBox = type === "checkbox" || type === "radio";
        const isOtherButton = buttons.includes(control) && control !== button;
        if (isOtherButton || control.hasAttribute("disabled") || /file|reset|button/.test(type)) continue;
        if (isBox && !control.hasAttribute("checked")) continue;
        const option = control.querySelector("option[selected]") ?? control.querySelector("option");
        const value = (option ?? control).getAttribute("value") ?? (isBox ? "on" : (option ?? control).text);
        (own[control.getAttribute("name") ?? ""] ??= []).push(value);
      }
      const fields = { ...own, ...given };
      const headers = { origin: action.origin, referer: this.url };
      if (form.getAttribute("method")?.toLowerCase() !== "post") {
        return ["GET", action.origin + action.pathname, { query: fields as Fields, headers }];
      }
      const isMultipart = form.getAttribute("enctype") === "multipart/form-data";
      return [
        "POST",
        action.href,
        isMultipart ? { multipart: fields, headers } : { form: fields as Fields, headers },
      ];
    }
    throw new Error(`${this.url} has no form for "${name}".`);
  }
}

function contentOf({ json, form, multipart, body }: RequestOptions) {
  if (json !== undefined) return { type: "application/json", data: Buffer.from(JSON.stringify(json)) };
  if (form)
    return { type: "application/x-www-form-urlencoded", data: String(new URLSearchParams(pairsOf(form))) };
  if (!multipart) return { type: typeof body === "string" ? "text/plain" : undefined, data: body };
  const parts = new FormData();
  for (const [name, value] of pairsOf(multipart)) {
    const isText = typeof value === "string";
    parts.append(
      name,
      isText ? value : new File([new Uint8Array(value.buffer)], value.name, { type: value.mimeType }),
    );
  }
  return { multipart: parts };
}

export async function send(
  client: APIRequestContext,
  method: string,
  path: string,
  credentials: Record<string, string>,
  options: RequestOptions,
): Promise<Reply> {
  let url = new URL(urlOf(path));
  for (const [name, value] of pairsOf(options.query)) url.searchParams.append(name, value);
  let content: ReturnType<typeof contentOf> | undefined = contentOf(options);
  for (let hop = 0; hop <= MOST_REDIRECTS; hop += 1) {
    const headers = new Headers(content?.type ? { "content-type": content.type } : {});
    for (const [name, value] of [...pairsOf(credentials), ...pairsOf(options.headers)])
      headers.set(name, value);
    const response = await client.fetch(url.href, {
      method,
      headers: Object.fromEntries(headers),
      data: content?.data,
      multipart: content?.multipart,
      maxRedirects: 0,
      timeout: options.timeout ?? settings.requestTimeout,
    });
    const reply = new Reply(url.href, response.status(), response.headers(), await response.text());
    const isRedirect = [301, 302, 303, 307, 308].includes(reply.status) && reply.headers.location;
    if (!options.follow || !isRedirect || !isOfTheApp(new URL(reply.headers.location, url))) return reply;
    url = new URL(reply.headers.location, url);
    if (reply.status === 303 || (reply.status < 303 && method === "POST"))
      [method, content] = ["GET", undefined];
  }
  throw new Error(`${path} redirects more than ${MOST_REDIRECTS} times.`);
}

/** Reads again until a JSONPath selects something in what was read. */
export async function until<T extends Reply | Json>(
  path: string,
  read: () => Promise<T>,
  timeout = 10_000,
): Promise<T> {
  const deadline = Date.now() + timeout;
  for (;;) {
    const result = await read();
    if (selects(result instanceof Reply ? result.body : result, path)) return result;
    if (Date.now() > deadline) throw new Error(`${path} selected nothing within ${timeout} ms.`);
    await pause(100);
  }
}
