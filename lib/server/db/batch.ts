import type { Connection, Pool, Submittable } from "pg";
import { parseJsonColumn, toParameter } from "./nul-safe";
import { QUERY_TIMEOUT_MS } from "./query";
import type { Sql } from "./sql";
import { nameOf } from "./statement-name";

/** A statement that gives exactly one row, of one JSON column. */
export interface Encoded {
  text: string;
  parameters: (string | Buffer | null)[];
}

/** It may throw, so it comes before a batch: the pool would release a half-written connection twice, ending the process. */
export function encode(statement: Sql): Encoded {
  const { text, values } = statement.toStatement();
  return { text, parameters: values.map(toParameter) };
}

/** How often each connection has run each of its prepared statements. */
const prepared = new WeakMap<Connection, Map<string, number>>();

/**
 * PostgreSQL keeps one plan for a statement only while that looks no dearer than the plans of its earlier runs. Once a
 * table has grown it may never look so again, and every run is planned. So a statement is prepared afresh now and then.
 */
const RUNS_PER_PREPARE = 1000;

/**
 * Statements in one round trip and one transaction: the protocol lets many go before a single Sync. The pool drops a
 * connection on which a query failed, so `prepared` never lists a statement that was skipped.
 *
 * The client's time limit keeps a batch until V8's next full collection, so its statements and rows are taken out of it.
 */
class Batch implements Submittable {
  readonly query_timeout = QUERY_TIMEOUT_MS;
  /** Set by the client, which also calls the `handle` methods. */
  declare callback: (error: Error | null, result?: { rows: string[] }) => void;
  private readonly rows: string[] = [];

  constructor(
    private readonly pool: Pool,
    private readonly statements: Encoded[],
  ) {}

  submit(connection: Connection): void {
    const known = prepared.get(connection) ?? new Map<string, number>();
    prepared.set(connection, known);
    connection.stream.cork();
    for (const { text, parameters } of this.statements.splice(0)) {
      const name = nameOf(this.pool, text);
      const runs = known.get(name) ?? 0;
      known.set(name, runs + 1);
      if (!name || runs % RUNS_PER_PREPARE === 0) {
        if (name && runs) connection.close({ type: "S", name }, true);
        connection.parse({ name, text, types: [] }, true);
      }
      connection.bind({ statement: name, values: parameters }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleDataRow({ fields }: { fields: [string] }): void {
    this.rows.push(fields[0]);
  }
  handleCommandComplete(): void {}
  handleError(error: Error): void {
    this.callback(error);
  }
  /** Only now has the transaction committed. */
  handleReadyForQuery(): void {
    this.callback(null, { rows: this.rows });
  }
}

/** Runs the statements in order, all or none, and gives the value of each. */
export async function runBatch(pool: Pool, statements: readonly Encoded[]): Promise<unknown[]> {
  // The pool's types say that a submittable comes back; with no callback of its own, a promise of its result does.
  const { rows } = await (pool.query(new Batch(pool, [...statements])) as unknown as Promise<{ rows: string[] }>);
  if (rows.length !== statements.length) throw new Error("A batched statement did not give exactly one row.");
  return rows.splice(0).map(parseJsonColumn);
}
