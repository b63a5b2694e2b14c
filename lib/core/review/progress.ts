import { escalationsOf, type Action, type Escalation, type Reason } from "../action/action";
import { canonical } from "../json";
import { hasRole, type People, type Person } from "../people";
import { inScope } from "../scope";
import { candidatesFor, couldFill, groupOf, groupsFor, isAway, standInFor, standsInFor, takesStandIns } from "./needs";
import { waysToAct, type Need, type Subject, type Today } from "./needs";
import { canBeFilled, countedApprovals, deriveStanding, idsIn, needsAskedNow, needsInTurn } from "./standing";
import type { Approval } from "./standing";

/** An open action's reviews as they count today. */
export interface Reviewed {
  subject: Subject & { today: Today };
  approvals: readonly Approval[];
}

export function helps({ subject, approvals }: Reviewed, approval: Approval): boolean {
  return deriveStanding(subject, [...approvals, approval]).missing < deriveStanding(subject, approvals).missing;
}

/** The approval that a person's click would be: in person, or for whom it helps most. Null when it is not their turn. */
export function approvalBy(reviewed: Reviewed, person: Person, passkey: boolean): Approval | null {
  const { subject, approvals } = reviewed;
  const inTurn = needsInTurn(subject, approvals);
  const timed = subject.needs.some((need) => need.after ?? need.escalate);
  const possible = waysToAct(person, subject).flatMap((way): Approval[] => {
    const places = inTurn.filter((need) => couldFill(person, need, subject, way.for)).map(({ by }) => by);
    return places.length ? [{ ...way, passkey, places: timed ? places : null }] : [];
  });
  if (possible.length < 2) return possible[0] ?? null;
  const helping = possible.filter((approval) => helps(reviewed, approval));
  const best = helping.find((approval) => canBeFilled(subject.today.people, subject, [...approvals, approval]));
  return best ?? helping[0] ?? possible[0] ?? null;
}

/** A member counts as present if they have approved, are not away, or have a stand-in who is not. */
function tooFewPresent({ subject, approvals }: Reviewed, need: Need): boolean {
  const { people, now } = subject.today;
  const counted = new Set(countedApprovals(subject, approvals).flatMap(idsIn));
  const seated = deriveStanding(subject, approvals).places.find((place) => place.need === need)?.approvals.length ?? 0;
  const present = candidatesFor(people, need, subject).flatMap((member) => {
    const acting = counted.has(member.id) ? null : isAway(member, now) ? standInFor(member, need, subject) : member;
    return acting && !isAway(acting, now) && !counted.has(acting.id) ? [acting.id] : [];
  });
  return seated + new Set(present).size < need.quorum;
}

/** A need's clock runs while it is asked. Once it has gone up, it stays there. */
function deriveEscalations(reviewed: Reviewed, asked: readonly Need[], before: readonly Escalation[]): Escalation[] {
  const now = reviewed.subject.today.now.getTime();
  return reviewed.subject.needs.flatMap((need): Escalation[] => {
    const known = before.find(({ by }) => by === need.by);
    if (!need.escalate || known?.done) return known && need.escalate ? [known] : [];
    if (!asked.includes(need)) return [];
    const at = known?.at ?? now + need.escalate.afterMs;
    const done = at <= now || tooFewPresent(reviewed, need);
    return [{ by: need.by, at: done ? Math.min(at, now) : at, done }];
  });
}

const memberLabel = (group: string): string => `group:${group}`;
const standInLabel = (group: string): string => `stand-in:${group}`;

/** The labels under which an action waits in inboxes: a person's id, or a group's name for its members or their stand-ins. */
export function audienceOf(subject: Subject, needs: readonly Need[]): string[] {
  const labels = needs.flatMap((need) => {
    if (groupOf(need) === null) return [subject.userId];
    const groups = groupsFor(need, subject);
    return [...groups.map(memberLabel), ...(takesStandIns(need) ? groups.map(standInLabel) : [])];
  });
  return [...new Set(labels)];
}

