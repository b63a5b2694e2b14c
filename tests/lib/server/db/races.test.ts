import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startServer, type RunningServer } from "@/lib/server/start-server";
import { ANA, BEN, MIA, PEOPLE, POLICY, SAM } from "@/tests/support/cast";
import { createClient, must, until } from "@/tests/support/client";
import { startGate, type Gate } from "@/tests/support/gate";
import { gateEnv } from "@/tests/support/harness";
import { hasPostgres, sql } from "@/tests/support/postgres";

const ESCALATION = { ticket_id: "8841", reason: "urgent" };
const SEND = { list_id: "q3", columns: ["name"], to: ["dana@example.com"] };
const times = <T>(count: number, each: (i: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, i) => each(i)));

// Within one node rivals queue, so only several nodes put the guarded commit itself to the test.
describe.skipIf(!hasPostgres)("four nodes that start together on one PostgreSQL", () => {
  let gate: Gate;
  let others: RunningServer[];
  let agentOn: (node: number) => ReturnType<typeof createClient>;
  let reviewOn: (node: number, email: string, action: any, decision?: string) => Promise<any>;

  beforeAll(async () => {
    const env: Record<string, string> = { ...(await gateEnv({})), COUNTERSIGN_URL: "http://gate.test" };
    // The nodes must not depend on the server's default.
    const name = new URL(env.DATABASE_URL!).pathname.slice(1);
    await sql(env.DATABASE_URL!, `ALTER DATABASE ${name} SET default_transaction_isolation = serializable`);
    const policy = `${POLICY}
  page: { effect: write, parameters: { type: object }, limits: [{ max: 5, per: 10m, by: user }] }
  brief: { effect: write, parameters: { type: object }, expiresIn: 3s }`;
    [gate, others] = await Promise.all([
      startGate({ env, policy }),
      times(3, () => startServer({ env, pages: false, announce: () => {} })),
    ]);
    const urls = [gate.url, ...others.map(({ port }) => `http://localhost:${port}`)];
    agentOn = (node) => createClient(`${urls[node % 4]}/api/v1`, gate.agent.headers);
    reviewOn = async (node, email, { id, hash }, decision = "approve") =>
      createClient(`${urls[node % 4]}/api/console`, (await gate.as(email)).headers).post(`/actions/${id}/reviews`, {
        decision,
        hash,
      });
  });
  afterAll(() => Promise.all([gate, ...others].map((node) => node.stop())));

  const executeOn = (node: number, { id, tool, args }: any) =>
    agentOn(node).post(`/actions/${id}/execute`, { tool, args, attempt: `a${node}` });

  test("50 claims at once give one permit", async () => {
    for (let round = 0; round < 5; round++) {
      const action = await gate.propose(await gate.taintedRun(), "escalate_ticket", ESCALATION);
      await must(gate.approve(SAM, action));
      const answers = await times(50, (i) => executeOn(i, action));
      expect(answers.filter(({ body }) => body.execution?.permit)).toHaveLength(1);
      expect(answers.filter(({ body }) => body.code === "already_executed")).toHaveLength(49);
      expect(await gate.events({ actionId: action.id, type: "execution.started" })).toHaveLength(1);
    }
  });

  test("two people who decide at once are judged in order, and a rejected action never runs", async () => {
    await times(20, async (i) => {
      const action = await gate.propose(await gate.startRun({ user: MIA }), "send_list", SEND);
      const [claim, rejection] = await Promise.all([
        reviewOn(i, ANA, action).then(() => executeOn(i, action)),
        reviewOn(i + 1, BEN, action, "reject"),
      ]);
      expect([claim.status, rejection.status].sort()).toEqual([200, 409]);
      expect((await gate.read(action)).status).toBe(claim.status === 200 ? "executing" : "rejected");
    });
  });

  test("one key makes one run, and one action", async () => {
    const runs = await times(12, (i) => must(agentOn(i).post("/runs", { user: SAM, key: "thread" })));
    const actions = await times(12, (i) =>
      must(agentOn(i).post(`/runs/${runs[i].id}/actions`, { tool: "escalate_ticket", args: ESCALATION, key: "call" })),
    );
    expect(new Set([...runs, ...actions].map(({ id }) => id)).size).toBe(2);
  });

  test("a limit holds across runs and nodes", async () => {
    const runs = await times(40, () => gate.startRun());
    const actions = await times(40, (i) =>
      must(agentOn(i).post(`/runs/${runs[i].id}/actions`, { tool: "page", args: {} })),
    );
    expect(actions.filter(({ status }) => status === "allowed")).toHaveLength(5);
  });

  test("a plan step and the room for pending actions are each used once", async () => {
    const run = await gate.taintedRun({ plan: [{ tool: "escalate_ticket", args: { ticket_id: "8841" }, times: 3 }] });
    const actions = await times(30, (i) =>
      must(agentOn(i).post(`/runs/${run.id}/actions`, { tool: "escalate_ticket", args: ESCALATION, key: `${i}` })),
    );
    const count = (code: string) => actions.filter(({ reason }) => reason.code === code).length;
    expect([count("planned"), count("untrusted_content"), count("too_many_pending")]).toEqual([3, 10, 17]);
  });

  test("a right or a session taken away on one node is gone on the others", async () => {
    const [action, next] = await times(2, async () =>
      gate.propose(await gate.startRun({ user: MIA }), "send_list", SEND),
    );
    await must(reviewOn(1, ANA, action));
    await gate.putPerson(ANA, { groups: [] });
    expect((await executeOn(1, action)).body.code).toBe("approver_lost_rights");
    await gate.putPerson(ANA, PEOPLE[ANA]);
    expect((await reviewOn(1, ANA, { ...next, hash: "stale" })).status).toBe(409);
    await gate.ctx.db.session.deleteMany({ where: { person: { email: ANA } } });
    expect((await reviewOn(1, ANA, next)).status).toBe(401);
  });

  test("a click on one node wakes an agent that waits on another", async () => {
    const action = await gate.propose(await gate.taintedRun(), "escalate_ticket", ESCALATION);
    const waiters = others[0]!.ctx.waiters as any;
    const woken = agentOn(1).get(`/actions/${action.id}?wait=50`);
    await until(() => waiters.waiting.has(action.id));
    await must(reviewOn(2, SAM, action));
    await until(() => !waiters.waiting.has(action.id), 30_000);
    expect((await woken).body.status).toBe("approved");
  });

  test("a claim whose commit is held up past the deadline does not hold", async () => {
    const action = await gate.propose(await gate.startRun(), "brief", {});
    const blocker = await gate.ctx.pool.connect();
    await blocker.query(`BEGIN; LOCK TABLE "Event" IN SHARE MODE`);
    const claim = executeOn(1, action);
    await blocker.query("SELECT pg_sleep_until($1)", [action.envelope.expiresAt]);
    await blocker.query("COMMIT");
    blocker.release();
    expect((await claim).body.code).toBe("expired");
  });
});
