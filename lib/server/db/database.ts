import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import type { Settings } from "../settings";
import { StartError } from "../start-error";
import { PrismaClient } from "./generated/client";
import { NulSafeClient } from "./nul-safe";
import { CONNECT_MS, SilenceWatch } from "./silence";

export interface Database {
  db: PrismaClient;
  pool: pg.Pool;
  embedded: boolean;
  close(): Promise<void>;
}

const OLDEST_SERVER = 150_000;
// Prisma's adapter reads and writes times as if the session's zone were UTC. Compiling (JIT) only slows our short queries.
// The guards of a commit need each statement to see what has committed before it, whatever the server's own default.
const SESSION = "SET TIME ZONE 'UTC'; SET jit = off; SET default_transaction_isolation = 'read committed'";

function postgresConfig(connectionString: string, max: number, stream: pg.PoolConfig["stream"]): pg.PoolConfig {
  const onConnect = async (client: pg.ClientBase): Promise<void> => void (await client.query(SESSION));
  return {
    connectionString,
    max,
    stream,
    connectionTimeoutMillis: CONNECT_MS,
    idleTimeoutMillis: 60_000,
    // Finds a connection that died alone, as in a failover, which the system would first suspect after two hours.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    onConnect,
  };
}

function embeddedConfig(stream: pg.PoolConfig["stream"]): pg.PoolConfig {
  // Every connection is the same session, so a new one clears what the last one left, an open transaction included.
  const onConnect = async (client: pg.ClientBase): Promise<void> => {
    for (const statement of ["ROLLBACK", "DISCARD ALL", SESSION]) await client.query(statement);
  };
  const identity = { host: "embedded", user: "postgres", database: "postgres", ssl: false };
  return { ...identity, stream, max: 1, idleTimeoutMillis: 0, connectionTimeoutMillis: 60_000, onConnect };
}

async function checkServer(pool: pg.Pool): Promise<void> {
  const { rows } = await pool.query<{ server_version_num: string }>("SHOW server_version_num").catch((error: Error) => {
    throw new StartError(
      `Cannot reach the database in DATABASE_URL: ${error.message || (error as { code?: string }).code}`,
    );
  });
  if (Number(rows[0]?.server_version_num) < OLDEST_SERVER) throw new StartError("PostgreSQL 15 or later is needed.");
}

/** PostgreSQL when the settings name one, and otherwise PGlite behind the same pool. */
export async function openDatabase(
  { databaseUrl, dataDir, poolSize }: Pick<Settings, "databaseUrl" | "dataDir" | "poolSize">,
  inMemory = false,
): Promise<Database> {
  const url = inMemory ? null : databaseUrl;
  const embedded = url ? null : await (await import("./embedded")).openEmbedded(inMemory ? null : dataDir);
  const silence = url ? new SilenceWatch(url) : null;
  const config = url ? postgresConfig(url, poolSize, silence?.stream) : embeddedConfig(embedded?.connect);
  const pool = new pg.Pool({ ...config, Client: NulSafeClient });
  pool.on("error", () => undefined); // The pool drops an idle connection that breaks, and makes a new one when needed.
  const db = new PrismaClient({
    adapter: new PrismaPg(pool),
    transactionOptions: { maxWait: 30_000, timeout: 60_000 },
  });
  const close = async (): Promise<void> => {
    await db.$disconnect();
    await pool.end();
    silence?.stop();
    await embedded?.close();
  };
  await checkServer(pool).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { db, pool, embedded: embedded !== null, close };
}
