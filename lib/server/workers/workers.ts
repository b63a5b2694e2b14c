import { join } from "node:path";
import type { Logger } from "pino";
import workerpool, { type Pool } from "workerpool";
import { ok, refuse, type Refusal, type Result } from "@/lib/core/result";
import { Semaphores } from "../db/semaphores";
import { runTask, TASKS, type Sendable, type Task, type TaskName } from "./tasks";

const AT_ONCE = 2;
const HEAP_MB = 384;
const TIME_LIMIT_MS = 30_000;
const IDLE_MS = 30_000;

const TOO_SLOW = refuse("too_large", "This input takes the gate too long to read. Send less at a time.");
const TOO_BIG = refuse("too_large", "This input takes the gate too much memory to read. Send less at a time.");
const LOST = refuse("unavailable", "The worker that was reading this input stopped. Try again shortly.");

export interface Job {
  /** Each actor has one worker at a time, which leaves the other to everyone else. */
  actor: string;
  /** The size of the input, in characters. */
  size: number;
}

function refusalFor(error: unknown): Refusal | null {
  if (error instanceof workerpool.Promise.TimeoutError) return TOO_SLOW;
  if (!(error instanceof workerpool.TerminateError)) return null;
  // V8 aborts a process whose heap is full.
  return /`(?:SIGABRT|SIGTRAP|134)`/.test(error.message) ? TOO_BIG : LOST;
}

/**
 * Does the work on large inputs away from the thread that answers everyone. The workers are processes: a thread that
 * overruns its heap in one allocation takes the whole node with it. They start on first use and end when idle.
 */
export class Workers {
  private pool: Pool | undefined;
  private running = 0;
  private idle: NodeJS.Timeout | undefined;
  private readonly queues = new Semaphores();

  constructor(
    private readonly parts: { root: string; log: Logger },
    private readonly timeLimitMs = TIME_LIMIT_MS,
  ) {}

  /** Refuses with `too_large` when a worker runs out of time or memory. What the task throws is thrown. */
  async run<Name extends TaskName>(
    name: Name,
    args: Parameters<Task<Name>> & Sendable<Parameters<Task<Name>>>,
    { actor, size }: Job,
  ): Promise<Result<ReturnType<Task<Name>>>> {
    const result =
      size <= TASKS[name].small
        ? ok(await runTask(name, args))
        : await this.queues.run(`actor:${actor}`, 1, () =>
            this.queues.run("all", AT_ONCE, () => this.send(name, args)),
          );
    return result as Result<ReturnType<Task<Name>>>;
  }

  async stop(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    clearTimeout(this.idle);
    // The pool would wait for ever for a worker that something else has already ended.
    await pool?.terminate(true, 2000).catch(() => undefined);
  }

  private async send(name: TaskName, args: unknown[]): Promise<Result<unknown>> {
    clearTimeout(this.idle);
    this.running++;
    try {
      return ok(await (this.pool ??= this.createPool()).exec("runTask", [name, args]).timeout(this.timeLimitMs));
    } catch (error) {
      const refusal = refusalFor(error);
      if (!refusal) throw error;
      this.parts.log.warn({ task: name }, refusal.detail);
      return refusal;
    } finally {
      if (--this.running === 0) this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
  }

  private createPool(): Pool {
    const { root } = this.parts;
    const fromSource = import.meta.url.endsWith(".ts");
    const memory = [`--max-old-space-size=${HEAP_MB}`, "--max-semi-space-size=4"];
    return workerpool.pool(join(root, fromSource ? "lib/server/workers/worker.ts" : "dist/worker.js"), {
      workerType: "process",
      // A worker that has run out of time takes a moment to go, and its successor need not wait for it.
      maxWorkers: 2 * AT_ONCE,
      workerTerminateTimeout: 200,
      forkOpts: {
        cwd: root,
        // A worker reads hostile text, and needs no secret.
        env: { NODE_ENV: "production" },
        execArgv: fromSource ? [...memory, "--import=tsx"] : memory,
        serialization: "advanced",
      },
    });
  }
}
