import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Product } from "@/tests/support/product";
import { CYCLE_TOOLS, staffEmail } from "../lib/gate-cycle";
import { QUICK } from "../lib/load";

/** Sets the scene, and gives the request that is measured, which answers with its status. */
export type Input = (gate: Product) => Promise<() => Promise<number | string>>;

/** A business system on loopback, for the connector. */
export const answers = new Map<string | undefined, Buffer>();
const system = createServer(({ url }, answer) =>
  answer.setHeader("content-type", "application/json").end(answers.get(url)),
);
await once(system.listen(0, "127.0.0.1"), "listening");

export const POLICY = `version: 1
connectors:
  crm: { type: http, url: "http://127.0.0.1:${(system.address() as AddressInfo).port}" }
tools:${CYCLE_TOOLS}
  search:
    effect: read
    parameters: { type: object }
    owner: result.customer
    run: { connector: crm, method: GET, path: /search }
  mail_list:
    effect: write
    parameters: { type: object }
    basis: { connector: crm, path: /list }
  send_list:
    effect: write
    parameters: { type: object, properties: { note: { type: string } } }
    review: [{ if: size(basis.rows) > 100000, by: requester }]
`;

export const SCALE = QUICK ? 0.1 : 1;
export const USER = staffEmail(0);
export const times = <T>(count: number, make: (i: number) => T) =>
  Array.from({ length: count * SCALE }, (_, i) => make(i));

/** The answer is read and not parsed. */
export function post(url: string, headers: Record<string, string>, body: unknown, method = "POST") {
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
export const asAgent = (gate: Product, path: string, body: unknown) =>
  post(`${gate.url}/api/v1${path}`, gate.agent.headers, body);
export const asPerson = async (gate: Product, path: string, body?: unknown) =>
  post(`${gate.url}${path}`, { cookie: await gate.cookie(USER), origin: gate.url }, body, body ? "POST" : "GET");
export const startRun = (gate: Product) => gate.startRun({ user: USER });

/** About 5 MB. */
export const result = () => ({
  customer: "acme",
  hits: times(25_000, (i) => ({
    id: i,
    url: `https://docs.example.org/guide/${i}`,
    text: "The export of this ticket is slow, and the customer has asked twice for news. We will look at it again on Monday morning, and write to them.",
  })),
});
export const basis = () => ({
  title: "Customers",
  columns: ["id", "name", "email", "city", "balance"],
  rows: times(50_000, (i) => [i, `Customer ${i}`, `customer${i}@example.com`, "Lisbon", i / 4]),
});

export async function receipt(gate: Product, run: { id: string }, content: string) {
  const { id } = await gate.propose(run, "get_ticket", { ticket_id: `${Math.random()}` }, { execute: "now" });
  return asAgent(gate, `/actions/${id}/receipt`, `{"outcome":"succeeded","result":${content}}`);
}

export async function runWithResults(gate: Product, count: number) {
  const run = await startRun(gate);
  const content = JSON.stringify(result());
  for (let n = 0; n < count; n++) await (await receipt(gate, run, content))();
  return run;
}
