import LinkHeader from "http-link-header";
import type { OwnedBasis } from "@/lib/core/action/judge-call";
import type { JsonObject } from "@/lib/core/json";
import type { BasisSource } from "@/lib/core/policy/policy";
import { ok, refuse, type Result } from "@/lib/core/result";
import { pack } from "../workers/expressions";
import type { Workers } from "../workers/workers";
import type { ConnectorCall } from "./call";
import { secretsOf, type Link } from "./credentials";
import { addressOf, connectorHeaders, identityHeaders, type HttpLink } from "./http-request";
import { describeStatus, type Exchange, type RawBody } from "./judge-reply";
import { MAX_BASIS_BYTES } from "./limits";
import type { McpReply } from "./mcp-result";
import { thawIfSmall, type BasisTerms } from "./read-reply";
import { sendRequest } from "./send-request";
import { basisUnavailable, titleOf } from "./shape-basis";
import { basisArguments } from "./shape-mcp-basis";

const MAX_PAGES = 1000;

type Answer = Extract<Exchange, { kind: "answered" }>;

function answerOf(source: BasisSource, exchange: Exchange): Result<Answer> {
  if (exchange.kind !== "answered") return basisUnavailable(source, exchange.cause);
  const { status } = exchange;
  if (status < 200 || status >= 300) return basisUnavailable(source, describeStatus(status));
  return ok(exchange);
}

/** The next page's address, or "" on the last page. */
function findNext(source: BasisSource, link: string): Result<string> {
  try {
    return ok((!source.next && /next/i.test(link) && LinkHeader.parse(link).rel("next")[0]?.uri) || "");
  } catch {
    return basisUnavailable(source, "The service's Link header is malformed, so it may have more pages.");
  }
}

function flatten<T>(result: Result<Result<T>>): Result<T> {
  return result.ok ? result.value : result;
}

function addressAfter(source: BasisSource, current: URL, next: string): Result<URL> {
  const url = URL.parse(source.cursor ? "" : next, current.href);
  // The request carries the connector's credential, so a reply must not be able to send it elsewhere.
  if (url?.origin !== current.origin || url.username || url.password) {
    return basisUnavailable(source, "Its next page is at another scheme, host or port than the connector's.");
  }
  if (source.cursor) url.searchParams.set(source.cursor, next);
  return ok(url);
}

function termsOf(link: Link, source: BasisSource, call: ConnectorCall): BasisTerms {
  return { source: pack(source), args: call.args, title: titleOf(call, source), secrets: secretsOf(link) };
}

/** Reads every page of a basis, or refuses: a part of a list must never pass for the whole. */
export async function readHttpBasis(
  workers: Workers,
  link: HttpLink,
  source: BasisSource,
  call: ConnectorCall,
  signal: AbortSignal,
): Promise<Result<OwnedBasis>> {
  let url = addressOf(link.connector.url, source.path, call.args);
  if (!url.ok) return basisUnavailable(source, url.detail);
  const headers = { ...connectorHeaders(link), ...identityHeaders(call) };
  const terms = termsOf(link, source, call);
  const actor = call.user;
  const pages: RawBody[] = [];
  const visited = new Set<string>();
  let [size, rows] = [0, 0];
  while (url.ok) {
    if (visited.has(url.value.href)) return basisUnavailable(source, "Its next page is one that was already read.");
    if (visited.size === MAX_PAGES) return refuse("too_large", "The basis has more than 1,000 pages. Ask for less.");
    visited.add(url.value.href);
    const request = { method: "GET", url: url.value, body: null };
    const page = answerOf(source, await sendRequest(request, { headers, maxBytes: MAX_BASIS_BYTES - size, signal }));
    if (!page.ok) return page;
    const { body, bytes } = page.value;
    pages.push(body);
    size += bytes;
    const linked = findNext(source, page.value.link);
    if (!linked.ok) return linked;
    let next = linked.value;
    if (page.value.status === 206 && !next && !source.next) {
      return basisUnavailable(source, "The service sent only a part of it (HTTP 206), and no link to the rest.");
    }
    if (next || source.next) {
      const read = flatten(await workers.run("readPage", [body, terms, rows], { actor, size: bytes }));
      if (!read.ok) return read;
      [next, rows] = [next || read.value.next, read.value.rows];
    }
    if (!next) break;
    url = addressAfter(source, url.value, next);
  }
  if (!url.ok) return url;

  return thawIfSmall(flatten(await workers.run("joinPages", [pages, terms], { actor, size })));
}

/** Calls the tool that reads a basis. `ask` gives its reply, or why there is none. */
export async function readMcpBasis(
  workers: Workers,
  link: Link,
  source: BasisSource,
  call: ConnectorCall,
  ask: (args: JsonObject) => Promise<Result<McpReply>>,
): Promise<Result<OwnedBasis>> {
  const args = basisArguments(source, call.args);
  const reply = args.ok ? await ask(args.value) : args;
  if (!reply.ok) return reply.code === "connector_unavailable" ? basisUnavailable(source, reply.detail) : reply;
  const job = { actor: call.user, size: JSON.stringify(reply.value).length };
  return thawIfSmall(flatten(await workers.run("shapeMcpBasis", [reply.value, termsOf(link, source, call)], job)));
}
