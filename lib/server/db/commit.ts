import type { AuditEvent } from "@/lib/core/action/event";
import { nextPosition, type Run } from "@/lib/core/run/run";
import type { Context } from "../context";
import { encode, runBatch } from "./batch";
import { eventRow } from "./events";
import type { Prisma } from "./generated/client";
import { rowsParameter } from "./nul-safe";
import { parameters } from "./query";

type Table = Prisma.ModelName;
type Columns = Record<string, unknown>;

export type Write =
  | { insert: Table; rows: readonly object[]; skipDuplicates?: boolean }
  | { update: Table; where: Columns; set: Columns }
  | { job: string; data: object };

export interface Tally {
  key: string;
  version: number;
}

/** Everything that one decision changes. */
export interface Change {
  /** The run as it was read and as it is to be. Its version guards the run and all of its actions. */
  run?: { before: Run | null; after: Run };
  /** The limits that the decision counted. */
  tallies?: readonly Tally[];
  /** The change holds only if the database reaches it before this. */
  deadline?: Date | null;
  writes?: readonly Write[];
  events: readonly AuditEvent[];
}

/** The columns in which two versions of a row differ. */
export function changedColumns<Row extends object>(before: Row, after: Row): Columns {
  const same = (a: unknown, b: unknown): boolean =>
    a === b || (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => item === b[i]));
  const changed: Columns = {};
  for (const key in after) if (!same(before[key], after[key])) changed[key] = after[key];
  return changed;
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
  const { values, $ } = parameters();
  const parts: string[] = [];
  const add = (sql: string): string => `p${parts.push(`p${parts.length + 1} AS (${sql})`)}`;
  const pairs = (columns: Columns, joint: string): string =>
    Object.entries(columns)
      .map(([name, value]) => `"${name}" = ${$(value)}`)
      .join(joint);
  const insert = (table: Table, rows: readonly object[], guard: string): string => {
    const [first = {}] = rows;
    const columns = `"${Object.keys(first).join('","')}"`;
    // Many rows go as one JSON value, so that their number does not change the statement. One is cheaper without.
    const source =
      rows.length === 1
        ? Object.values(first).map($)
        : `${columns} FROM json_populate_recordset(NULL::"${table}", ${$(rowsParameter(rows))})`;
    return `INSERT INTO "${table}" (${columns}) SELECT ${source} WHERE ${guard}`;
  };
  const held = (part: string): string => `EXISTS (SELECT FROM ${part})`;

  let guard = `(SELECT epoch FROM "Gate" WHERE id = 1) = ${$(epoch)}`;
  for (const { key, version } of change.tallies ?? []) {
    guard = held(
      add(`INSERT INTO "Tally" AS t (key, version) SELECT ${$(key)}, 1 WHERE ${guard}
        ON CONFLICT (key) DO UPDATE SET version = t.version + 1 WHERE t.version = ${$(version)} RETURNING 1`),
    );
  }
  if (change.deadline) guard += ` AND clock_timestamp() < ${$(change.deadline)}`;
  if (change.run?.before) {
    const { before, after } = change.run;
    const set = pairs({ ...changedColumns(before, after), version: nextPosition(before) }, ", ");
    const where = pairs({ id: before.id, version: before.version }, " AND ");
    guard = held(add(`UPDATE "Run" SET ${set} WHERE ${where} AND ${guard} RETURNING 1`));
  } else if (change.run) {
    guard = held(add(`${insert("Run", [change.run.after], guard)} ON CONFLICT DO NOTHING RETURNING 1`));
  }

  const events: Write = { insert: "Event", rows: change.events.map((event) => eventRow(event, now)) };
  for (const write of [...(change.writes ?? []), events]) {
    if ("update" in write) {
      add(`UPDATE "${write.update}" SET ${pairs(write.set, ", ")} WHERE ${pairs(write.where, " AND ")} AND ${guard}`);
    } else if ("job" in write) {
      // What pg-boss's own `send` inserts; its version is pinned for this.
      add(`INSERT INTO pgboss.job (name, data, policy, retry_limit, retry_delay, retry_backoff, expire_in)
        SELECT name, ${$(write.data)}, policy, retry_limit, retry_delay, retry_backoff, expire_seconds * interval '1s'
        FROM pgboss.queue WHERE name = ${$(write.job)} AND ${guard}`);
    } else if (write.rows.length) {
      add(insert(write.insert, write.rows, guard) + (write.skipDuplicates ? " ON CONFLICT DO NOTHING" : ""));
    }
  }
  const statement = { text: `WITH ${parts.join(",\n")} SELECT to_json((${guard}) IS TRUE)`, values };
  // A tally, or a new run's key, is a lock outside the order of runs. Held through a batch, it could deadlock.
  const alone = change.tallies?.length || change.run?.before === null;
  const [answer] = alone
    ? await runBatch(ctx.pool, [encode(statement)])
    : [await ctx.commits.send(statement, change.run?.after.id)];
  return answer === true;
}
