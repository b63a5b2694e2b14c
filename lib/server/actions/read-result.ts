import { createHash } from "node:crypto";
import type { Outcome } from "@/lib/core/action/status";
import { causeIn } from "@/lib/core/action/cause";
import { digestOf, type Digest } from "@/lib/core/digest";
import { canonical, type Json, type JsonObject } from "@/lib/core/json";
import type { Owner } from "@/lib/core/policy/policy";
import { findFacts, type FoundFacts } from "@/lib/core/run/facts";
import { scopeResult } from "@/lib/core/run/scope-result";
import { describeContent, type Description } from "../runs/describe-content";
import { expressionOf } from "../workers/expressions";

/** What a result is read under. Expressions are given as their sources. */
export interface ResultTerms {
  outcome: Outcome;
  reference?: string;
  args: JsonObject;
  scope: readonly string[];
  owner: { is: string; each?: string } | null;
  facts: [kind: string, source: string][];
  /** Whether the run stays clean if nothing is withheld. */
  clean: boolean;
}

export interface ReadResult {
  receiptDigest: Digest;
  /** What the model may see. `json` is there only if that is not the whole result. */
  visible: (Description & { json?: string }) | null;
  withheld: Description | null;
  customers: string[];
  facts: FoundFacts;
  cause?: string;
}

/** The digest of `{outcome, reference, result}`, with the result given as its RFC 8785 text. */
export function receiptDigestOf(
  { outcome, reference }: Pick<ResultTerms, "outcome" | "reference">,
  json?: string,
): Digest {
  if (json === undefined) return digestOf({ outcome, reference });
  const start = `${canonical({ outcome, reference }).slice(0, -1)},"result":`;
  return `sha256:${createHash("sha256").update(start).update(json).update("}").digest("hex")}`;
}

function ownerOf({ owner }: ResultTerms): Owner | null {
  if (!owner) return null;
  const is = expressionOf(owner.is);
  return owner.each === undefined ? { kind: "whole", is } : { kind: "each", is, each: expressionOf(owner.each) };
}

/** All that a receipt needs of its result, which is parsed only if something looks into it. */
export function readResult(json: string, terms: ResultTerms): ReadResult {
  const { args, scope } = terms;
  const succeeded = terms.outcome === "succeeded";
  const result = terms.owner || terms.facts.length || !succeeded ? (JSON.parse(json) as Json) : null;
  const { visible, withheld, customers } = scopeResult(ownerOf(terms), scope, result, args);
  const cut = visible === undefined || visible === result ? undefined : canonical(visible);
  const standing = terms.clean && withheld.length === 0 ? "clean" : "tainted";
  const rules = terms.facts.map(([kind, source]) => [kind, expressionOf(source)] as const);
  const parts = withheld.map((part) => canonical(part));
  return {
    receiptDigest: receiptDigestOf(terms, json),
    visible: visible === undefined ? null : { ...describeContent(cut ?? json, standing), json: cut },
    withheld: parts.length ? describeContent(`[${parts.join()}]`, "refused", parts) : null,
    customers,
    facts: succeeded && visible !== undefined ? findFacts(rules, args, visible) : [],
    cause: succeeded ? undefined : causeIn(visible),
  };
}
