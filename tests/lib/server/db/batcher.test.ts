import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { Batcher } from "@/lib/server/db/batcher";
import { openDatabase, type Database } from "@/lib/server/db/database";
import { createDatabase, hasPostgres } from "@/tests/support/postgres";

describe.for(hasPostgres ? ["PostgreSQL", "embedded"] : ["embedded"])("statements of one moment, on %s", (kind) => {
  let database: Database;
  let batcher: Batcher;
  const insert = (name: string, order = "") => {
    const text = `INSERT INTO note (name) VALUES ($1) RETURNING json_build_object('name', name, 'tx', txid_current())`;
    return batcher.send<{ name: string; tx: number }>({ text, values: [name] }, order);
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

  test("one that is refused fails alone, and the others are stored once", async () => {
    const results = await Promise.allSettled(["before", "bad", "after"].map((name) => insert(name)));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await stored()).sort()).toEqual(["after", "before"]);
  });

  test("a statement that was skipped after a refusal is still prepared when it next runs", async () => {
    const fresh = () => batcher.send({ text: "SELECT to_json('never sent before'::text)", values: [] }, "z");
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
    const invalid = batcher.send({ text: "SELECT to_json($1::timestamptz)", values: [new Date(NaN)] });
    const results = await Promise.allSettled([invalid, insert("other")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  });

  test("none gets another's answer when one gives no row", async () => {
    const empty = batcher.send({ text: "SELECT to_json(1) WHERE false", values: [] });
    const results = await Promise.allSettled([empty, insert("other")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  });

  test.skipIf(kind === "embedded")("one that waits for a lock holds up no other", async () => {
    await insert("locked");
    const blocker = await database.pool.connect();
    await blocker.query("BEGIN; SELECT FROM note FOR UPDATE");
    const waiting = batcher.send(
      { text: "UPDATE note SET name = name WHERE name = 'locked' RETURNING to_json(name)", values: [] },
      "b",
    );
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
    const cut = { text: "SELECT to_json(pg_terminate_backend(pg_backend_pid()))", values: [] };
    const results = await Promise.allSettled([insert("before"), batcher.send(cut, "z")]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    await insert("later");
    expect(await stored()).toEqual(["later"]);
  });
});
