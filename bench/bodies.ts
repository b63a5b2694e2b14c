// What the largest request bodies cost a node: each is recorded as material, on a node that has just started.
import { MAX_BODY_BYTES } from "@/lib/contract/strict-json";
import { startCluster } from "@/tests/support/postgres";
import { createCaller, startBenchGate } from "./lib/gate-cycle";
import { memoryOf, printMachine, printTable, QUICK } from "./lib/load";

const SIZE = (QUICK ? MAX_BODY_BYTES / 16 : MAX_BODY_BYTES) - 100;
const fill = (unit: string, size = SIZE) => unit.repeat(size / unit.length);
const CONTENTS = {
  "One string of prose": `"${fill("The export is slow. ")}"`,
  "A list of single digits": `[${fill("1,")}1]`,
  "A list of empty objects": `[${fill("{},")}{}]`,
  "One object of short keys": `{${Array.from({ length: SIZE / 10 }, (_, i) => `"${i.toString(36)}":1`).join()}}`,
  "White space": `${fill(" ")}1`,
  "Past the limit": `"${fill("a", MAX_BODY_BYTES)}"`,
};

const cluster = await startCluster();
const gate = await startBenchGate(cluster.url);
try {
  const { startRun } = await createCaller(gate, 0);
  const rows = [];
  for (const [name, content] of Object.entries(CONTENTS)) {
    await gate.kill();
    await gate.restart();
    const { id } = await startRun();
    const start = performance.now();
    const { status } = await gate.agent.post(`/runs/${id}/materials`, `{"source":"ticket","content":${content}}`);
    rows.push([name, status, ((performance.now() - start) / 1000).toFixed(1), memoryOf(gate.node().child.pid!).peak]);
  }
  printMachine();
  printTable(["Content", "Status", "Seconds", "The node's peak, MB"], rows);
} finally {
  await gate.stop();
  cluster.stop();
}
process.exit();
