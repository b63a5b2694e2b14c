import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CAPABILITIES_KEY, SESSIONLESS_VERSION, VERSION_KEY } from "@/lib/contract/mcp";
import { MAX_BODY_BYTES } from "@/lib/contract/strict-json";
import { must, until } from "@/tests/support/client";
import { startScriptedMcpServer } from "@/tests/support/mcp-server";
import { sql } from "@/tests/support/postgres";
import type { Product } from "@/tests/support/product";
import { CYCLE_TOOLS, staffEmail } from "../lib/gate-cycle";
import { QUICK } from "../lib/load";
import { UNITS } from "../lib/texts";

/** Sets the scene, and gives the request that is measured, which answers with its status. */
type Input = (gate: Product) => Promise<() => Promise<number | string>>;

/** A business system on loopback, for the connector. */
const answers = new Map<string | undefined, Buffer>();
const system = createServer(({ url }, answer) =>
  answer.setHeader("content-type", "application/json").end(answers.get(url)),
);
await once(system.listen(0, "127.0.0.1"), "listening");
const notes = await startScriptedMcpServer();

export const POLICY = `version: 1
connectors:
  crm: { type: http, url: "http://127.0.0.1:${(system.address() as AddressInfo).port}" }
  notes: { type: mcp, url: "${notes.url}" }
tools:${CYCLE_TOOLS}
  search:
    effect: read
    parameters: { type: object }
    owner: result.customer
    run: { connector: crm, method: GET, path: /search }
  note:
    effect: read
    parameters: { type: object }
    run: { connector: notes }
  change_many:
    effect: write
    parameters: { type: object }
  mail_list:
    effect: write
    parameters: { type: object }
    basis: { connector: crm, path: /list }
  send_list:
    effect: write
    parameters: { type: object, properties: { note: { type: string } } }
    review: [{ if: size(basis.rows) > 100000, by: requester }]
`;

const SCALE = QUICK ? 0.1 : 1;
const USER = staffEmail(0);
const LINK = "https://docs.example.org/guide/7";
const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count * SCALE }, (_, i) => make(i));
const fill = (unit: string, size = (MAX_BODY_BYTES - 200) * SCALE) => unit.repeat(size / unit.length);
const manyKeys = () => `{${times(MAX_BODY_BYTES / 10, (i) => `"${i.toString(36)}":1`).join()}}`;

/** The answer is read and not parsed. */
function post(url: string, headers: Record<string, string>, body: unknown, method = "POST") {
  const bytes = body === undefined ? body : Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  return async () => {
    const response = await fetch(url, {
      method,
      body: bytes,
      headers: { ...headers, "content-type": "application/json" },
    });
    await response.arrayBuffer();
    return response.status;
  };
}
const asAgent = (gate: Product, path: string, body: unknown) =>
  post(`${gate.url}/api/v1${path}`, gate.agent.headers, body);
const asPerson = async (gate: Product, path: string, body?: unknown) =>
  post(`${gate.url}${path}`, { cookie: await gate.cookie(USER), origin: gate.url }, body, body ? "POST" : "GET");
const startRun = (gate: Product) => gate.startRun({ user: USER });

/** About 5 MB. */
const result = () => ({
  customer: "acme",
  hits: times(25_000, (i) => ({
    id: i,
    url: `https://docs.example.org/guide/${i}`,
    text: "The export of this ticket is slow, and the customer has asked twice for news. We will look at it again on Monday morning, and write to them.",
  })),
});
const basis = () => ({
  title: "Customers",
  columns: ["id", "name", "email", "city", "balance"],
  rows: times(50_000, (i) => [i, `Customer ${i}`, `customer${i}@example.com`, "Lisbon", i / 4]),
});

async function receipt(gate: Product, run: { id: string }, content: string) {
  const { id } = await gate.propose(run, "get_ticket", { ticket_id: `${Math.random()}` }, { execute: "now" });
  return asAgent(gate, `/actions/${id}/receipt`, `{"outcome":"succeeded","result":${content}}`);
}

