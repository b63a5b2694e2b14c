import type { Action, Review } from "@/lib/core/action/action";
import { TELLING_STATUSES, type EqualCall } from "@/lib/core/action/history";
import type { Comment } from "@/lib/core/review/comment";
import type { Run } from "@/lib/core/run/run";
import type { Context } from "../context";
import type { Material } from "../db/generated/client";
import { empty, PLANNED_ANEW, query, sql, withDates, type Sql } from "../db/query";
import { RUN_STATUS, statusList } from "../db/run-status";
import { load, type Loaded } from "../db/transact";
import type { StoredStep } from "./load-holdings";

/** An action with all that its answer is made from. */
export interface ActionRecord {
  action: Action;
  run: Run;
  reviews: Review[];
  comments: Comment[];
  result: Pick<Material, "content" | "format" | "customers"> | null;
}

/** What only the checks at execution need. */
export interface Evidence {
  frozenBasis: string | null;
  step: StoredStep | null;
  equal: EqualCall[];
}

export type ActionFacts = Loaded & ActionRecord & Partial<Evidence>;

/** It cannot use an index, so the planner cannot prefer one that spans all runs. */
export const UNEXPIRED = sql`coalesce("dueAt" > clock_timestamp(), false)`;

const TELLING = statusList(TELLING_STATUSES);

/** The `EqualCall`s of the run `r`. */
export function selectEqual(callDigest: Sql, except: Sql): Sql {
  return sql`ARRAY(SELECT json_build_object('id', e.id, 'status', e.status, 'claimAttempt', e."claimAttempt",
      'claimedAt', e."claimedAt", 'dueAt', e."dueAt", 'finishedAt', e."finishedAt")
    FROM "Action" e WHERE e."runId" = r.id AND e."callDigest" = ${callDigest} AND e.id <> ${except}
      AND e.${RUN_STATUS} IN (${TELLING}) ORDER BY e.position)`;
}

const REVIEWED = sql`to_json(a) AS action,
  to_json(ARRAY(SELECT v FROM "Review" v WHERE v."actionId" = a.id ORDER BY v.position)) AS reviews`;

const RECORD = sql`${REVIEWED},
  to_json(ARRAY(SELECT c FROM "Comment" c WHERE a."commentCount" > 0 AND c."actionId" = a.id ORDER BY c.position)) AS comments,
  (SELECT json_build_object('content', content, 'format', format, 'customers', customers)
    FROM "Material" WHERE id = a."resultId") AS result`;

const EVIDENCE = sql`(SELECT content FROM "Basis" WHERE "actionId" = a.id) AS "frozenBasis",
  (SELECT to_json(s) FROM "PlanStep" s WHERE s."runId" = r.id AND s.index = a."stepIndex") AS step,
  ${selectEqual(sql`a."callDigest"`, sql`a.id`)} AS equal`;

function revive<Row extends Omit<ActionRecord, "run"> & Partial<Evidence>>(row: Row): Row {
  [row.action, ...row.reviews, ...row.comments, ...(row.equal ?? [])].forEach(withDates);
  return row;
}

export async function loadAction(
  ctx: Pick<Context, "loads">,
  id: string,
  withEvidence = false,
): Promise<ActionFacts | (Loaded & { action: null })> {
  const read = (columns: Sql): Promise<ActionFacts> =>
    load(
      ctx,
      sql`to_json(r) AS run, ${columns} ${withEvidence ? sql`, ${EVIDENCE}` : empty}
       FROM (SELECT) one LEFT JOIN "Action" a ON a.id = ${id} LEFT JOIN "Run" r ON r.id = a."runId"`,
    );
  // Each table that a statement names costs time even when it is not read, and few open actions have comments or a result.
  let row = await read(sql`${REVIEWED}, '[]'::json AS comments, NULL AS result`);
  if (row.action && (row.action.commentCount > 0 || row.action.resultId !== null)) row = await read(RECORD);
  return row.action ? revive({ ...row, run: withDates(row.run) }) : row;
}

/** Some actions of one run, in order. */
export async function loadRecords(ctx: Pick<Context, "pool">, ids: string[]): Promise<Omit<ActionRecord, "run">[]> {
  const statement = sql`SELECT ${RECORD} FROM "Action" a WHERE a.id = ANY(${ids}::text[]) ORDER BY a.position`;
  return (await query<Omit<ActionRecord, "run">>(ctx.pool, statement, PLANNED_ANEW)).map(revive);
}
