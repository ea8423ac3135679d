// What the tests learn from outside: where the app is, variables, and the date.

import { readFileSync } from "node:fs";
import { settings } from "../settings";

export interface Settings {
  /** Used unless YARDSTICK_BASE_URL is set. */
  baseUrl?: () => string;
  /** Sent with every request to the app. */
  headers?: () => Record<string, string>;
  /** The URL of each database, by name. */
  stores?: Record<string, () => string>;
  rpcPath: string;
  graphqlPath: string;
  /** How long a response may take, in milliseconds. */
  requestTimeout: number;
  /** How long a check waits, in milliseconds. */
  timeout: number;
  retries: number;
  viewport: { width: number; height: number };
  locale: string;
  zone: string;
  testId: string;
}

export function env(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/** The app's address, with no slash at its end. */
export function baseUrl(): string {
  const url = process.env.YARDSTICK_BASE_URL || settings.baseUrl?.() || env("YARDSTICK_BASE_URL");
  return url.replace(/\/+$/, "");
}

export function isOfTheApp(url: string | URL): boolean {
  return new URL(url).origin === new URL(baseUrl()).origin;
}

/** The whole URL of a path under the base URL. It throws for a URL of another site. */
export function urlOf(path: string): string {
  const base = new URL(baseUrl());
  const hasPrefix = base.pathname !== "/" && path.startsWith(`${base.pathname}/`);
  const url =
    /^https?:/.test(path) || hasPrefix ? new URL(path, base).href : baseUrl() + path.replace(/^\/?/, "/");
  if (!isOfTheApp(url)) throw new Error(`${url} is not an address of the app.`);
  return url;
}

/** The reverse of `urlOf`. A URL of another site stays whole. */
export function pathOf(url: string): string {
  return url.startsWith(`${baseUrl()}/`) ? url.slice(baseUrl().length) : url;
}

/** The content of a file of this project. */
export function file(path: string): Buffer {
  return readFileSync(new URL(`../${path}`, import.meta.url));
}

interface Offset {
  months?: number;
  seconds?: number;
}

/** The time in the suite's zone, moved by `offset`, in a `strftime` format. */
export function now(format: string, offset: Offset = {}, fromMidnight = false): string {
  const zoned = new Date().toLocaleString("sv", { timeZone: settings.zone });
  const clock = new Date(`${zoned.replace(" ", "T")}Z`);
  const east = Math.round((clock.getTime() - Date.now()) / 60_000);
  if (fromMidnight) clock.setUTCHours(0, 0, 0);
  const day = clock.getUTCDate();
  clock.setUTCMonth(clock.getUTCMonth() + (offset.months ?? 0));
  // A month after 31 January is the last of February.
  if (clock.getUTCDate() !== day) clock.setUTCDate(0);
  clock.setUTCSeconds(clock.getUTCSeconds() + (offset.seconds ?? 0));
  const [Y, m, d, H, M, S] = clock.toISOString().split(/\D/);
  const zone = `${east < 0 ? "-" : "+"}${new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16)}`;
  const s = String(clock.getTime() / 1000 - east * 60);
  const fields: Record<string, string> = { Y, m, d, H, M, S, s, ":z": zone, F: `${Y}-${m}-${d}` };
  return format.replace(/%(-?)(:z|\w)/g, (_, unpadded: string, name: string) =>
    unpadded ? String(Number(fields[name])) : fields[name],
  );
}

/** As `now`, from the start of the day. */
export function today(format: string, offset: Offset = {}): string {
  return now(format, offset, true);
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
