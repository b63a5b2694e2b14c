import { Sql as PrismaSql } from "@prisma/client/runtime/client";
import type { Pool } from "pg";
import type { Prisma } from "./generated/client";
import { empty, join, raw, Sql, sql } from "./sql";
import { nameOf } from "./statement-name";

export { empty, join, raw, sql, type Sql };

export const NULL = raw("NULL");

/** A database that has gone silent must not hold a request for ever. */
export const QUERY_TIMEOUT_MS = 30_000;

/** For a statement whose best plan changes as the tables grow. */
export const PLANNED_ANEW = { prepared: false };

function forPrisma(item: unknown): unknown {
  return item instanceof Sql ? new PrismaSql(item.texts, item.between.map(forPrisma)) : item;
}

/**
 * Runs SQL that Prisma's models cannot express, and gives its rows. Pass `ctx.db` or a transaction. Pass `ctx.pool` only
 * for what runs all the time: it then has a time limit, and each connection plans it once, so its text must come from a
 * small, fixed set.
 */
export async function query<Row extends object>(
  on: Prisma.TransactionClient | Pool,
  statement: Sql,
  { prepared = true } = {},
): Promise<Row[]> {
  if ("$queryRaw" in on) return on.$queryRaw<Row[]>(forPrisma(statement) as PrismaSql);
  const { text, values } = statement.toStatement();
  const config = { name: prepared ? nameOf(on, text) : "", text, values, query_timeout: QUERY_TIMEOUT_MS };
  return (await on.query<Row>(config)).rows;
}

/** The same, for a statement that always gives one row. */
export async function queryOne<Row extends object>(...args: Parameters<typeof query>): Promise<Row> {
  const [row] = await query<Row>(...args);
  if (!row) throw new Error("A statement that should give one row gave none.");
  return row;
}

/** Turns the times of a row that came through `to_json` back into dates. Every time column is `at` or ends in `At`. */
export function withDates<Row extends object>(row: Row): Row {
  const columns = row as Record<string, unknown>;
  for (const key in columns) {
    const value = columns[key];
    if (typeof value === "string" && (key === "at" || key.endsWith("At"))) columns[key] = new Date(value);
  }
  return row;
}

export function arrayOf(items: readonly Sql[]): Sql {
  return sql`ARRAY[${items.length ? join(items) : empty}]`;
}