/** Whom a label asks in person. */
export function peopleUnder(people: People, label: string): readonly Person[] {
  const person = people.byId(label);
  if (person) return [person];
  return label.startsWith(memberLabel("")) ? people.approversOf(label.slice(memberLabel("").length)) : [];
}

/** One way into a person's inbox: an action has one of the labels, and each of the people has all its customers. */
export interface Audience {
  labels: string[];
  /** The person, and whom they would stand in for. None of them may be the requester, or in `notAsked`. */
  people: Person[];
}

export function audiencesFor(person: Person, today: Today): Audience[] {
  if (!hasRole(person, "approver")) return [];
  const members = standsInFor(person, today).filter((member) => hasRole(member, "approver"));
  return [
    { labels: person.groups.map(memberLabel), people: [person] },
    ...members.map((member) => ({ labels: member.groups.map(standInLabel), people: [person, member] })),
  ];
}

export interface Asking extends Pick<Action, "waitingOn" | "notAsked" | "userId" | "customers"> {
  dueAt: Date | number | null;
}

/** Gives the test of whether an action stands in a person's inbox. */
export function asksOf(person: Person, today: Today): (action: Asking) => boolean {
  const [audiences, now] = [audiencesFor(person, today), today.now.getTime()];
  const isFree = (who: Person, { userId, notAsked, customers }: Asking): boolean =>
    who.id !== userId && !notAsked.includes(who.id) && inScope(who.customers, customers);
  const reaches = ({ labels, people }: Audience, action: Asking): boolean =>
    labels.some((label) => action.waitingOn.includes(label)) && people.every((who) => isFree(who, action));
  return (action) =>
    Number(action.dueAt) > now &&
    (action.waitingOn.includes(person.id) || audiences.some((audience) => reaches(audience, action)));
}

export function isAsked(person: Person, action: Asking, today: Today): boolean {
  return asksOf(person, today)(action);
}

/** Those who have had their say, or made the edit, and whose click would add nothing. */
function deriveNotAsked(reviewed: Reviewed): string[] {
  const { subject, approvals } = reviewed;
  const ids = [...countedApprovals(subject, approvals).flatMap(idsIn), ...subject.needs.flatMap((n) => n.editor ?? [])];
  return [...new Set(ids)].filter((id) => {
    const person = subject.today.people.byId(id);
    const again = person && approvalBy(reviewed, person, true);
    return !again || !helps(reviewed, again);
  });
}

export type Progress = Pick<
  Action,
  "waitingOn" | "notAsked" | "escalations" | "escalatesAt" | "blockedCode" | "blockedMessage"
>;

/**
 * Whom an open action asks now, and when that next changes by itself. `obstacle` is why its claim would be refused
 * whoever approved it: nobody is asked while there is one.
 */
export function deriveProgress(
  action: Pick<Action, "escalations">,
  given: Reviewed,
  obstacle: Reason | null,
): Progress & { complete: boolean } {
  const { approvals } = given;
  const asked = obstacle ? [] : needsAskedNow(given.subject, approvals);
  const escalations = deriveEscalations(given, asked, escalationsOf(action));
  const subject = { ...given.subject, escalated: escalations.filter(({ done }) => done).map(({ by }) => by) };
  const next = Math.min(...escalations.filter(({ done }) => !done).map(({ at }) => at));
  return {
    complete: deriveStanding(subject, approvals).missing === 0,
    waitingOn: audienceOf(subject, asked),
    notAsked: asked.length ? deriveNotAsked({ subject, approvals }) : [],
    escalations: escalations.length ? canonical(escalations) : null,
    escalatesAt: next === Infinity ? null : new Date(next),
    blockedCode: obstacle?.code ?? null,
    blockedMessage: obstacle?.message ?? null,
  };
}