async function runWithResults(gate: Product, count: number) {
  const run = await startRun(gate);
  const content = JSON.stringify(result());
  for (let n = 0; n < count; n++) await (await receipt(gate, run, content))();
  return run;
}

const manyArgs = () => ({ changes: times(20_000, (i) => ({ id: i, email: `customer${i}@example.com` })) });
const taintedRun = (gate: Product) => gate.startRun({ user: USER, prompt: "Please.", source: "ticket" });
const withBasis = async (gate: Product) => gate.propose(await taintedRun(gate), "send_list", {}, { basis: basis() });
const withArgs = async (gate: Product) => gate.propose(await taintedRun(gate), "change_many", manyArgs());
const approval = (gate: Product, { id, hash }: { id: string; hash: string }) =>
  asPerson(gate, `/api/console/actions/${id}/reviews`, { decision: "approve", hash });

const material =
  (content: () => string): Input =>
  async (gate) =>
    asAgent(gate, `/runs/${(await startRun(gate)).id}/materials`, `{"source":"ticket","content":${content()}}`);

const reply =
  (unit: string): Input =>
  async (gate) =>
    asAgent(gate, `/runs/${(await startRun(gate)).id}/output`, { text: fill(unit, 1e6 * SCALE) });

const tool = (i: number) => `
  tool_${i}:
    effect: write
    title: Change {id}
    parameters:
      type: object
      properties: { id: { type: string }, amount: { type: number, maximum: ${i + 1} }, note: { type: string } }
      required: [id, amount]
    fields: { note: { role: free } }
    deny: [{ if: args.amount < 0, because: An amount is not negative. }]
    review: [{ if: args.amount > ${i}, by: requester }]`;

const manyPeople = () => {
  const rows = times(20_000, (i) => `person${i}@example.com,Person ${i},staff,team${i % 50},acme`);
  return ["email,name,roles,groups,customers", ...rows].join("\n");
};

/** Until the directory has been read again, and the events are in the log. */
async function settle(gate: Product) {
  await gate.agent.get("/runs/none");
  const unsealed = () => sql(gate.env.DATABASE_URL!, `SELECT FROM "Event" WHERE index IS NULL LIMIT 1`);
  await until(async () => !(await unsealed()).length, 120_000);
}

