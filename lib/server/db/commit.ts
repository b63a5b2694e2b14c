import type { AuditEvent } from "@/lib/audit/event";
import { nextPosition, type Run } from "@/lib/core/run/run";
import type { Context } from "../context";
import { encode, runBatch } from "./batch";
import { eventRow } from "./events";
import { rowsParameter } from "./nul-safe";
import { empty, join, raw, sql, type Sql } from "./query";
import type { Table, Write } from "./write";

export type { Write };

export interface Tally {
  key: string;
  version: number;
}

/** Everything that one decision changes. */
export interface Change {
  /** The run as it was read and as it is to be. Its version guards the run and all of its actions. */
  run?: { before: Run | null; after: Run & { keyDigest?: string | null } };
  /** Another run whose rows the change writes, as it was read. */
  otherRun?: Run;
  /** The limits that the decision counted. */
  tallies?: readonly Tally[];
  /** The change holds only if the database reaches it before this. */
  deadline?: Date | null;
  writes?: readonly Write[];
  events: readonly AuditEvent[];
}

/** The columns in which two versions of a row differ. */
export function changedColumns<Row extends object>(before: Row, after: Row): Partial<Row> {
  const same = (a: unknown, b: unknown): boolean =>
    a === b || (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => item === b[i]));
  const changed: Partial<Row> = {};
  for (const key in after) if (!same(before[key], after[key])) changed[key] = after[key];
  return changed;
}

const names = new Map<string, Sql>();

/** One of our tables or columns. A commit names dozens, so each is made once. */
function quoted(name: string): Sql {
  let piece = names.get(name);
  if (!piece) names.set(name, (piece = raw(`"${name}"`)));
  return piece;
}

function pairs(columns: object, joint: string): Sql {
  const values: unknown[] = Object.values(columns);
  return join(
    Object.keys(columns).map((name, i) => sql`${quoted(name)} = ${values[i]}`),
    joint,
  );
}

function insert(table: Table, rows: readonly object[], guard: Sql): Sql {
  const [first = {}] = rows;
  const columns = join(Object.keys(first).map(quoted));
  // Many rows go as one JSON value, so that their number does not change the statement. One is cheaper without.
  const source =
    rows.length === 1
      ? join(Object.values(first))
      : sql`${columns} FROM json_populate_recordset(NULL::${quoted(table)}, ${rowsParameter(rows)})`;
  return sql`INSERT INTO ${quoted(table)} (${columns}) SELECT ${source} WHERE ${guard}`;
}

/** One statement may change a row only once, so the rows are added up first. They are locked last, and in one order. */
function addSubtotals(rows: readonly object[], guard: Sql): Sql {
  const key = raw(`key, "periodMs", "startsAt", "byAllowance", rules, rule`);
  return sql`INSERT INTO "Subtotal" AS s (${key}, count, amount)
    SELECT ${key}, sum(count), sum(amount) FROM json_populate_recordset(NULL::"Subtotal", ${rowsParameter(rows)})
    WHERE ${guard} GROUP BY ${key} ORDER BY ${key}
    ON CONFLICT (${key}) DO UPDATE SET count = s.count + excluded.count, amount = s.amount + excluded.amount`;
}

/**
 * Commits a change and its events in one statement, which does nothing unless the epoch, the tallies and the run's
 * version are still those that were read. Returns whether it held.
 *
 * Each guard is a write that waits for a rival's row lock and then tests the row again, so of two rivals one holds.
 * Guards are chained in a fixed order, which rules out deadlock. Those before the last only raise a counter, so when a
 * later one fails nothing needs undoing.
 */
export async function commit(
  ctx: Pick<Context, "pool" | "commits">,
  epoch: number,
  now: Date,
  change: Change,
): Promise<boolean> {
  const parts: Sql[] = [];
  /** Adds a write, and gives the condition that it has returned a row. */
  const add = (write: Sql): Sql => {
    const name = quoted(`p${parts.length + 1}`);
    parts.push(sql`${name} AS (${write})`);
    return sql`EXISTS (SELECT FROM ${name})`;
  };

  let guard = sql`(SELECT epoch FROM "Gate" WHERE id = 1) = ${epoch}`;
  for (const { key, version } of change.tallies ?? []) {
    guard = add(sql`INSERT INTO "Tally" AS t (key, version) SELECT ${key}, 1 WHERE ${guard}
      ON CONFLICT (key) DO UPDATE SET version = t.version + 1 WHERE t.version = ${version} RETURNING 1`);
  }
  if (change.deadline) guard = sql`${guard} AND clock_timestamp() < ${change.deadline}`;
  if (change.otherRun && change.run?.before) {
    // Both are locked first, in the order that batches keep, since neither may change unless both still hold.
    const both = [change.run.before, change.otherRun].map(({ id, version }) => sql`(${id}, ${version}::int)`);
    guard = add(sql`SELECT FROM (SELECT FROM "Run" WHERE (id, version) IN (${join(both)}) AND ${guard}
      ORDER BY id FOR UPDATE) held HAVING count(*) = 2`);
    add(sql`UPDATE "Run" SET version = version + 1 WHERE id = ${change.otherRun.id} AND ${guard}`);
  }
  if (change.run?.before) {
    const { before, after } = change.run;
    const set = pairs({ ...changedColumns(before, after), version: nextPosition(before) }, ", ");
    guard = add(sql`UPDATE "Run" SET ${set}
      WHERE id = ${before.id} AND version = ${before.version} AND ${guard} RETURNING 1`);
  } else if (change.run) {
    guard = add(sql`${insert("Run", [change.run.after], guard)} ON CONFLICT DO NOTHING RETURNING 1`);
  }

  const events: Write = { insert: "Event", rows: change.events.map((event) => eventRow(event, now)) };
  for (const write of [...(change.writes ?? []), events]) {
    if ("update" in write) {
      add(sql`UPDATE ${quoted(write.update)} SET ${pairs(write.set, ", ")}
        WHERE ${pairs(write.where, " AND ")} AND ${guard}`);
    } else if ("insert" in write && write.rows.length) {
      add(
        sql`${insert(write.insert, write.rows, guard)} ${write.skipDuplicates ? sql`ON CONFLICT DO NOTHING` : empty}`,
      );
    }
  }
  const subtotals = (change.writes ?? []).flatMap((write) => ("addTo" in write ? write.rows : []));
  if (subtotals.length) add(addSubtotals(subtotals, guard));
  const statement = sql`WITH ${join(parts, ",\n")} SELECT to_json((${guard}) IS TRUE)`;
  // A tally, a subtotal, another run or a new run's key is a lock outside the order of runs. Held through a batch, it could deadlock.
  const takesKey = change.run?.before === null && change.run.after.keyDigest;
  const alone = change.tallies?.length || subtotals.length || change.otherRun || takesKey;
  const [answer] = alone
    ? await runBatch(ctx.pool, [encode(statement)])
    : [await ctx.commits.send(statement, change.run?.after.id)];
  return answer === true;
}
