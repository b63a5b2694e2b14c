import type { Action } from "@/lib/core/action/action";
import { OPEN_STATUSES } from "@/lib/core/action/status";
import { scalarsIn } from "@/lib/core/policy/secrets";
import { plainText } from "@/lib/view/headline-parts";
import { searchableText } from "@/lib/view/search-for";
import { describeCall } from "@/lib/view/summarise";
import type { Context } from "../context";
import type { Write } from "../db/write";
import { join, query, sql } from "../db/query";
import type { Directory } from "../directory";
import { loadMaskings } from "./load-masking";
import type { WaitingAction } from "./waiting-actions";

const BATCH = 50;
const READ_AT_ONCE = 1000;
/** A longer text is not kept in memory, and the database searches it. */
const KEPT_BYTES = 1000;

/**
 * Stores what these actions can be found by in an inbox: their headlines and values, masked as the screen masks them.
 * The first search that meets an action does this, so that a proposal pays nothing for it.
 */
async function storeSearchTexts(ctx: Context, directory: Directory, ids: readonly string[]): Promise<void> {
  for (let from = 0; from < ids.length; from += BATCH) {
    const actions = (await ctx.db.action.findMany({
      where: { id: { in: ids.slice(from, from + BATCH) } },
    })) as Action[];
    const maskingOf = await loadMaskings(ctx, directory, actions);
    const texts: string[] = [];
    for (const action of actions) {
      const tool = await ctx.directory.toolOf(action);
      const { headline, args } = describeCall(action.tool, tool, maskingOf(action));
      texts.push(searchableText([plainText(headline), ...scalarsIn(args)].join("\n")));
    }
    await query(
      ctx.db,
      sql`INSERT INTO "SearchText" ("actionId", "runId", text, "policyVersion")
        SELECT *, ${directory.policyVersion}::int
        FROM unnest(${actions.map(({ id }) => id)}::text[], ${actions.map(({ runId }) => runId)}::text[], ${texts}::text[]) ORDER BY 1
        ON CONFLICT ("actionId") DO UPDATE SET text = excluded.text, "policyVersion" = excluded."policyVersion"`,
    );
  }
}

/** Reads the stored texts of these actions. It notes the short ones on them, and gives whether each holds every word. */
async function readTexts(
  ctx: Context,
  { policyVersion }: Directory,
  actions: readonly WaitingAction[],
  words: readonly string[],
): Promise<Map<string, boolean>> {
  const holds = join(
    words.map((word) => sql`strpos(text, ${word}) > 0`),
    " AND ",
  );
  const rows = await query<{ id: string; holds: boolean; text: string | null }>(
    ctx.db,
    sql`SELECT "actionId" AS id, ${holds} AS holds, CASE WHEN octet_length(text) <= ${KEPT_BYTES} THEN text END AS text
      FROM "SearchText" WHERE "actionId" = ANY (${actions.map(({ id }) => id)}::text[]) AND "policyVersion" = ${policyVersion}`,
  );
  const texts = new Map(rows.map(({ id, text }) => [id, text]));
  for (const action of actions) {
    const text = texts.get(action.id);
    if (typeof text === "string") action.searched = { policyVersion, text };
  }
  return new Map(rows.map((row) => [row.id, row.holds]));
}

/** Those of the actions whose texts hold every word. */
export async function searchAmong(
  ctx: Context,
  directory: Directory,
  actions: readonly WaitingAction[],
  words: readonly string[],
): Promise<WaitingAction[]> {
  const [found, unread]: [WaitingAction[], WaitingAction[]] = [[], []];
  for (const action of actions) {
    const { searched } = action;
    if (searched?.policyVersion !== directory.policyVersion) unread.push(action);
    else if (words.every((word) => searched.text.includes(word))) found.push(action);
  }
  for (let from = 0; from < unread.length; from += READ_AT_ONCE) {
    const some = unread.slice(from, from + READ_AT_ONCE);
    let holding = await readTexts(ctx, directory, some, words);
    const unstored = some.map(({ id }) => id).filter((id) => !holding.has(id));
    await storeSearchTexts(ctx, directory, unstored);
    if (unstored.length > 0) holding = await readTexts(ctx, directory, some, words);
    found.push(...some.filter(({ id }) => holding.get(id)));
  }
  return found;
}

/** A call's secret is masked in the run's other calls too, so their texts must be made again. */
export function outdateSearchTexts({ hasSecret, runId }: Action): Write[] {
  return hasSecret ? [{ update: "SearchText", where: { runId }, set: { text: "", policyVersion: -1 } }] : [];
}

export async function dropSearchTexts({ db }: Context): Promise<void> {
  await db.searchText.deleteMany({ where: { action: { status: { notIn: [...OPEN_STATUSES] } } } });
}
