import type { Replay } from "@/lib/contract/policy";
import type { Action } from "@/lib/core/action/action";
import { OPEN_STATUSES } from "@/lib/core/action/status";
import { findObstacle } from "@/lib/core/action/check-execution";
import { deriveLapse } from "@/lib/core/action/transitions";
import type { Policy } from "@/lib/core/policy/policy";
import { loadAction } from "../actions/action-record";
import { loadExecutionFacts } from "../actions/load-execution-facts";
import type { Context } from "../context";
import type { Directory } from "../directory";
import { describeCalls } from "./describe-calls";

/** The open actions whose claim would be refused as `policy_changed` under a draft, and is not under today's policy. */
export async function findVoided(ctx: Context, directory: Directory, draft: Policy): Promise<Replay["voided"]> {
  const where = { status: { in: [...OPEN_STATUSES] } };
  const voided: [Action, { status: string; because: string }][] = [];
  for (const { id } of await ctx.db.action.findMany({ where, select: { id: true }, orderBy: { createdAt: "desc" } })) {
    const facts = await loadAction(ctx, id, true);
    if (!facts.action || deriveLapse(facts.action, facts.now)) continue;
    const { action } = facts;
    const objectionOf = async (policy: Policy): Promise<string | null> => {
      const obstacle = findObstacle({
        ...(await loadExecutionFacts(ctx, { ...directory, policy }, facts)),
        overtaken: false,
      });
      return obstacle?.code === "policy_changed" ? obstacle.message : null;
    };
    const because = await objectionOf(draft);
    if (because && !(await objectionOf(directory.policy))) voided.push([action, { status: action.status, because }]);
  }
  return describeCalls(ctx, directory, voided);
}
