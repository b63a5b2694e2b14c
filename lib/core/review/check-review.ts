import { envelopeOf, escalationsOf, type Action, type Reason, type Review } from "../action/action";
import { isOpen } from "../action/status";
import { isIntact, type Sealer } from "../action/seal";
import { ended } from "../action/transitions";
import { hasRole, type People, type Person } from "../people";
import { notFound, refuse, type Refusal } from "../result";
import { requesterOf } from "../run/requester";
import { RUN_ERASED } from "../run/run";
import { couldFill, needsOpenTo, waysToAct, type Subject, type Today } from "./needs";
import { approvalBy, deriveProgress, helps, type Reviewed } from "./progress";
import { canBeFilled, deriveStanding, needsBefore, needsInTurn, type Approval } from "./standing";

export interface ActionSubject extends Subject {
  today: Today;
  /** Who has reviewed it, and whom any of them stood in for. */
  reviewerIds: readonly string[];
  stoodInFor: readonly string[];
}

export interface ReviewFacts {
  people: People;
  sealer: Sealer;
  action: Action;
  reviews: readonly Review[];
  /** The action's `subjectOf`. */
  subject: ActionSubject;
  person: Person;
}

export const TAMPERED = refuse("hash_mismatch", "The stored record of this action is not as the gate wrote it.");

export function subjectOf(action: Action, today: Today): ActionSubject {
  const { userId, customers, reviewerIds, stoodInFor } = action;
  const escalated = escalationsOf(action).flatMap(({ by, done }) => (done ? [by] : []));
  return { userId, customers, needs: envelopeOf(action)?.needs ?? [], escalated, today, reviewerIds, stoodInFor };
}

export function approvalsOf(people: People, reviews: readonly Review[]): Approval[] {
  return reviews.flatMap(({ personId, forId, decision, assertion, places }): Approval[] => {
    const person = requesterOf(people, { userId: personId });
    const member = forId === null ? undefined : people.byId(forId);
    if (!person || decision !== "approve" || (forId !== null && !member)) return [];
    return [{ person, for: member, passkey: assertion !== null, places: places.length ? places : null }];
  });
}

function reviewedOf({ people, subject, reviews }: Pick<ReviewFacts, "people" | "subject" | "reviews">): Reviewed {
  return { subject, approvals: approvalsOf(people, reviews) };
}

/** A stand-in's approval outlasts the absence, and so does their right to look at it and to withdraw it. */
function stoodIn(person: Person, subject: ActionSubject): boolean {
  const members = subject.stoodInFor.flatMap((id) => subject.today.people.byId(id) ?? []);
  return (
    subject.reviewerIds.includes(person.id) &&
    members.some((member) => subject.needs.some((need) => couldFill(person, need, subject, member)))
  );
}

/** The requester and anyone who could fill a place may reject, edit or comment. So may whoever made it by an edit. */
export function mayObject(person: Person, subject: ActionSubject): boolean {
  const unbarred = { ...subject, needs: subject.needs.map((need) => ({ ...need, editor: undefined })) };
  return (
    (person.active && person.id === subject.userId) ||
    needsOpenTo(person, unbarred).length > 0 ||
    stoodIn(person, subject)
  );
}

export function maySee(person: Person, subject: ActionSubject): boolean {
  return mayObject(person, subject) || hasRole(person, "auditor", "admin");
}

/** Who is asking, and about which hash: the first refusals of a review, an edit or a passkey challenge. */
export function checkReviewer(facts: ReviewFacts, hash: string, approving: boolean): Refusal | null {
  const { person, subject, action } = facts;
  if (!maySee(person, subject)) return notFound("action");
  if (approving ? needsOpenTo(person, subject).length === 0 : !mayObject(person, subject)) {
    return refuse("not_a_reviewer", "You hold no place among those who must approve this action.");
  }
  if (hash !== action.hash)
    return refuse("hash_mismatch", "This is not the action that was on your screen. Reload it.");
  return null;
}

/** Whether it still takes approvals: it is pending, or it was approved and an approver has lost their place since. */
export function takesApprovals(facts: Pick<ReviewFacts, "people" | "subject" | "reviews" | "action">): boolean {
  const { status } = facts.action;
  const { subject, approvals } = reviewedOf(facts);
  return status === "pending" || (status === "approved" && deriveStanding(subject, approvals).missing > 0);
}

/** Whether the action can still take the decision. The caller has already applied `deriveLapse`. */
export function checkReviewable(facts: ReviewFacts, approving: boolean): Refusal | null {
  const { sealer, action, reviews, subject, person } = facts;
  if (action.status === "expired") return refuse("expired", action.reasonMessage);
  if (approving ? !takesApprovals(facts) : !isOpen(action.status)) {
    return refuse("not_open", `This action is ${action.status}, and no longer waits for that.`);
  }
  if (!approving) return null;
  // Or someone could show a harmless envelope under the hash of a harmful one, and put the harmful one back later.
  if (!isIntact(sealer, action, reviews)) return TAMPERED;
  if (approvalFrom(facts, true)) return null;
  const first = new Set(needsOpenTo(person, subject).flatMap((need) => needsBefore(need, subject).map(({ by }) => by)));
  return refuse("not_your_turn", `It is not your turn yet: ${[...first].join(" and ")} must approve this first.`);
}

