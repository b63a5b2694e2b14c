// The two servers that the gate is measured against, behind a bare HTTP server: `peer` and `floor`.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import pg from "pg";

const [kind, connectionString] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString, max: 20, idleTimeoutMillis: 60_000 });

async function peer() {
  const { Annotation, Command, interrupt, START, StateGraph } = await import("@langchain/langgraph");
  const { PostgresSaver } = await import("@langchain/langgraph-checkpoint-postgres");
  const checkpointer = new PostgresSaver(pool);
  await checkpointer.setup();
  const graph = new StateGraph(Annotation.Root({ args: Annotation<object>, approved: Annotation<boolean> }))
    .addNode("gate", ({ args }) => ({ approved: interrupt(args) === "approve" }))
    .addEdge(START, "gate")
    .compile({ checkpointer });
  return ({ thread, args, resume }: any) =>
    graph.invoke(resume ? new Command({ resume }) : { args }, {
      configurable: { thread_id: thread },
      durability: "exit",
    });
}

async function floor() {
  await pool.query("CREATE TABLE writes (id bigserial PRIMARY KEY, body text)");
  const insert = { name: "insert", text: "INSERT INTO writes (body) VALUES ($1) RETURNING id" };
  return async (body: unknown) => (await pool.query({ ...insert, values: [JSON.stringify(body)] })).rows[0];
}

const handle = await (kind === "peer" ? peer() : floor());
const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  response.end(JSON.stringify(await handle(await json(request))));
});
server.listen(0, "127.0.0.1", () => process.send!((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
