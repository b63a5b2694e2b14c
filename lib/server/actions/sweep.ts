import { isOver, STATUSES } from "@/lib/core/action/status";
import { ok } from "@/lib/core/result";
import type { Context } from "../context";
import { PLANNED_ANEW, query, raw, sql } from "../db/query";
import { statusList } from "../db/run-status";
import { GATE } from "../http/caller";
import { changeAction } from "./change-action";

const BATCH = 200;
const CAN_LAPSE = statusList(STATUSES.filter((status) => !isOver(status)));

/** Commits what time has done to each action, so that expiry, escalation and unknown outcomes come without anyone asking. */
export async function sweepOverdue(ctx: Context): Promise<void> {
  // `coalesce` hides the statuses from the planner. It would take their index, where every action has left an entry for
  // each of these, or else think them so rare that it scans the table.
  const limit = raw(String(BATCH));
  const statement = sql`(SELECT id FROM "Action" WHERE "dueAt" <= (SELECT clock_timestamp())
      AND coalesce(status IN (${CAN_LAPSE}), false) ORDER BY "dueAt" LIMIT ${limit})
    UNION ALL (SELECT id FROM "Action" WHERE "escalatesAt" <= (SELECT clock_timestamp()) ORDER BY "escalatesAt" LIMIT ${limit})`;
  for (let found = BATCH; found >= BATCH && !ctx.background.signal.aborted;) {
    const overdue = await query<{ id: string }>(ctx.pool, statement, PLANNED_ANEW);
    for (const { id } of overdue) await changeAction(ctx, GATE, { id }, () => ({ answer: ok(null) }));
    found = overdue.length;
  }
}
