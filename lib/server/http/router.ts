import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import { TrieRouter } from "hono/router/trie-router";
import { OWN_KEYS } from "@/lib/contract/own-keys";
import { notFound, ok, refuse, type Result } from "@/lib/core/result";
import type { Context } from "../context";
import { isUnavailable } from "../db/unavailable";
import { Refused } from "../refused";
import { joinTrace } from "../tracing/traced";
import { authenticate } from "./authenticate";
import type { Caller } from "./caller";
import { checkShape } from "./check-shape";
import { createRateLimit } from "./rate-limit";
import { readBody } from "./read-input";
import { sendJson, sendProblem } from "./respond";
import { RawAnswer, type Input, type Route } from "./route";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const UNAVAILABLE = refuse("unavailable", "The database is out of reach. Try again shortly.");
const FAILED = refuse("internal_error", "The gate failed. Its log has the cause.");

function hangUpSignal(response: ServerResponse): AbortSignal {
  if (response.closed) return AbortSignal.abort();
  const controller = new AbortController();
  response.once("close", () => response.writableFinished || controller.abort());
  return controller.signal;
}

function decoded(params: object): Record<string, string> {
  const values: Record<string, string> = {};
  for (const name in params) values[name] = unescape(params[name as never]);
  return values;
}

/** Answers the JSON routes: finds one, authenticates, parses, and turns its result into an answer. */
export function createRouter(ctx: Context, routes: readonly Route[]): Handler {
  const paths = new TrieRouter<Route>();
  for (const route of routes) paths.add("ALL", route.path, route);
  const checkRate = createRateLimit(ctx.settings);

  async function readInput(route: Route, caller: Caller | null, response: ServerResponse): Promise<Result<unknown>> {
    const { body: schema, bulk = "plain" } = route;
    if (!schema) return ok(undefined);
    const read = await readBody(ctx, caller, response.req, bulk, response);
    if (!read.ok) return read;
    const { json, apart } = read.value;
    const body = await ctx.fairShare.run(caller, () => checkShape(schema, json));
    return body.ok && apart ? ok({ ...(body.value as object), [bulk]: apart }) : body;
  }

  async function run(route: Route, params: object, search: string, response: ServerResponse): Promise<Result<unknown>> {
    const request = response.req;
    let directory = await (route.hot ? ctx.directory.cached() : ctx.directory.fresh());
    let caller = await authenticate(ctx, directory, route.auth, request, route.hot);
    if (!caller.ok && route.hot) {
      directory = await ctx.directory.fresh();
      caller = await authenticate(ctx, directory, route.auth, request);
    }
    if (!caller.ok) return caller;
    const confined = caller.value?.kind === "agent" && caller.value.ownKey && OWN_KEYS[caller.value.ownKey];
    if (confined && !confined.paths.some((path) => path === route.path)) {
      return refuse("forbidden", `This key is for ${confined.use} alone.`);
    }
    const tooFast = checkRate(caller.value);
    if (tooFast) return tooFast;

    const query = route.query
      ? checkShape(route.query, Object.fromEntries(new URLSearchParams(search)))
      : ok(undefined);
    if (!query.ok) return query;
    const body = await readInput(route, caller.value, response);
    if (!body.ok) return body;

    const input: Input = {
      caller: caller.value,
      params: decoded(params),
      query: query.value,
      body: body.value,
      directory,
      request,
      hangUp: () => hangUpSignal(response),
    };
    return route.handle(joinTrace(ctx, request.headers), input);
  }

  return async (request, response) => {
    const startedAt = performance.now();
    const requestId = randomUUID();
    response.setHeader("x-request-id", requestId);
    response.setHeader("cache-control", "no-store");
    response.setHeader("x-content-type-options", "nosniff");
    const [, path = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
    const [matches] = paths.match("ALL", path);
    // Load balancers and monitors ask with HEAD. Node leaves the body out of the answer.
    const method = request.method === "HEAD" && path.startsWith("/api/health") ? "GET" : request.method;
    const [route, params = {}] = matches.find(([candidate]) => candidate.method === method) ?? [];
    if (!route) {
      if (matches.length === 0) return sendProblem(response, notFound("route"));
      response.setHeader("allow", matches.map(([candidate]) => candidate.method).join(", "));
      return sendProblem(response, refuse("method_not_allowed", `This route does not take ${request.method}.`));
    }

    let code: string | undefined;
    try {
      const result = await run(route, params, search, response);
      if (!result.ok) {
        code = result.code;
        if (code === "unauthenticated" && route.challenge) response.setHeader("www-authenticate", route.challenge(ctx));
        sendProblem(response, result);
      } else if (result.value instanceof RawAnswer) await result.value.write(response);
      else sendJson(response, result.status ?? route.status ?? 200, result.value);
    } catch (err) {
      const failure = err instanceof Refused ? err.refusal : isUnavailable(err) ? UNAVAILABLE : FAILED;
      code = failure.code;
      // A stream that fails destroys its response too, and leaves the error on it.
      const hungUp = response.destroyed && !response.errored;
      if (failure === FAILED && !hungUp) ctx.log.error({ err, requestId }, "A request failed");
      if (response.headersSent) response.destroy();
      else sendProblem(response, failure);
    }
    // The route's pattern and not its path, which may hold an address or a token.
    const labels = { method: route.method, route: route.path, status: response.statusCode };
    const ms = performance.now() - startedAt;
    ctx.metrics.requests.observe(labels, ms / 1000);
    ctx.log[code || route.method !== "GET" ? "info" : "debug"](
      { requestId, ...labels, code, ms: Math.round(ms) },
      "request",
    );
  };
}
