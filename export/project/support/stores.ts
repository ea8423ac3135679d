// Reading the app's database, which may be SQLite, PostgreSQL or MySQL. Nothing here can write to it.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { settings } from "../settings";
import { env } from "./environment";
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

type Result = [columns: string[], rows: unknown[][]];

async function fromSqlite(file: string, sql: string, values: Json[]): Promise<Result> {
  if (!existsSync(file)) throw new Error(`There is no database at ${file}.`);
  const { default: Database } = await import("libsql");
  const database = new Database(file);
  try {
    database.exec("pragma query_only = on; pragma busy_timeout = 10000");
    const statement = database.prepare(sql);
    const columns = statement.columns();
    const bound = values.map((value) =>
      Number.isInteger(value) || typeof value === "boolean" ? BigInt(Number(value)) : value,
    );
    // Some frameworks spell a boolean out.
    const flags: Record<string, number> = { t: 1, true: 1, f: 0, false: 0 };
    const read = (value: unknown, index: number) =>
      /^bool/i.test(columns[index].type ?? "") ? (flags[String(value)] ?? value) : value;
    return [
      columns.map(({ name }) => name),
      (statement.raw().all(bound) as unknown[][]).map((row) => row.map(read)),
    ];
  } finally {
    database.close();
  }
}

async function fromPostgres(url: string, sql: string, values: Json[]): Promise<Result> {
  const { Client, types } = (await import("pg")).default;
  const { BOOL, BPCHAR, BYTEA, FLOAT4, FLOAT8, INT2, INT4, INT8, NUMERIC, TIMESTAMPTZ } = types.builtins;
  const client = new Client(url);
  await client.connect();
  try {
    await client.query("begin read only; set local TimeZone = 'UTC'; set local DateStyle = 'ISO'");
    let count = 0;
    const text = sql.replace(/'[^']*'|"[^"]*"|--.*|\?\??/g, (it) =>
      it === "?" ? `$${(count += 1)}` : it === "??" ? "?" : it,
    );
    const getTypeParser = (type: number) => (value: string) => {
      if ([FLOAT4, FLOAT8, INT2, INT4, INT8, NUMERIC].includes(type)) return Number(value);
      if (type === BOOL) return Number(value === "t");
      if (type === BYTEA) return Buffer.from(value.slice(2), "hex");
      return type === TIMESTAMPTZ ? value.replace(/\+00$/, "") : type === BPCHAR ? value.trimEnd() : value;
    };
    const { fields, rows } = await client.query({ text, values, rowMode: "array", types: { getTypeParser } });
    return [fields.map(({ name }) => name), rows];
  } finally {
    await client.end();
  }
}

async function fromMysql(url: string, sql: string, values: Json[]): Promise<Result> {
  const { createConnection } = await import("mysql2/promise");
  const connection = await createConnection({
    uri: url,
    dateStrings: true,
    decimalNumbers: true,
    jsonStrings: true,
  });
  try {
    await connection.query(
      "set sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'",
    );
    await connection.query("start transaction read only");
    const [rows, fields] = await connection.execute({ sql, values, rowsAsArray: true });
    return [fields.map(({ name }) => name), rows as unknown[][]];
  } finally {
    await connection.end();
  }
}

/** The rows that a query gives. YARDSTICK_STORE_NAME overrules the URL of the store `name`. */
export async function query(store: string, sql: string, values: Json[]): Promise<Json[]> {
  const variable = `YARDSTICK_STORE_${store.toUpperCase().replace(/\W/g, "_")}`;
  const url = process.env[variable] ?? settings.stores?.[store]?.() ?? env(variable);
  const [columns, rows] = await (url.startsWith("sqlite:")
    ? fromSqlite(url.replace(/^sqlite:(\/\/)?/, ""), sql, values)
    : (url.startsWith("postgres") ? fromPostgres : fromMysql)(url, sql, values));
  // A repeated name gets a number, as in `id` and `id_2`.
  const names = columns.map((name, index) => {
    const count = columns.slice(0, index + 1).filter((other) => other === name).length;
    return count === 1 ? name : `${name}_${count}`;
  });
  return rows.map((row) =>
    Object.fromEntries(row.map((value, index) => [names[index], recordedForm(value)])),
  );
}
