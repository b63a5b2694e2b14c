import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Run } from "@/lib/core/run/run";
import { ok } from "@/lib/core/result";
import { ON_APPROVAL_QUEUE } from "@/lib/server/actions/change-action";
import { revokeAgent } from "@/lib/server/agents/revoke-agent";
import { commit, type Change } from "@/lib/server/db/commit";
import { transact } from "@/lib/server/db/transact";
import { jobWrite } from "@/lib/server/db/write";
import { authenticate } from "@/lib/server/http/authenticate";
import { UNAUTHENTICATED, type Caller } from "@/lib/server/http/caller";
import { loadRun } from "@/lib/server/runs/load-run";
import { SAM } from "@/tests/support/cast";
import { startGate, type Gate } from "@/tests/support/gate";
import { hasPostgres } from "@/tests/support/postgres";

describe.for(hasPostgres ? ["PostgreSQL", "embedded"] : ["embedded"])("commits of one moment, on %s", (kind) => {
  let gate: Gate;
  beforeAll(async () => void (gate = await startGate(kind === "embedded" ? { env: { DATABASE_URL: "" } } : {})));
  afterAll(() => gate.stop());

  const read = async (id: string) => (await loadRun(gate.ctx, { id })).run!;
  const newRuns = (count: number) =>
    Promise.all(Array.from({ length: count }, async () => read((await gate.startRun()).id)));
  const currentEpoch = async () => (await gate.ctx.directory.fresh()).epoch;
  /** Taints a run, with a write and an event that name the attempt. */
  const attempt = (epoch: number, run: Run, name: string, more: Partial<Change> = {}) =>
    commit(gate.ctx, epoch, new Date(), {
      run: { before: run, after: { ...run, tainted: true } },
      writes: [{ update: "Material", where: { runId: run.id }, set: { sourceId: name } }],
      events: [{ type: "run.refused", actor: name, run: run.id }],
      ...more,
    });
  const traces = async ({ id }: Run) => ({
    tainted: (await read(id)).tainted,
    write: (await gate.ctx.db.material.findFirstOrThrow({ where: { runId: id } })).sourceId,
    events: (await gate.events({ runId: id, type: "run.refused" })).map(({ actor }) => actor),
  });
  const NONE = { tainted: false, write: null, events: [] };
  const only = (name: string) => ({ tainted: true, write: name, events: [name] });

  test("each keep their own guards, and one that does not hold leaves nothing", async () => {
    const [sound, late, stale] = (await newRuns(3)) as [Run, Run, Run];
    const before = await currentEpoch();
    await gate.putPerson(SAM, { name: "Sam Renamed" });
    const epoch = await currentEpoch();
    const held = await Promise.all([
      attempt(epoch, sound, "first"),
      attempt(epoch, sound, "rival"),
      attempt(epoch, late, "late", { deadline: late.createdAt }),
      attempt(before, stale, "stale"),
    ]);
    expect(held).toEqual([true, false, false, false]);
    expect(await Promise.all([sound, late, stale].map(traces))).toEqual([only("first"), NONE, NONE]);
  });

  test("one that does not hold queues no job", async () => {
    const [run] = (await newRuns(1)) as [Run];
    const writes = [jobWrite(ON_APPROVAL_QUEUE, { id: run.id })];
    const epoch = await currentEpoch();
    expect(await Promise.all(["first", "rival"].map((name) => attempt(epoch, run, name, { writes })))).toEqual([
      true,
      false,
    ]);
    // Nobody wakes the outbox here, as after a crash.
    await expect.poll(() => gate.ctx.db.outbox.count(), { timeout: 10_000 }).toBe(0);
    expect((await gate.ctx.pool.query("SELECT FROM pgboss.job WHERE data->>'id' = $1", [run.id])).rowCount).toBe(1);
  });

  test("a key that is revoked between the decision and its commit changes nothing", async () => {
    const { ctx } = gate;
    const [{ id, headers }, [run]] = [await gate.addAgent({ name: "Leaver" }), (await newRuns(1)) as [Run]];
    const known = await authenticate(ctx, await ctx.directory.fresh(), "agent", { headers, method: "POST" });
    const answer = await transact(ctx, (known as { value: Caller }).value, {
      lane: run.id,
      load: () => loadRun(ctx, { id: run.id }),
      decide: async (_, directory) => {
        if (directory.agents.get(id)!.active) await revokeAgent(ctx, "admin-token", id);
        return { change: { events: [{ type: "run.refused", actor: id, run: run.id }] }, answer: ok(null) };
      },
    });
    expect(answer).toBe(UNAUTHENTICATED);
    expect(await traces(run)).toEqual(NONE);
  });

  test("of two that counted one tally, one holds", async () => {
    const [runs, epoch] = [await newRuns(2), await currentEpoch()];
    const tallies = [{ key: "shared", version: 0 }];
    const held = await Promise.all(runs.map((run) => attempt(epoch, run, "counted", { tallies })));
    expect(held.toSorted()).toEqual([false, true]);
    expect(await Promise.all(runs.map(traces))).toEqual(held.map((won) => (won ? only("counted") : NONE)));
  });

  test("go in the order of their runs, and alone if they count a tally or start a run with a key", async () => {
    const runs = (await newRuns(3)).sort((a, b) => (a.id < b.id ? -1 : 1));
    const [low, high, counted] = runs as [Run, Run, Run];
    const started = { ...low, id: "run_started", keyDigest: "sha256:key" };
    const keyless = { ...low, id: "run_keyless", keyDigest: null };
    const epoch = await currentEpoch();
    await Promise.all([
      attempt(epoch, keyless, "keyless", { run: { before: null, after: keyless } }),
      attempt(epoch, high, "high"),
      attempt(epoch, low, "low"),
      attempt(epoch, counted, "counted", { tallies: [{ key: "own", version: 0 }] }),
      attempt(epoch, started, "started", { run: { before: null, after: started } }),
    ]);
    const { rows } = await gate.ctx.pool.query(
      `SELECT array_agg(id ORDER BY cmin::text::int) AS ids FROM "Run" WHERE id = ANY($1) GROUP BY xmin::text ORDER BY 1`,
      [[...runs, started, keyless].map(({ id }) => id)],
    );
    expect(rows.map(({ ids }) => ids)).toEqual([[low.id, high.id, keyless.id], [counted.id], [started.id]]);
  });
});
