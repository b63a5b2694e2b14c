import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openDatabase } from "@/lib/server/db/database";
import { SAM } from "@/tests/support/cast";
import { must, until } from "@/tests/support/client";
import { startGate } from "@/tests/support/gate";
import { createDatabase, hasPostgres } from "@/tests/support/postgres";
import { startRelay } from "@/tests/support/relay";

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
    const { pool, silence, close } = await openDatabase({ databaseUrl, dataDir: "", poolSize: 1 });
    const checks = setInterval(() => silence!.check(), 1000);
    try {
      expect((await pool.query("SELECT 1 AS done FROM pg_sleep(8)")).rows).toEqual([{ done: 1 }]);
    } finally {
      clearInterval(checks);
      await close();
    }
  });
});
