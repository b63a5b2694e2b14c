import { randomUUID } from "node:crypto";
import { STATUS_CODES, type IncomingMessage, type ServerResponse } from "node:http";
import { SCIM_PATH } from "@/lib/contract/scim";
import { JsonText } from "@/lib/core/json-text";
import { REFUSAL_STATUS, type Refusal } from "@/lib/core/result";
import { SCIM_JSON, scimError } from "../scim/errors";

/** How long the rest of a refused body is read and dropped, so that its sender gets to see the answer. */
const LINGER_MS = 3000;

function dropUnread(request: IncomingMessage): void {
  if (request.complete) return;
  request.resume();
  setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
}

function send(response: ServerResponse, status: number, pieces: readonly string[], type = "application/json"): void {
  dropUnread(response.req);
  if (status === 204) return void response.writeHead(status).end();
  const length = pieces.reduce((bytes, piece) => bytes + Buffer.byteLength(piece), 0);
  response.writeHead(status, { "content-type": type, "content-length": length });
  for (const piece of pieces.slice(0, -1)) response.write(piece);
  response.end(pieces.at(-1));
}

function holdsText(value: unknown): boolean {
  return typeof value === "object" && !!value && (value instanceof JsonText || Object.values(value).some(holdsText));
}

/** A value's JSON in pieces, among which each `JsonText` stands as it is. */
function piecesOf(value: unknown): string[] {
  // A replacer makes `JSON.stringify` several times slower.
  if (!holdsText(value)) return [JSON.stringify(value ?? null)];
  const texts: string[] = [];
  const mark = randomUUID();
  const frame = JSON.stringify(value, (_, item: unknown) =>
    item instanceof JsonText ? (texts.push(item.text), mark) : item,
  );
  return frame.split(`"${mark}"`).flatMap((piece, i) => [piece, texts[i] ?? ""]);
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  send(response, status, piecesOf(value));
}

/** The pieces of a JSON list that is read in parts. Only one part is in memory at a time. */
export async function* piecesOfList<Part>(
  parts: Part[],
  read: (part: Part) => Promise<unknown[]>,
): AsyncIterable<string> {
  let separator = "";
  yield "[";
  for (const part of parts) {
    for (const item of await read(part)) {
      const [first, ...rest] = piecesOf(item);
      yield* [separator + first, ...rest];
      separator = ",";
    }
  }
  yield "]";
}

/** An RFC 9457 problem or, to an identity provider, a SCIM error. */
export function sendProblem(response: ServerResponse, refusal: Refusal): void {
  const { code, detail, extra } = refusal;
  const status = REFUSAL_STATUS[code];
  if (status === 401 && !response.hasHeader("www-authenticate")) response.setHeader("www-authenticate", "Bearer");
  if (status === 429 || status === 503) response.setHeader("retry-after", String(extra?.retryAfter ?? 1));
  const requestId = response.getHeader("x-request-id");
  const problem = { type: `urn:countersign:problem:${code}`, title: STATUS_CODES[status], status, code, detail };
  const scim = response.req.url?.startsWith(SCIM_PATH) && scimError(refusal);
  if (scim) send(response, scim.status, piecesOf(scim.body), SCIM_JSON);
  else send(response, status, piecesOf({ ...extra, ...problem, requestId }), "application/problem+json");
}
