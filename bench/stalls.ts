// How long one caller's largest and worst inputs hold up everyone else, and what they cost the node in memory.
// Words after the command pick inputs by name: npm run bench:stalls -- policy basis
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { startCluster } from "@/tests/support/postgres";
import { startBenchGate, viewInbox } from "./lib/gate-cycle";
import { memoryOf, printMachine, printTable, threadMs } from "./lib/load";
import { INPUTS } from "./stalls/inputs";
import { READINGS, READINGS_POLICY } from "./stalls/readings";
import { POLICY, type Input } from "./stalls/scene";

const TARGET = { ms: 150, mb: 512 };

/** What the node and its workers hold together, with each shared page counted once. */
function totalMb(pid: number) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  const kb = [pid, ...children].map((each) => {
    try {
      return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${each}/smaps_rollup`, "utf8"))![1]);
    } catch {
      return 0; // A worker that has just ended.
    }
  });
  return kb.reduce((a, b) => a + b) / 1024;
}

// On a thread of its own, so that making and reading the large bodies does not count as the node's delay.
const PROBE = `
  const { parentPort, workerData: { url, pid } } = require("node:worker_threads");
  const { readFileSync } = require("node:fs");
  const threadMs = ${threadMs}, totalMb = ${totalMb};
  let worst = {};
  const note = (name, value) => (worst[name] = Math.max(worst[name] ?? 0, Math.round(value)));
  parentPort.on("message", () => (parentPort.postMessage(worst), (worst = {})));
  (async () => {
    for (let n = 0; ; n++) {
      const [start, cpu] = [performance.now(), threadMs(pid)];
      await new Promise((done) => require("node:http").get(url, (answer) => answer.resume().on("end", done)).on("error", done));
      note("wait", performance.now() - start);
      note("cpu", threadMs(pid) - cpu);
      if (n % 10 === 0) note("total", totalMb(pid));
      await new Promise((done) => setTimeout(done, 10));
    }
  })();`;

const words = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const pages = !process.argv.includes("--no-pages");
const isChosen = (name: string) =>
  (pages || !name.includes("screen")) && (!words.length || words.some((word) => name.includes(word)));

/** Plays a series on a node of its own. Memory that one input has taken is mostly still held during the next. */
async function play(clusterUrl: string, policy: string, series: Record<string, Input>) {
  const chosen = Object.entries(series).filter(([name]) => isChosen(name));
  if (chosen.length === 0) return;
  const gate = await startBenchGate(clusterUrl, { policy, pages });
  const pid = gate.node().child.pid!;
  const probe = new Worker(PROBE, { eval: true, execArgv: [], workerData: { url: `${gate.url}/api/health`, pid } });
  const takeWorst = () => new Promise<any>((resolve) => probe.once("message", resolve).postMessage(null));
  try {
    if (pages) await viewInbox(gate);
    const rows = [];
    let met = true;
    for (const [name, prepare] of chosen) {
      const send = await prepare(gate);
      await sleep(100);
      await takeWorst();
      const start = performance.now();
      const status = await send();
      const seconds = ((performance.now() - start) / 1000).toFixed(1);
      await sleep(200);
      const { wait, cpu, total } = await takeWorst();
      const { peak } = memoryOf(pid);
      met &&= wait < TARGET.ms && peak < TARGET.mb;
      rows.push([name, status, seconds, wait, cpu, peak, total]);
    }
    const head = ["Input", "Status", "Seconds", "Longest wait, ms", "Most CPU in one wait, ms"];
    printTable([...head, "The node's peak so far, MB", "With its workers, MB"], rows);
    console.log(`The target of ${TARGET.ms} ms and ${TARGET.mb} MB is ${met ? "met" : "not met"} for these.\n`);
  } finally {
    await probe.terminate();
    await gate.stop();
  }
}

const cluster = await startCluster();
try {
  printMachine();
  await play(cluster.url, POLICY, INPUTS);
  await play(cluster.url, READINGS_POLICY, READINGS);
} finally {
  cluster.stop();
}
process.exit();
