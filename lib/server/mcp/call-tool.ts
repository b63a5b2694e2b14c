import type { CallToolResult } from "@modelcontextprotocol/server";
import type { WireAction } from "@/lib/contract/values";
import { callDigestOf, type Call } from "@/lib/core/action/action";
import { isOver } from "@/lib/core/action/status";
import type { Tool } from "@/lib/core/policy/policy";
import { union } from "@/lib/core/scope";
import { refuse, type Result } from "@/lib/core/result";
import { propose } from "../actions/propose";
import { readAction } from "../actions/read-action";
import type { Context } from "../context";
import { query, sql } from "../db/query";
import { recordMaterial } from "../runs/record-material";
import { collect } from "./collect";
import { isServed, WAIT_TOOL } from "./list-tools";
import { hasGivenUp, type McpRequest } from "./session";
import { findCarriedOver } from "./shared-run";
import { tellOutcome, toolError } from "./tell-outcome";

/**
 * The equal call whose ending the client has not been told, and which this one therefore retries. Many clients open a
 * session for each turn, so the key's other sessions count too, for as long as a call of this tool can last.
 */
async function findRetried(
  ctx: Context,
  { caller, runId }: McpRequest,
  tool: Tool,
  call: Call,
): Promise<string | null> {
  const equal = sql`
    SELECT a.id, a."createdAt", a.position FROM "Action" a
    WHERE "callDigest" = ${callDigestOf(call)} AND status <> 'denied'
      AND (effect <> 'read' OR cardinality("reviewerIds") > 0 OR status IN ('pending', 'superseded'))`;
  const [latest] = await query<{ id: string; collected: boolean }>(
    ctx.db,
    sql`
    SELECT id, EXISTS (SELECT FROM "McpCollection" WHERE "actionId" = id) AS collected FROM (
      ${equal} AND "runId" = ${runId}
      UNION ALL
      ${equal} AND "agentId" = ${caller.agent.id} AND status NOT IN ('expired', 'cancelled', 'voided')
        AND "createdAt" > now() - ${(tool.expiresInMs + tool.timeoutMs) / 1000}::float8 * interval '1s'
        AND EXISTS (SELECT FROM "McpSession" s WHERE s."runId" = a."runId")
    ) calls ORDER BY "createdAt" DESC, position DESC LIMIT 1`,
  );
  return latest && !latest.collected ? latest.id : null;
}

/** The action that a call is about. Its `status` is 201 if this call proposed it. */
export async function findAction(ctx: Context, request: McpRequest, call: Call): Promise<Result<WireAction>> {
  const { caller, directory, runId } = request;
  const { action } = call.args;
  if (call.tool === WAIT_TOOL.name) {
    return typeof action === "string"
      ? readAction(ctx, caller, action)
      : refuse("invalid_request", 'Give the id in "action".');
  }
  // A tool that the policy does not list is proposed all the same, so that its denial is on record.
  const tool = directory.policy.tools.get(call.tool);
  if (tool && !isServed(tool))
    return refuse("invalid_request", "This tool needs an agent's own backend, and cannot be called over MCP.");
  const retried =
    tool && ((await findRetried(ctx, request, tool, call)) ?? (await findCarriedOver(ctx, request, call)));
  return retried ? readAction(ctx, caller, retried) : propose(ctx, caller, runId, call);
}

/** An unattended read is simply made again. Any other action stays the answer to its retries until this is noted. */
async function noteCollected(ctx: Context, request: McpRequest, first: WireAction, last: WireAction): Promise<void> {
  const ended = isOver(last.status) && last.status !== "denied";
  if (!ended || first.reason.code === "read" || (await hasGivenUp(ctx, request))) return;
  const data = union([first.id, last.id, last.supersedes ?? last.id]).map((actionId) => ({ actionId }));
  await ctx.db.mcpCollection.createMany({ data, skipDuplicates: true });
}

/** Holds the request until its action has ended or `heldUntil` has come, and says how it stands. */
export async function finishCall(
  ctx: Context,
  request: McpRequest,
  found: Result<WireAction>,
  heldUntil: number,
): Promise<CallToolResult> {
  if (!found.ok) return toolError(`${found.detail} Nothing ran.`);
  const standing = await collect(ctx, request, found.value, heldUntil);
  if (!standing.ok) return toolError(standing.detail);

  const { action } = standing.value;
  const tool = request.directory.policy.tools.get(action.tool);
  const [content, fromRun] = [action.execution?.result, action.envelope?.run];
  if (content !== undefined && fromRun !== request.runId) {
    // The result enters another context than the one that asked for it, so it is that run's material too.
    const source = tool?.source ?? action.tool;
    const material = await recordMaterial(ctx, request.caller, request.runId, {
      source,
      sourceId: action.id,
      content,
      fromRun,
    });
    if (!material.ok) return toolError(`The call ended as ${action.status}. Its result is withheld from this session.`);
  }
  await noteCollected(ctx, request, found.value, action);
  return tellOutcome(tool, standing.value);
}
