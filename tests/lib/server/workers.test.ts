import pino from "pino";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { mapInSlices } from "@/lib/server/workers/slices";
import { Workers } from "@/lib/server/workers/workers";

const parts = { root: process.cwd(), log: pino({ level: "silent" }) };
const facts = { allowHosts: [], stated: [], confidential: [] };
const job = { actor: "agent", size: Infinity };

let workers: Workers;
afterEach(() => workers?.stop());

test("a worker gives what the function gives, and what it throws is thrown", async () => {
  workers = new Workers(parts);
  const guarded = await workers.run("guardReply", ["See https://evil.example/a", facts], job);
  expect(guarded).toMatchObject({ value: { text: "See (link removed)" } });
  await expect(workers.run("guardReply", [null as never, facts], job)).rejects.toThrow("null");
});

test("work past the time limit is refused, and gives no answer of its own", async () => {
  workers = new Workers(parts, 1);
  const refusal = await workers.run("guardReply", ["> # a\nb\n".repeat(100_000), facts], job);
  expect(refusal).toMatchObject({ ok: false, code: "too_large", detail: expect.stringContaining("too long") });
});

test("work that fills a worker's memory is refused, and the next gets a new worker", async () => {
  workers = new Workers(parts);
  const [refusal, next] = await Promise.all([
    workers.run("guardReply", ["\n".repeat(16_000_000), facts], job),
    workers.run("guardReply", ["Hello", facts], job),
  ]);
  expect(refusal).toMatchObject({ ok: false, code: "too_large", detail: expect.stringContaining("memory") });
  expect(next).toMatchObject({ value: { text: "Hello" } });
});

test("work in slices lets others in after each slow item, and not after a quick one", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const seen: unknown[] = [];
  const doubled = await mapInSlices([1, 2, 50, 60], (ms) => {
    seen.push(ms);
    now += ms;
    setImmediate(() => seen.at(-1) === "others" || seen.push("others"));
    return ms * 2;
  });
  expect(doubled).toEqual([2, 4, 100, 120]);
  expect(seen).toEqual([1, 2, 50, "others", 60, "others"]);
});
