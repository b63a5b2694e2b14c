import { canonical } from "../json";
import type { Action, Reason, Seat } from "./action";
import { isOpen, type Outcome, type Status } from "./status";

export type Ending = "rejected" | "expired" | "cancelled" | "superseded" | "voided";

const NOT_WAITING = { waitingOn: [], notAsked: [], escalatesAt: null, blockedCode: null, blockedMessage: null };

/** The change that ends an open action without running it. */
export function ended(action: Action, status: Ending, reason: Reason, now: Date): Partial<Action> {
  const settled = { decidedAt: action.decidedAt ?? now, finishedAt: now, dueAt: null, ...NOT_WAITING };
  return { status, reasonCode: reason.code, reasonMessage: reason.message, ...settled };
}

/** The change that records an execution's outcome. */
export function finished(outcome: Outcome, message: string, now: Date): Partial<Action> {
  return { status: outcome, reasonCode: outcome, reasonMessage: message, finishedAt: now, dueAt: null };
}

/** What time alone has done to an action: an open one expires, and an execution with no receipt becomes unknown. */
export function deriveLapse(action: Action, now: Date): Partial<Action> | null {
  if (action.dueAt === null || now < action.dueAt) return null;
  if (action.status === "executing") {
    return finished("unknown", "No receipt came in time, so this may have taken effect. Do not retry it.", now);
  }
  if (!isOpen(action.status)) return null;
  const what = action.status === "pending" ? "It was not approved in time" : "It was not carried out in time";
  return ended(action, "expired", { code: "expired", message: `${what}. Nothing ran.` }, now);
}

const OUTCOME_WORDS: Record<Outcome, string> = {
  succeeded: "The tool ran.",
  failed: "The tool failed.",
  unknown: "This may have taken effect. Do not retry it.",
};

export function describeOutcome(outcome: Outcome, cause: string | undefined): string {
  if (outcome === "succeeded") return cause ?? OUTCOME_WORDS.succeeded;
  return cause ? `${OUTCOME_WORDS[outcome]} ${cause}` : OUTCOME_WORDS[outcome];
}

/** Whether a claimed action's message may be a person's finding: it does not open as a receipt's does. */
function isFinding({ status, reasonMessage }: Action): boolean {
  return (status === "succeeded" || status === "failed") && !reasonMessage.startsWith(OUTCOME_WORDS[status]);
}

/** In place of the messages that name a person or repeat their words. */
const WITHOUT_NAMES: Partial<Record<Status, string>> = {
  rejected: "This call was declined. Nothing ran. Do not retry it.",
  superseded: "The staff changed this call, and another stands in its place.",
  succeeded: OUTCOME_WORDS.succeeded,
  failed: OUTCOME_WORDS.failed,
};

/** An action's reason as a guest's model is told it, with no name or word of the staff's. */
export function messageForGuest(action: Action): string {
  const fromReceipt = action.claimedAt !== null && !isFinding(action);
  return (fromReceipt ? undefined : WITHOUT_NAMES[action.status]) ?? action.reasonMessage;
}

/** The change that takes an action's single use. */
export function claimed(
  now: Date,
  timeoutMs: number,
  claimAttempt: string | null,
  seats: readonly Seat[],
): Partial<Action> {
  const reason = { reasonCode: "executing", reasonMessage: "It has been claimed, and its receipt is awaited." };
  const taken = { claimedAt: now, claimAttempt, seats: seats.length ? canonical(seats) : null };
  return { status: "executing", ...reason, ...taken, ...NOT_WAITING, dueAt: new Date(now.getTime() + timeoutMs) };
}

/** An unknown read may have been erased, and a late result must not bring its content back. */
export function awaitsReceipt({ envelope, status }: Action): boolean {
  return envelope !== null && (status === "executing" || status === "unknown");
}
