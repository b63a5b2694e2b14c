import { envelopeOf, type Action } from "@/lib/core/action/action";
import { digestOfCanonical } from "@/lib/core/digest";
import type { JsonObject } from "@/lib/core/json";
import type { People } from "@/lib/core/people";
import { diffArguments, type ArgumentChange, type Sides } from "@/lib/view/diff-arguments";
import type { ShownChange } from "@/lib/view/diff-basis";
import { spellAmounts } from "@/lib/view/field-notes";
import type { Version } from "@/lib/view/mark-edits";
import type { ViewFacts } from "@/lib/view/summarise";
import type { ActionView } from "@/lib/view/view";
import { loadActionEvents } from "../audit/load-events";
import type { Context } from "../context";
import { loadViewFacts, type ViewContext } from "./load-view-facts";
import { viewBasisChange } from "./view-basis";

const MOST_VERSIONS = 20;

/** The name of the person who made an action by an edit, or by asking again. */
export async function loadAuthor(ctx: Context, people: People, id: string): Promise<string> {
  const actor = (await loadActionEvents(ctx, id)).find(({ event }) => event.type === "action.proposed")?.event.actor;
  return actor === undefined ? "A person" : (people.everKnownAs(actor)?.name ?? actor);
}

/** An action's arguments and those of each action that it was made from, the newest first. */
export async function loadVersions({ ctx, directory }: ViewContext, action: Action): Promise<Version[]> {
  const versions: Version[] = [];
  let next: Pick<Action, "id" | "envelope" | "originId"> | null = action;
  while (next && versions.length < MOST_VERSIONS) {
    const { id, originId }: Pick<Action, "id" | "originId"> = next;
    const author = originId === null ? null : await loadAuthor(ctx, directory.people, id);
    versions.push({ args: envelopeOf(next)?.args ?? null, author });
    const select = { id: true, envelope: true, originId: true } as const;
    next = originId === null ? null : await ctx.db.action.findUnique({ where: { id: originId }, select });
  }
  return versions;
}

function sidesOf({ action, masking }: ViewFacts): Sides<JsonObject> {
  return { real: envelopeOf(action)?.args ?? {}, masked: spellAmounts(masking.fields, masking.args ?? {}) };
}

function changesOf(before?: ViewFacts, after?: ViewFacts): ArgumentChange[] | null {
  return before && after ? diffArguments(sidesOf(before), sidesOf(after)) : null;
}

async function loadBasisChange(ctx: Context, before: ViewFacts, after: ViewFacts): Promise<ShownChange | null> {
  const digests = [before, after].map(({ action }) => envelopeOf(action)?.basis);
  if (!digests[0] || !digests[1] || digests[0] === digests[1]) return null;
  const stored = await ctx.db.basis.findMany({
    where: { actionId: { in: [before.action.id, after.action.id] } },
    select: { content: true },
  });
  const byDigest = new Map(stored.map(({ content }) => [digestOfCanonical(content) as string, content]));
  const [old, now] = digests.map((digest) => byDigest.get(digest ?? ""));
  return old && now ? viewBasisChange(ctx, after, old, now) : null;
}

/** The actions before and after this one. One that the viewer may not see is named, and gives none of its values. */
export async function loadRelatives(
  viewContext: ViewContext,
  facts: ViewFacts,
): Promise<Pick<ActionView, "origin" | "successor">> {
  const { ctx, directory } = viewContext;
  const { id, runId, originId, finishedAt, keyDigest } = facts.action;
  const later = finishedAt && (await ctx.db.action.findFirst({ where: { runId, originId: id }, select: { id: true } }));
  const relatives = await loadViewFacts(
    viewContext,
    [originId, later?.id].filter((each) => typeof each === "string"),
  );
  const kept = (wanted: string | null): ViewFacts | undefined =>
    relatives.find(({ action }) => action.id === wanted && action.envelope !== null);
  const earlier = kept(originId);
  return {
    origin:
      originId === null
        ? null
        : {
            id: originId,
            by: await loadAuthor(ctx, directory.people, id),
            changes: changesOf(earlier, facts),
            askedAgain: keyDigest !== null,
            basisChange: earlier ? await loadBasisChange(ctx, earlier, facts) : null,
          },
    successor: later && {
      id: later.id,
      by: await loadAuthor(ctx, directory.people, later.id),
      changes: changesOf(facts, kept(later.id)),
    },
  };
}
