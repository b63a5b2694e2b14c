import type { Json } from "@/lib/core/json";

/**
 * The pure functions that may be run in a worker. They take and give plain data. `small` is the size of input, in
 * characters, up to which the worst case takes some tens of milliseconds, so that it is done on the spot.
 */
export const TASKS = {
  checkBody: { small: 64_000, load: async () => (await import("../http/check-body")).checkBody },
  describeContent: { small: 32_000, load: async () => (await import("../runs/describe-content")).describeContent },
  readResult: { small: 32_000, load: async () => (await import("../actions/read-result")).readResult },
  readAnswer: { small: 64_000, load: async () => (await import("../connectors/read-reply")).readAnswer },
  readPage: { small: 64_000, load: async () => (await import("../connectors/read-reply")).readPage },
  joinPages: { small: 64_000, load: async () => (await import("../connectors/read-reply")).joinPages },
  shapeMcpBasis: { small: 64_000, load: async () => (await import("../connectors/shape-mcp-basis")).shapeMcpBasis },
  guardReply: { small: 4_000, load: async () => (await import("@/lib/core/reply/guard-reply")).guardReply },
  repeatsAny: { small: 20_000, load: async () => (await import("@/lib/core/reply/guard-reply")).repeatsAny },
  findStated: { small: 16_000, load: async () => (await import("../provenance/find-stated")).findStated },
  searchMaterial: { small: 100_000, load: async () => (await import("../provenance/search-material")).searchMaterial },
  readPassage: { small: 100_000, load: async () => (await import("../provenance/passage")).readPassage },
  showBasis: { small: 600_000, load: async () => (await import("@/lib/view/show-basis")).showBasis },
  showBasisChange: { small: 600_000, load: async () => (await import("@/lib/view/show-basis")).showBasisChange },
  showWholeBasis: { small: 600_000, load: async () => (await import("@/lib/view/show-basis")).showWholeBasis },
  planFile: { small: 30_000, load: async () => (await import("../people/import/plan-file")).planFile },
  readPolicy: { small: 16_000, load: async () => (await import("@/lib/contract/parse-policy")).readPolicy },
};

export type TaskName = keyof typeof TASKS;
export type Task<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]["load"]>>;

/** A function cannot be sent to a worker. A small input would hide that, so it must not compile. */
export type Sendable<T> = T extends Json | Uint8Array | undefined
  ? T
  : T extends (...args: never[]) => unknown
    ? never
    : { [Key in keyof T]: Sendable<T[Key]> };

const loaded = new Map<TaskName, (...args: unknown[]) => unknown>();

/** Runs a task in this process. Its code is loaded on first use, so a worker holds only what it has been asked for. */
export async function runTask(name: TaskName, args: unknown[]): Promise<unknown> {
  const task = loaded.get(name) ?? ((await TASKS[name].load()) as (...args: unknown[]) => unknown);
  loaded.set(name, task);
  return task(...args);
}
