import pg from "pg";
import { encode, runBatch, type Encoded } from "./batch";
import { sql, type Sql } from "./sql";
import { isUnavailable } from "./unavailable";

interface Queued {
  statement: Encoded;
  order: string;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * While one statement waits for a lock, all the others wait too, holding their own locks and with their guards already
 * tested. So a batch gives up early, and well before PostgreSQL would look for a deadlock and end somebody else.
 */
const SHORT_LOCK_WAIT = encode(sql`SELECT to_json(set_config('lock_timeout', '250ms', true))`);

const byOrder = (a: Queued, b: Queued): number => Number(a.order > b.order) - Number(a.order < b.order);

/** A larger batch would save little more, and leave the node idle while the database works through it. */
const FULL = 10;

/**
 * Gathers statements until it has a full batch, or a turn of the event loop brings no more. Under load they share a round
 * trip, a wake-up of the database and a flush of its log; alone, a statement waits for nothing.
 *
 * An `eager` batcher gathers only until the code that is running has finished. That suits statements that come in groups
 * anyway, as commits do after a batch of loads: the database works on them while the node reads the next requests.
 */
export class Batcher {
  private waiting: Queued[] = [];

  constructor(
    private readonly pool: pg.Pool,
    private readonly options: { eager?: boolean } = {},
  ) {}

  /** A statement that locks a row names it in `order`. They run sorted, so that two batches lock in the same order. */
  send<T>(statement: Sql, order = ""): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const count = this.waiting.push({ statement: encode(statement), order, resolve, reject });
      if (count === FULL) this.sendWaiting();
      else if (count === 1) this.sendLater(this.waiting, 1);
    });
  }

  private sendLater(batch: Queued[], count: number): void {
    const { eager } = this.options;
    (eager ? process.nextTick : setImmediate)(() => {
      if (batch !== this.waiting) return;
      if (batch.length > count && !eager) this.sendLater(batch, batch.length);
      else this.sendWaiting();
    });
  }

  private sendWaiting(): void {
    const batch = this.waiting;
    this.waiting = [];
    void this.run(batch.sort(byOrder));
  }

  private async run(queued: Queued[]): Promise<void> {
    const shared = queued.length > 1;
    const lead = shared && queued.some(({ order }) => order) ? [SHORT_LOCK_WAIT] : [];
    try {
      const values = await runBatch(this.pool, [...lead, ...queued.map(({ statement }) => statement)]);
      queued.forEach((one, i) => one.resolve(values[lead.length + i]));
    } catch (error) {
      // The database has refused one of them and undone them all. Each goes again alone, so only that one fails or waits.
      const undone = shared && error instanceof pg.DatabaseError && !isUnavailable(error);
      for (const one of queued) {
        if (undone) void this.run([one]);
        else one.reject(error);
      }
    }
  }
}
