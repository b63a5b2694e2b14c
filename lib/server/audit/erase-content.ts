import type { AuditEvent } from "@/lib/audit/event";
import { ERASED } from "@/lib/audit/ledger";
import { OPEN_STATUSES } from "@/lib/core/action/status";
import type { Erased } from "@/lib/view/describe-erasure";
import type { Context } from "../context";
import { appendEvents, type Tx } from "../db/events";
import { query, sql } from "../db/query";
import { ERASED_RECIPIENTS, RECIPIENT_KINDS } from "./facets";

const RUNS_A_BATCH = 500;
const EVENTS_A_STATEMENT = 5000;
/**
 * People still have to decide, carry out or look into these, and need the content for it. An unknown read is not among
 * them: nobody is asked to settle it, so it would keep its run for good.
 */
const UNSETTLED = [...OPEN_STATUSES, "executing", "unknown"];
export const ERASED_TEXT = "The content has been erased.";

export interface Erasure {
  actor: string;
  by: "retention" | "request";
  /** Only what is older than this; null for everything. */
  before: Date | null;
  /** Only this person's or guest's runs; null for everyone's. */
  userId: string | null;
  /** Only the runs for this customer. */
  customer?: string;
}

async function eraseActions(tx: Tx, runIds: string[], before: Date | null): Promise<{ id: string; runId: string }[]> {
  return query(
    tx,
    sql`
    WITH erased AS (
      UPDATE "Action" SET envelope = NULL, note = NULL, reference = NULL, "reasonMessage" = ${ERASED_TEXT}
      WHERE "runId" = ANY(${runIds}) AND envelope IS NOT NULL AND "createdAt" < coalesce(${before}::timestamptz, 'infinity')
      RETURNING id, "runId", "createdAt"
    ),
    searches AS (DELETE FROM "SearchText" WHERE "actionId" IN (SELECT id FROM erased)),
    traces AS (DELETE FROM "Trace" WHERE "actionId" IN (SELECT id FROM erased)),
    bases AS (DELETE FROM "Basis" WHERE "actionId" IN (SELECT id FROM erased)),
    reviews AS (UPDATE "Review" SET reason = NULL, shown = NULL WHERE "actionId" IN (SELECT id FROM erased)),
    comments AS (UPDATE "Comment" SET text = NULL WHERE "actionId" IN (SELECT id FROM erased)),
    facts AS (
      DELETE FROM "FactSet" WHERE "runId" = ANY(${runIds}) AND "actionId" IN (SELECT id FROM erased) RETURNING "runId", position
    ),
    -- A rule that denies by a fact must fail once facts are missing, and not pass for want of them.
    cut AS (
      UPDATE "Run" r SET "factsCutAt" = least("factsCutAt", (SELECT min(position) FROM facts WHERE "runId" = r.id))
      WHERE id IN (SELECT "runId" FROM facts)
    ),
    findings AS (UPDATE "Finding" SET note = NULL WHERE "actionId" IN (SELECT id FROM erased))
    SELECT id, "runId" FROM erased ORDER BY "createdAt", id`,
  );
}

/** A statement of its own, so that it sees what an indexer committed while the actions' rows were waited for. */
async function eraseRecipients(tx: Tx, actionIds: string[]): Promise<void> {
  await query(
    tx,
    sql`
    WITH gone AS (DELETE FROM "Facet" WHERE kind = ANY(${[...RECIPIENT_KINDS]}) AND "actionId" = ANY(${actionIds}) RETURNING *)
    INSERT INTO "Facet" (kind, value, "createdAt", "actionId")
    SELECT DISTINCT ${ERASED_RECIPIENTS.kind}, ${ERASED_RECIPIENTS.value}, "createdAt", "actionId" FROM gone ON CONFLICT DO NOTHING`,
  );
}

async function eraseMaterials(tx: Tx, runIds: string[], before: Date | null): Promise<{ id: string; runId: string }[]> {
  return query(
    tx,
    sql`
    UPDATE "Material" SET content = NULL, query = NULL, "sourceId" = NULL, version = NULL
    WHERE "runId" = ANY(${runIds}) AND "readAt" < coalesce(${before}::timestamptz, 'infinity')
      AND num_nonnulls(content, query, "sourceId", version) > 0
    RETURNING id, "runId"`,
  );
}

