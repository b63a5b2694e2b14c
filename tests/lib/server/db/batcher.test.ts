import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Batcher } from "@/lib/server/db/batcher";
import { openDatabase, type Database } from "@/lib/server/db/database";
import { sql } from "@/lib/server/db/sql";
import { createDatabase, hasPostgres } from "@/tests/support/postgres";

describe.for(hasPostgres ? ["PostgreSQL", "embedded"] : ["embedded"])("statements of one moment, on %s", (kind) => {
  let database: Database;
  let batcher: Batcher;
  const insert = (name: string, order = "") => {
    const statement = sql`INSERT INTO note (name) VALUES (${name})
      RETURNING json_build_object('name', name, 'tx', txid_current())`;
    return batcher.send<{ name: string; tx: number }>(statement, order);
  };
  const stored = async () => (await database.pool.query("SELECT name FROM note ORDER BY id")).rows.map((r) => r.name);

  beforeAll(async () => {
    const databaseUrl = kind === "embedded" ? null : await createDatabase();
    database = await openDatabase({ databaseUrl, dataDir: "", poolSize: 4 }, !databaseUrl);
    batcher = new Batcher(database.pool);
    await database.pool.query(`CREATE TABLE note (
      id serial, name text CHECK (name <> 'bad') UNIQUE DEFERRABLE INITIALLY DEFERRED)`);
  });
  beforeEach(() => database.pool.query("TRUNCATE note"));
  afterAll(() => database.close());

  test("share a transaction, run in order, and each get their own answer", async () => {
    const names = ["last", "first\0\uffff0", "middle"];
    const answers = await Promise.all([insert(names[0]!, "c"), insert(names[1]!, "a"), insert(names[2]!, "b")]);
    expect(answers.map(({ name }) => name)).toEqual(names);
    expect(new Set(answers.map(({ tx }) => tx)).size).toBe(1);
    expect(await stored()).toEqual([names[1], names[2], names[0]]);
  });

  test("go ten at a time, and the rest without waiting for more", async () => {
    const answers = await Promise.all(Array.from({ length: 23 }, (_, i) => insert(`note ${i}`)));
    const shares = [...new Set(answers.map(({ tx }) => tx))].map((id) => answers.filter(({ tx }) => tx === id).length);
    expect([shares, (await stored()).length]).toEqual([[10, 10, 3], 23]);
  });

  test.for([
    [false, 1],
    [true, 2],
  ] as const)("with eager %s, those of the next turn make %i transactions in all", async ([eager, transactions]) => {
    const gathering = new Batcher(database.pool, { eager });
    const send = () => gathering.send(sql`SELECT to_json(txid_current())`);
    const next = new Promise((resolve) => setImmediate(() => resolve(send())));
    expect(new Set(await Promise.all([send(), send(), next])).size).toBe(transactions);
  });

  test("one that is refused fails alone, and the others are stored once", async () => {
    const results = await Promise.allSettled(["before", "bad", "after"].map((name) => insert(name)));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await stored()).sort()).toEqual(["after", "before"]);
  });

  test("a statement that was skipped after a refusal is still prepared when it next runs", async () => {
    const fresh = () => batcher.send(sql`SELECT to_json('never sent before'::text)`, "z");
    const [refused, skipped] = await Promise.allSettled([insert("bad"), fresh()]);
    expect([refused.status, skipped.status]).toEqual(["rejected", "fulfilled"]);
    expect(await fresh()).toBe("never sent before");
  });

  test("none is answered before the commit, which may yet fail", async () => {
    await insert("taken");
    const results = await Promise.allSettled(["taken", "free"].map((name) => insert(name)));
    expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
    await expect(insert("taken")).rejects.toMatchObject({ code: "23505" });
    expect(await stored()).toEqual(["taken", "free"]);
  });

  test("one whose value cannot be written fails alone", async () => {
    const invalid = batcher.send(sql`SELECT to_json(${new Date(NaN)}::timestamptz)`);
    const results = await Promise.allSettled([invalid, insert("other")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  });

  test("none gets another's answer when one gives no row", async () => {
    const empty = batcher.send(sql`SELECT to_json(1) WHERE false`);
    const results = await Promise.allSettled([empty, insert("other")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  });

  test.skipIf(kind === "embedded")("one that waits for a lock holds up no other", async () => {
    await insert("locked");
    const blocker = await database.pool.connect();
    await blocker.query("BEGIN; SELECT FROM note FOR UPDATE");
    const waiting = batcher.send(sql`UPDATE note SET name = name WHERE name = 'locked' RETURNING to_json(name)`, "b");
    try {
      await Promise.all([insert("before", "a"), insert("after", "c")]);
      expect((await stored()).sort()).toEqual(["after", "before", "locked"]);
      // Alone, it waits for longer than a batch would.
      await blocker.query("SELECT pg_sleep(1)");
    } finally {
      await blocker.query("COMMIT").finally(() => blocker.release());
    }
    expect(await waiting).toBe("locked");
  });

  test.skipIf(kind === "embedded")("none goes again after a lost connection, since it may have committed", async () => {
    const cut = sql`SELECT to_json(pg_terminate_backend(pg_backend_pid()))`;
    const results = await Promise.allSettled([insert("before"), batcher.send(cut, "z")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    await insert("later");
    expect(await stored()).toEqual(["later"]);
  });
});

test.skipIf(!hasPostgres)("a statement whose table has grown is not planned anew for ever", async () => {
  const database = await openDatabase({ databaseUrl: await createDatabase(), dataDir: "", poolSize: 1 });
  onTestFinished(() => database.close());
  const { pool } = database;
  const batcher = new Batcher(pool);
  const read = () => batcher.send(sql`SELECT to_json(ARRAY(SELECT n FROM item WHERE owner = ${7}))`);
  const plansIn = async (runs: number) => {
    const counted = "SELECT sum(custom_plans)::int AS n FROM pg_prepared_statements";
    const before = (await pool.query(counted)).rows[0].n;
    for (let i = 0; i < runs; i++) expect(await read()).toEqual([7]);
    return (await pool.query(counted)).rows[0].n - before;
  };
  await pool.query(`CREATE TABLE item (owner int, n int) WITH (autovacuum_enabled = off);
    CREATE INDEX ON item (owner); INSERT INTO item VALUES (7, 7)`);
  await plansIn(10);
  // The one plan is made again while the table is large and has no statistics, and so looks dear.
  await pool.query(
    "INSERT INTO item SELECT n, n FROM generate_series(8, 100000) n; ALTER TABLE item SET (fillfactor = 99)",
  );
  await plansIn(1);
  await pool.query("ANALYZE item");
  expect(await plansIn(100)).toBe(100);

  await plansIn(900);
  expect(await plansIn(100)).toBe(0);
});
