import { MAX_BODY_BYTES } from "@/lib/contract/strict-json";
import { must, until } from "@/tests/support/client";
import { sql } from "@/tests/support/postgres";
import type { Product } from "@/tests/support/product";
import { UNITS } from "../lib/texts";
import { answers, asAgent, asPerson, basis, POLICY, post, receipt, result, runWithResults } from "./scene";
import { SCALE, startRun, times, USER, type Input } from "./scene";

const LINK = "https://docs.example.org/guide/7";
const fill = (unit: string, size = (MAX_BODY_BYTES - 200) * SCALE) => unit.repeat(size / unit.length);
const manyKeys = () => `{${times(MAX_BODY_BYTES / 10, (i) => `"${i.toString(36)}":1`).join()}}`;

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

/** What a caller sends. */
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
  "A 50,000-row basis, proposed and claimed": async (gate) => {
    const call = { tool: "send_list", args: {}, basis: basis(), execute: "now" };
    return asAgent(gate, `/runs/${(await startRun(gate)).id}/actions`, call);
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
