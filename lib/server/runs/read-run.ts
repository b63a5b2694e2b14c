import { pipeline } from "node:stream/promises";
import type { WireMaterial, WireRunInFull } from "@/lib/contract/agent";
import type { WireAction } from "@/lib/contract/values";
import { notFound, ok, type Result } from "@/lib/core/result";
import { loadRecords } from "../actions/action-record";
import { presentToAgent } from "../actions/present-action";
import type { Context } from "../context";
import { query, sql, type Sql } from "../db/query";
import type { Directory } from "../directory";
import { stillHolds } from "../http/authenticate";
import { UNAUTHENTICATED, type AgentCaller } from "../http/caller";
import { piecesOfList } from "../http/respond";
import { RawAnswer } from "../http/route";
import { Refused } from "../refused";
import { ownRun, presentRun } from "./load-run";
import { presentMaterial } from "./record-material";

/** A part ends with the row that brings it to either of these. */
const PART = { rows: 200, bytes: 2 ** 20 };

// Each gives the ids in order, with the size of what can be large in a row.
const listMaterials = (runId: string): Sql => sql`SELECT id, octet_length(concat("sourceId", version, query)) AS bytes
  FROM "Material" WHERE "runId" = ${runId} ORDER BY position, refused`;
const listActions = (runId: string): Sql => sql`SELECT a.id,
    coalesce(octet_length(a.envelope), 0) + coalesce(octet_length(m.content), 0)
      + (SELECT coalesce(sum(octet_length(text)), 0)::int FROM "Comment" WHERE "actionId" = a.id) AS bytes
  FROM "Action" a LEFT JOIN "Material" m ON m.id = a."resultId" WHERE a."runId" = ${runId} ORDER BY a.position`;

async function loadParts({ db }: Context, listing: Sql): Promise<string[][]> {
  const parts: { ids: string[]; bytes: number }[] = [];
  for (const { id, bytes } of await query<{ id: string; bytes: number }>(db, listing)) {
    const last = parts.at(-1);
    if (last && last.ids.length < PART.rows && last.bytes < PART.bytes) {
      last.ids.push(id);
      last.bytes += bytes;
    } else parts.push({ ids: [id], bytes });
  }
  return parts.map(({ ids }) => ids);
}

/** A run can hold more than the node has memory for, so a long one is read and sent in parts. */
export async function readRun(
  ctx: Context,
  directory: Directory,
  caller: AgentCaller,
  id: string,
): Promise<Result<WireRunInFull | RawAnswer>> {
  const own = ownRun(directory, caller, await ctx.db.run.findUnique({ where: { id } }));
  if (!own) return notFound("run");
  const { run, user } = own;
  const head = presentRun(directory, run, user);
  const [materials, actions] = [await loadParts(ctx, listMaterials(id)), await loadParts(ctx, listActions(id))];

  /** A caller can read as slowly as it likes, so each part goes by the rights of its own moment. */
  async function loadRights(): Promise<Directory> {
    const today = await ctx.directory.fresh();
    if (!(await stillHolds(ctx, today, caller))) throw new Refused(UNAUTHENTICATED);
    return today;
  }
  async function readMaterials(ids: string[] = []): Promise<WireMaterial[]> {
    const orderBy = [{ position: "asc" as const }, { refused: "asc" as const }];
    const rows = await ctx.db.material.findMany({ where: { id: { in: ids } }, omit: { content: true }, orderBy });
    await loadRights();
    return rows.map(presentMaterial);
  }
  async function readActions(ids: string[] = []): Promise<WireAction[]> {
    const [records, today] = [await loadRecords(ctx, ids), await loadRights()];
    return records.map((record) => presentToAgent(ctx, today, { ...record, run }));
  }

  // Sent whole, an answer can still say what went wrong. One that has begun can only be cut off.
  if (materials.length <= 1 && actions.length <= 1) {
    return ok({ ...head, materials: await readMaterials(materials[0]), actions: await readActions(actions[0]) });
  }
  async function* pieces(): AsyncIterable<string> {
    yield `${JSON.stringify(head).slice(0, -1)},"materials":`;
    yield* piecesOfList(materials, readMaterials);
    yield `,"actions":`;
    yield* piecesOfList(actions, readActions);
    yield "}";
  }
  return ok(new RawAnswer((response) => pipeline(pieces, response.setHeader("content-type", "application/json"))));
}
