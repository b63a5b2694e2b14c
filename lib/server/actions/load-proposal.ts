import { callDigestOf, type Action, type Call } from "@/lib/core/action/action";
import { deriveHistory, findRepeated, type EqualCall, type History } from "@/lib/core/action/history";
import type { Step } from "@/lib/core/cover/plan";
import { unlistedLinks } from "@/lib/core/cover/prose";
import type { Digest } from "@/lib/core/digest";
import type { Limit, Policy } from "@/lib/core/policy/policy";
import type { Run } from "@/lib/core/run/run";
import type { Context } from "../context";
import type { Tally } from "../db/commit";
import { NULL, sql, withDates } from "../db/query";
import { RUN_STATUS } from "../db/run-status";
import { load, type Loaded } from "../db/transact";
import { selectEqual, UNEXPIRED } from "./action-record";
import { readSteps, type StoredStep } from "./load-holdings";
import { plainLimitsOf, selectPlainUsage } from "./plain-usage";

export interface ProposalQuery {
  runId: string;
  call: Call;
  keyDigest?: Digest | null;
  attempt?: Digest | null;
  /** The action that an edit replaces, which counts toward nothing. */
  replacing?: string;
}

export interface ProposalState extends Loaded {
  run: Run | null;
  /** The earlier action that this proposal repeats; with a key, it may be for another call. */
  repeated: { id: string; sameCall: boolean } | null;
  history: History;
  /** How many actions count toward each of the tool's plain limits, and the guards of those counts. */
  counts: ReadonlyMap<Limit, number>;
  tallies: Tally[];
  steps: Step[];
  trustedLinks: Digest[];
}

interface Row extends Loaded {
  run: Run | null;
  named: Pick<Action, "id" | "callDigest"> | null;
  equal: EqualCall[];
  pending: number;
  counts: number[];
  tallies: Tally[];
  steps: StoredStep[];
  trustedLinks: Digest[];
}

/**
 * What deciding any proposal needs, in one query whose cost does not grow with the run. It counts and gathers with
 * `ARRAY(…)`, since setting up an aggregate costs more than these few rows.
 */
export async function loadProposal(ctx: Context, policy: Policy, query: ProposalQuery): Promise<ProposalState> {
  const { call, keyDigest, attempt = null, replacing = "" } = query;
  const tool = policy.tools.get(call.tool);
  const callDigest = callDigestOf(call);
  const naming = keyDigest
    ? sql`"keyDigest" = ${keyDigest}`
    : attempt && sql`"proposalAttempt" = ${attempt} AND "callDigest" = ${callDigest}`;
  const links = tool ? unlistedLinks(policy, tool, call.args) : [];

  const row = await load<Row>(
    ctx,
    sql`to_json(r) AS run,
      ${naming ? sql`(SELECT json_build_object('id', id, 'callDigest', "callDigest") FROM "Action" WHERE "runId" = r.id AND ${naming} LIMIT 1)` : NULL}
        AS named,
      ${selectEqual(sql`${callDigest}`, sql`${replacing}`)} AS equal,
      cardinality(ARRAY(SELECT 1 FROM "Action"
        WHERE "runId" = r.id AND ${RUN_STATUS} = 'pending' AND ${UNEXPIRED} AND id <> ${replacing})) AS pending,
      ${selectPlainUsage(tool, replacing)},
      ARRAY(SELECT to_json(s) FROM "PlanStep" s
        WHERE r."stepCount" > 0 AND s."runId" = r.id AND s.tool = ${tool?.name ?? ""}) AS steps,
      ${links.length ? sql`ARRAY(SELECT digest FROM "TrustedLink" WHERE "runId" = r.id AND digest = ANY(${links}))` : sql`'{}'::text[]`}
        AS "trustedLinks"
     FROM (SELECT) one LEFT JOIN "Run" r ON r.id = ${query.runId}`,
  );

  const equal = row.equal.map(withDates);
  const alike = keyDigest ? undefined : findRepeated(equal, attempt, row.now);
  const earlier = row.named ?? (alike && { id: alike.id, callDigest });
  return {
    revision: row.revision,
    now: row.now,
    run: row.run && withDates(row.run),
    repeated: earlier ? { id: earlier.id, sameCall: earlier.callDigest === callDigest } : null,
    history: deriveHistory(equal, row.pending),
    counts: new Map(plainLimitsOf(tool).map((limit, i) => [limit, row.counts[i] ?? limit.max])),
    tallies: row.tallies,
    steps: readSteps(row.steps),
    trustedLinks: row.trustedLinks,
  };
}
