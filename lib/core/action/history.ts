import { usesLimits } from "../limit/limits";
import type { Action } from "./action";
import { isOpen } from "./status";

/** Another action of the same run, with the same tool and arguments. */
export type EqualCall = Pick<Action, "id" | "status" | "claimAttempt" | "claimedAt" | "dueAt" | "finishedAt">;

/** The statuses in which an equal call can bear on another. */
export const TELLING_STATUSES = ["allowed", "pending", "approved", "executing", "unknown", "rejected"] as const;

export interface History {
  /** A person rejected an equal call in this run. */
  rejected: boolean;
  /** An equal call in this run is `executing` or `unknown`. */
  unsettled: boolean;
  /** How many of the run's actions are pending. */
  pending: number;
}

export function deriveHistory(equal: readonly EqualCall[], pending: number): History {
  return {
    rejected: equal.some(({ status }) => status === "rejected"),
    unsettled: equal.some(({ status }) => status === "executing" || status === "unknown"),
    pending,
  };
}

/** What a proposal without a key repeats: an equal call that is still open, or one that this very attempt claimed. */
export function findRepeated(equal: readonly EqualCall[], attempt: string | null, now: Date): EqualCall | undefined {
  return equal.find((each) => (isOpen(each.status) ? usesLimits(each, now) : attempt && each.claimAttempt === attempt));
}

/** Whether an equal call has been rejected, or has become unknown, since this action was proposed. */
export function isOvertaken({ createdAt }: Action, equal: readonly EqualCall[], now: Date): boolean {
  return equal.some(({ status, finishedAt, dueAt }) => {
    if (status === "executing") return dueAt !== null && dueAt <= now;
    return (status === "rejected" || status === "unknown") && finishedAt !== null && finishedAt >= createdAt;
  });
}
