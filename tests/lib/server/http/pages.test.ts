import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PEOPLE } from "@/tests/support/cast";
import { until } from "@/tests/support/client";
import { hasPostgres, sql } from "@/tests/support/postgres";
import { startProduct, type Product } from "@/tests/support/product";

const READERS = Object.keys(PEOPLE);
/** Long enough for the pages' storages to be disabled. */
const rest = () => sleep(1500);

describe.skipIf(!hasPostgres)("the built pages, with their storages disabled between them", () => {
  let gate: Product;
  beforeAll(async () => {
    gate = await startProduct();
    await Promise.all(READERS.map((email) => gate.cookie(email)));
  });
  afterAll(() => gate.stop());

  const everyoneReads = () =>
    Promise.all(
      READERS.map(async (email) => {
        const { status, body } = await (await gate.as(email, "")).get("/account");
        const shown = READERS.filter((each) => body.includes(each) || body.includes(PEOPLE[each]!.name));
        expect({ status, shown }).toEqual({ status: 200, shown: [email] });
        expect(body).toContain("Only this one");
      }),
    );

  /** Runs `meanwhile` once the pages that `start` asks for are stuck in their first query. */
  async function whileStuck<T>(start: () => T, meanwhile: (started: T) => Promise<unknown>) {
    const blocker = new pg.Client(gate.env.DATABASE_URL);
    await blocker.connect();
    await blocker.query(`BEGIN; LOCK TABLE "Gate"`);
    const started = start();
    const waiting = `SELECT FROM pg_locks WHERE relation = '"Gate"'::regclass AND NOT granted`;
    await until(async () => (await sql(gate.env.DATABASE_URL!, waiting)).length >= READERS.length)
      .then(() => meanwhile(started))
      .finally(() => blocker.end());
    return started;
  }

  test("show each of many readers their own account, after every pause", async () => {
    for (let round = 0; round < 3; round++) {
      await rest();
      await Promise.all([everyoneReads(), everyoneReads()]);
    }
  });

  test("finish slowly for the right reader, while another page comes and goes", async () => {
    await whileStuck(everyoneReads, async () => {
      expect((await fetch(`${gate.url}/api/auth/csrf`)).status).toBe(200);
      await rest();
    });
  });

  test("are none the worse for renders whose readers have hung up, and the node still stops", async () => {
    const cookies = await Promise.all(READERS.map((email) => gate.cookie(email)));
    const ask = () =>
      cookies.map((cookie) => get(`${gate.url}/account`, { headers: { cookie } }).on("error", () => {}));
    await whileStuck(ask, async (requests) => {
      for (const request of requests) request.destroy();
      await rest();
    });
    await everyoneReads();
    await rest();
    await everyoneReads();
    const { code, stdout, stderr } = await gate.kill("SIGTERM");
    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    expect(stderr).not.toMatch(/error|invariant/i);
  });
});
