import { groundsOf } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { DIFF_BASIS } from "@/lib/core/policy/policy";
import { isOneClick } from "@/lib/core/review/one-click";
import { plainText } from "@/lib/view/headline-parts";
import type { CardProvenance } from "@/lib/view/provenance";
import type { ViewFacts } from "@/lib/view/summarise";
import { unsaidArguments } from "@/lib/view/unsaid";
import type { BasisView, CardView, Summary, Twin } from "@/lib/view/view";
import { countHiddenInArguments, deriveWarnings } from "@/lib/view/warnings";
import { vouchShown } from "../actions/shown";
import type { Context } from "../context";

/** Stands in where the record is not intact, since nothing may then be worked out from it. */
export const NO_PROVENANCE = {
  asked: { kind: "erased" as const },
  read: [],
  moreRead: 0,
  outOfScope: 0,
  flags: [],
  recipients: [],
  values: [],
};

/** Adds the warnings to a summary, decides whether one click will do, and vouches for what is shown. */
export function presentCard(
  ctx: Context,
  { action, tool, viewer, masking }: ViewFacts,
  summary: Summary,
  provenance: CardProvenance,
  loaded: BasisView | null,
  twin: Twin | null = null,
): CardView {
  const basis = summary.record === "intact" ? groundsOf(action).basis : null;
  const warnings = deriveWarnings({
    recipients: provenance.recipients,
    hiddenCharacters: countHiddenInArguments(summary) + (loaded?.hiddenCharacters ?? 0),
    reasonCode: groundsOf(action).decided?.code,
    repeatsSecret: summary.record === "intact" && masking.repeats,
    twin: isOpen(action.status) ? twin : null,
  });
  const lookedUp = loaded?.from === "gate" && loaded.columns.length === 0 ? loaded.title : null;
  const oneClick = isOneClick({
    intact: summary.record === "intact",
    args: summary.args,
    hasWarning: warnings.length > 0,
    hasDiff: summary.notes.some(({ diff }) => diff !== undefined),
    hasBasis: basis !== null && lookedUp === null,
    lookedUp,
    hasSecret: masking.hides,
    edited: action.originId !== null,
    passkey: summary.places.some(({ passkey }) => passkey),
  });
  // "1 row, 1 field" says nothing of a file.
  const isFile =
    summary.notes.some(({ diff }) => diff === DIFF_BASIS) ||
    (tool?.basis.kind === "read" && tool.basis.tool !== null && !tool.basis.rows);
  const screen = { headline: plainText(summary.headline), warnings: warnings.map(({ text }) => text) };
  return {
    ...summary,
    warnings,
    provenance,
    oneClick,
    unsaid: oneClick ? unsaidArguments(summary, tool?.title ?? null) : [],
    lookedUp,
    basisSize: basis && !isFile ? { rows: basis.rowCount, columns: basis.columnCount } : null,
    shown: vouchShown(ctx, viewer.id, action.hash, screen),
  };
}
