import Big from "big.js";
import type { Action, Reason } from "../action/action";
import { isOpen } from "../action/status";
import { digestOf } from "../digest";
import type { JsonObject } from "../json";
import { valuesAt } from "../policy/fields";
import type { Expression, Limit, Tool } from "../policy/policy";
import { describeDuration } from "../text/duration";

/** One call counts toward at most so many customers, or values of one argument. With more, it fits no such limit. */
const MAX_SUBJECTS = 100;

const PAST_ANY_LIMIT = 1e16;
const STORED_PLACES = 30;

/** What a limit can count a call by. */
export interface Counted {
  runId: string;
  userId: string;
  agentId: string;
  customers: readonly string[];
  args: JsonObject;
}

/** One count that a limit keeps, such as one customer's. */
export interface Counter {
  limit: Limit;
  /** An allowance's limit counts only the actions that some allowance covered. */
  ofAllowance: boolean;
  subject: string;
}

/** How much of a counter is used, as a decimal. */
export type Usage = (counter: Counter) => string;
export const NOTHING_USED: Usage = () => "0";

/** An action counts while it is open, and for good once it is claimed. */
export function usesLimits(
  { status, claimedAt, dueAt }: Pick<Action, "status" | "claimedAt" | "dueAt">,
  now: Date,
): boolean {
  return claimedAt !== null || (isOpen(status) && dueAt !== null && now < dueAt);
}

export function limitsOf(tool: Tool): Limit[] {
  return [...tool.limits, ...tool.allow.flatMap(({ limits }) => limits)];
}

/** Whose counts a call adds to; none when they are too many. Values are digested, since erasure leaves these. */
export function subjectsOf(by: Limit["by"], call: Counted): string[] {
  if (by === "all") return [by];
  if (by === "run" || by === "user" || by === "agent") return [`${by}:${call[`${by}Id`]}`];
  const values = by === "customer" ? call.customers : valuesAt(call.args, by.slice("args.".length));
  if (values.length > MAX_SUBJECTS) return [];
  return values.length ? [...new Set(values.map((value) => `${by}:${digestOf(value)}`))] : [`${by}:`];
}

export function countersOf(tool: Tool, call: Counted): Counter[] {
  return limitsOf(tool).flatMap((limit) =>
    subjectsOf(limit.by, call).map((subject) => ({ limit, ofAllowance: !tool.limits.includes(limit), subject })),
  );
}

/** What a call adds to a sum, as a decimal; null when that is negative or no number. */
export function amountOf(sum: Expression, variables: Record<string, unknown>): string | null {
  const found = sum.evaluate(variables);
  if (!found.ok || typeof found.value !== "number" || found.value < 0) return null;
  // Expressions compute in binary, where 0.1 * 3 is a little over 0.3. A double holds 15 decimal digits for certain.
  const value = Math.min(Math.abs(found.value), PAST_ANY_LIMIT);
  const asGiven = Number.isInteger(value) || /^[\w.]+$/.test(sum.source);
  return new Big(asGiven ? value : value.toPrecision(15)).round(STORED_PLACES, Big.roundUp).toFixed();
}

function describeLimit({ max, sum, perMs, by }: Limit): string {
  return `limit of ${sum ? `${max} in all` : `${max} ${max === 1 ? "call" : "calls"}`} in ${describeDuration(perMs)} (by ${by})`;
}

export interface Counting {
  call: Counted;
  variables(): Record<string, unknown>;
  usage: Usage;
}

/** Why a call does not fit some limits, or null when it fits them all. */
export function checkLimits(limits: readonly Limit[], ofAllowance: boolean, counting: Counting): Reason | null {
  for (const limit of limits) {
    const amount = limit.sum ? amountOf(limit.sum, counting.variables()) : "1";
    const subjects = subjectsOf(limit.by, counting.call);
    if (amount === null || subjects.length === 0) {
      const why =
        amount === null ? "Its sum is negative, or no number" : `It has over ${MAX_SUBJECTS} values to count by`;
      return { code: "policy_error", message: `The ${describeLimit(limit)} cannot count this call. ${why}.` };
    }
    if (
      subjects.some((subject) => new Big(counting.usage({ limit, ofAllowance, subject })).plus(amount).gt(limit.max))
    ) {
      const state = limit.sum ? "has no room for this call" : "is used up";
      return { code: "rate_limited", message: `The ${describeLimit(limit)} ${state}.` };
    }
  }
  return null;
}
