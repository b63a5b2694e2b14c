import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { openDatabase } from "@/lib/server/db/database";
import { SilenceWatch } from "@/lib/server/db/silence";
import { isUnavailable } from "@/lib/server/db/unavailable";
import { SAM } from "@/tests/support/cast";
import { must, until } from "@/tests/support/client";
import { startGate } from "@/tests/support/gate";
import { createDatabase, hasPostgres, sql, startCluster } from "@/tests/support/postgres";
import { startRelay } from "@/tests/support/relay";

async function expectSlowAnswer(databaseUrl: string) {
  const { pool, close } = await openDatabase({ databaseUrl, dataDir: "", poolSize: 1 });
  const { rows } = await pool.query("SELECT 1 AS done FROM pg_sleep(8)").finally(close);
  expect(rows).toEqual([{ done: 1 }]);
}

describe.skipIf(!hasPostgres)("a database that says nothing", () => {
  let relay: Awaited<ReturnType<typeof startRelay>>;
  let databaseUrl: string;
  beforeAll(async () => {
    const url = new URL(await createDatabase());
    relay = await startRelay(Number(url.port));
    databaseUrl = Object.assign(url, { port: relay.port }).href;
  });
  afterAll(() => relay.close());

  test("behind a broken link gives 503 on every kind of route, and service resumes by itself", async () => {
    const gate = await startGate({ env: { DATABASE_URL: databaseUrl, COUNTERSIGN_LOG_LEVEL: "silent" } });
    try {
      const action = await gate.propose(await gate.taintedRun(), "escalate_ticket", { ticket_id: "1", reason: "x" });
      await gate.cookie(SAM);
      relay.drop(true);
      // Prisma's statements have no time limit of their own.
      const underWay = gate.ctx.db.action.count().then(String, () => "failed");
      const answers = [await gate.approve(SAM, action), await gate.execute(action), await gate.agent.get("/tools")];
      expect(answers).toMatchObject(Array(3).fill({ status: 503, body: { code: "unavailable" } }));
      expect(await underWay).toBe("failed");
      await expect(gate.ctx.pool.query("SELECT 1")).rejects.toThrow("gone silent");

      relay.drop(false);
      await until(async () => (await fetch(`${gate.url}/api/health`)).ok);
      expect((await gate.read(action)).status).toBe("pending");
      await must(gate.approve(SAM, action));
      expect((await must(gate.execute(action))).execution.permit).toBeTruthy();
    } finally {
      relay.drop(false);
      await gate.stop();
    }
  });

  test("because its statements are slow is left to finish them", async () => {
    await expectSlowAnswer(databaseUrl);
  });

  test("and has no room for one more connection is left to finish them too", async () => {
    const username = `role_${new URL(databaseUrl).pathname.slice(1)}`;
    await sql(databaseUrl, `CREATE ROLE ${username} LOGIN CONNECTION LIMIT 1`);
    await expectSlowAnswer(Object.assign(new URL(databaseUrl), { username }).href);
  });

  test("to new connections keeps the old ones while they answer, and after that fails new ones at once", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    relay.drop(true);
    const watch = new SilenceWatch(databaseUrl);
    const old = new pg.Client({ connectionString: process.env.TEST_CLUSTER_URL, stream: watch.stream });
    try {
      await old.on("error", () => {}).connect();
      for (let check = 0; check < 10; check++) {
        vi.advanceTimersToNextTimer();
        expect((await old.query("SELECT 1")).rowCount).toBe(1);
      }
      for (let check = 0; check < 6; check++) vi.advanceTimersToNextTimer();
      await expect(once(watch.stream(), "close")).rejects.toThrow("gone silent");
    } finally {
      watch.stop();
      vi.useRealTimers();
      relay.drop(false);
      await old.end();
    }
  });

  test("does not hold up a stop", async () => {
    const gate = await startGate({ env: { DATABASE_URL: databaseUrl, COUNTERSIGN_LOG_LEVEL: "silent" } });
    const client = await gate.ctx.pool.connect();
    relay.drop(true);
    try {
      const underWay = gate.ctx.background.hold(client.query("SELECT 1").finally(() => client.release()));
      await gate.stop();
      await expect(underWay).rejects.toThrow("gone silent");
    } finally {
      relay.drop(false);
    }
  });
});

test.skipIf(!hasPostgres)("a stopped database whose unix socket is gone is unavailable, and no fault", async () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-socket-"));
  chmodSync(folder, 0o777);
  const cluster = await startCluster({ settings: [`unix_socket_directories=${folder}`] });
  const { db, pool, close } = await openDatabase({
    databaseUrl: `${cluster.url}?host=${folder}`,
    dataDir: "",
    poolSize: 1,
  });
  try {
    await expect(db.$queryRaw`SELECT 1 / 0`).rejects.not.toSatisfy(isUnavailable);
    cluster.halt();
    await until(() => pool.totalCount === 0);
    await expect(pool.query("SELECT 1")).rejects.toSatisfy(isUnavailable);
    await expect(db.action.count()).rejects.toSatisfy(isUnavailable);
    await expect(db.$queryRaw`SELECT 1`).rejects.toSatisfy(isUnavailable);
  } finally {
    await close();
    cluster.stop();
    rmSync(folder, { recursive: true });
  }
});
