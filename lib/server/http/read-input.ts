import type { IncomingMessage, ServerResponse } from "node:http";
import getRawBody from "raw-body";
import { STRANGER_BODY } from "@/lib/contract/sign-in-limits";
import { MAX_BODY_BYTES } from "@/lib/contract/strict-json";
import { FrozenBasis } from "@/lib/core/action/frozen-basis";
import { JsonText } from "@/lib/core/json-text";
import { ok, refuse, type Result } from "@/lib/core/result";
import type { Context } from "../context";
import type { Caller } from "./caller";
import type { BodyKind } from "./check-body";
import { accountOf } from "./rate-limit";

const ANY_BODY = { bytes: MAX_BODY_BYTES, name: "16 MiB" };
/** A caller has so many requests of this size in memory at once. The rest of its large bodies wait in their sockets. */
const LARGE = { bytes: 2 * 2 ** 20, atOnce: 2 };

interface Body {
  json: unknown;
  /** The bulk, in whose place `json` has null. */
  apart?: JsonText | FrozenBasis;
}

/** Reads a body, and stops reading as soon as it is past the limit. */
export async function readBytes(request: IncomingMessage, limit: typeof ANY_BODY): Promise<Result<Buffer>> {
  try {
    return ok(await getRawBody(request, { limit: limit.bytes, length: request.headers["content-length"] }));
  } catch (error) {
    if ((error as getRawBody.RawBodyError).status === 413)
      return refuse("too_large", `The body is over ${limit.name}.`);
    return refuse("invalid_json", "The body was cut off.");
  }
}

/** Once a body proves large, the rest of it waits for one of its caller's places. Gives the function that frees it. */
function queueIfLarge(ctx: Context, actor: string, request: IncomingMessage): () => void {
  let free = (): void => undefined;
  const freed = new Promise<void>((resolve) => (free = resolve));
  let bytes = 0;
  const count = ({ length }: Buffer): void => {
    if ((bytes += length) <= LARGE.bytes) return;
    request.off("data", count).pause();
    void ctx.semaphores.run(`body:${actor}`, LARGE.atOnce, () => (request.resume(), freed));
  };
  request.on("data", count);
  return free;
}

async function parseBody(ctx: Context, actor: string, bytes: Buffer, kind: BodyKind): Promise<Result<Body>> {
  const ran = await ctx.workers.run("checkBody", [bytes, kind], { actor, size: bytes.length });
  const checked = ran.ok ? ran.value : ran;
  if (!checked.ok) return checked;
  const { text, bulk, outline } = checked.value;
  const json: unknown = JSON.parse(text);
  if (bulk === undefined || bulk === "null") return ok({ json });
  return ok({ json, apart: outline ? new FrozenBasis(bulk, outline) : new JsonText(bulk) });
}

/** A request's body, in which the bulk stays text. Given the `response`, a large body keeps its place until then. */
export async function readBody(
  ctx: Context,
  caller: Caller | null,
  request: IncomingMessage,
  kind: BodyKind,
  response?: ServerResponse,
): Promise<Result<Body>> {
  const actor = caller ? accountOf(caller) : "";
  // Node holds a body to its stated length.
  const free = Number(request.headers["content-length"]) <= LARGE.bytes ? null : queueIfLarge(ctx, actor, request);
  try {
    // Anyone can become any number of guests, so a share for each would bound nothing.
    const bytes = await readBytes(request, caller && caller.kind !== "guest" ? ANY_BODY : STRANGER_BODY);
    return bytes.ok ? await parseBody(ctx, actor, bytes.value, kind) : bytes;
  } finally {
    if (free && response && !response.closed) response.once("close", free);
    else free?.();
  }
}
