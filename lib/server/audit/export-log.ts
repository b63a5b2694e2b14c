import { SYSTEM } from "@/lib/audit/event";
import { checkpointLine, contentLine, eventLine } from "@/lib/audit/export-lines";
import { CONCEALED } from "@/lib/audit/ledger";
import type { Json } from "@/lib/core/json";
import { loadMaskings, loadSecrets } from "../console/load-masking";
import type { Context } from "../context";
import { appendEvents } from "../db/events";
import { query, sql } from "../db/query";
import { sealLog, type Head } from "./seal-log";

const PAGE = 2000;
/** A page ends once it holds this much content, since one basis may be 16 MiB. */
const PAGE_BYTES = 8 * 2 ** 20;

interface Row {
  index: number;
  body: string;
  leaf: string | null;
  envelope: string | null;
  basis: string | null;
  /** The rest is null but for the proposal of an action that had no secret at the time. */
  id: string | null;
  runId: string;
  tool: string;
  policyVersion: number;
}

function loadPage(ctx: Context, from: number, to: number): Promise<Row[]> {
  // OFFSET 0 keeps each look-up on its index, so that a page costs the same in a log of any size.
  return query<Row>(
    ctx.db,
    sql`
    SELECT index, body, leaf, envelope, basis, id, "runId", tool, "policyVersion" FROM (
      SELECT e.index, e.body, encode(e.leaf, 'hex') AS leaf, c.*,
        sum(coalesce(octet_length(c.envelope), 0) + coalesce(octet_length(c.basis), 0))
          OVER (ORDER BY e.index ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
      FROM "Event" e LEFT JOIN LATERAL (
        SELECT a.id, a."runId", a.tool, a."policyVersion", a.envelope,
          (SELECT content FROM "Basis" WHERE "actionId" = a.id) AS basis
        FROM "Action" a WHERE a.id = e."actionId" AND e.type = 'action.proposed' AND NOT a."hasSecret" OFFSET 0
      ) c ON true
      WHERE e.index >= ${from} AND e.index < ${to}
    ) page WHERE coalesce(before, 0) < ${PAGE_BYTES} ORDER BY index`,
  );
}

/**
 * Takes out the content that holds a field marked secret since, or repeats a secret of its run. The log says so, once
 * for each action, or anyone could drop an envelope from an export and call it a secret.
 */
async function conceal(ctx: Context, rows: Row[]): Promise<void> {
  const directory = await ctx.directory.fresh();
  const proposals = rows.filter(({ envelope }) => envelope !== null);
  const secrets = await loadSecrets(
    ctx,
    directory.policy,
    proposals.map(({ runId }) => runId),
  );
  const suspects = proposals
    .filter(({ runId }) => secrets.has(runId))
    .map((row) => Object.assign(row, { hasSecret: false }));
  const maskingOf = await loadMaskings(ctx, directory, suspects);
  const concealed = suspects.filter((row) => {
    const { hides, data } = maskingOf(row);
    const basis = JSON.parse(row.basis ?? "null") as Json;
    return hides || data(basis) !== basis;
  });
  if (concealed.length === 0) return;
  const logged = await ctx.db.event.findMany({
    where: { type: CONCEALED, actionId: { in: concealed.map(({ id }) => id as string) } },
    select: { actionId: true },
  });
  const known = new Set(logged.map(({ actionId }) => actionId));
  const fresh = concealed.filter(({ id }) => !known.has(id));
  await appendEvents(
    ctx.db,
    ...fresh.map(({ id, runId }) => ({ type: CONCEALED, actor: SYSTEM, run: runId, action: id as string }) as const),
  );
  for (const row of concealed) row.envelope = null;
}

function linesOf({ index, body, leaf, envelope, basis }: Row): string {
  const event = eventLine(index, body, leaf);
  return envelope === null
    ? event
    : event + contentLine("envelope", envelope) + (basis ? contentLine("basis", basis) : "");
}

/**
 * The log up to `head` as JSON Lines. No transaction or connection is held while the reader takes its time. Only the
 * gate's own check, which shows it to nobody, asks for it `whole`.
 */
export async function* exportLog(ctx: Context, head: Head, { whole = false } = {}): AsyncGenerator<string> {
  let end = head;
  let next = 0;
  while (next < end.size) {
    let leftOut = false;
    while (next < end.size) {
      const to = Math.min(next + PAGE, end.size);
      const rows = await loadPage(ctx, next, to);
      if (!whole) await conceal(ctx, rows);
      leftOut ||= rows.some(({ id, envelope }) => id !== null && envelope === null);
      next = (rows.at(-1)?.index ?? to - 1) + 1;
      yield rows.map(linesOf).join("");
    }
    // Content may have been erased or concealed since the export began. The event that says so must be in the file too.
    if (leftOut) end = await sealLog(ctx);
  }
  yield checkpointLine(end.checkpoint);
}
