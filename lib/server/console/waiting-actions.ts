import type { Pool } from "pg";
import type { Action } from "@/lib/core/action/action";
import type { Asking } from "@/lib/core/review/progress";
import { join, PLANNED_ANEW, query, queryOne, raw, sql } from "../db/query";
import { RUN_STATUS } from "../db/run-status";
import { shareRounds } from "../jobs/share-rounds";

/** Times are milliseconds, since thousands of dates are slow to compare. */
export interface WaitingAction extends Asking, Pick<Action, "id" | "runId" | "tool" | "agentId"> {
  createdAt: number;
  expiresAt: number;
  /** A search leaves its text here. Any event of the run replaces the whole action, and so a text that it outdates. */
  searched: { policyVersion: number; text: string } | null;
}

const TIMES = ["createdAt", "expiresAt", "dueAt"].map((name) =>
  raw(`extract(epoch FROM "${name}") * 1000 AS "${name}"`),
);
const COLUMNS = sql`id, "runId", tool, "agentId", "userId", customers, "waitingOn", "notAsked", ${join(TIMES)}, NULL AS searched`;
const WAITS = sql`IN ('pending', 'approved') AND cardinality("waitingOn") > 0`;
const SEALED = sql`coalesce((SELECT size FROM "LogHead"), 0)`;

/** With more events than this to catch up on, reading all that waits is the shorter way. */
const MOST_EVENTS = 2000;
/** The log does not tell of a change that was made by hand, or that a failover has lost. */
const READ_ALL_EVERY_MS = 60_000;

interface Changes {
  sealed: number;
  /** One for each event. */
  runIds: (string | null)[];
  waiting: WaitingAction[];
}

/** Gives the first of equal values for each. Actions that share their parts take less room, and so less time to go through. */
function createSharer(): <Value>(value: Value) => Value {
  const known = new Map<string, unknown>();
  return (value) => {
    const key = JSON.stringify(value);
    return (known.get(key) ?? known.set(key, value).get(key)) as typeof value;
  };
}

/**
 * The actions that wait for anyone, as far as inboxes need them. Every page shows exact counts, which the database could
 * give only by reading every waiting row. Each change of an action commits with an event of its run, so a node reads
 * again only the runs of the events that it has not yet seen sealed.
 */
export class WaitingActions {
  private readonly byRun = new Map<string, WaitingAction[]>();
  private all: readonly WaitingAction[] = [];
  private sealed = 0;
  private readAllAt = -Infinity;
  private readonly catchUp = shareRounds(async () => {
    if (performance.now() - this.readAllAt > READ_ALL_EVERY_MS || !(await this.readChanges())) await this.readAll();
  });

  constructor(private readonly pool: Pool) {}

  /** With every change that had committed before the call, on any node. */
  async fresh(): Promise<readonly WaitingAction[]> {
    await this.catchUp();
    return this.all;
  }

  private replace(runIds: readonly (string | null)[], actions: readonly WaitingAction[]): void {
    const dropped = runIds.filter((id) => id !== null && this.byRun.delete(id));
    const shared = createSharer();
    for (const action of actions) {
      const { runId, tool, agentId, userId, customers, waitingOn, notAsked } = action;
      Object.assign(action, shared({ tool, agentId }), shared({ userId, customers, waitingOn, notAsked }));
      this.byRun.set(runId, [...(this.byRun.get(runId) ?? []), action]);
    }
    if (dropped.length > 0 || actions.length > 0) this.all = [...this.byRun.values()].flat();
  }

  private async readAll(): Promise<void> {
    const { pool } = this;
    // The log's size comes first, so that whatever changes meanwhile is read again.
    const { sealed } = await queryOne<{ sealed: number }>(pool, sql`SELECT ${SEALED} AS sealed`);
    // Rows are parsed as they arrive, so that thousands of them hold up nobody.
    const rows = await query<{ action: WaitingAction }>(
      pool,
      sql`SELECT to_json(a) AS action FROM (SELECT ${COLUMNS} FROM "Action" WHERE status ${WAITS} ORDER BY "Action"."createdAt") a`,
      PLANNED_ANEW,
    );
    this.replace(
      [...this.byRun.keys()],
      rows.map(({ action }) => action),
    );
    [this.sealed, this.readAllAt] = [sealed, performance.now()];
  }

  /** Whether that was enough to catch up. */
  private async readChanges(): Promise<boolean> {
    // `OFFSET 0` keeps it a lookup for each run, where the planner would expect so many that it scans the table.
    const ofRun = sql`SELECT ${COLUMNS} FROM "Action" WHERE "runId" = run AND ${RUN_STATUS} ${WAITS} OFFSET 0`;
    const { sealed, runIds, waiting } = await queryOne<Changes>(
      this.pool,
      sql`WITH changed AS (
        (SELECT "runId" FROM "Event" WHERE index IS NULL ORDER BY index LIMIT ${MOST_EVENTS}) UNION ALL
        (SELECT "runId" FROM "Event" WHERE index >= ${this.sealed} AND index < ${this.sealed + MOST_EVENTS}))
      SELECT ${SEALED} AS sealed, to_json(ARRAY(SELECT "runId" FROM changed)) AS "runIds",
        to_json(ARRAY(SELECT a FROM (SELECT DISTINCT "runId" AS run FROM changed) runs, LATERAL (${ofRun}) a)) AS waiting`,
      PLANNED_ANEW,
    );
    if (runIds.length >= MOST_EVENTS || sealed < this.sealed) return false;
    this.replace(runIds, waiting);
    this.sealed = sealed;
    return true;
  }
}
