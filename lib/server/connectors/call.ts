import type { Basis } from "@/lib/core/action/action";
import type { Outcome } from "@/lib/core/action/status";
import type { OwnedBasis } from "@/lib/core/action/judge-call";
import type { Json, JsonObject } from "@/lib/core/json";
import type { JsonText } from "@/lib/core/json-text";
import type { BasisSource, Policy, Tool } from "@/lib/core/policy/policy";
import type { Refusal, Result } from "@/lib/core/result";
import type { TraceHeaders } from "../tracing/tracer";

export interface ConnectorCall {
  policy: Policy;
  tool: Tool;
  args: JsonObject;
  /** The requester's email address, or `guest:ID` or `agent:ID`. */
  user: string;
  scope: readonly string[];
  /** The span of this call, while tracing is on. */
  trace?: TraceHeaders;
}

export interface Execution extends ConnectorCall {
  actionId: string;
  /** The frozen basis, as the reviewers saw it. */
  basis: Basis | null;
  signPermit(claims?: JsonObject): Promise<string>;
}

export interface Receipt {
  outcome: Outcome;
  result?: Json | JsonText;
  reference?: string;
  /** Plain words. No credential, and nothing of the reply's content, which goes in `result` and is scoped. */
  cause?: string;
  /** The service's own words, to be shown only if the tool has no `owner`. */
  serviceError?: string;
}

/** The receipt of an execution that certainly did not reach the business system. */
export function notSent(cause: string, serviceError?: string): Receipt {
  return { outcome: "failed", cause: `${cause} Nothing was sent.`, serviceError };
}

/** The receipt of an execution that may have taken effect. A read has no effect to be in doubt about, so it failed. */
export function inDoubt(tool: Pick<Tool, "effect">, cause: string): Receipt {
  if (tool.effect === "read") return { outcome: "failed", cause };
  return { outcome: "unknown", cause: `${cause} It may have taken effect.` };
}

/** The variables of the expressions that say what to send. */
export function sendingVariables({ args, basis }: Pick<Execution, "args" | "basis">): Record<string, unknown> {
  const rows = basis?.rows.map((row) => Object.fromEntries(basis.columns.map((name, i) => [name, row[i] ?? null])));
  return { args, basis: basis && { ...basis, rows } };
}

export interface Connectors {
  /** Refuses with `basis_unavailable` or `too_large`. */
  readBasis(call: ConnectorCall, source: BasisSource): Promise<Result<OwnedBasis>>;
  /** Comes before the claim. A missing credential or a changed MCP definition is `connector_unavailable`. */
  checkReady(call: ConnectorCall): Promise<Refusal | null>;
  /** Never throws, and ends within the tool's timeout. */
  run(execution: Execution): Promise<Receipt>;
  /** Tries to reach a connector, and gives its problem or null. It executes nothing. */
  probe?(policy: Policy, name: string): Promise<string | null>;
  close(): Promise<void>;
}
