import type { WireAction } from "@/lib/contract/values";
import { isOpen, OPEN_STATUSES } from "@/lib/core/action/status";
import { ended } from "@/lib/core/action/transitions";
import { ok, refuse, type Result } from "@/lib/core/result";
import type { Context } from "../context";
import { refusing } from "../db/transact";
import { GATE, type AgentCaller, type OperatorCaller } from "../http/caller";
import { changeAction, eventOf, updateAction } from "./change-action";
import { presentToAgent } from "./present-action";

export function cancel(
  ctx: Context,
  caller: AgentCaller | OperatorCaller,
  id: string,
  message = "The agent withdrew this call. Nothing ran.",
): Promise<Result<WireAction>> {
  return changeAction<WireAction>(ctx, caller, { id }, (facts, directory) => {
    const { action, now } = facts;
    if (!isOpen(action.status)) {
      const extra = { action: presentToAgent(ctx, directory, facts) };
      const refusal = refuse("not_open", `This action is ${action.status}, so it cannot be cancelled.`, extra);
      return refusing(refusal, eventOf(action, "cancel.refused", caller.actor));
    }
    const { record, change } = updateAction(
      ctx,
      facts,
      ended(action, "cancelled", { code: "cancelled", message }, now),
    );
    const events = [eventOf(record.action, "action.cancelled", caller.actor)];
    return { change: { ...change, events }, answer: ok(presentToAgent(ctx, directory, record)) };
  });
}

/** Cancels the open actions of a revoked agent. Should this be cut short, none of them can be claimed in any case. */
export async function cancelActionsOf(ctx: Context, agentId: string, actor: string): Promise<void> {
  const where = { agentId, dueAt: { not: null }, status: { in: [...OPEN_STATUSES] } };
  for (const { id } of await ctx.db.action.findMany({ where, select: { id: true } })) {
    await cancel(ctx, { ...GATE, actor }, id, "Its agent was revoked. Nothing ran.");
  }
}
