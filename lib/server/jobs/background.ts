import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { isUnavailable } from "../db/unavailable";

/** Work that no request waits for. A graceful stop lets it finish. */
export class Background {
  private readonly stopping = new AbortController();
  private readonly running = new Set<Promise<unknown>>();
  /** Aborted when the server begins to stop. */
  readonly signal = this.stopping.signal;

  constructor(private readonly log: Logger) {
    setMaxListeners(0, this.signal);
  }

  /** Keeps a graceful stop waiting for a promise. Its failure is still the caller's to handle. */
  hold<T>(work: Promise<T>): Promise<T> {
    const release = (): boolean => this.running.delete(settled);
    const settled: Promise<unknown> = work.then(release, release);
    this.running.add(settled);
    return work;
  }

  /** Starts work that nobody awaits, and logs its failure. */
  spawn(name: string, work: () => Promise<unknown>): Promise<void> {
    return this.hold(work()).then(
      () => undefined,
      (err: unknown) => {
        // While the node stops, a database that is away is either the cause, which is logged, or beside the point.
        const level = isUnavailable(err) ? (this.signal.aborted ? "debug" : "warn") : "error";
        this.log[level]({ err, task: name }, "Background work failed");
      },
    );
  }

  /** Repeats a task, never twice at once, with a rest between rounds. Returns a function that cuts the rest short. */
  every(name: string, restMs: number, task: () => Promise<unknown>): () => void {
    let timer: NodeJS.Timeout | undefined;
    let woken = false;
    const rest = (ms: number): void => {
      if (!this.signal.aborted) timer = setTimeout(round, ms);
    };
    const round = (): void => {
      [timer, woken] = [undefined, false];
      void this.spawn(name, task).then(() => rest(woken ? 0 : restMs));
    };
    this.signal.addEventListener("abort", () => clearTimeout(timer));
    rest(Math.min(restMs, 1000));
    return () => {
      if (timer && !woken) {
        clearTimeout(timer);
        rest(0);
      }
      woken = true;
    };
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    while (this.running.size) await Promise.all(this.running);
  }
}
