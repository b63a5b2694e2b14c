import { FrozenBasis, outlineOf, type BasisOutline } from "@/lib/core/action/frozen-basis";
import type { OwnedBasis } from "@/lib/core/action/judge-call";
import { canonical, type Json, type JsonObject } from "@/lib/core/json";
import type { BasisSource, ReplyRules } from "@/lib/core/policy/policy";
import { ok, refuse, type Result } from "@/lib/core/result";
import { scrubberOf, scrubJson } from "@/lib/core/text/scrub";
import { unpack, type Packed } from "../workers/expressions";
import type { Receipt } from "./call";
import { judgeAnswer, type Call, type Exchange, type RawBody } from "./judge-reply";
import { MAX_BASIS_BYTES } from "./limits";
import { judgeMcpReply, type McpReply } from "./mcp-result";
import { parseBody } from "./parse-reply";
import { basisUnavailable, BasisPages } from "./shape-basis";

// What looks into a service's reply. A reply may be many megabytes, so these can be run in a worker.

/** What an HTTP service answered, or the JSON of an MCP tool's result. */
export type Answer = Extract<Exchange, { kind: "answered" }> | { mcp: string; isError: boolean };

export interface AnswerTerms {
  rules: Packed<ReplyRules>;
  call: Call;
  /** Whether each hit of the result has an owner of its own. */
  ownerOfEach: boolean;
  secrets: string[];
}

/** The receipt for a reply. `json` is the RFC 8785 text of its result, with the secrets taken out. */
export function readAnswer(
  answer: Answer,
  { call, ...terms }: AnswerTerms,
): Omit<Receipt, "result"> & { json?: string } {
  const rules = unpack(terms.rules);
  const { result, ...receipt } =
    "mcp" in answer
      ? judgeMcpReply(rules, call, JSON.parse(answer.mcp) as McpReply, terms.ownerOfEach)
      : judgeAnswer(rules, call, answer.status, parseBody(answer.body));
  return result === undefined
    ? receipt
    : { ...receipt, json: canonical(scrubJson(result as Json, scrubberOf(terms.secrets))) };
}

export interface BasisTerms {
  source: Packed<BasisSource>;
  args: JsonObject;
  title: string;
  secrets: string[];
}

function responseOf(source: BasisSource, raw: RawBody): Result<Json> {
  const body = parseBody(raw);
  if (body.kind === "too_large") {
    return refuse("too_large", `The basis is larger than ${MAX_BASIS_BYTES / 2 ** 20} MiB. Ask for less.`);
  }
  if (body.kind === "broken") return basisUnavailable(source, body.cause);
  return body.kind === "json" ? ok(body.value) : basisUnavailable(source, "The service's reply is not JSON.");
}

/** Checks a page that may not be the last, and gives what the policy's `next` makes of it, or "" for nothing. */
export function readPage(raw: RawBody, terms: BasisTerms, rowsBefore: number): Result<{ next: string; rows: number }> {
  const source = unpack(terms.source);
  const response = responseOf(source, raw);
  if (!response.ok) return response;
  const pages = new BasisPages(terms.args, source, rowsBefore);
  const refusal = pages.add(response.value);
  if (refusal) return refusal;
  // An error does not count as the end, or a misspelt key would cut every list short.
  const next = source.next?.evaluate({ args: terms.args, response: response.value }) ?? ok(null);
  if (!next.ok) return basisUnavailable(source, `The policy's basis.next could not be worked out. ${next.error}`);
  if (typeof next.value !== "string" && typeof next.value !== "number" && next.value !== null) {
    return basisUnavailable(source, "The policy's basis.next gave no text, nor null.");
  }
  return ok({ next: String(next.value ?? ""), rows: pages.rowCount });
}

/** A basis as it travels from a worker. */
export interface Frozen {
  text: string;
  outline: BasisOutline;
  owners: string[];
}

export function freeze(joined: ReturnType<BasisPages["join"]>): Result<Frozen> {
  if (!joined.ok) return joined;
  const { basis, owners } = joined.value;
  const text = canonical(basis);
  return ok({ text, outline: outlineOf(basis, text), owners });
}

/** A small basis costs nothing to parse. */
const SMALL = 64_000;

export function thawIfSmall(read: Result<Frozen>): Result<OwnedBasis> {
  if (!read.ok) return read;
  const { text, outline, owners } = read.value;
  const frozen = new FrozenBasis(text, outline);
  return ok({ basis: text.length > SMALL ? frozen : FrozenBasis.thaw(frozen), owners });
}

export function joinPages(raws: RawBody[], terms: BasisTerms): Result<Frozen> {
  const source = unpack(terms.source);
  const pages = new BasisPages(terms.args, source);
  const scrub = scrubberOf(terms.secrets);
  for (const raw of raws) {
    const response = responseOf(source, raw);
    const refusal = response.ok ? pages.add(scrubJson(response.value, scrub)) : response;
    if (refusal) return refusal;
  }
  return freeze(pages.join(terms.title));
}
