import type { AuditEvent } from "@/lib/audit/event";
import { canonical } from "@/lib/core/json";
import type { Prisma } from "./generated/client";
import { rowsParameter } from "./nul-safe";
import { query, queryOne, sql } from "./query";
import type { NewRow } from "./write";

/** Prisma's client, or the client of one of its transactions. */
export type Tx = Prisma.TransactionClient;

export function eventRow(event: AuditEvent, at: Date): NewRow<"Event"> {
  const body = canonical({ ...event, at: at.toISOString() });
  return {
    index: null,
    leaf: null,
    type: event.type,
    at,
    runId: event.run ?? null,
    actionId: event.action ?? null,
    body,
  };
}

/** The database's clock, which is the one that every node goes by. */
export async function loadNow(tx: Tx): Promise<Date> {
  const row = await queryOne<{ now: Date }>(tx, sql`SELECT clock_timestamp() AS now`);
  return row.now;
}

/** Call it inside the transaction that makes the change. */
export async function appendEvents(tx: Tx, ...events: AuditEvent[]): Promise<void> {
  const at = await loadNow(tx);
  const rows = rowsParameter(events.map((event) => eventRow(event, at)));
  // An import has thousands of events, and for Prisma's `createMany` those would be most of its time and memory.
  await query(
    tx,
    sql`INSERT INTO "Event" (type, at, "runId", "actionId", body)
      SELECT type, at, "runId", "actionId", body
      FROM json_populate_recordset(NULL::"Event", convert_from(${rows}::bytea, 'utf8')::json)`,
  );
}
