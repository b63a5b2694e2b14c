import type { Reason } from "@/lib/core/action/action";
import { isOpen, OPEN_STATUSES } from "@/lib/core/action/status";
import { findObstacle } from "@/lib/core/action/check-execution";
import { sameJson } from "@/lib/core/json";
import { ok } from "@/lib/core/result";
import type { Context } from "../context";
import type { Directory } from "../directory";
import { GATE } from "../http/caller";
import { shareRounds } from "../jobs/share-rounds";
import { loadAction } from "./action-record";
import { advanceAction, changeAction } from "./change-action";
import { loadExecutionFacts } from "./load-execution-facts";

/** Why an open action's claim would be refused at this moment, whoever approved it. */
export async function loadObstacle(ctx: Context, directory: Directory, id: string): Promise<Reason | null> {
  const facts = await loadAction(ctx, id, true);
  return facts.action && isOpen(facts.action.status)
    ? findObstacle(await loadExecutionFacts(ctx, directory, facts))
    : null;
}

/** Brings one open action up to date with today's rights and policy. */
async function reconsider(ctx: Context, id: string): Promise<void> {
  await changeAction(ctx, GATE, { id, withEvidence: true }, async (facts, directory) => {
    if (!isOpen(facts.action.status)) return { answer: ok(null) };
    const obstacle = findObstacle(await loadExecutionFacts(ctx, directory, facts));
    return { change: await advanceAction(ctx, directory, facts, obstacle), answer: ok(null) };
  });
}

/** Once a grant has ended, nobody is asked about the open calls that it covered. */
export async function reconsiderCovered(ctx: Context, grant: { id: string; runId: string }): Promise<void> {
  const where = { runId: grant.runId, grantId: grant.id, status: { in: [...OPEN_STATUSES] } };
  for (const { id } of await ctx.db.action.findMany({ where, select: { id: true } })) await reconsider(ctx, id);
}

/** The open actions that the difference between two directories can bear on. With no earlier one, that is all of them. */
async function findAffected({ db }: Context, before: Directory | undefined, after: Directory): Promise<string[]> {
  const open = await db.action.findMany({
    where: { status: { in: [...OPEN_STATUSES] } },
    select: { id: true, userId: true, agentId: true, reviewerIds: true, stoodInFor: true, escalatesAt: true },
    orderBy: { createdAt: "desc" },
  });
  if (before?.policyVersion !== after.policyVersion) return open.map(({ id }) => id);
  const agents = [...after.agents].filter(([id, agent]) => !sameJson(before.agents.get(id), agent)).map(([id]) => id);
  const changed = (id: string): boolean => !sameJson(before.people.byId(id), after.people.byId(id));
  return open
    .filter(
      (a) => a.escalatesAt || agents.includes(a.agentId) || [a.userId, ...a.reviewerIds, ...a.stoodInFor].some(changed),
    )
    .map(({ id }) => id);
}

/**
 * Gives the function that makes open actions follow changes of people, agents and policy. No check rests on it: it decides
 * who is asked and what screens say, and the claim judges for itself.
 */
export function createFollower(ctx: () => Context): () => Promise<void> {
  let followed: Directory | undefined;
  return shareRounds(async () => {
    const directory = await ctx().directory.fresh();
    if (directory === followed) return;
    for (const id of await findAffected(ctx(), followed, directory)) {
      if (ctx().background.signal.aborted) return;
      await reconsider(ctx(), id);
    }
    followed = directory;
  });
}
