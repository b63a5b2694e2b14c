import { SYSTEM, type ActionEvents, type AuditEvent } from "@/lib/audit/event";
import { envelopeOf, escalationsOf, groundsOf, type Action, type Reason } from "@/lib/core/action/action";
import { isOpen, isOver } from "@/lib/core/action/status";
import { isIntact, reseal } from "@/lib/core/action/seal";
import { deriveLapse } from "@/lib/core/action/transitions";
import { digestOf } from "@/lib/core/digest";
import { sameJson } from "@/lib/core/json";
import { notFound, type Result } from "@/lib/core/result";
import { advance, storedObstacle, subjectOf } from "@/lib/core/review/check-review";
import type { Context } from "../context";
import { changedColumns, type Change, type Write } from "../db/commit";
import { AGAIN, transact, type Verdict } from "../db/transact";
import { jobWrite } from "../db/write";
import type { Directory } from "../directory";
import type { Caller } from "../http/caller";
import { loadAction, type ActionFacts, type ActionRecord } from "./action-record";
import { chargeWrites } from "./usage";

export const ON_APPROVAL_QUEUE = "execute-on-approval";

/** An event about an action, naming its run and its hash. Once it is over, the event also vouches for its last words. */
export function eventOf<Type extends keyof ActionEvents>(
  action: Action,
  type: Type,
  actor: string,
  ...[more]: object extends ActionEvents[Type] ? [more?: ActionEvents[Type]] : [more: ActionEvents[Type]]
): Extract<AuditEvent, { type: Type }> {
  const { runId, id, hash, status, reference } = action;
  const over = isOver(status);
  const words = over ? digestOf([action.reasonCode, action.reasonMessage]) : undefined;
  const ending = { words, reference: over && reference !== null ? digestOf(reference) : undefined };
  return { type, actor, run: runId, action: id, hash, status, ...ending, ...more } as Extract<
    AuditEvent,
    { type: Type }
  >;
}

export interface Updated {
  record: ActionRecord;
  /** Guarded by the run's version; it lacks only its events. */
  change: Required<Pick<Change, "run">> & { writes: Write[] };
}

/** What must go with a change of status, wherever it is made. */
function consequences(before: Action, after: Action): Write[] {
  if (isOpen(before.status) && !isOpen(after.status) && !after.claimedAt) return chargeWrites(before, -1);
  const runs = before.status === "pending" && after.status === "approved" && groundsOf(after).onApproval;
  return runs ? [jobWrite(ON_APPROVAL_QUEUE, { id: after.id })] : [];
}

/** Applies a patch to an action and seals it again. */
export function updateAction(ctx: Context, record: ActionRecord, patch: Partial<Action>, run = record.run): Updated {
  const action = reseal(ctx.keys.sealer, record.action, patch);
  const write: Write = { update: "Action", where: { id: action.id }, set: changedColumns(record.action, action) };
  const writes = [write, ...consequences(record.action, action)];
  return { record: { ...record, action, run }, change: { run: { before: record.run, after: run }, writes } };
}

/** One event for each need that has gone up between two states of an action. */
export function escalationEvents(before: Pick<Action, "escalations">, after: Action): AuditEvent[] {
  const had = escalationsOf(before)
    .filter(({ done }) => done)
    .map(({ by }) => by);
  return escalationsOf(after).flatMap(({ by, done }) => {
    const to = done && !had.includes(by) && envelopeOf(after)?.needs.find((need) => need.by === by)?.escalate?.to;
    return to ? [eventOf(after, "action.escalated", SYSTEM, { group: by, to })] : [];
  });
}

/** The change that brings an open action up to date with today's rights and the time; none if it is already. */
export async function advanceAction(
  ctx: Context,
  { people }: Directory,
  facts: ActionFacts,
  obstacle: Reason | null,
): Promise<Change | undefined> {
  const { action, reviews, now } = facts;
  const useWithinMs = (await ctx.directory.toolOf(action))?.useWithinMs ?? null;
  // An altered record says nothing of whom to ask, and must never become approved by what it says.
  const patch = isIntact(ctx.keys.sealer, action, reviews)
    ? advance({ action, reviews, subject: subjectOf(action, { people, now }), obstacle, useWithinMs })
    : { escalatesAt: null };
  if (Object.entries(patch).every(([key, value]) => sameJson(value, action[key as keyof Action]))) return undefined;
  const { record, change } = updateAction(ctx, facts, patch);
  const after = record.action;
  const escalated = escalationEvents(action, after);
  const moved = after.status !== action.status || after.blockedCode !== action.blockedCode;
  const reconsidered = eventOf(after, "action.reconsidered", SYSTEM, {
    was: action.status,
    asks: after.waitingOn,
    blocked: after.blockedCode,
  });
  const asksOthers =
    escalated.length === 0 && !sameJson([after.waitingOn, after.notAsked], [action.waitingOn, action.notAsked]);
  return { ...change, events: [...(moved || asksOthers ? [reconsidered] : []), ...escalated] };
}

/** Whether time, or a return of an approver's rights, can have moved an action on since it was written. */
function mayHaveAdvanced({ action, reviews, now }: ActionFacts): boolean {
  return (action.status === "pending" && reviews.length > 0) || (!!action.escalatesAt && action.escalatesAt <= now);
}

function lapse(ctx: Context, facts: ActionFacts): Change | null {
  const patch = deriveLapse(facts.action, facts.now);
  if (!patch) return null;
  const { record, change } = updateAction(ctx, facts, patch);
  const event =
    patch.status === "expired"
      ? eventOf(record.action, "action.expired", SYSTEM, { was: facts.action.status })
      : eventOf(record.action, "execution.finished", SYSTEM, { outcome: "unknown", by: "timeout" });
  return { ...change, events: [event] };
}

/**
 * Decides something about one action. What time has done to it is committed first, so `decide` never meets an action
 * that is overdue. An agent finds only its own actions.
 */
export function changeAction<T>(
  ctx: Context,
  caller: Caller,
  target: { id: string; withEvidence?: boolean },
  decide: (facts: ActionFacts, directory: Directory) => Verdict<T> | Promise<Verdict<T>>,
): Promise<Result<T>> {
  return transact(ctx, caller, {
    lane: target.id,
    load: () => loadAction(ctx, target.id, target.withEvidence),
    decide: async (facts, directory) => {
      if (!facts.action) return { answer: notFound("action") };
      if (caller.kind === "agent" && facts.action.agentId !== caller.agent.id) return { answer: notFound("action") };
      const change =
        lapse(ctx, facts) ??
        (mayHaveAdvanced(facts) && (await advanceAction(ctx, directory, facts, storedObstacle(facts.action))));
      return change ? { change, again: AGAIN } : decide(facts, directory);
    },
  });
}