export const INPUTS: Record<string, Input> = {
  "A 5 MB tool result": async (gate) => receipt(gate, await startRun(gate), JSON.stringify(result())),
  "A reply with one link, after that result": async (gate) =>
    asAgent(gate, `/runs/${(await runWithResults(gate, 1)).id}/output`, { text: `See ${LINK}.` }),
  "Three replies at once over 100 MB": async (gate) => {
    const run = await runWithResults(gate, 1);
    const copy = `INSERT INTO "Material" SELECT (json_populate_record(m, json_build_object('id', id || n, 'position', position + n))).*
      FROM "Material" m, generate_series(1, 19) n WHERE "runId" = $1 AND format = 'json'`;
    await sql(gate.env.DATABASE_URL!, copy, [run.id]);
    // Each result holds this address as a part of others, so all are read.
    const send = asAgent(gate, `/runs/${run.id}/output`, {
      text: `See ${LINK} and https://docs.example.org/guide/777/.`,
    });
    return async () => (await Promise.all([send(), send(), send()])).join(", ");
  },
  "The review screen, after that result": async (gate) => {
    const { id } = await gate.propose(await runWithResults(gate, 1), "escalate_ticket", {
      ticket_id: "7",
      reason: LINK,
    });
    return asPerson(gate, `/actions/${id}`);
  },
  "A run of twenty such results, read whole": async (gate) =>
    post(`${gate.url}/api/v1/runs/${(await runWithResults(gate, 20)).id}`, gate.agent.headers, undefined, "GET"),
  "That run's screen": async (gate) => asPerson(gate, `/runs/${(await runWithResults(gate, 20)).id}`),
  "A 50,000-row basis, proposed and claimed": async (gate) => {
    const call = { tool: "send_list", args: {}, basis: basis(), execute: "now" };
    return asAgent(gate, `/runs/${(await startRun(gate)).id}/actions`, call);
  },
  "The review screen of that basis": async (gate) => asPerson(gate, `/actions/${(await withBasis(gate)).id}`),
  "All rows of that basis": async (gate) => asPerson(gate, `/api/console/actions/${(await withBasis(gate)).id}`),
  "Approving that basis": async (gate) => approval(gate, await withBasis(gate)),
  "The screen of that basis, once it has changed": async (gate) => {
    const action = await withBasis(gate);
    await (
      await approval(gate, action)
    )();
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
  "A 5 MB result through a connector": async (gate) => {
    answers.set("/search", Buffer.from(JSON.stringify(result())));
    return asAgent(gate, `/runs/${(await startRun(gate)).id}/actions`, { tool: "search", args: {}, execute: "now" });
  },
  "A 50,000-row basis through a connector": async (gate) => {
    const { columns, rows } = basis();
    const records = rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
    answers.set("/list", Buffer.from(JSON.stringify(records)));
    return asAgent(gate, `/runs/${(await startRun(gate)).id}/actions`, { tool: "mail_list", args: {}, execute: "now" });
  },
  "15 MB of args": async (gate) =>
    asAgent(
      gate,
      `/runs/${(await startRun(gate)).id}/actions`,
      `{"tool":"get_ticket","args":{"a":[${fill("{},", 15e6)}1]}}`,
    ),
  "16 MiB of short keys, from a person": (gate) => asPerson(gate, "/api/console/mcp-keys", manyKeys()),
  "16 MiB of empty objects, over MCP": async (gate) => {
    const { key } = await must((await gate.as(USER)).post("/mcp-keys", { name: "Editor" }));
    const message = `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":[${fill("{},")}1]}}`;
    return post(`${gate.url}/api/mcp`, { authorization: `Bearer ${key}` }, message);
  },
  "16 MiB of material: one string": material(() => `"${fill("The export is slow. ")}"`),
  "16 MiB of material: single digits": material(() => `[${fill("1,")}1]`),
  "16 MiB of material: empty objects": material(() => `[${fill("{},")}{}]`),
  "16 MiB of material: short keys": material(manyKeys),
  "16 MiB of material: white space": material(() => `${fill(" ")}1`),
  "A body past the limit": material(() => `"${fill("a", MAX_BODY_BYTES)}"`),
  "1 MB of open links, as trusted material": async (gate) =>
    asAgent(gate, `/runs/${(await startRun(gate)).id}/materials`, {
      source: "user",
      content: fill("[a](", 1e6 * SCALE),
    }),
  ...Object.fromEntries(Object.entries(UNITS).map(([name, unit]) => [`A 1 MB reply: ${name}`, reply(unit)])),
  "Saving a policy of 500 tools": async (gate) => {
    const save = post(
      `${gate.url}/api/admin/policy`,
      gate.admin.headers,
      { source: POLICY + times(500, tool).join("") },
      "PUT",
    );
    // The next request finds the new policy in force.
    return () => save().finally(() => gate.agent.get("/runs/none"));
  },
  "Importing 20,000 people": async (gate) => {
    const send = post(`${gate.url}/api/admin/people/import`, gate.admin.headers, { csv: manyPeople(), apply: true });
    return () => send().finally(() => settle(gate));
  },
  "An absence and a sign-out among them": async (gate) => {
    await must(gate.admin.post("/people/import", { csv: manyPeople(), apply: true }));
    const person = await gate.as(USER);
    await settle(gate);
    return async () => {
      const away = await person.put("/account/away", { until: new Date(Date.now() + 2 * 86_400_000).toISOString() });
      await sql(gate.env.DATABASE_URL!, `DELETE FROM "Session"`);
      await settle(gate);
      return `${away.status}, ${(await person.get("/inbox")).status}`;
    };
  },
};
