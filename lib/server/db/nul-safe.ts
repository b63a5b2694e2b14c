import pg from "pg";

// PostgreSQL's text cannot hold NUL, and users' text may. So every string crosses the driver escaped with U+FFFF, a
// noncharacter: NUL is stored as U+FFFF "0", and U+FFFF itself as U+FFFF "1". This is part of the stored format.
const SPECIAL = /[\0\uffff]/g;
const ESCAPED = /\uffff([01])/g;
const { TEXT, VARCHAR, JSON: JSON_TYPE, JSONB } = pg.types.builtins;
const TEXT_TYPES = new Set<number>([TEXT, VARCHAR, 1009, 1015]); // The last two are their arrays.
const JSON_TYPES = new Set<number>([JSON_TYPE, JSONB]);

function escapeText(text: string): string {
  const plain = !text.includes("\0") && !text.includes("\uffff");
  return (plain ? text : text.replace(SPECIAL, (c) => (c === "\0" ? "\uffff0" : "\uffff1"))).toWellFormed();
}

function escape(value: unknown): unknown {
  if (typeof value === "string") return escapeText(value);
  return Array.isArray(value) ? value.map(escape) : value;
}

/** Rows as one `json` parameter. It is a buffer, so that it is not escaped a second time. */
export function rowsParameter(rows: readonly object[]): Buffer {
  const text = JSON.stringify(rows);
  const plain = !/\\u(?:0000|d[89a-f])|\uffff/.test(text);
  return Buffer.from(
    plain ? text : JSON.stringify(rows, (_, value) => (typeof value === "string" ? escape(value) : value)),
  );
}

function unescaping(types: pg.CustomTypesConfig): pg.CustomTypesConfig {
  return {
    getTypeParser: (oid, format) => {
      const parse = types.getTypeParser(oid, format as "text") as (raw: string) => unknown;
      if (!TEXT_TYPES.has(oid) && !JSON_TYPES.has(oid)) return parse;
      const nul = JSON_TYPES.has(oid) ? "\\u0000" : "\0";
      return (raw: string) => parse(raw.replace(ESCAPED, (_, which) => (which === "0" ? nul : "\uffff")));
    },
  };
}

const DEFAULT_TYPES = unescaping(pg.types);

/** For a batch, which speaks to the connection and so bypasses the client. */
export const parseJsonColumn = DEFAULT_TYPES.getTypeParser(JSON_TYPE) as (raw: string) => unknown;
const { prepareValue } = (pg as unknown as { utils: { prepareValue(value: unknown): string | Buffer | null } }).utils;
export function toParameter(value: unknown): string | Buffer | null {
  if (typeof value === "string") return escapeText(value);
  return value instanceof Date ? value.toISOString() : prepareValue(escape(value));
}

/** The pool's client, which Prisma, pg-boss and our own statements all go through. */
export class NulSafeClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super({ ...config, types: DEFAULT_TYPES });
    // A connection that breaks while it is checked out fails its query; unheard, it would also end the process.
    this.on("error", () => undefined);
    const query = this.query.bind(this) as (...args: unknown[]) => unknown;
    this.query = ((first: string | pg.QueryConfig, values?: unknown, callback?: unknown) => {
      if (typeof first === "string") return query(first, escape(values), callback);
      if ("submit" in first) return query(first, values, callback);
      const types = first.types && unescaping(first.types);
      return query({ ...first, values: escape(first.values), types }, escape(values), callback);
    }) as pg.Client["query"];
  }
}
