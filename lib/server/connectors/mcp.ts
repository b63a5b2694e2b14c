import type { Client, Tool as McpTool } from "@modelcontextprotocol/client";
import { isJsonObject, type JsonObject } from "@/lib/core/json";
import type { BasisSource, McpRun } from "@/lib/core/policy/policy";
import { ok, refuse, type Refusal, type Result } from "@/lib/core/result";
import { scrubberOf, scrubJson } from "@/lib/core/text/scrub";
import type { Workers } from "../workers/workers";
import { inDoubt, notSent, type ConnectorCall, type Execution, type Receipt } from "./call";
import { secretsOf } from "./credentials";
import { MAX_PREPARATION_MS, runningTimeMs } from "./limits";
import { listServerTools } from "./list-server-tools";
import type { McpLink, UseSession } from "./mcp-connections";
import { describeMcpFailure, TOO_LARGE, type McpFailure } from "./mcp-failure";
import type { McpReply } from "./mcp-result";
import type { Answer } from "./read-reply";
import { receiptFor } from "./receipt-for";
import { lineOf } from "./scrub-receipt";

/** A server's tools by name. */
export type Definitions = ReadonlyMap<string, JsonObject>;

/** A session whose server was just seen to offer a tool as it is pinned. */
export interface CheckedTool {
  link: McpLink;
  use: UseSession;
  definition: JsonObject;
}

async function listOnce(client: Client, link: McpLink, signal: AbortSignal): Promise<Definitions> {
  const scrub = scrubberOf(secretsOf(link));
  const definitions = new Map<string, JsonObject>();
  for (const { _meta, ...tool } of (await listServerTools(client, signal)).filter(isJsonObject)) {
    if (typeof tool.name === "string") definitions.set(tool.name, scrubJson(tool, scrub) as JsonObject);
  }
  return definitions;
}

/** What the server offers at this moment. A session that the server has forgotten is opened again, once. */
export async function listDefinitions(
  use: UseSession,
  link: McpLink,
  signal: AbortSignal,
): Promise<Result<Definitions>> {
  const list = (): Promise<Definitions> => use(signal, (client) => listOnce(client, link, signal));
  try {
    return ok(await list().catch((error) => (signal.aborted ? Promise.reject(error) : list())));
  } catch (error) {
    const why = sentenceOf(link, describeMcpFailure(error, signal));
    return refuse("connector_unavailable", `The connector ${link.name} cannot be used. ${why}`);
  }
}

function sentenceOf(link: McpLink, { cause, words }: McpFailure): string {
  return words ? `${cause} It said: ${lineOf(scrubberOf(secretsOf(link))(words))}` : cause;
}

function identityOf({ user, scope, trace }: ConnectorCall): JsonObject {
  return { ...trace, "countersign/user": user, "countersign/customers": [...scope] };
}

async function callTool(
  client: Client,
  { name, inputSchema }: JsonObject,
  params: { arguments: JsonObject; _meta: JsonObject },
  options: { signal: AbortSignal; timeout: number },
): Promise<McpReply> {
  // Given a definition, the SDK copies the arguments that it marks into headers, and never sends a call twice. Given an
  // output schema, it would report a bad result, of a tool that has run, with the code of a request turned away.
  const toolDefinition = { name, inputSchema } as McpTool;
  return (await client.callTool({ name: toolDefinition.name, ...params }, { ...options, toolDefinition })) as McpReply;
}

/** Calls the tool that reads a call's basis. It carries no permit, since nothing has been approved. */
export async function askForBasis(
  { link, use, definition }: CheckedTool,
  call: ConnectorCall,
  { source, args }: { source: BasisSource; args: JsonObject },
  signal: AbortSignal,
): Promise<Result<McpReply>> {
  const params = { arguments: args, _meta: identityOf(call) };
  const ask = (client: Client): Promise<Result<McpReply>> =>
    callTool(client, definition, params, { signal, timeout: MAX_PREPARATION_MS }).then(ok, refusalOf);
  const refusalOf = (error: unknown): Refusal => {
    const { cause, words, reach } = describeMcpFailure(error, signal);
    if (cause === TOO_LARGE) return refuse("too_large", `The basis is too large. ${cause}`);
    return refuse("connector_unavailable", sentenceOf(link, { reach, cause, words: source.owner ? undefined : words }));
  };
  return use(signal, ask).catch(refusalOf);
}

function judgeFailure({ reach, cause, words }: McpFailure, { tool }: ConnectorCall): Receipt {
  if (reach === "unsent") return notSent(cause, words);
  return { ...(reach === "refused" ? { outcome: "failed", cause } : inDoubt(tool, cause)), serviceError: words };
}

export async function runMcp(
  workers: Workers,
  { link, use, definition }: CheckedTool,
  run: McpRun,
  execution: Execution,
  signal: AbortSignal,
): Promise<Receipt> {
  const _meta = {
    ...identityOf(execution),
    "countersign/action": execution.actionId,
    "countersign/permit": await execution.signPermit(),
  };
  const params = { arguments: execution.args, _meta };
  const timeout = runningTimeMs(execution.tool.timeoutMs);
  const call = async (client: Client): Promise<Receipt | Extract<Answer, { mcp: string }>> => {
    try {
      const reply = await callTool(client, definition, params, { signal, timeout });
      return { mcp: JSON.stringify(reply), isError: !!reply.isError };
    } catch (error) {
      return judgeFailure(describeMcpFailure(error, signal), execution);
    }
  };
  const answer = await use(signal, call).catch((error) =>
    judgeFailure({ ...describeMcpFailure(error, signal), reach: "unsent" }, execution),
  );
  return "mcp" in answer ? receiptFor(workers, link, run, execution, answer) : answer;
}

/** A server at a URL tells users apart only by their sessions, so `perUser` does nothing for one that keeps none. */
export async function findSessionProblem({ link, use }: CheckedTool, signal: AbortSignal): Promise<string | null> {
  if (!link.connector.perUser || "command" in link.connector) return null;
  const kept = await use(signal, async ({ transport }) => transport?.sessionId !== undefined).catch(() => true);
  return kept
    ? null
    : `The MCP server of the connector ${link.name} keeps no sessions, so "perUser" keeps nobody apart. If it remembers anything between calls, it must go by the "countersign/user" of each call.`;
}
