import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { WireRunInFull } from "@/lib/contract/agent";
import { refuse } from "@/lib/core/result";
import { POLICY, SAM } from "@/tests/support/cast";
import { must, until } from "@/tests/support/client";
import { startGate, type Gate } from "@/tests/support/gate";
import { startScriptedMcpServer } from "@/tests/support/mcp-server";

const TOKEN = "connector-token-1234";
const PIN = "pin-987654";

let gate: Gate;
let notes: Awaited<ReturnType<typeof startScriptedMcpServer>>;
beforeAll(async () => {
  notes = await startScriptedMcpServer();
  const policy = `${POLICY}
  pay:
    effect: write
    parameters: { type: object, properties: { pin: { type: string }, amount: { type: number } } }
    fields: { pin: { role: secret }, amount: { role: amount, currency: USD } }
  add_note:
    effect: write
    parameters: { type: object }
    run: { connector: notes, tool: note, reference: result.structuredContent.id }
  find_notes:
    effect: read
    parameters: { type: object }
    owner: { each: result.structuredContent.hits, is: item.customer }
    run: { connector: notes, tool: note }
connectors:
  notes: { type: mcp, url: "${notes.url}", secret: NOTES }`;
  gate = await startGate({ policy, env: { COUNTERSIGN_CONNECTOR_NOTES: TOKEN } });
});
afterEach(() => void vi.restoreAllMocks());
afterAll(() => Promise.all([gate.stop(), notes.close()]));

/** Watches the way to the worker processes, and gives the names of the tasks that have taken it. */
function watchWorkers() {
  const send = vi.spyOn(gate.ctx.workers as any, "send");
  return () => send.mock.calls.map(([name]) => name);
}
const loseWorkers = () =>
  vi.spyOn(gate.ctx.workers as any, "send").mockResolvedValue(refuse("unavailable", "The worker stopped."));

describe("a long run", () => {
  const body = "word ".repeat(250_000);
  async function runWithResults(agent: Gate["agent"], count: number) {
    const run = await must(agent.post("/runs", { user: SAM, prompt: "Read them all." }));
    for (let n = 0; n < count; n++) {
      const call = { tool: "get_ticket", args: { ticket_id: `${n}` }, execute: "now" };
      const { id } = await must(agent.post(`/runs/${run.id}/actions`, call));
      await must(agent.post(`/actions/${id}/receipt`, { outcome: "succeeded", result: { customer: "acme", n, body } }));
    }
    return run;
  }
  /** Makes a change after the first part of the actions has been read, and before the second is. */
  function afterFirstPart(change: () => Promise<unknown>) {
    const query = gate.ctx.pool.query.bind(gate.ctx.pool) as (...args: any[]) => any;
    let parts = 0;
    vi.spyOn(gate.ctx.pool, "query").mockImplementation((async (...args: any[]) => {
      if (args[0].text?.includes("a.id = ANY(") && ++parts === 2) await change();
      return query(...args);
    }) as never);
  }

  test("comes whole and in order, though it is read in parts", async () => {
    const run = await runWithResults(gate.agent, 2);
    const small = [];
    for (let n = 0; n < 205; n++) {
      await must(
        gate.agent.post(`/runs/${run.id}/materials`, { source: "ticket", sourceId: `${n}`, content: "Hello" }),
      );
      small.push(await gate.propose(run, "get_ticket", { ticket_id: `small ${n}` }));
    }
    const answer = await gate.agent.get(`/runs/${run.id}`);
    const { materials, actions, ...rest } = WireRunInFull.parse(answer.body);
    expect(rest).toEqual({ ...run, tainted: true });
    expect(materials.slice(3).map(({ sourceId }) => sourceId)).toEqual(small.map((_, n) => `${n}`));
    expect(actions.slice(0, 2).map(({ execution }) => execution?.result)).toEqual(
      [0, 1].map((n) => ({ customer: "acme", n, body })),
    );
    expect(answer.body.actions.slice(2)).toEqual(small);
  });

  test("with nothing in it has two empty lists", async () => {
    const run = await must(gate.agent.post("/runs", { user: SAM }));
    expect(await must(gate.agent.get(`/runs/${run.id}`))).toEqual({ ...run, materials: [], actions: [] });
  });

  test("withholds the results that are left once its user loses the customer", async () => {
    const run = await runWithResults(gate.agent, 2);
    afterFirstPart(() => gate.putPerson(SAM, { customers: [] }));
    const { actions } = await must(gate.agent.get(`/runs/${run.id}`)).finally(() =>
      gate.putPerson(SAM, { customers: ["acme"] }),
    );
    expect(actions.map(({ execution }: any) => [execution.result?.n, execution.withheld])).toEqual([
      [0, undefined],
      [undefined, true],
    ]);
  });

  test("that fails midway is cut off, and the log has the cause; a short one is answered with the fault", async () => {
    const [long, short] = [await runWithResults(gate.agent, 2), await runWithResults(gate.agent, 1)];
    const logged = vi.spyOn(gate.ctx.log, "error").mockImplementation(() => undefined);
    afterFirstPart(() => Promise.reject(new Error("A fault of ours.")));
    await expect(gate.agent.get(`/runs/${long.id}`)).rejects.toThrow("terminated");
    await until(() => logged.mock.calls.length);
    expect(logged.mock.calls).toMatchObject([[{ err: { message: "A fault of ours." } }, "A request failed"]]);

    vi.spyOn(gate.ctx.pool, "query").mockRejectedValue(new Error("Connection terminated") as never);
    expect(await gate.agent.get(`/runs/${short.id}`)).toMatchObject({ status: 503, body: { code: "unavailable" } });
  });

  test("whose reader hangs up is no fault of the gate's", async () => {
    const run = await runWithResults(gate.agent, 3);
    const [logged, ended] = [vi.spyOn(gate.ctx.log, "error"), vi.spyOn(gate.ctx.metrics.requests, "observe")];
    const reader = new AbortController();
    afterFirstPart(() => (reader.abort(), sleep(100)));
    const reading = fetch(`${gate.url}/api/v1/runs/${run.id}`, { headers: gate.agent.headers, signal: reader.signal });
    await expect(reading.then((answer) => answer.text())).rejects.toThrow("aborted");
    await until(() => ended.mock.calls.length);
    expect(logged).not.toHaveBeenCalled();
  });

  test("is cut off once its agent is revoked", async () => {
    const agent = await gate.addAgent({ name: "Reader" });
    const run = await runWithResults(agent, 2);
    afterFirstPart(() => must(gate.admin.delete(`/agents/${agent.id}`)));
    await expect(agent.get(`/runs/${run.id}`)).rejects.toThrow("terminated");
  });
});

