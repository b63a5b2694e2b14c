import type { Pool } from "pg";
import type { Logger } from "pino";
import type { Waiters } from "./actions/waiters";
import type { Connectors } from "./connectors/call";
import type { WaitingActions } from "./console/waiting-actions";
import type { PrismaClient } from "./db/generated/client";
import type { Batcher } from "./db/batcher";
import type { Semaphores } from "./db/semaphores";
import type { DirectoryCache } from "./directory";
import type { FairShare } from "./http/fair-share";
import type { RouteSpec } from "./http/route-spec";
import type { Background } from "./jobs/background";
import type { Jobs } from "./jobs/jobs";
import type { Keys } from "./keys";
import type { Metrics } from "./metrics";
import type { Env, Settings } from "./settings";
import type { SlackApp } from "./slack/slack-app";
import type { Trace, Tracer } from "./tracing/tracer";
import type { Workers } from "./workers/workers";

/** What one running gate is made of. Use cases take it as their first argument. */
export interface Context {
  /** The public origin, with no trailing slash. */
  url: string;
  /** The folder of the installed package. */
  root: string;
  env: Env;
  settings: Settings;
  adminToken: string;
  keys: Keys;
  db: PrismaClient;
  /** The pool under `db`. Embedded, it has one connection: inside a transaction use that transaction's client alone. */
  pool: Pool;
  embedded: boolean;
  directory: DirectoryCache;
  semaphores: Semaphores;
  /** Apart, so that a load never waits for a lock or for the disk. */
  loads: Batcher;
  commits: Batcher;
  fairShare: FairShare;
  workers: Workers;
  waiters: Waiters;
  waitingActions: WaitingActions;
  /** Makes the open actions follow every change of people, agents and policy so far. */
  followChanges: () => Promise<void>;
  connectors: Connectors;
  /** Null unless a bot token is set. */
  slack: SlackApp | null;
  background: Background;
  jobs: Jobs;
  routes: readonly RouteSpec[];
  log: Logger;
  metrics: Metrics;
  /** Null while tracing is off. */
  tracer: Tracer | null;
  /** The span that this work belongs to. Traced work is given a copy of the context, so never key anything by a context. */
  trace?: Trace;
  /** Prints a line for the person who started the server, apart from the logs. */
  announce(line: string): void;
}

// Next bundles its own copy of each module, so the pages find the server's context through the global object.
const SLOT = Symbol.for("countersign.context");
const slots = globalThis as { [SLOT]?: Context };

export function shareWithPages(ctx: Context): void {
  slots[SLOT] = ctx;
}

export function pageContext(): Context {
  const ctx = slots[SLOT];
  if (!ctx) throw new Error("The pages run only inside `countersign serve`.");
  return ctx;
}
