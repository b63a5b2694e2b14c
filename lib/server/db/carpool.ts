import pg from "pg";
import { encode, runBatch, type Encoded, type Statement } from "./batch";
import { isUnavailable } from "./unavailable";

interface Rider {
  statement: Encoded;
  order: string;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * While one rider waits for a lock, all the others wait too, holding their own locks and with their guards already
 * tested. So a batch gives up early, and well before PostgreSQL would look for a deadlock and end somebody else.
 */
const IMPATIENCE = encode({ text: "SELECT to_json(set_config('lock_timeout', '250ms', true))", values: [] });

const byOrder = (a: Rider, b: Rider): number => Number(a.order > b.order) - Number(a.order < b.order);

/**
 * Sends the statements of one turn of the event loop together. Under load they share a round trip, a wake-up of the
 * database and a flush of its log; alone, a statement waits for nothing.
 */
export class Carpool {
  private readonly waiting: Rider[] = [];

  constructor(private readonly pool: pg.Pool) {}

  /** A statement that locks a row names it in `order`. They run sorted, so that two batches lock in the same order. */
  send<T>(statement: Statement, order = ""): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const first = this.waiting.push({ statement: encode(statement), order, resolve, reject }) === 1;
      if (first) setImmediate(() => void this.run(this.waiting.splice(0).sort(byOrder)));
    });
  }

  private async run(riders: Rider[]): Promise<void> {
    const shared = riders.length > 1;
    const lead = shared && riders.some(({ order }) => order) ? [IMPATIENCE] : [];
    try {
      const values = await runBatch(this.pool, [...lead, ...riders.map(({ statement }) => statement)]);
      riders.forEach((rider, i) => rider.resolve(values[lead.length + i]));
    } catch (error) {
      // The database has refused one of them and undone them all. Each goes again alone, so only that one fails or waits.
      const undone = shared && error instanceof pg.DatabaseError && !isUnavailable(error);
      for (const rider of riders) {
        if (undone) void this.run([rider]);
        else rider.reject(error);
      }
    }
  }
}
