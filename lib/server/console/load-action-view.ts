import { envelopeOf, groundsOf } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { isPaused } from "@/lib/core/action/pause";
import { hasRole, type Person } from "@/lib/core/people";
import { notFound, ok, type Result } from "@/lib/core/result";
import { linksOf } from "@/lib/core/run/run";
import { viewLinks } from "@/lib/view/context-links";
import { toDraftFields } from "@/lib/view/draft-fields";
import { markEdits } from "@/lib/view/mark-edits";
import { whoIs, type ViewFacts } from "@/lib/view/summarise";
import type { ActionView, CommentView, Summary } from "@/lib/view/view";
import { loadObstacle } from "../actions/follow-changes";
import { loadLockedOut } from "../auth/locked-out";
import type { Context } from "../context";
import { loadProvenance } from "../provenance/load-provenance";
import { loadGrantsOf, loadUnasked } from "./load-grants";
import { loadRelatives, loadVersions } from "./load-relatives";
import { loadRightsThen } from "./load-rights-then";
import { loadTwin } from "./load-twin";
import { loadViewContext, loadStale, loadViewFacts, type ViewContext } from "./load-view-facts";
import { NO_PROVENANCE, presentCard } from "./present-card";
import { summariseWithBasis } from "./view-basis";

function viewComments(facts: ViewFacts): CommentView[] {
  const { viewer, action, comments, people, masking } = facts;
  return comments.map(({ authorId, text, at }) => ({
    by: authorId === action.agentId ? facts.agent : whoIs(people, authorId).name,
    fromAgent: authorId === action.agentId,
    mine: authorId === viewer.id,
    text: text && masking.text(text),
    at: at.toISOString(),
  }));
}

async function loadUnreachable({ ctx, directory }: ViewContext, { places }: Summary): Promise<string[]> {
  const named = places.flatMap(({ candidates }) =>
    candidates.flatMap(({ email }) => directory.people.byEmail(email) ?? []),
  );
  return (await loadLockedOut(ctx, named)).map(({ email }) => email);
}

async function viewAction(viewContext: ViewContext, id: string): Promise<Result<ActionView>> {
  const { ctx, viewer, directory } = viewContext;
  const [facts] = await loadViewFacts(viewContext, [id]);
  if (!facts) return notFound("action");
  const { action, tool, masking, finding } = facts;
  const envelope = envelopeOf(action);
  const [stored, peopleThen, obstacle] = await Promise.all([
    envelope?.basis ? ctx.db.basis.findUnique({ where: { actionId: id } }) : null,
    loadRightsThen(ctx, directory.people, action, facts.reviews),
    isOpen(action.status) ? loadObstacle(ctx, directory, id) : null,
  ]);
  const { summary, basis } = await summariseWithBasis(ctx, { ...facts, peopleThen, obstacle }, stored);
  const grounds = summary.record === "intact" ? groundsOf(action) : null;

  const [provenance, relatives, twin, versions, unasked, grants] = grounds
    ? await Promise.all([
        loadProvenance(ctx, viewer, facts),
        loadRelatives(viewContext, facts),
        loadTwin(ctx, action),
        loadVersions(viewContext, action),
        loadUnasked(viewContext, facts),
        loadGrantsOf(viewContext, facts),
      ])
    : [NO_PROVENANCE, { origin: null, successor: null }, null, [], null, []];
  const { pauses } = directory;
  const wouldBe = grounds?.wouldBe ?? null;
  return ok({
    ...presentCard(ctx, facts, summary, provenance, basis, twin),
    twin,
    unasked,
    grants,
    comments: viewComments(facts),
    links: viewLinks(linksOf(facts.run), directory.policy.allowHosts, masking.text),
    lockedOut: await loadUnreachable(viewContext, summary),
    ...relatives,
    provenance: { ...provenance, values: markEdits(provenance.values, versions) },
    basis,
    envelope: grounds && envelope && { ...envelope, args: summary.args },
    hasSecret: masking.hides,
    note: grounds && action.note && masking.text(action.note),
    policyVersion: action.policyVersion,
    audits: hasRole(viewer, "auditor", "admin"),
    parameters: summary.can.edit ? ((facts.toolToday ?? tool)?.parameters ?? null) : null,
    draftFields: summary.can.edit ? toDraftFields(masking.fields, summary.args) : [],
    connector: grounds?.connector ?? null,
    onApproval: grounds?.onApproval ?? false,
    paused: isPaused(pauses, action),
    heldUp: facts.heldUp,
    wouldBe: wouldBe && { ...wouldBe, reason: { ...wouldBe.reason, message: masking.text(wouldBe.reason.message) } },
    claimedAt: action.claimedAt?.toISOString() ?? null,
    reference: action.reference && masking.text(action.reference),
    finding: finding && {
      by: whoIs(directory.people, finding.personId),
      mine: finding.personId === viewer.id,
      at: finding.at.toISOString(),
      note: finding.note && masking.text(finding.note),
    },
    now: viewContext.now.toISOString(),
  });
}

/** The review screen of one action, for the requester, those who could review it, auditors and admins. */
export async function loadActionView(ctx: Context, viewer: Person, id: string): Promise<Result<ActionView>> {
  return viewAction(await loadViewContext(ctx, viewer), id);
}

/** What a live screen asks every few seconds. While its stamp stands, the answer holds only the time. */
export async function loadNewerView(
  ctx: Context,
  viewer: Person,
  id: string,
  stamp = "",
): Promise<Result<{ view: ActionView | null; now: string }>> {
  const viewContext = await loadViewContext(ctx, viewer);
  const stale = await loadStale(viewContext, new Map([[id, stamp]]));
  const view = stale.length > 0 ? await viewAction(viewContext, id) : ok(null);
  return view.ok ? ok({ view: view.value, now: viewContext.now.toISOString() }) : view;
}
