import { envelopeOf, groundsOf } from "@/lib/core/action/action";
import { namesBasis } from "@/lib/core/action/frozen-basis";
import { JsonText } from "@/lib/core/json-text";
import type { Json } from "@/lib/core/json";
import type { ShownChange } from "@/lib/view/diff-basis";
import { maskTermsOf } from "@/lib/view/masking";
import { summarise, type ViewFacts } from "@/lib/view/summarise";
import type { BasisView, Summary } from "@/lib/view/view";
import type { Context } from "../context";
import { orRefuse } from "../refused";

type Looking = Pick<ViewFacts, "viewer" | "masking">;

/** Throws if no worker can read it: an action may be neither shown nor approved without its basis. */
export async function viewBasis(
  { workers }: Context,
  { viewer, masking }: Looking,
  content: string,
): Promise<Omit<BasisView, "from" | "change">> {
  const job = { actor: viewer.email, size: content.length };
  return orRefuse(await workers.run("showBasis", [content, maskTermsOf(masking)], job));
}

/** Two readings can be too much for a worker where one is not. The screen then says that they were not compared. */
export async function viewBasisChange(
  { workers }: Context,
  { viewer, masking }: Looking,
  before: string,
  after: string,
): Promise<ShownChange> {
  const job = { actor: viewer.email, size: before.length + after.length };
  const compared = await workers.run("showBasisChange", [before, after, maskTermsOf(masking)], job);
  return compared.ok ? compared.value : "not_compared";
}

export async function viewWholeBasis(
  { workers }: Context,
  { viewer, masking }: Looking,
  content: string,
): Promise<Json | JsonText> {
  const job = { actor: viewer.email, size: content.length };
  return JsonText.read(orRefuse(await workers.run("showWholeBasis", [content, maskTermsOf(masking)], job)));
}

/** An action with its stored basis, which must be the one that its envelope names: or harmless rows could stand in. */
export async function summariseWithBasis(
  ctx: Context,
  facts: ViewFacts,
  stored: { content: string; changed: string | null } | null,
): Promise<{ summary: Summary; basis: BasisView | null }> {
  const holds = namesBasis(envelopeOf(facts.action), stored?.content ?? null);
  const summary = summarise(facts, holds);
  const from = summary.record === "intact" && groundsOf(facts.action).basis?.from;
  if (!stored || !from) return { summary, basis: null };
  const shown = await viewBasis(ctx, facts, stored.content);
  const change = stored.changed === null ? null : await viewBasisChange(ctx, facts, stored.content, stored.changed);
  return { summary, basis: { ...shown, from, change } };
}
