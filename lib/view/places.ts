import { escalationsOf, seatsOf, type Action, type Review } from "@/lib/core/action/action";
import { isOpen, type Status } from "@/lib/core/action/status";
import type { People, Person } from "@/lib/core/people";
import { approvalsOf, type ActionSubject } from "@/lib/core/review/check-review";
import { candidatesFor, groupOf, isAway, standInFor, type Need } from "@/lib/core/review/needs";
import { countedApprovals, deriveStanding, idsIn, needsAskedNow, needsBefore } from "@/lib/core/review/standing";
import { joined } from "./words";

const MOST_CANDIDATES = 8;

export interface Candidate {
  name: string;
  email: string;
  awayUntil: string | null;
  /** Who can approve for them while they are away. */
  standIn: string | null;
}

/** One need of an action: a stage in the line that it goes through. */
export interface Place {
  /** Null for the place of the requester, be that a person or a guest. */
  group: string | null;
  /** The group is asked in place of a requester. */
  confirms: boolean;
  quorum: number;
  passkey: boolean;
  /** The ids of the reviews that fill it. */
  filledBy: string[];
  /** `later` is not asked yet, and `empty` will not be asked. */
  state: "filled" | "asked" | "later" | "empty";
  /** The groups that must approve first. */
  after: string[];
  /** `at` is when it goes or went up, and null while its clock has not started. */
  escalation: { to: string; afterMs: number; at: string | null; done: boolean } | null;
  /** Who could still fill it, those who are away last. */
  candidates: Candidate[];
  moreCandidates: number;
}

export interface PlaceFacts {
  action: Action;
  reviews: readonly Review[];
  subject: ActionSubject;
  /** For an action that is no longer open and has no stored seats: its reviewers, with their rights of that time. */
  peopleThen?: People | null;
  /** Its claim would be refused whoever approved it, so nobody is asked. */
  blocked: boolean;
}

/** The reviews that fill a need: as the claim stored them, or else by the reviewers' rights. */
function fillersOf({ action, subject, peopleThen }: PlaceFacts, standing: readonly Review[]): (need: Need) => string[] {
  const seats = seatsOf(action);
  if (seats) return (need) => seats.filter((s) => s.by === need.by && s.guest === need.guest).map((s) => s.review);
  const { places } = deriveStanding(subject, approvalsOf(peopleThen ?? subject.today.people, standing));
  return (need) =>
    (places.find((place) => place.need === need)?.filledBy ?? []).flatMap(
      ({ id }) => standing.findLast(({ personId }) => personId === id)?.id ?? [],
    );
}

function candidateOf(member: Person, need: Need, subject: ActionSubject, counted: Set<string>): Candidate {
  const standIn = standInFor(member, need, subject);
  return {
    name: member.name,
    email: member.email,
    awayUntil: (isAway(member, subject.today.now) && member.awayUntil?.toISOString()) || null,
    standIn: standIn && !counted.has(standIn.id) ? standIn.name : null,
  };
}

/** An action's needs in the order in which they are asked, each with who has filled it and who still can. */
export function derivePlaces(facts: PlaceFacts): Place[] {
  const { action, reviews, subject, blocked } = facts;
  const { people } = subject.today;
  const standing = reviews.filter((v) => !reviews.some((r) => r.personId === v.personId && r.decision === "reject"));
  const approvals = approvalsOf(people, standing);
  const asking = isOpen(action.status) && !blocked;
  const asked = asking ? needsAskedNow(subject, approvals) : [];
  const counted = new Set(countedApprovals(subject, approvals).flatMap(idsIn));
  const fillers = fillersOf(facts, standing);
  const rank = (need: Need): number =>
    groupOf(need) === null ? -2 : need.confirms && !need.after ? -1 : needsBefore(need, subject).length;

  return subject.needs
    .toSorted((a, b) => rank(a) - rank(b))
    .map((need): Place => {
      const filledBy = fillers(need);
      const filled = filledBy.length >= need.quorum;
      const clock = escalationsOf(action).find(({ by }) => by === need.by);
      const candidates = (asking && !filled ? candidatesFor(people, need, subject) : [])
        .filter(({ id }) => !counted.has(id))
        .map((member) => candidateOf(member, need, subject, counted))
        .sort((a, b) => Number(a.awayUntil !== null) - Number(b.awayUntil !== null));
      const goesUp = need.escalate && (clock?.done || (asking && !filled)) ? need.escalate : null;
      return {
        group: groupOf(need),
        confirms: need.confirms ?? false,
        quorum: need.quorum,
        passkey: need.passkey,
        filledBy,
        state: filled ? "filled" : asked.includes(need) ? "asked" : asking ? "later" : "empty",
        after: needsBefore(need, subject).map(({ by }) => by),
        escalation: goesUp && { ...goesUp, at: clock ? new Date(clock.at).toISOString() : null, done: !!clock?.done },
        candidates: candidates.slice(0, MOST_CANDIDATES),
        moreCandidates: Math.max(0, candidates.length - MOST_CANDIDATES),
      };
    });
}

/** What an open action's stored reason has been overtaken by: a confirmation given since, or an approval lost since. */
export function newerReason(status: Status, places: readonly Place[]): string | null {
  if (status === "approved" && places.some(({ state }) => state !== "filled"))
    return "It was approved, and one of its approvals no longer counts.";
  const confirmed = places.some(({ group, confirms, state }) => (group === null || confirms) && state === "filled");
  if (status !== "pending" || !confirmed) return null;
  const open = places.flatMap(({ group, state }) => (group && state === "asked" ? [group] : []));
  return open.length ? `This has been confirmed, and it waits for ${joined(open)}.` : "This has been confirmed.";
}
