// Expected values with parts that differ from run to run. They go inside `toEqual`.

import { expect } from "@playwright/test";

export const anyInteger = /-?\d+/;
export const anyTime = /[^\n]{1,40}?/;
export const anyText = /[^\n]+?/;

type Part = string | number | RegExp | Part[];

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function equals(actual: unknown, expected: unknown): boolean {
  return expect.objectContaining({ value: expected }).asymmetricMatch({ value: actual });
}

class Matcher {
  readonly $$typeof = Symbol.for("jest.asymmetricMatcher");

  constructor(
    private readonly description: string,
    readonly asymmetricMatch: (actual: unknown) => boolean,
  ) {}

  toAsymmetricMatcher(): string {
    return this.description;
  }

  toJSON(): string {
    return this.description;
  }
}

/** A regular expression for `part`, in which a list stands for alternatives. */
function sourceOf(part: Part, spell: (text: string) => string): string {
  if (Array.isArray(part)) return `(?:${part.map((one) => sourceOf(one, spell)).join("|")})`;
  return part instanceof RegExp ? `(?:${part.source})` : spell(String(part));
}

export class Like extends Matcher {
  constructor(private readonly parts: Part[]) {
    const whole = new RegExp(`^${parts.map((part) => sourceOf(part, escaped)).join("")}$`);
    super(parts.join(""), (actual) => typeof actual === "string" && whole.test(actual));
  }

  source(spell: (text: string) => string): string {
    return this.parts.map((part) => sourceOf(part, spell)).join("\\s*");
  }
}

/** A text with holes, as in like`Task #${anyInteger}`. A list in a hole stands for alternatives. */
export function like(texts: TemplateStringsArray, ...holes: Part[]): Like {
  return new Like(texts.flatMap((text, index) => [text, holes[index] ?? ""]).filter((part) => part !== ""));
}

export function oneOf(...options: unknown[]): Matcher {
  return new Matcher(`one of ${JSON.stringify(options)}`, (actual) =>
    options.some((it) => equals(actual, it)),
  );
}

/** For a key that may be missing. */
export function optional(expected: unknown): Matcher {
  return oneOf(undefined, expected);
}

export const ignored = new Matcher("anything", () => true);

/** A list with a row of its own for each of `rows`, and with no other rows unless `amongOthers`. */
export function inAnyOrder(rows: unknown[], { amongOthers = false } = {}): Matcher {
  return new Matcher(`in any order ${JSON.stringify(rows)}`, (actual) => {
    if (!Array.isArray(actual) || (!amongOthers && actual.length !== rows.length)) return false;
    const owners = new Map<number, number>();
    // A row that fits several gives way to one that fits no other.
    const place = (row: number, tried: Set<number>): boolean =>
      actual.some((candidate, index) => {
        if (tried.has(index) || !equals(candidate, rows[row])) return false;
        tried.add(index);
        const owner = owners.get(index);
        return (owner === undefined || place(owner, tried)) && Boolean(owners.set(index, row));
      });
    return rows.every((_, row) => place(row, new Set()));
  });
}
