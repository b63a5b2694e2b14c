import type { IncomingMessage } from "node:http";
import getRawBody from "raw-body";
import type { z } from "zod";
import { MAX_BODY_BYTES, parseStrictJson, type JsonPath } from "@/lib/contract/strict-json";
import { TOO_LARGE } from "@/lib/contract/values";
import type { Json } from "@/lib/core/json";
import { ok, refuse, type Result } from "@/lib/core/result";

const utf8 = new TextDecoder("utf-8", { fatal: true });
const ANY_BODY = { bytes: MAX_BODY_BYTES, name: "16 MiB" };
const LISTED_ISSUES = 5;
/** Left to itself, zod describes each of a million wrong items, and runs out of memory. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true, async: false };

/** Reads a body, and stops reading as soon as it is past the limit. */
export async function readBytes(request: IncomingMessage, limit = ANY_BODY): Promise<Result<Buffer>> {
  try {
    return ok(await getRawBody(request, { limit: limit.bytes, length: request.headers["content-length"] }));
  } catch (error) {
    if ((error as getRawBody.RawBodyError).status === 413)
      return refuse("too_large", `The body is over ${limit.name}.`);
    return refuse("invalid_json", "The body was cut off.");
  }
}

/** An empty body counts as `{}`. */
function parseJson(bytes: Buffer, isExact?: (path: JsonPath) => boolean): Result<Json> {
  try {
    return parseStrictJson(utf8.decode(bytes) || "{}", isExact);
  } catch {
    return refuse("invalid_json", "The body is not UTF-8.");
  }
}

export async function readJson(request: IncomingMessage, isExact?: (path: JsonPath) => boolean): Promise<Result<Json>> {
  const bytes = await readBytes(request);
  return bytes.ok ? parseJson(bytes.value, isExact) : bytes;
}

export function parseBody<T>(schema: z.ZodType<T>, bytes: Buffer): Result<T> {
  const json = parseJson(bytes);
  return json.ok ? checkShape(schema, json.value) : json;
}

export function checkShape<T>(schema: z.ZodType<T>, value: unknown): Result<T> {
  const parsed = schema.safeParse(value, FIRST_FAULT);
  if (parsed.success) return ok(parsed.data);
  const { issues } = parsed.error;
  const limit = issues.find((issue) => issue.code === "custom" && issue.params?.code === TOO_LARGE.params.code);
  if (limit) return refuse("too_large", `${limit.message}.`);
  const errors = issues.slice(0, LISTED_ISSUES).map(({ path, message }) => ({
    path: path.join(".").slice(0, 200).toWellFormed(),
    message: message.slice(0, 300).toWellFormed(),
  }));
  const detail = errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  return refuse("invalid_request", detail, { errors });
}
