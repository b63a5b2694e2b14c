import { createRequire } from "node:module";
import { dirname } from "node:path";
import { createFollower } from "./actions/follow-changes";
import { Waiters } from "./actions/waiters";
import { createConnectors, type Connectors } from "./connectors/connectors";
import { WaitingActions } from "./console/waiting-actions";
import type { Context } from "./context";
import { Batcher } from "./db/batcher";
import type { Database } from "./db/database";
import { migrate, readMigrations } from "./db/migrate";
import { Semaphores } from "./db/semaphores";
import { DirectoryCache } from "./directory";
import { FairShare } from "./http/fair-share";
import { Background } from "./jobs/background";
import { Jobs } from "./jobs/jobs";
import { loadKeys } from "./load-keys";
import { createLog } from "./log";
import { createMetrics } from "./metrics";
import { ensureStoredSecret, type Env, type Settings } from "./settings";
import { createSlackApp } from "./slack/settings";
import { TOPICS } from "./topics";
import { startTracing } from "./tracing/start-tracing";
import { Workers } from "./workers/workers";

export interface ContextOptions {
  env: Env;
  /** Stands in for the real connectors. */
  connectors?: (ctx: Context) => Connectors;
  /** Where lines for the operator go; standard error by default. */
  announce?: (line: string) => void;
}

export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("countersign/package.json"));

/** Migrates the database and puts the parts together. Nothing runs in the background yet. */
export async function createContext(
  options: ContextOptions,
  settings: Settings,
  database: Database,
  url: string,
): Promise<Context> {
  const { db, pool, embedded, ownSchema } = database;
  await migrate(pool, readMigrations(PACKAGE_ROOT));
  const log = createLog(settings.logLevel);
  const workers = new Workers({ root: PACKAGE_ROOT, log });
  const background = new Background(log);
  const parts: Omit<Context, "connectors"> = {
    url,
    root: PACKAGE_ROOT,
    env: options.env,
    settings,
    adminToken: settings.adminToken ?? ensureStoredSecret(settings.dataDir, "admin-token"),
    keys: await loadKeys(db, settings, options.env),
    db,
    pool,
    embedded,
    directory: new DirectoryCache({ db, pool, log, workers, env: options.env }),
    semaphores: new Semaphores(),
    loads: new Batcher(pool),
    commits: new Batcher(pool, { eager: true }),
    fairShare: new FairShare(),
    workers,
    followChanges: createFollower(() => ctx),
    waiters: new Waiters(pool),
    waitingActions: new WaitingActions(pool),
    slack: await createSlackApp(options.env),
    background,
    jobs: new Jobs({ db, pool, background, log, ownSchema }),
    routes: TOPICS.flatMap((topic) => topic.routes),
    log,
    metrics: createMetrics(),
    tracer: await startTracing(options.env, log),
    announce: options.announce ?? ((line) => console.error(line)),
  };
  const ctx: Context = parts as Context;
  ctx.connectors = (options.connectors ?? createConnectors)(ctx);
  return ctx;
}
