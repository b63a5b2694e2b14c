import asyncHooks, { AsyncLocalStorage } from "node:async_hooks";

/** A render whose reader has hung up may go on for a moment after its handler has returned. */
const LINGER_MS = 1000;

/**
 * Next and React find the current request through `AsyncLocalStorage`. Before Node 24, its first use hooks every promise
 * of the process until it is disabled, which slows each JSON route. So the pages' storages are disabled while
 * no page is being served, and their next `run` enables them again.
 *
 * Call it before Next is imported. Storages made earlier, such as a preloaded tracer's, are left alone. Each render must
 * go through the function that it returns.
 */
export function restHooksBetweenPages(): (render: () => Promise<void>) => Promise<void> {
  const storages: AsyncLocalStorage<unknown>[] = [];
  class Listed<T> extends AsyncLocalStorage<T> {
    constructor() {
      super();
      storages.push(this);
    }
  }
  // From Node 22 on it is a getter, which cannot be assigned.
  Object.defineProperty(asyncHooks, "AsyncLocalStorage", { value: Listed });
  let rendering = 0;
  const rest = setTimeout(() => {
    if (rendering === 0) for (const storage of storages) storage.disable();
  }, LINGER_MS).unref();

  return async (render) => {
    rendering++;
    try {
      await render();
    } finally {
      rendering--;
      rest.refresh();
    }
  };
}
