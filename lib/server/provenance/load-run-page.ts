import type { Status } from "@/lib/core/action/status";
import type { Person } from "@/lib/core/people";
import { trustsSource } from "@/lib/core/policy/policy";
import { runKindOf } from "@/lib/core/run/requester";
import { isTainted, linksOf } from "@/lib/core/run/run";
import { inScope } from "@/lib/core/scope";
import { viewLinks } from "@/lib/view/context-links";
import type { RunPage } from "@/lib/view/run-page";
import { whoIs } from "@/lib/view/summarise";
import { deriveTimeline, type Moment } from "@/lib/view/timeline";
import { parseEvent } from "../audit/stored-event";
import type { Context } from "../context";
import { query, sql, type Sql } from "../db/query";
import type { Directory } from "../directory";
import { loadRunEntries, type MaterialRow, type Rows } from "./load-run-entries";
import { loadRunAccess, type RunAccess } from "./run-access";
import { loadMasker, SUMMARY_COLUMNS, visibleIn } from "./visible-material";

const PAGE = 100;

const materialsOf = (viewer: Person, runId: string): Sql => sql`
  SELECT ${SUMMARY_COLUMNS}, m.position, m.customers, m."fromRunId", m."actionId" IS NOT NULL AS "isResult",
    m.content IS NOT NULL AS "hasText", ${visibleIn(viewer.customers)} AS visible
  FROM "Material" m JOIN "Run" r ON r.id = m."runId" WHERE m."runId" = ${runId} ORDER BY m.position, m.refused`;

/** The rows of a whole run, without content. */
async function loadRows(ctx: Context, viewer: Person, runId: string): Promise<Rows> {
  const [where, orderBy] = [{ runId }, { position: "asc" }] as const;
  const [materials, steps, actions, reviews] = await Promise.all([
    query<MaterialRow>(ctx.pool, materialsOf(viewer, runId)),
    ctx.db.planStep.findMany({ where, orderBy: { index: "asc" } }),
    ctx.db.action.findMany({ where, orderBy, omit: { envelope: true, note: true, grounds: true } }),
    ctx.db.review.findMany({ where: { action: where }, orderBy, omit: { assertion: true } }),
  ]);
  return { materials, steps, actions, reviews };
}

function isShown(moment: Moment, { whole, before, actionIds }: RunAccess, seesScope: boolean): boolean {
  if (whole) return true;
  if ("actionId" in moment) return actionIds.has(moment.actionId);
  return moment.position < before && (moment.kind !== "plan" || seesScope);
}

/** One page of a run's timeline, or null when there is no such run or the viewer may not see it. */
export async function loadRunPage(
  ctx: Context,
  directory: Directory,
  viewer: Person,
  runId: string,
  page: number,
): Promise<RunPage | null> {
  const access = await loadRunAccess(ctx, viewer, runId);
  if (!access) return null;
  const { run, whole } = access;
  const { policy, people, agents } = directory;
  const { materials, steps, actions, reviews } = await loadRows(ctx, viewer, runId);
  const settled = actions.filter(({ status }) => status === "succeeded" || status === "failed").map(({ id }) => id);
  const [unknowns, findings, comments, grants] = await Promise.all([
    ctx.db.event
      .findMany({
        where: { actionId: { in: settled }, type: "execution.finished" },
        select: { actionId: true, at: true, body: true },
        orderBy: { id: "desc" },
      })
      .then((ends) => ends.filter(({ body }) => parseEvent(body)?.outcome === "unknown")),
    ctx.db.finding.findMany({ where: { actionId: { in: settled } } }),
    ctx.db.comment.findMany({
      where: { actionId: { in: actions.filter((a) => a.commentCount > 0).map(({ id }) => id) } },
    }),
    ctx.db.grant.findMany({ where: { runId } }),
  ]);
  const unknownAt = new Map(unknowns.map(({ actionId, at }) => [actionId, at]));
  const policies = new Map([[directory.policyVersion, policy]]);
  for (const { policyVersion } of actions) policies.set(policyVersion, await ctx.directory.policyAt(policyVersion));
  const trusted = ({ tool, policyVersion }: (typeof actions)[number]): boolean => {
    const then = policies.get(policyVersion) ?? policy;
    return trustsSource(then, then.tools.get(tool)?.source ?? tool);
  };
  const [tainted, seesScope] = [isTainted(policy, run), whole || inScope(viewer.customers, run.scope)];
  const all = deriveTimeline({
    run,
    tainted,
    materials,
    reviews,
    comments,
    plans: [...new Map(steps.map((step) => [step.position, step])).values()],
    actions: actions.map((action) => ({
      ...action,
      status: action.status as Status,
      trustedSource: trusted(action),
      unknownAt: unknownAt.get(action.id),
    })),
  }).filter((moment) => isShown(moment, access, seesScope));
  const moments = all.slice((page - 1) * PAGE, page * PAGE);

  const mask = (await loadMasker(ctx, [runId]))(runId);
  const nameOf = (personId: string): string => whoIs(people, personId, run.guestName && mask(run.guestName)).name;
  const agent = agents.get(run.agentId)?.name ?? "An agent";
  const known = { run, materials, steps, reviews, findings, comments, grants, policies, agent, nameOf, mask };
  return {
    user: nameOf(run.userId),
    kind: runKindOf(run.userId),
    links: viewLinks(linksOf(run), policy.allowHosts, mask),
    agent,
    scope: seesScope ? run.scope : null,
    createdAt: run.createdAt.toISOString(),
    tainted,
    whole,
    entries: await loadRunEntries(ctx, directory, known, moments),
    pages: Math.max(1, Math.ceil(all.length / PAGE)),
  };
}
