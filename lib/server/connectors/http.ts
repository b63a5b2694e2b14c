import { digestOf } from "@/lib/core/digest";
import type { HttpRun } from "@/lib/core/policy/policy";
import type { Workers } from "../workers/workers";
import { inDoubt, notSent, type Execution, type Receipt } from "./call";
import { buildRequest, connectorHeaders, identityHeaders, type HttpLink } from "./http-request";
import { MAX_RESULT_BYTES } from "./limits";
import { receiptFor } from "./receipt-for";
import { sendRequest } from "./send-request";

export async function runHttp(
  workers: Workers,
  link: HttpLink,
  run: HttpRun,
  execution: Execution,
  signal: AbortSignal,
): Promise<Receipt> {
  const request = buildRequest(link.connector.url, run, execution);
  if (!request.ok) return notSent(request.detail);
  const { method, url, body } = request.value;
  const permit = await execution.signPermit({
    request: digestOf({ method, path: url.pathname + url.search, body: body?.text || null }),
  });
  const headers = {
    ...connectorHeaders(link),
    ...identityHeaders(execution),
    "Idempotency-Key": execution.actionId,
    "Countersign-Permit": permit,
  };
  const exchange = await sendRequest(request.value, { headers, maxBytes: MAX_RESULT_BYTES, signal });
  if (exchange.kind === "unsent") return notSent(exchange.cause);
  if (exchange.kind === "unanswered") return inDoubt(execution.tool, exchange.cause);
  return receiptFor(workers, link, run, execution, exchange);
}
