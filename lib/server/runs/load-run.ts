import type { WireRun } from "@/lib/contract/agent";
import type { Person } from "@/lib/core/people";
import { notFound, type Result } from "@/lib/core/result";
import { recordedName, requesterOf, runKindOf } from "@/lib/core/run/requester";
import { isTainted, RUN_ERASED, scopeToday, type Run } from "@/lib/core/run/run";
import type { Context } from "../context";
import { NULL, sql, withDates, type Sql } from "../db/query";
import { load, transact, type Loaded, type Verdict } from "../db/transact";
import type { Directory } from "../directory";
import type { AgentCaller } from "../http/caller";

export interface RunFacts extends Loaded {
  run: Run | null;
  /** The run named by `fromRun`. It may be another agent's, as a sub-agent's parent is. */
  origin: Run | null;
}

export async function loadRun(
  ctx: Context,
  where: { id: string } | { agentId: string; keyDigest: string | null },
  fromRun?: string,
): Promise<RunFacts> {
  // A null parameter would have the database plan the statement anew each time.
  const select = (test: Sql | false): Sql => (test ? sql`(SELECT to_json(r) FROM "Run" r WHERE ${test})` : NULL);
  const run = select(
    "id" in where
      ? sql`id = ${where.id}`
      : where.keyDigest !== null && sql`"agentId" = ${where.agentId} AND "keyDigest" = ${where.keyDigest}`,
  );
  const origin = select(fromRun !== undefined && sql`id = ${fromRun}`);
  const facts = await load<RunFacts>(ctx, sql`${run} AS run, ${origin} AS origin`);
  return { ...facts, run: facts.run && withDates(facts.run) };
}

/** A run with its user, if it is this agent's own. */
export function ownRun(directory: Directory, caller: AgentCaller, run: Run | null): { run: Run; user: Person } | null {
  const user = run?.agentId === caller.agent.id ? requesterOf(directory.people, run) : undefined;
  return run && user ? { run, user } : null;
}

/** Decides something about one of an agent's own runs. */
export function changeRun<T>(
  ctx: Context,
  caller: AgentCaller,
  ids: { id: string; fromRun?: string },
  decide: (
    facts: Loaded & { run: Run; user: Person; origin: Run | null },
    directory: Directory,
  ) => Verdict<T> | Promise<Verdict<T>>,
): Promise<Result<T>> {
  return transact(ctx, caller, {
    lane: ids.id,
    load: () => loadRun(ctx, { id: ids.id }, ids.fromRun),
    decide: ctx.fairShare.decision(
      caller,
      (facts: RunFacts, directory: Directory): Verdict<T> | Promise<Verdict<T>> => {
        const own = ownRun(directory, caller, facts.run);
        if (!own) return { answer: notFound("run") };
        return own.run.erasedAt ? { answer: RUN_ERASED } : decide({ ...facts, ...own }, directory);
      },
    ),
  });
}

export function presentRun(directory: Directory, run: Run, user: Person): WireRun {
  return {
    id: run.id,
    kind: runKindOf(run.userId),
    user: recordedName(user),
    customers: scopeToday(run, user),
    tainted: isTainted(directory.policy, run),
  };
}
