import { envelopeOf, type Action, type Review } from "@/lib/core/action/action";
import type { Status } from "@/lib/core/action/status";
import type { Person } from "@/lib/core/people";
import { approvalsOf, subjectOf } from "@/lib/core/review/check-review";
import { candidatesFor, groupOf, groupsFor, isAway, standInFor } from "@/lib/core/review/needs";
import type { Acting, Need, Today } from "@/lib/core/review/needs";
import { audienceOf, isAsked } from "@/lib/core/review/progress";
import { countedApprovals } from "@/lib/core/review/standing";

/** The denials that make a storm, which is over after this long without one. */
export const STORM_CODES = ["rate_limited", "too_many_pending"];
export const STORM_CALM_MS = 15 * 60_000;

const MAX_REMINDER_LEAD_MS = 24 * 3_600_000;

/** One need that an action waits on, as it is put to one group. */
export interface Ask {
  need: Need;
  /** The need's own group, or the one that it has gone up to. Null for the requester. */
  group: string | null;
  /** All who have it in their inbox for this need. */
  asked: Acting[];
  /** Those of them who are to be told now. */
  readers: Acting[];
}

/**
 * Whom an action asks now, by the inbox's rule. Those who are away are spared, unless the others are too few. A guest
 * is asked in the host's chat, and so is nobody here.
 */
export function deriveAsks(action: Action, today: Today): Ask[] {
  if (action.waitingOn.length === 0) return [];
  const subject = subjectOf(action, today);
  const isOpenTo = (need: Need): boolean =>
    audienceOf({ ...subject, escalated: [] }, [need]).every((label) => action.waitingOn.includes(label));
  return subject.needs.filter(isOpenTo).flatMap((need) => {
    const members = candidatesFor(today.people, need, subject);
    const waiting = members.filter((member) => isAsked(member, action, today));
    const standIns = waiting.flatMap((member): Acting[] => {
      const person = standInFor(member, need, subject);
      return person && !waiting.includes(person) && isAsked(person, action, today) ? [{ person, for: member }] : [];
    });
    const asked: Acting[] = [...waiting.map((person) => ({ person })), ...standIns];
    const present = asked.filter(({ person }) => !isAway(person, today.now));
    const wanted = Math.max(need.quorum - (members.length - waiting.length), 1);
    const readers = new Set(present.map(({ person }) => person)).size >= wanted ? present : asked;

    const groups = groupOf(need) === null ? [null] : groupsFor(need, subject);
    const groupOfActing = ({ person, for: member = person }: Acting): string | null =>
      groups.find((group) => group !== null && member.groups.includes(group)) ?? null;
    return groups.map((group) => {
      const belongs = (acting: Acting): boolean => groupOfActing(acting) === group;
      return { need, group, asked: asked.filter(belongs), readers: readers.filter(belongs) };
    });
  });
}

export function hasGoneUp({ need, group }: Ask): boolean {
  return group !== null && group !== need.by;
}

/** Those whose approval was given and counts no longer, which is what opens a place again. */
export function findLostApprovers(action: Action, reviews: readonly Review[], today: Today): Person[] {
  const approvals = approvalsOf(today.people, reviews);
  const counted = countedApprovals(subjectOf(action, today), approvals).map(({ person }) => person.id);
  return approvals.map(({ person }) => person).filter(({ id }) => !counted.includes(id));
}

/** When the last quarter of an action's life begins, or its last day. */
export function reminderTime({ createdAt, expiresAt }: Action): Date {
  return new Date(
    expiresAt.getTime() - Math.min((expiresAt.getTime() - createdAt.getTime()) / 4, MAX_REMINDER_LEAD_MS),
  );
}

/** Whether an action's status is news to the requester. What they confirmed alone, and went well, is not. */
export function concernsRequester(action: Action): boolean {
  const { status, blockedCode, waitingOn } = action;
  const needs = envelopeOf(action)?.needs ?? [];
  if (status === "unknown") return action.effect !== "read";
  if (status === "approved" && (blockedCode !== null || waitingOn.length > 0)) return false;
  if (status === "approved" || status === "succeeded") return needs.some((need) => groupOf(need) !== null);
  return needs.length > 0 && (["rejected", "failed", "expired", "voided"] as Status[]).includes(status);
}
