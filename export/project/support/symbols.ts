// Values that the app chose, such as ids and tokens, by names like `task:Launch`.

import { query } from "jsonpath-rfc9535";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export class Unbound extends Error {}

export class Symbols {
  /** `outer` has the symbols that these add to: the seed's for a test, and a test's for a login. */
  constructor(
    readonly own: Record<string, Json> = {},
    private readonly outer?: Symbols,
  ) {}

  /** The value with the type that it had when it was bound. */
  value(name: string): Json {
    if (Object.hasOwn(this.own, name)) return this.own[name];
    if (this.outer) return this.outer.value(name);
    throw new Unbound(`No step has bound ${name}.`);
  }

  text(name: string): string {
    const value = this.value(name);
    return typeof value === "string" ? value : JSON.stringify(value);
  }

  number(name: string): number {
    return Number(this.value(name));
  }

  /** The value as one part of a URL. */
  encoded(name: string): string {
    return encodeURIComponent(this.text(name));
  }

  /** Binds `value`, or what the first group of `pattern` finds in it. */
  bind(name: string, value: Json | undefined, pattern?: string): void {
    if (value !== undefined && pattern !== undefined) {
      const match = new RegExp(pattern).exec(typeof value === "string" ? value : JSON.stringify(value));
      value = match?.[1] ?? match?.[0];
    }
    if (value === undefined || value === null || value === false) {
      throw new Error(`The app gave no value for ${name}.`);
    }
    this.own[name] = value;
  }
}

/** The one value that a JSONPath selects, if it selects any. */
export function pick(data: Json, path: string): Json | undefined {
  const found = query(data, path) as Json[];
  if (new Set(found.map((value) => JSON.stringify(value))).size > 1) {
    throw new Error(`${path} selects several different values.`);
  }
  return found[0];
}

/** Whether a JSONPath selects something other than `null` or `false`. */
export function selects(data: Json, path: string): boolean {
  return query(data, path).some((value) => value !== null && value !== false);
}
