import asyncHooks from "node:async_hooks";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { restHooksBetweenPages } from "@/lib/server/http/async-context";

const Original = asyncHooks.AsyncLocalStorage;
/** As Node 22 and later have it, whichever runs the tests. */
const reset = () => Object.defineProperty(asyncHooks, "AsyncLocalStorage", { get: () => Original });
beforeEach(() => {
  vi.useFakeTimers();
  reset();
});
afterEach(() => {
  vi.useRealTimers();
  reset();
});

function start() {
  const tracer = new asyncHooks.AsyncLocalStorage<string>();
  const withHooks = restHooksBetweenPages();
  const storage = new asyncHooks.AsyncLocalStorage<string>();
  const seen: (string | undefined)[] = [];
  const render = (reader: string, wait: unknown = null) =>
    withHooks(() => storage.run(reader, async () => void (await wait, seen.push(storage.getStore()))));
  return { tracer: vi.spyOn(tracer, "disable"), disable: vi.spyOn(storage, "disable"), seen, render };
}

test("the pages' storages rest after the last page, even a failed one, and work again for the next", async () => {
  const { tracer, disable, seen, render } = start();
  vi.runAllTimers();
  disable.mockClear();
  await render("first");
  await expect(render("failed", Promise.reject(new Error("no")))).rejects.toThrow("no");
  expect(disable).not.toHaveBeenCalled();
  vi.runAllTimers();
  expect(disable).toHaveBeenCalledOnce();
  await Promise.all([render("second"), render("third")]);
  expect(seen).toEqual(["first", "second", "third"]);
  expect(tracer).not.toHaveBeenCalled();
});

test("a slow page keeps its own context while others come and go", async () => {
  const { disable, seen, render } = start();
  let finish = () => {};
  const slow = render("slow", new Promise<void>((resolve) => (finish = resolve)));
  await render("quick");
  vi.runAllTimers();
  expect(disable).not.toHaveBeenCalled();
  finish();
  await slow;
  expect(seen).toEqual(["quick", "slow"]);
});
