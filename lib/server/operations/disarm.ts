import type pg from "pg";
import { SYSTEM, type AuditEvent } from "@/lib/audit/event";
import type { Action } from "@/lib/core/action/action";
import { isOpen, OPEN_STATUSES } from "@/lib/core/action/status";
import { reseal, type Sealer } from "@/lib/core/action/seal";
import { ended, finished } from "@/lib/core/action/transitions";
import { eventOf } from "../actions/change-action";
import { changedColumns } from "../db/commit";
import { eventRow } from "../db/events";
import { holdAllowances } from "./allowance-hold";
import { quote } from "./tables";

export interface Disarmed {
  voided: number;
  unknown: number;
  allowancesHeld: boolean;
}

const RESTORED = {
  code: "restored",
  message: "The database was restored from a backup in which this was still open. It may have run since: check first.",
};
const UNSETTLED = "The database was restored from a backup in which this was running. It may have taken effect.";

/** Whatever permits something may have been used up, or taken away, between the backup and now. */
const WITHDRAWALS = `
  UPDATE "Run" SET tainted = true, version = version + 1, "taintedAt" = version + 1 WHERE NOT tainted;
  UPDATE "PlanStep" SET used = times WHERE used < times;
  UPDATE "Grant" SET "endedAt" = now() WHERE "endedAt" IS NULL;
  UPDATE "OauthConnection" SET "expiresAt" = now();
  UPDATE "AgentKey" SET "expiresAt" = least("expiresAt", now()) WHERE "agentId" IN (SELECT "agentId" FROM "OauthConnection");
  DELETE FROM "OauthCode";
  DELETE FROM "Session";
  DELETE FROM "Link";
  DELETE FROM "Challenge"`;

async function update(client: pg.ClientBase, before: Action, after: Action): Promise<void> {
  const columns = changedColumns(before, after);
  const set = Object.keys(columns).map((name, i) => `${quote(name)} = $${i + 2}`);
  await client.query(`UPDATE "Action" SET ${set.join(", ")} WHERE id = $1`, [before.id, ...Object.values(columns)]);
}

/**
 * Leaves nothing in restored rows that could run a call a second time. It works on the restore's own transaction, and
 * not through `changeAction`, so that no server ever sees those rows as they were.
 */
export async function disarm(client: pg.ClientBase, sealer: Sealer, backupAt: string): Promise<Disarmed> {
  const [{ now }] = (await client.query("SELECT clock_timestamp() AS now")).rows as [{ now: Date }];
  const append = async (event: AuditEvent): Promise<void> => {
    const { type, at, runId, actionId, body } = eventRow(event, now);
    const sql = `INSERT INTO "Event" (type, at, "runId", "actionId", body) VALUES ($1, $2, $3, $4, $5)`;
    await client.query(sql, [type, at, runId, actionId, body]);
  };
  await append({ type: "database.restored", actor: SYSTEM, backupAt });
  await client.query(WITHDRAWALS);

  const counts = { voided: 0, unknown: 0, allowancesHeld: (await holdAllowances(client, now)) !== null };
  const live = `SELECT * FROM "Action" WHERE status = ANY($1) LIMIT 100`;
  for (let rows; (rows = (await client.query<Action>(live, [[...OPEN_STATUSES, "executing"]])).rows).length;) {
    for (const action of rows) {
      const open = isOpen(action.status);
      const after = reseal(
        sealer,
        action,
        open ? ended(action, "voided", RESTORED, now) : finished("unknown", UNSETTLED, now),
      );
      await update(client, action, after);
      await append(
        open
          ? eventOf(after, "action.voided", SYSTEM, { code: RESTORED.code, was: action.status })
          : eventOf(after, "execution.finished", SYSTEM, { outcome: "unknown", by: "restore" }),
      );
      counts[open ? "voided" : "unknown"]++;
    }
  }
  return counts;
}
