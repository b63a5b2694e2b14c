import type { Action, Review } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { reseal } from "@/lib/core/action/seal";
import { deriveLapse } from "@/lib/core/action/transitions";
import { digestOf } from "@/lib/core/digest";
import type { Person } from "@/lib/core/people";
import { maySee, storedObstacle, subjectOf } from "@/lib/core/review/check-review";
import type { ViewFacts } from "@/lib/view/summarise";
import type { Context } from "../context";
import { loadNow } from "../db/events";
import { query, sql, withDates, type Sql } from "../db/query";
import type { Directory } from "../directory";
import { mapInSlices } from "../workers/slices";
import { loadMaskings } from "./load-masking";

/** Who is viewing, and at which moment of the database's clock. */
export interface ViewContext {
  ctx: Context;
  viewer: Person;
  directory: Directory;
  now: Date;
}

export async function loadViewContext(ctx: Context, viewer: Person): Promise<ViewContext> {
  const [directory, now] = await Promise.all([ctx.directory.fresh(), loadNow(ctx.db)]);
  return { ctx, viewer, directory, now };
}

type Stamped = Pick<Action, "id" | "seal" | "status" | "dueAt"> & Pick<ViewFacts, "heldUp"> & { unsealed: string };

/** What the last try to run an action that is ready ran into, if that was an outage. It changes nothing in the action. */
const HELD_UP = sql`CASE WHEN a.status IN ('allowed', 'approved') THEN
  (SELECT substring(e.body FROM '"code":"((?:basis|connector)_unavailable)"') FROM "Event" e
    WHERE e."actionId" = a.id AND e.type = 'execution.refused' ORDER BY e.id DESC LIMIT 1) END AS "heldUp"`;

/** What changes a screen and leaves the seal as it is. */
const UNSEALED = sql`concat_ws('/', a."commentCount", a."blockedCode", a."waitingOn"::text,
  (SELECT string_agg(concat_ws('/', g.used, g."endedAt" IS NULL, g."expiresAt" > statement_timestamp()), ',' ORDER BY g.id)
    FROM "Grant" g WHERE g."runId" = a."runId" AND (g."actionId" = a.id OR g.id = a."grantId"))) AS unsealed`;

/** The seal follows every change of an action's state, and the revision every change of rights or policy. */
function stampOf({ viewer, directory, now }: ViewContext, { seal, status, dueAt, heldUp, unsealed }: Stamped): string {
  const overdue = dueAt !== null && dueAt <= now;
  return digestOf([viewer.id, directory.revision, seal, status, heldUp, unsealed, overdue]).slice(-10);
}

/** The ids whose stamp no longer stands. It reads no content, so that a screen can ask every few seconds. */
export async function loadStale(viewContext: ViewContext, stamps: ReadonlyMap<string, string>): Promise<string[]> {
  if (stamps.size === 0) return [];
  const ids = [...stamps.keys()];
  const rows = await query<Stamped>(
    viewContext.ctx.db,
    sql`SELECT id, seal, status, "dueAt", ${HELD_UP}, ${UNSEALED} FROM "Action" a WHERE id = ANY(${ids}::text[])`,
  );
  const standing = new Set(rows.filter((row) => stampOf(viewContext, row) === stamps.get(row.id)).map(({ id }) => id));
  return ids.filter((id) => !standing.has(id));
}

type Row = { action: Action; reviews: Review[]; unsealed: string } & Pick<
  ViewFacts,
  "run" | "finding" | "heldUp" | "comments"
>;

/** One statement, so that a review which commits meanwhile cannot make an action look tampered with. */
const recordsOf = (ids: readonly string[]): Sql => sql`SELECT to_json(a) AS action, ${HELD_UP}, ${UNSEALED},
  (SELECT json_build_object('guestName', r."guestName", 'links', r.links,
    'shared', EXISTS (SELECT FROM "McpSession" WHERE "runId" = r.id AND shared)) FROM "Run" r WHERE r.id = a."runId") AS run,
  (SELECT coalesce(json_agg(v ORDER BY v.position), '[]') FROM "Review" v WHERE v."actionId" = a.id) AS reviews,
  to_json(ARRAY(SELECT c FROM "Comment" c WHERE c."actionId" = a.id ORDER BY c.position)) AS comments,
  (SELECT to_json(f) FROM "Finding" f WHERE f."actionId" = a.id) AS finding
  FROM unnest(${ids}::text[]) WITH ORDINALITY asked (id, place) JOIN "Action" a USING (id) ORDER BY place`;

/** Those of the actions that the viewer may see, in the order given, as time has left them. */
export async function loadViewFacts(viewContext: ViewContext, ids: readonly string[]): Promise<ViewFacts[]> {
  const { ctx, viewer, directory, now } = viewContext;
  if (ids.length === 0) return [];
  const { sealer } = ctx.keys;
  const rows = await query<Row>(ctx.pool, recordsOf(ids));
  const today = { people: directory.people, now };
  const visible = (
    await mapInSlices(rows, (row) => (maySee(viewer, subjectOf(row.action, today)) ? [row] : []))
  ).flat();
  const maskingOf = await loadMaskings(
    ctx,
    directory,
    visible.map(({ action }) => action),
  );
  return mapInSlices(visible, async (row): Promise<ViewFacts> => {
    const stored = withDates(row.action);
    const masking = maskingOf(stored);
    const lapse = deriveLapse(stored, now);
    return {
      viewer,
      sealer,
      people: directory.people,
      action: lapse ? reseal(sealer, stored, lapse) : stored,
      reviews: row.reviews.map(withDates),
      comments: row.comments.map(withDates),
      now,
      tool: await ctx.directory.toolOf(stored),
      toolToday: directory.policy.tools.get(stored.tool),
      masking,
      agent: directory.agents.get(stored.agentId)?.name ?? stored.agentId,
      stamp: stampOf(viewContext, { ...stored, heldUp: row.heldUp, unsealed: row.unsealed }),
      heldUp: row.heldUp,
      finding: row.finding && withDates(row.finding),
      run: { ...row.run, guestName: row.run.guestName && masking.text(row.run.guestName) },
      obstacle: !lapse && isOpen(stored.status) ? storedObstacle(stored) : null,
    };
  });
}
