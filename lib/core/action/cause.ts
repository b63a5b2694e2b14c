import { isJsonObject, own, type Json, type JsonObject } from "../json";
import type { Tool } from "../policy/policy";
import { secretMasker } from "../policy/secrets";

const MAX_CAUSE_LENGTH = 500;

/** The words in a failed tool's result: the result itself if it is text, or its `error` or `message`. */
export function causeIn(result: Json | undefined): string | undefined {
  if (typeof result === "string") return result;
  return isJsonObject(result) ? causeIn(own(result, "error") ?? own(result, "message")) : undefined;
}

/** A cause goes into notifications and exports, and a service may have echoed a secret argument into it. */
export function safeCause(tool: Tool | undefined, args: JsonObject, cause: string): string {
  const masked = secretMasker(tool, args)(cause);
  return masked.length > MAX_CAUSE_LENGTH ? `${masked.slice(0, MAX_CAUSE_LENGTH).toWellFormed()} (shortened)` : masked;
}
