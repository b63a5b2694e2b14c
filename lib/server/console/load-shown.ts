import { groundsOf, type Action } from "@/lib/core/action/action";
import type { Person } from "@/lib/core/people";
import type { Tool } from "@/lib/core/policy/policy";
import { plainText } from "@/lib/view/headline-parts";
import type { Masking } from "@/lib/view/masking";
import { describeCall } from "@/lib/view/summarise";
import type { ShownView } from "@/lib/view/view";
import { countHiddenInArguments, deriveWarnings } from "@/lib/view/warnings";
import type { Context } from "../context";
import { loadRecipientMarks } from "../provenance/load-provenance";
import { loadTwin } from "./load-twin";
import { viewBasis } from "./view-basis";

/** What the review screen would show this person, for a review that did not come from it. */
export async function loadShown(
  ctx: Context,
  viewer: Person,
  { action, tool, masking }: { action: Action; tool: Tool | undefined; masking: Masking },
): Promise<ShownView> {
  const [recipients, stored, twin] = await Promise.all([
    loadRecipientMarks(ctx, viewer, { action, masking }),
    groundsOf(action).basis && ctx.db.basis.findUnique({ where: { actionId: action.id }, select: { content: true } }),
    loadTwin(ctx, action),
  ]);
  const call = describeCall(action.tool, tool, masking);
  const inBasis = stored ? (await viewBasis(ctx, { viewer, masking }, stored.content)).hiddenCharacters : 0;
  const warnings = deriveWarnings({
    recipients,
    hiddenCharacters: countHiddenInArguments(call) + inBasis,
    reasonCode: groundsOf(action).decided?.code,
    repeatsSecret: masking.repeats,
    twin,
  });
  return { headline: plainText(call.headline), warnings: warnings.map(({ text }) => text), via: "api", whole: true };
}
