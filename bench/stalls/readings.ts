import { CAPABILITIES_KEY, SESSIONLESS_VERSION, VERSION_KEY } from "@/lib/contract/mcp";
import { must } from "@/tests/support/client";
import { startScriptedMcpServer } from "@/tests/support/mcp-server";
import type { Product } from "@/tests/support/product";
import { answers, asAgent, asPerson, basis, POLICY, post, result, runWithResults } from "./scene";
import { startRun, times, USER, type Input } from "./scene";

const notes = await startScriptedMcpServer();

export const READINGS_POLICY = `${POLICY.replace("connectors:", `$&\n  notes: { type: mcp, url: "${notes.url}" }`)}
  note:
    effect: read
    parameters: { type: object }
    run: { connector: notes }
  change_many:
    effect: write
    parameters:
      type: object
      properties: { changes: { type: array, items: { properties: { id: { type: integer }, email: { type: string } } } } }
`;

const manyArgs = () => ({ changes: times(20_000, (i) => ({ id: i, email: `customer${i}@example.com` })) });
const taintedRun = (gate: Product) => gate.startRun({ user: USER, prompt: "Please.", source: "ticket" });
const withBasis = async (gate: Product) => gate.propose(await taintedRun(gate), "send_list", {}, { basis: basis() });
const withArgs = async (gate: Product) => gate.propose(await taintedRun(gate), "change_many", manyArgs());
const approval = (gate: Product, { id, hash }: { id: string; hash: string }) =>
  asPerson(gate, `/api/console/actions/${id}/reviews`, { decision: "approve", hash });

/** What a caller has the gate read: its own large records, and an MCP server's reply. */
export const READINGS: Record<string, Input> = {
  "A run of twenty 5 MB results, read whole": async (gate) =>
    post(`${gate.url}/api/v1/runs/${(await runWithResults(gate, 20)).id}`, gate.agent.headers, undefined, "GET"),
  "That run's screen": async (gate) => asPerson(gate, `/runs/${(await runWithResults(gate, 20)).id}`),
  "The review screen of a 50,000-row basis": async (gate) => asPerson(gate, `/actions/${(await withBasis(gate)).id}`),
  "All rows of that basis": async (gate) => asPerson(gate, `/api/console/actions/${(await withBasis(gate)).id}`),
  "Approving that basis": async (gate) => approval(gate, await withBasis(gate)),
  "The screen of that basis, once it has changed": async (gate) => {
    const action = await withBasis(gate);
    const approve = await approval(gate, action);
    await approve();
    const changed = { ...basis(), rows: basis().rows.map((row) => [...row.slice(0, -1), -1]) };
    await asAgent(gate, `/actions/${action.id}/execute`, { tool: "send_list", args: {}, basis: changed })();
    return asPerson(gate, `/actions/${action.id}`);
  },
  "1 MB of args, proposed": async (gate) =>
    asAgent(gate, `/runs/${(await taintedRun(gate)).id}/actions`, { tool: "change_many", args: manyArgs() }),
  "The review screen of those args": async (gate) => asPerson(gate, `/actions/${(await withArgs(gate)).id}`),
  "The inbox screen with ten of those args": async (gate) => {
    for (let n = 0; n < 10; n++) await withArgs(gate);
    return asPerson(gate, "/inbox");
  },
  "Approving those args": async (gate) => approval(gate, await withArgs(gate)),
  "A 5 MB result from an MCP server": async (gate) => {
    const json = { result: { content: [{ type: "text", text: JSON.stringify(result()) }] } };
    notes.script.call = () => ({ json });
    return asAgent(gate, `/runs/${(await startRun(gate)).id}/actions`, { tool: "note", args: {}, execute: "now" });
  },
  "A 5 MB result for an MCP client": async (gate) => {
    answers.set("/search", Buffer.from(JSON.stringify(result())));
    const { key } = await must((await gate.as(USER)).post("/mcp-keys", { name: "Reader" }));
    const headers = { "mcp-protocol-version": SESSIONLESS_VERSION, "mcp-method": "tools/call", "mcp-name": "search" };
    const params = { name: "search", _meta: { [VERSION_KEY]: SESSIONLESS_VERSION, [CAPABILITIES_KEY]: {} } };
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
    return post(`${gate.url}/api/mcp`, { ...headers, authorization: `Bearer ${key}` }, message);
  },
};