type Clicking = Pick<ReviewFacts, "people" | "subject" | "reviews" | "person">;

/** The approval that this person's click would be; null when they have no place, or it is not their turn. */
export function approvalFrom(facts: Clicking, passkey: boolean): Approval | null {
  return approvalBy(reviewedOf(facts), facts.person, passkey);
}

/** The member for whom a person rejects, if only standing in gives them a say. */
export function rejectsFor({ person, subject }: Clicking): Person | undefined {
  return waysToAct(person, subject).find((way) => subject.needs.some((n) => couldFill(person, n, subject, way.for)))
    ?.for;
}

/** The same decision again is one review, unless it now fills a place that it did not. */
export function isRepeat(facts: ReviewFacts, decision: Review["decision"], passkey: boolean): boolean {
  const last = facts.reviews.findLast((review) => review.personId === facts.person.id);
  if (last?.decision !== decision) return false;
  if (decision === "reject" || !takesApprovals(facts)) return true;
  const again = approvalFrom(facts, passkey);
  return !(passkey && last.assertion === null) && !(again && helps(reviewedOf(facts), again));
}

/**
 * Someone who could fill a place that asks for a passkey must use one, unless their approval helps in another place
 * and the others can still fill the rest.
 */
export function needsPasskey(facts: Clicking): boolean {
  const { people, subject, person } = facts;
  const reviewed = reviewedOf(facts);
  const inTurn = needsInTurn(subject, reviewed.approvals);
  if (!needsOpenTo(person, subject).some((need) => need.passkey && inTurn.includes(need))) return false;
  const without = approvalBy(reviewed, person, false);
  return !(without && helps(reviewed, without) && canBeFilled(people, subject, [...reviewed.approvals, without]));
}

export interface Advancing extends Pick<ReviewFacts, "action" | "reviews" | "subject"> {
  /** Why the claim would be refused, whoever approved. */
  obstacle: Reason | null;
  useWithinMs: number | null;
}

const APPROVED = { reasonCode: "approved", reasonMessage: "It has every approval that it needs, and has not run yet." };
const PLACE_LOST = {
  reasonMessage: "An approval no longer counts, so it cannot run until someone else fills that place.",
};

/**
 * Brings an open action up to date with its reviews, today's rights and the time. One that was approved keeps that
 * status when an approver leaves, so that its claim is refused for that very reason, and asks for the place again.
 */
export function advance({ action, reviews, subject, obstacle, useWithinMs }: Advancing): Partial<Action> {
  const { people, now } = subject.today;
  const { complete, ...progress } = deriveProgress(action, reviewedOf({ people, subject, reviews }), obstacle);
  const waited = action.status === "pending" || reviews.length > action.reviewerIds.length;
  if (!complete || !waited)
    return action.status === "approved" ? { ...progress, ...(complete ? APPROVED : PLACE_LOST) } : progress;
  // The time to use it runs from the last approval, also when a return of rights is what completes it.
  const approvedAt = reviews.at(-1)?.at ?? now;
  const dueAt = new Date(Math.min(action.expiresAt.getTime(), approvedAt.getTime() + (useWithinMs ?? Infinity)));
  return { ...progress, ...APPROVED, status: "approved", decidedAt: now, dueAt };
}

export function storedObstacle({ blockedCode, blockedMessage }: Action): Reason | null {
  return blockedCode === null ? null : { code: blockedCode, message: blockedMessage ?? "" };
}

/** What a review does to its action. */
export function applyReview(facts: ReviewFacts, review: Review, useWithinMs: number | null): Partial<Action> {
  const { action, subject, person } = facts;
  const reviewerIds = [...action.reviewerIds, person.id];
  if (review.decision === "reject") {
    const why = review.reason ? `: "${review.reason}"` : ".";
    const message = `${person.name} declined this call${why} Nothing ran. Do not retry it.`;
    return { ...ended(action, "rejected", { code: "rejected", message }, review.at), reviewerIds };
  }
  const reviews = [...facts.reviews, review];
  const stoodInFor = review.forId === null ? action.stoodInFor : [...action.stoodInFor, review.forId];
  const progress = advance({ action, reviews, subject, obstacle: storedObstacle(action), useWithinMs });
  return { ...progress, reviewerIds, stoodInFor };
}

/** Whoever could still reject an action may see its secrets. */
export function checkReveal(facts: ReviewFacts, hash: string): Refusal | null {
  const refusal = checkReviewer(facts, hash, false) ?? checkReviewable(facts, false);
  return refusal ?? (isIntact(facts.sealer, facts.action, facts.reviews) ? null : TAMPERED);
}

/** A guest sees only an action of their own that asks them. Any other may hold what a guest must not read. */
export function checkGuest(
  { sealer, action, reviews }: Pick<ReviewFacts, "sealer" | "action" | "reviews">,
  userId: string,
): Refusal | null {
  if (action.userId !== userId) return notFound("action");
  if (action.envelope === null) return RUN_ERASED;
  if (!isIntact(sealer, action, reviews)) return TAMPERED;
  const asked = envelopeOf(action)?.needs.some(({ guest }) => guest);
  return asked ? null : refuse("not_a_reviewer", "This action does not ask you, and the staff decide it.");
}
