import type { WireAction } from "@/lib/contract/values";
import { envelopeOf, groundsOf, type Action, type Review } from "@/lib/core/action/action";
import { OUTCOMES } from "@/lib/core/action/status";
import { maskEdit, type MaskedEdit } from "@/lib/core/action/mask-edit";
import { messageForGuest } from "@/lib/core/action/transitions";
import { JsonText } from "@/lib/core/json-text";
import type { Comment } from "@/lib/core/review/comment";
import { requesterOf, runKindOf } from "@/lib/core/run/requester";
import { scopeToday } from "@/lib/core/run/run";
import { inScope } from "@/lib/core/scope";
import { fieldsOf, type Masking } from "@/lib/view/masking";
import { loadMasking } from "../console/load-masking";
import type { Context } from "../context";
import type { Directory } from "../directory";
import type { Masked } from "../http/route";
import { contentOf } from "../runs/material-change";
import type { ActionRecord } from "./action-record";

export type MaskedAction = WireAction & Masked;

interface Reviewed {
  action: Action;
  reviews: readonly Review[];
  comments: readonly Comment[];
}

function actionUrl(ctx: Pick<Context, "url">, id: string): string {
  return `${ctx.url}/actions/${id}`;
}

/** An action as the API gives it, without its result. Its `args` are as they were sent, secrets included, so it stays in this file. */
function presentAction(
  ctx: Pick<Context, "url">,
  { people }: Pick<Directory, "people">,
  { action, reviews, comments }: Reviewed,
): WireAction {
  const envelope = envelopeOf(action);
  const grounds = groundsOf(action);
  const nameOf = (id: string): string => people.byId(id)?.email ?? id;
  return {
    id: action.id,
    status: action.status,
    reason: { code: action.reasonCode, message: action.reasonMessage },
    tool: envelope?.tool ?? action.tool,
    args: envelope?.args ?? null,
    hash: action.hash,
    envelope,
    url: actionUrl(ctx, action.id),
    reviews: reviews.map(({ personId, forId, decision, at, reason }) => ({
      by: nameOf(personId),
      for: forId === null ? undefined : nameOf(forId),
      decision,
      at: at.toISOString(),
      reason: reason ?? undefined,
    })),
    comments: comments.map(({ authorId, text, at }) => ({ by: nameOf(authorId), text, at: at.toISOString() })),
    supersededBy: action.supersededById,
    supersedes: action.originId,
    execution: action.claimedAt && {
      outcome: OUTCOMES.find((outcome) => outcome === action.status),
      reference: action.reference ?? undefined,
      withheld: action.withheld || undefined,
    },
    createdAt: action.createdAt.toISOString(),
    dueAt: action.dueAt?.toISOString() ?? null,
    connector: grounds.connector,
    onApproval: grounds.onApproval,
    wouldBe: grounds.wouldBe ?? undefined,
  };
}

/** The Action as any person gets it: with no secret in its arguments, or in anything that may repeat them. */
export function presentMasked(
  ctx: Pick<Context, "url">,
  directory: Pick<Directory, "people">,
  record: Reviewed,
  { args, text }: Masking,
): MaskedAction {
  const wire = presentAction(ctx, directory, record);
  const { envelope, reason, reviews, comments, execution, wouldBe } = wire;
  return {
    ...wire,
    args,
    envelope: envelope && args && { ...envelope, args },
    reason: { ...reason, message: text(reason.message) },
    reviews: reviews.map((review) => ({ ...review, reason: review.reason && text(review.reason) })),
    comments: comments.map((comment) => ({ ...comment, text: comment.text && text(comment.text) })),
    execution: execution && { ...execution, reference: execution.reference && text(execution.reference) },
    wouldBe: wouldBe && { ...wouldBe, reason: { ...wouldBe.reason, message: text(wouldBe.reason.message) } },
  } as MaskedAction;
}

export async function presentToPerson(
  ctx: Context,
  directory: Directory,
  record: Omit<Reviewed, "comments"> & Partial<Reviewed>,
): Promise<MaskedAction> {
  const { id: actionId, commentCount } = record.action;
  const comments =
    record.comments ??
    (commentCount ? await ctx.db.comment.findMany({ where: { actionId }, orderBy: { position: "asc" } }) : []);
  return presentMasked(ctx, directory, { ...record, comments }, await loadMasking(ctx, directory, record.action));
}

/** Only an action that a person made can hold a secret that the model has not seen. */
function maskedEditOf({ policy }: Directory, action: Action): MaskedEdit | null {
  const envelope = action.originId === null ? null : envelopeOf(action);
  if (!envelope) return null;
  const toolToday = policy.tools.get(action.tool);
  // Under other terms, today's fields do not say which arguments were secret.
  const tool = toolToday?.terms === envelope.terms ? toolToday : undefined;
  return maskEdit(fieldsOf({ action, tool, toolToday }), envelope.args);
}

/** A guest's model talks to the guest, so it is told no name, reason or comment of the staff's. */
function withoutStaff(wire: WireAction, action: Action): WireAction {
  return {
    ...wire,
    reason: { ...wire.reason, message: messageForGuest(action) },
    reviews: wire.reviews.map(({ by, decision, at }) => ({ by: by === action.userId ? by : "staff", decision, at })),
    comments: wire.comments.filter(({ by }) => by === action.agentId),
  };
}

/** The Action with what the model may see of its result, going by the user's customers of today. */
export function presentToAgent(ctx: Pick<Context, "url">, directory: Directory, record: ActionRecord): WireAction {
  const masked = maskedEditOf(directory, record.action);
  const { action, result, run } = record;
  const whole = presentAction(ctx, directory, record);
  const wire = runKindOf(action.userId) === "guest" ? withoutStaff(whole, action) : whole;
  if (masked) {
    wire.maskedArgs = masked.args;
    wire.comments = wire.comments.map((comment) => ({
      ...comment,
      text: masked.maskResult(comment.text) as string | null,
    }));
  }
  if (!wire.execution || !result) return wire;
  const user = requesterOf(directory.people, run);
  const content = user && inScope(scopeToday(run, user), result.customers) ? contentOf(result) : undefined;
  if (content === undefined) return { ...wire, execution: { ...wire.execution, withheld: true } };
  return {
    ...wire,
    execution: { ...wire.execution, result: masked ? masked.maskResult(JsonText.parse(content)) : content },
  };
}
