import { sql } from "./query";

/**
 * An action's status, for a lookup within one run. A prepared statement keeps its plan while tables grow, and must not
 * settle on an index that spans all runs. Only the run's own index has this collation, so no other can serve.
 */
export const RUN_STATUS = sql`status COLLATE "C"`;
