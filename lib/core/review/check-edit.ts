import { groundsOf, type Action } from "../action/action";
import type { Status } from "../action/status";
import { isIntact } from "../action/seal";
import { refuse, type Refusal } from "../result";
import { checkReviewable, checkReviewer, TAMPERED, type ReviewFacts } from "./check-review";
import { REQUESTER_NEED, type Need } from "./needs";

export function checkEdit(facts: ReviewFacts, hash: string): Refusal | null {
  const { action, reviews, sealer } = facts;
  const refusal = checkReviewer(facts, hash, false) ?? checkReviewable(facts, false);
  if (refusal) return refusal;
  if (action.status === "allowed") return refuse("not_open", "Only a pending or approved action can be edited.");
  // The new action is sealed afresh, and must not take its needs from a record that was altered.
  if (!isIntact(sealer, action, reviews)) return TAMPERED;
  const fromBackend = groundsOf(action).basis?.from === "backend";
  return fromBackend
    ? refuse("not_editable", "The agent supplied this action's data, so only it can propose a change.")
    : null;
}

/** An edit keeps the old needs, and the requester, or whoever takes that place, must confirm what somebody else changed. */
export function needsKeptByEdit({ subject, person }: ReviewFacts): Need[] {
  return person.id === subject.userId ? [...subject.needs] : [...subject.needs, REQUESTER_NEED];
}

/** The endings after which a call can be asked again. */
export const CAME_TO_NOTHING: readonly Status[] = ["expired", "voided", "failed"];

/** Whether a person can have the gate propose an action afresh: it did not run, and the gate can run it unaided. */
function canAskAgain(action: Action): boolean {
  const { connector, basis } = groundsOf(action);
  const over = CAME_TO_NOTHING.includes(action.status) && action.envelope !== null;
  return over && action.effect !== "read" && !!connector && basis?.from !== "backend";
}

export function checkAskAgain(facts: ReviewFacts): Refusal | null {
  const { action, reviews, sealer } = facts;
  const refusal = checkReviewer(facts, action.hash, false);
  if (refusal) return refusal;
  if (!canAskAgain(action))
    return refuse("not_editable", "The gate cannot propose this again by itself. Ask the agent.");
  return isIntact(sealer, action, reviews) ? null : TAMPERED;
}
