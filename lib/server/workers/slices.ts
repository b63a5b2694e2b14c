import { setImmediate as letOthersRun } from "node:timers/promises";

const SLICE_MS = 10;

/** Maps a list on this thread, and lets other requests in whenever that has taken a while. For what no worker can be given. */
export async function mapInSlices<T, U>(items: Iterable<T>, work: (item: T) => U | Promise<U>): Promise<U[]> {
  const results: U[] = [];
  let sliceStart = performance.now();
  for (const item of items) {
    results.push(await work(item));
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await letOthersRun();
    sliceStart = performance.now();
  }
  return results;
}
