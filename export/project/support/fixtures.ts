// The fixtures of a test: its identities, the seed's symbols, the database and the clean-up.

import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { type Browser, type Fixtures, test as base, type TestDetails } from "@playwright/test";
import { type Credentials, Identity } from "./identity";
import { ENGINE } from "./locators";
import { query } from "./stores";
import { type Json, Symbols, Unbound } from "./symbols";

/** What the seed bound, for the workers and for later runs on the same instance. */
const SEEDED = new URL("../.seeded.json", import.meta.url);

type Step = () => Promise<unknown>;

/** What one test, or the seed, has to work with. */
class Scene {
  private readonly identities: Identity[] = [];
  private readonly cleanUps: Step[] = [];

  constructor(
    readonly symbols: Symbols,
    readonly browser?: Browser,
  ) {}

  /** Someone with these credentials. */
  identity = (credentials: Credentials): Identity => {
    const identity = new Identity(credentials, this);
    this.identities.push(identity);
    return identity;
  };

  /** The rows of a query, once the app has finished reacting. */
  sql = async (store: string, text: string, values: Json[] = []): Promise<Json[]> => {
    await this.settled();
    return query(store, text, values);
  };

  /** Adds a step that runs at the end, even after a failure, unless it needs a symbol that was never bound. */
  cleanUp = (step: Step): void => {
    this.cleanUps.push(step);
  };

  async settled(): Promise<void> {
    for (const identity of this.identities) await identity.settled();
  }

  async end(): Promise<void> {
    const failure = await this.settled().catch((error: unknown) => error);
    for (const step of this.cleanUps) {
      await step().catch((error: unknown) => {
        if (!(error instanceof Unbound)) console.warn(`A clean-up failed: ${String(error)}`);
      });
    }
    for (const identity of this.identities) await identity.close();
    if (failure) throw failure;
  }
}

type Tools = Pick<Scene, "symbols" | "identity" | "sql" | "cleanUp">;
type Cast<Name extends string> = Tools & Record<Name, Identity>;

/** A `test` with a fixture for each of these identities. */
export function testWith<Name extends string>(identities: Record<Name, Credentials>) {
  const withTools = base.extend<Tools & { scene: Scene }, { engine: void }>({
    engine: [
      async ({ playwright }, use) => {
        await playwright.selectors.register(ENGINE.name, ENGINE.source, { contentScript: true });
        await use();
      },
      { scope: "worker", auto: true },
    ],
    scene: async ({ browser }, use) => {
      const seeded = new Symbols(JSON.parse(readFileSync(SEEDED, "utf8")) as Record<string, Json>);
      const scene = new Scene(new Symbols({}, seeded), browser);
      await use(scene);
      await scene.end();
    },
    symbols: ({ scene }, use) => use(scene.symbols),
    identity: ({ scene }, use) => use(scene.identity),
    sql: ({ scene }, use) => use(scene.sql),
    cleanUp: ({ scene }, use) => use(scene.cleanUp),
  });
  const fixtures = Object.entries<Credentials>(identities).map(([name, credentials]) => [
    name,
    ({ identity }: Tools, use: (own: Identity) => Promise<void>) => use(identity(credentials)),
  ]);
  type Own = Record<Name, Identity>;
  return withTools.extend<Own>(Object.fromEntries(fixtures) as Fixtures<Own, object, Tools>);
}

/** Playwright's global set-up, which runs `steps` unless YARDSTICK_SEEDED says that an earlier run has. */
export function seedWith<Name extends string>(
  identities: Record<Name, Credentials>,
  steps: (cast: Cast<Name>) => Promise<void>,
): () => Promise<Step | undefined> {
  return async () => {
    if (process.env.YARDSTICK_SEEDED) return undefined;
    const scene = new Scene(new Symbols({ unique: `u${randomBytes(5).toString("hex").slice(1)}` }));
    const own = Object.entries<Credentials>(identities).map(([name, it]) => [name, scene.identity(it)]);
    await steps({ ...scene, ...Object.fromEntries(own) } as Cast<Name>);
    writeFileSync(SEEDED, JSON.stringify(scene.symbols.own), { mode: 0o600 });
    return () => scene.end();
  };
}

/** Names the flow that a test was exported from. */
export function from(source: string): TestDetails {
  return { annotation: { type: "source", description: source } };
}
