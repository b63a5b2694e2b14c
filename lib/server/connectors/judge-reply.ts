import { isJsonObject, own, textOf, type Json, type JsonObject } from "@/lib/core/json";
import type { Expression, ReplyRules, Tool } from "@/lib/core/policy/policy";
import { inDoubt, type Receipt } from "./call";

export interface Call {
  tool: Pick<Tool, "effect">;
  args: JsonObject;
}

/** What came of sending a request. `cause` is a whole sentence. */
export type Exchange =
  | { kind: "unsent"; cause: string }
  | { kind: "unanswered"; cause: string }
  | { kind: "answered"; status: number; link: string; body: RawBody; bytes: number };

export type RawBody =
  { kind: "raw"; bytes: Uint8Array; labelledJson: boolean } | { kind: "too_large" | "broken"; cause: string };

export type ReplyBody =
  | { kind: "json"; value: Json }
  | { kind: "text"; value: string }
  | { kind: "empty"; value?: undefined }
  | { kind: "too_large" | "broken"; cause: string; value?: undefined };

/** Where RFC 9457 and most APIs put an error's words. */
const ERROR_KEYS = ["detail", "message", "error", "title"];

export function usualErrorOf(result: Json | undefined): string | undefined {
  if (typeof result === "string") return result.trimStart().startsWith("<") ? undefined : result;
  if (!isJsonObject(result)) return undefined;
  return ERROR_KEYS.map((key) => usualErrorOf(own(result, key))).find(Boolean);
}

function textFrom(rule: Expression | null, { args }: Call, result: Json | undefined): string | undefined {
  const evaluation = rule?.evaluate({ args, result: result ?? null });
  return evaluation?.ok && evaluation.value !== null ? textOf(evaluation.value) : undefined;
}

/** Adds the reply, and the service's own words, to a receipt that is not a success. */
export function withReply(receipt: Receipt, rules: ReplyRules, call: Call, result: Json | undefined): Receipt {
  return { ...receipt, result, serviceError: textFrom(rules.error, call, result) ?? usualErrorOf(result) };
}

/** Judges a reply that looks like a success. A rule that gives neither true nor false leaves the outcome in doubt. */
export function judgeSuccess(rules: ReplyRules, call: Call, result: Json | undefined): Receipt {
  const verdicts = {
    unknownIf: inDoubt(call.tool, "The service's reply leaves the outcome open."),
    failedIf: { outcome: "failed", cause: "The service reported that the call failed." },
  } satisfies Record<string, Receipt>;
  for (const key of ["unknownIf", "failedIf"] as const) {
    const rule = rules[key]?.evaluate({ args: call.args, result: result ?? null }) ?? { ok: true, value: false };
    if (rule.ok && rule.value === false) continue;
    const unjudged = inDoubt(call.tool, `The service answered, but the policy's run.${key} could not judge its reply.`);
    const receipt = withReply(rule.ok && rule.value === true ? verdicts[key] : unjudged, rules, call, result);
    // Whoever settles an open outcome looks it up by its reference.
    return receipt.outcome === "unknown" ? { ...receipt, reference: textFrom(rules.reference, call, result) } : receipt;
  }
  return { outcome: "succeeded", result, reference: textFrom(rules.reference, call, result) };
}

export function judgeTooLarge(rules: ReplyRules, call: Call, cause: string): Receipt {
  const needsReply = call.tool.effect === "read" || rules.failedIf || rules.unknownIf;
  return needsReply ? inDoubt(call.tool, cause) : { outcome: "succeeded", cause: `${cause} It was not kept.` };
}

export function describeStatus(status: number): string {
  if (status >= 300 && status < 400) return `The service answered HTTP ${status}, and redirects are not followed.`;
  if (status === 401) return "The service refused the connector's credential (HTTP 401).";
  if (status >= 400 && status < 500) return `The service refused the request (HTTP ${status}).`;
  return `The service reported an error of its own (HTTP ${status}).`;
}

/** Of the redirects, only these say "ask elsewhere". A 302 or 303 is also how a service says "done, see there". */
const ASK_ELSEWHERE = [301, 307, 308];

/** Whether a status says that the request was not carried out. */
export function isTurnedAway(status: number): boolean {
  return ASK_ELSEWHERE.includes(status) || (status >= 400 && status < 500);
}

export function judgeAnswer(rules: ReplyRules, call: Call, status: number, body: ReplyBody): Receipt {
  if (status < 200 || status >= 300) {
    const cause = describeStatus(status);
    const receipt: Receipt = isTurnedAway(status) ? { outcome: "failed", cause } : inDoubt(call.tool, cause);
    return withReply(receipt, rules, call, body.value);
  }
  if (body.kind === "broken") return inDoubt(call.tool, body.cause);
  if (body.kind === "too_large") return judgeTooLarge(rules, call, body.cause);
  return judgeSuccess(rules, call, body.value);
}
