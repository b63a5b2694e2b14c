import type { InboxQuery } from "@/lib/contract/console";
import { namesBasis } from "@/lib/core/action/frozen-basis";
import type { Json } from "@/lib/core/json";
import type { JsonText } from "@/lib/core/json-text";
import type { Person } from "@/lib/core/people";
import { notFound, ok, type Result } from "@/lib/core/result";
import { presentMasked, type MaskedAction } from "../actions/present-action";
import type { Context } from "../context";
import { findWaiting } from "./find-waiting";
import { loadViewContext, loadViewFacts } from "./load-view-facts";
import { viewWholeBasis } from "./view-basis";

export async function readInbox(
  ctx: Context,
  viewer: Person,
  asked: InboxQuery,
): Promise<{ actions: MaskedAction[]; next: string | null; total: number }> {
  const { ids, next, total } = await findWaiting(ctx, viewer, asked);
  const viewContext = await loadViewContext(ctx, viewer);
  return {
    actions: (await loadViewFacts(viewContext, ids)).map((facts) => presentMasked(ctx, facts, facts, facts.masking)),
    next,
    total,
  };
}

/** `basis` is null where there is none, and where the stored one is not the one that the envelope names. */
export async function readWithBasis(
  ctx: Context,
  viewer: Person,
  id: string,
): Promise<Result<MaskedAction & { basis: Json | JsonText }>> {
  const [facts] = await loadViewFacts(await loadViewContext(ctx, viewer), [id]);
  if (!facts) return notFound("action");
  const wire = presentMasked(ctx, facts, facts, facts.masking);
  const stored = await ctx.db.basis.findUnique({ where: { actionId: id }, select: { content: true } });
  const holds = stored && namesBasis(wire.envelope, stored.content);
  return ok({ ...wire, basis: holds ? await viewWholeBasis(ctx, facts, stored.content) : null });
}
