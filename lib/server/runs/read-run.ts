import { pipeline } from "node:stream/promises";
import type { WireMaterial } from "@/lib/contract/agent";
import type { WireAction } from "@/lib/contract/values";
import { notFound, ok, type Result } from "@/lib/core/result";
import type { Run } from "@/lib/core/run/run";
import { loadRecords } from "../actions/action-record";
import { presentToAgent } from "../actions/present-action";
import type { Context } from "../context";
import { query, sql } from "../db/query";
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

interface Listed {
  id: string;
  /** The size of those of its columns that can be large. */
  bytes: number;
}

function* inParts(rows: readonly Listed[]): Iterable<string[]> {
  let [ids, bytes]: [string[], number] = [[], 0];
  for (const row of rows) {
    bytes += row.bytes;
    if (ids.push(row.id) < PART.rows && bytes < PART.bytes) continue;
    yield ids;
    [ids, bytes] = [[], 0];
  }
  if (ids.length > 0) yield ids;
}

async function* readMaterials({ db }: Context, listed: readonly Listed[]): AsyncIterable<WireMaterial[]> {
  const orderBy = [{ position: "asc" as const }, { refused: "asc" as const }];
  for (const ids of inParts(listed)) {
    const rows = await db.material.findMany({ where: { id: { in: ids } }, omit: { content: true }, orderBy });
    yield rows.map(presentMaterial);
  }
}

/** A caller can read as slowly as it likes, so each part goes by the rights of its own moment. */
async function* readActions(
  ctx: Context,
  caller: AgentCaller,
  run: Run,
  listed: readonly Listed[],
): AsyncIterable<WireAction[]> {
  for (const ids of inParts(listed)) {
    const records = await loadRecords(ctx, ids);
    const directory = await ctx.directory.fresh();
    if (!(await stillHolds(ctx, directory, caller))) throw new Refused(UNAUTHENTICATED);
    yield records.map((record) => presentToAgent(ctx, directory, { ...record, run }));
  }
}

/** A run can hold more than the node has memory for, so its lists are read and sent in parts. */
export async function readRun(
  ctx: Context,
  directory: Directory,
  caller: AgentCaller,
  id: string,
): Promise<Result<RawAnswer>> {
  const own = ownRun(directory, caller, await ctx.db.run.findUnique({ where: { id } }));
  if (!own) return notFound("run");
  const { run, user } = own;
  const materials = await query<Listed>(
    ctx.db,
    sql`SELECT id, octet_length(concat("sourceId", version, query)) AS bytes
      FROM "Material" WHERE "runId" = ${id} ORDER BY position, refused`,
  );
  const actions = await query<Listed>(
    ctx.db,
    sql`SELECT a.id, coalesce(octet_length(a.envelope), 0) + coalesce(octet_length(m.content), 0) AS bytes
      FROM "Action" a LEFT JOIN "Material" m ON m.id = a."resultId" WHERE a."runId" = ${id} ORDER BY a.position`,
  );
  async function* pieces(): AsyncIterable<string> {
    yield `${JSON.stringify(presentRun(directory, run, user)).slice(0, -1)},"materials":`;
    yield* piecesOfList(readMaterials(ctx, materials));
    yield `,"actions":`;
    yield* piecesOfList(readActions(ctx, caller, run, actions));
    yield "}";
  }
  return ok(new RawAnswer((response) => pipeline(pieces, response.setHeader("content-type", "application/json"))));
}