describe("a large basis", () => {
  const rows = Array.from({ length: 20_000 }, (_, i) => [i, `Customer number ${i}`, i ? "paid" : `code ${PIN}`]);
  const basis = { title: "Payees", columns: ["id", "name", "note"], rows: rows.with(-1, [-1, "Ka\u200Bte", PIN]) };
  const propose = async () => gate.propose(await gate.taintedRun(), "pay", { pin: PIN, amount: 5 }, { basis });
  const read = async (path: string) => must((await gate.as(SAM)).get(path));

  test("is masked, counted and compared in a worker", async () => {
    const action = await propose();
    const sent = watchWorkers();
    const whole = await read(`/actions/${action.id}`);
    expect([whole.basis.rows.length, whole.basis.rows[9]]).toEqual([20_000, rows[9]]);
    await must(gate.approve(SAM, action));
    await gate.execute(action, { basis: { ...basis, rows: basis.rows.with(7, [7, "Another name", PIN]) } });

    const { view } = await read(`/actions/${action.id}/view`);
    expect(view.basis).toMatchObject({ rowCount: 20_000, hiddenCharacters: 1, change: { counts: { changed: 1 } } });
    expect(view.basis.rows).toHaveLength(5);
    expect(view.reviews[0].shown.warnings.join()).toContain("hidden character");
    expect(JSON.stringify([whole, view])).not.toContain(PIN);
    expect(sent().filter((name) => name !== "checkBody")).toEqual([
      "showWholeBasis",
      "showBasis",
      "showBasis",
      "showBasisChange",
    ]);
  });

  test("that cannot be compared with its later reading is still shown, and says so", async () => {
    const action = await propose();
    await must(gate.approve(SAM, action));
    await gate.execute(action, { basis: { ...basis, rows: basis.rows.slice(1) } });
    const run = gate.ctx.workers.run.bind(gate.ctx.workers) as (...args: any[]) => any;
    vi.spyOn(gate.ctx.workers, "run").mockImplementation((name, ...more) =>
      name === "showBasisChange" ? refuse("too_large", "Too much.") : run(name, ...more),
    );
    expect((await read(`/actions/${action.id}/view`)).view.basis).toMatchObject({
      rowCount: 20_000,
      change: "not_compared",
    });
  });

  test("that no worker can read is neither shown nor approved", async () => {
    const action = await propose();
    loseWorkers();
    const person = await gate.as(SAM);
    const answers = [await person.get(`/actions/${action.id}/view`), await gate.approve(SAM, action)];
    expect(answers.map(({ status }) => status)).toEqual([503, 503]);
    expect(await gate.read(action)).toMatchObject({ status: "pending", reviews: [] });
  });
});

describe("an MCP server's large reply", () => {
  const hit = (customer: string) => ({ customer, text: `${TOKEN} \ud83d ${customer} `.repeat(3000) });
  const call = async (tool: string, isError = false) => {
    const text = JSON.stringify({ id: "n1", hits: [hit("acme"), hit("globex")] });
    notes.script.call = () => ({ json: { result: { content: [{ type: "text", text }], isError } } });
    return gate.propose(await gate.startRun(), tool, {}, { execute: "now" });
  };

  test("is judged in a worker, and keeps neither the credential nor another customer's hit", async () => {
    const sent = watchWorkers();
    const [added, found] = [await call("add_note"), await call("find_notes")];
    expect(added).toMatchObject({ status: "succeeded", execution: { reference: "n1" } });
    expect(found.execution.result.structuredContent.hits.map(({ customer }: any) => customer)).toEqual(["acme"]);
    expect([JSON.stringify(added).includes(TOKEN), JSON.stringify(found).includes("globex")]).toEqual([false, false]);
    expect(sent().filter((name) => name === "readAnswer")).toHaveLength(2);
  });

  test.for([
    ["add_note", false, "succeeded"],
    ["add_note", true, "unknown"],
    ["find_notes", false, "failed"],
  ] as const)("that no worker can read is not kept: %s with isError %s has %s", async ([tool, isError, status]) => {
    loseWorkers();
    const action = await call(tool, isError);
    expect([action.status, action.execution.result]).toEqual([status, undefined]);
    expect(action.reason.message).toContain("could not read");
  });
});
