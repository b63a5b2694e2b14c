import type { ConnectorStatus } from "@/lib/contract/connectors";
import { DAY_MS } from "@/lib/contract/periods";
import { OUTCOMES, type Outcome } from "@/lib/core/action/status";
import type { Connector, Policy } from "@/lib/core/policy/policy";
import { notFound, ok, type Result } from "@/lib/core/result";
import { loadAudited } from "../audit/list-actions";
import type { Context } from "../context";
import { addressVariableOf, withAddress } from "./addresses";
import { credentialProblems, variableOf } from "./credentials";
import { changeOf, serverToolsOf } from "./definitions";

const FAILURES_SHOWN = 5;

/** A mail server's address and a command line are part of the credential, so they are not shown. */
function destinationOf(addressed: Result<Connector>): string {
  if (!addressed.ok) return "No usable address";
  const connector = addressed.value;
  if (connector.type === "smtp") return `Mail from ${connector.from}`;
  if ("command" in connector) return `A program ${connector.perUser ? "for each user" : "on each node"}, over stdio`;
  const { origin, pathname } = new URL(connector.url);
  return origin + pathname;
}

async function loadFailures(ctx: Context, tools: string[], since: Date): Promise<ConnectorStatus["failures"]> {
  const latest = await ctx.db.action.findMany({
    where: { tool: { in: tools }, status: "failed", createdAt: { gt: since } },
    orderBy: { createdAt: "desc" },
    take: FAILURES_SHOWN,
    select: { id: true },
  });
  const actions = await loadAudited(ctx, latest);
  return actions.map(({ id, tool, reason, createdAt }) => ({
    action: id,
    tool,
    reason: reason.message,
    at: createdAt,
  }));
}

/** Each connector's status as this node sees it, without reaching out to any. */
export async function loadConnectorStatuses(ctx: Context, policy: Policy): Promise<ConnectorStatus[]> {
  const tools = [...policy.tools.values()];
  const since = new Date(Date.now() - DAY_MS);
  const [changed, counts] = await Promise.all([
    ctx.db.mcpDefinition.findMany({ where: { offered: { not: null } }, orderBy: { tool: "asc" } }),
    ctx.db.action.groupBy({
      by: ["tool", "status"],
      where: {
        tool: { in: tools.filter(({ run }) => run).map(({ name }) => name) },
        status: { in: [...OUTCOMES] },
        createdAt: { gt: since },
      },
      _count: true,
    }),
  ]);
  const statuses = [...policy.connectors].map(async ([name, connector]) => {
    const problems = credentialProblems(ctx.env, { connectors: new Map([[name, connector]]) });
    const count = (outcome: Outcome): number =>
      counts
        .filter(({ tool, status }) => status === outcome && policy.tools.get(tool)?.run?.connector === name)
        .reduce((sum, { _count }) => sum + _count, 0);
    const users = tools.filter(
      ({ run, basis }) => run?.connector === name || (basis.kind === "read" && basis.connector === name),
    );
    const running = tools.filter(({ run }) => run?.connector === name).map((tool) => tool.name);
    const pinned = serverToolsOf(policy, name);
    return {
      name,
      type: connector.type,
      destination: destinationOf(withAddress(ctx.env, name, connector)),
      addressVariable: addressVariableOf(connector),
      variable: variableOf(connector),
      problem: problems.join(" ") || null,
      tools: users.map((tool) => tool.name),
      lastDay: { succeeded: count("succeeded"), failed: count("failed"), unknown: count("unknown") },
      failures: count("failed") ? await loadFailures(ctx, running, since) : [],
      check: connector.type === "http" ? connector.check : null,
      changes: changed.flatMap((row) => (row.connector === name && pinned.includes(row.tool) && changeOf(row)) || []),
    };
  });
  return Promise.all(statuses);
}

/** A connector's status after trying to reach it. */
export async function checkConnector(ctx: Context, policy: Policy, name: string): Promise<Result<ConnectorStatus>> {
  const problem = (await ctx.connectors.probe?.(policy, name)) ?? null;
  const status = (await loadConnectorStatuses(ctx, policy)).find((each) => each.name === name);
  return status ? ok({ ...status, problem }) : notFound("connector");
}
