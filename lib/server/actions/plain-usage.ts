import { OPEN_STATUSES } from "@/lib/core/action/status";
import { isPlain } from "@/lib/core/limit/charge";
import type { Limit, Tool } from "@/lib/core/policy/policy";
import { arrayOf, sql, type Sql } from "../db/query";
import { statusList } from "../db/run-status";
import { UNEXPIRED } from "./action-record";

/** `usesLimits` in SQL. Neither condition can use an index, so the planner cannot prefer one that spans all runs. */
export const USES_LIMITS = sql`("claimedAt" IS NOT NULL OR status IN (${statusList(OPEN_STATUSES)}) AND ${UNEXPIRED})`;

/** What names the tally of each kind of limit. The run's own version orders the users of a limit by run. */
const TALLIES = { all: sql`''`, agent: sql`r."agentId"`, user: sql`r."userId"` };

export function plainLimitsOf(tool: Tool | undefined): Limit[] {
  return tool?.limits.filter((limit) => isPlain({ limit, ofAllowance: false })) ?? [];
}

function countActions(tool: string, { by, max, perMs }: Limit, except: string): Sql {
  const recent = sql`tool = ${tool} AND "createdAt" > (SELECT clock_timestamp() - ${perMs} * interval '1ms')`;
  const whose = {
    run: sql`"runId" = r.id AND (${recent}) IS TRUE`,
    user: sql`"userId" = r."userId" AND ${recent}`,
    agent: sql`"agentId" = r."agentId" AND ${recent}`,
  }[by as string];
  return sql`cardinality(ARRAY(SELECT 1 FROM "Action"
    WHERE ${whose ?? recent} AND id <> ${except} AND ${USES_LIMITS} LIMIT ${max}::bigint))`;
}

/**
 * For the run `r`: the `counts` of a tool's plain limits, in their order, and the `tallies` that guard them. They need only
 * the run, so they are read with it, and such a tool costs no second query.
 */
export function selectPlainUsage(tool: Tool | undefined, except: string): Sql {
  const [limits, name] = [plainLimitsOf(tool), tool?.name ?? ""];
  const tallies = Object.entries(TALLIES)
    .filter(([by]) => limits.some((limit) => limit.by === by))
    .map(([, whose]) => sql`${whose} || ':' || ${name}`)
    .map(
      (key) =>
        sql`json_build_object('key', ${key}, 'version', coalesce((SELECT version FROM "Tally" WHERE key = ${key}), 0))`,
    );
  return sql`${arrayOf(limits.map((limit) => countActions(name, limit, except)))}::int[] AS counts,
    ${arrayOf(tallies)}::json[] AS tallies`;
}
