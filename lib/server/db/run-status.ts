import type { Status } from "@/lib/core/action/status";
import { raw, sql, type Sql } from "./query";

/**
 * An action's status, for a lookup within one run. A prepared statement keeps its plan while tables grow, and must not
 * settle on an index that spans all runs. Only the run's own index has this collation, so no other can serve.
 */
export const RUN_STATUS = sql`status COLLATE "C"`;

/** Statuses for an `IN (…)`. They stand in the text, so that a prepared statement is planned for them. */
export function statusList(statuses: readonly Status[]): Sql {
  return raw(statuses.map((status) => `'${status}'`).join());
}