/** A run keeps its plan, links, instructions and confidential texts for as long as it may go on. */
async function closeRuns(tx: Tx, runIds: string[], before: Date | null): Promise<{ id: string }[]> {
  return query(
    tx,
    sql`
    WITH closed AS (
      UPDATE "Run" r SET "erasedAt" = clock_timestamp(), "guestName" = NULL, links = NULL WHERE id = ANY(${runIds})
        AND NOT EXISTS (SELECT FROM "Action" WHERE "runId" = r.id AND "createdAt" >= ${before}::timestamptz)
        AND NOT EXISTS (SELECT FROM "Material" WHERE "runId" = r.id AND "readAt" >= ${before}::timestamptz)
        AND NOT EXISTS (SELECT FROM "PlanStep" WHERE "runId" = r.id AND "sealedAt" >= ${before}::timestamptz)
      RETURNING id
    ),
    steps AS (UPDATE "PlanStep" SET args = NULL, lookups = NULL WHERE "runId" IN (SELECT id FROM closed)),
    texts AS (DELETE FROM "Confidential" WHERE "runId" IN (SELECT id FROM closed)),
    instructions AS (DELETE FROM "Instructions" WHERE "runId" IN (SELECT id FROM closed)),
    links AS (DELETE FROM "TrustedLink" WHERE "runId" IN (SELECT id FROM closed))
    SELECT id FROM closed`,
  );
}

async function eraseBatch(tx: Tx, batch: string[], { actor, by, before }: Erasure): Promise<Erased> {
  // Every commit to a run is guarded by its version. Raising it first makes one in flight start again and see the erasure.
  await query(
    tx,
    sql`
    UPDATE "Run" SET version = version + 1
    WHERE id IN (SELECT id FROM "Run" WHERE id = ANY(${batch}) ORDER BY id FOR UPDATE)`,
  );
  const settled = await query<{ id: string; busy: boolean }>(
    tx,
    sql`
    SELECT id, EXISTS (
      SELECT FROM "Action" WHERE "runId" = r.id AND status = ANY(${UNSETTLED})
        AND (status <> 'unknown' OR effect <> 'read')
    ) AS busy
    FROM "Run" r WHERE id = ANY(${batch}) AND "erasedAt" IS NULL`,
  );
  const runIds = settled.filter(({ busy }) => !busy).map(({ id }) => id);
  const actions = await eraseActions(tx, runIds, before);
  if (actions.length)
    await eraseRecipients(
      tx,
      actions.map(({ id }) => id),
    );
  const materials = await eraseMaterials(tx, runIds, before);
  const closed = new Set((await closeRuns(tx, runIds, before)).map(({ id }) => id));
  const events = [
    ...actions.map(({ id, runId }): AuditEvent => ({ type: ERASED, actor, by, run: runId, action: id })),
    ...materials
      .filter(({ runId }) => !closed.has(runId))
      .map(({ id, runId }): AuditEvent => ({ type: "material.erased", actor, by, run: runId, material: id })),
    ...[...closed].map((run): AuditEvent => ({ type: "run.erased", actor, by, run })),
  ];
  for (let at = 0; at < events.length; at += EVENTS_A_STATEMENT) {
    await appendEvents(tx, ...events.slice(at, at + EVENTS_A_STATEMENT));
  }
  return { runs: closed.size, actions: actions.length, kept: settled.length - runIds.length };
}

/** Erases content and leaves ids, digests, charges and events, so every proof and seal holds and no budget is freed. */
export async function eraseContent(ctx: Context, erasure: Erasure, afterBatch?: () => Promise<void>): Promise<Erased> {
  const total: Erased = { runs: 0, actions: 0, kept: 0 };
  let last: { id: string; createdAt: Date } | undefined;
  for (;;) {
    ctx.background.signal.throwIfAborted();
    const runs = await ctx.db.run.findMany({
      where: {
        erasedAt: null,
        userId: erasure.userId ?? undefined,
        customer: erasure.customer,
        createdAt: { lt: erasure.before ?? undefined, gte: last?.createdAt },
        NOT: last && { createdAt: last.createdAt, id: { lte: last.id } },
      },
      orderBy: [{ createdAt: "asc" }, { id: "asc" }],
      select: { id: true, createdAt: true },
      take: RUNS_A_BATCH,
    });
    last = runs.at(-1);
    if (!last) return total;
    const ids = runs.map(({ id }) => id);
    const done = await ctx.db.$transaction((tx) => eraseBatch(tx, ids, erasure), { timeout: 120_000 });
    for (const key of ["runs", "actions", "kept"] as const) total[key] += done[key];
    await afterBatch?.();
  }
}
