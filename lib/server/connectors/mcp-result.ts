import { isJsonObject, type Json, type JsonObject } from "@/lib/core/json";
import type { ReplyRules } from "@/lib/core/policy/policy";
import { blamesResult } from "@/lib/core/refused-result";
import { inDoubt, type Receipt } from "./call";
import { judgeSuccess, withReply, type Call } from "./judge-reply";
import { parseReply } from "./parse-reply";

export const RESULT_REFUSED = "The MCP server seems to have refused the tool's result, after the tool ran.";

export interface McpReply {
  content: Json[];
  structuredContent?: Json;
  isError?: boolean;
}

export function textsOf(content: readonly Json[]): string[] {
  return content.flatMap((block) => (isJsonObject(block) && typeof block.text === "string" ? [block.text] : []));
}

/** Many servers give their data only as JSON in one block of text. The policy's expressions need it parsed. */
function structuredFrom(content: Json[]): Json | undefined {
  const body = parseReply(content.length === 1 ? (textsOf(content)[0] ?? "") : "", false);
  return body.kind === "json" && typeof body.value === "object" ? body.value : undefined;
}

export function resultOf({ content, structuredContent }: McpReply, onlyStructured = false): JsonObject {
  const structured = structuredContent === undefined ? structuredFrom(content) : structuredContent;
  const data = structured === undefined ? {} : { structuredContent: structured };
  if (onlyStructured) return data as JsonObject;
  return { content, ...data, ...(structured !== structuredContent && { structuredFromText: true }) } as JsonObject;
}

export function judgeMcpReply(run: ReplyRules, call: Call, reply: McpReply, ownerOfEach: boolean): Receipt {
  // `content` repeats the hits as text, and a foreign hit cannot be cut out of that.
  const result = resultOf(reply, ownerOfEach);
  if (!reply.isError) return judgeSuccess(run, call, result);
  const words = textsOf(reply.content).join(" ");
  const cause = "The MCP server reported an error.";
  const open = run.unknownIf?.evaluate({ args: call.args, result });
  const verdict: Receipt = blamesResult(words)
    ? inDoubt(call.tool, RESULT_REFUSED)
    : open?.ok && open.value === true
      ? inDoubt(call.tool, cause)
      : { outcome: "failed", cause };
  const receipt = withReply(verdict, run, call, result);
  return { ...receipt, serviceError: receipt.serviceError ?? words };
}
