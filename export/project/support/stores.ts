// Reading the app's SQLite database.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { settings } from "../settings";
import type { Json } from "./symbols";

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(Z|[+-]\d\d:?\d\d)?(?: UTC)?$/;

/** A value as it was recorded: a time in UTC and without its fraction, a blob as text or by its digest. */
function recordedForm(value: unknown): Json {
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
    const bytes = Buffer.from(new Uint8Array(value));
    if (!bytes.includes(0) && Buffer.from(bytes.toString()).equals(bytes)) return bytes.toString();
    return { bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") };
  }
  const [, day, time, zone = "Z"] = (typeof value === "string" && DATE_TIME.exec(value)) || [];
  const moment = new Date(`${day}T${time}${zone}`);
  return Number.isNaN(moment.getTime())
    ? (value as Json)
    : moment.toISOString().slice(0, 19).replace("T", " ");
}

/** The rows that a query gives. YARDSTICK_STORE_NAME overrules the URL of the store `name`. */
export async function query(store: string, sql: string, values: Json[]): Promise<Json[]> {
  const variable = `YARDSTICK_STORE_${store.toUpperCase().replace(/\W/g, "_")}`;
  const url = process.env[variable] ?? settings.stores?.[store]() ?? "";
  const file = url.replace(/^sqlite:(\/\/)?/, "");
  if (file === url || !existsSync(file)) {
    throw new Error(
      `The store ${store} is no SQLite file. Set YARDSTICK_DATA_DIR, or ${variable}=sqlite:PATH.`,
    );
  }
  const { default: Database } = await import("libsql");
  const database = new Database(file);
  try {
    database.exec("pragma query_only = on; pragma busy_timeout = 10000");
    const bound = values.map((value) =>
      Number.isInteger(value) || typeof value === "boolean" ? BigInt(Number(value)) : value,
    );
    const rows = database.prepare(sql).all(bound) as Record<string, unknown>[];
    return rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, it]) => [name, recordedForm(it)])),
    );
  } finally {
    database.close();
  }
}
