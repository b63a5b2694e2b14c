// System errors, PostgreSQL's classes 08 (connection), 53 (resources) and 57P (shutdown), and Prisma's own.
const CODES =
  /^(E(CONN\w+|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)|(08|53)\w{3}|57P0\d|P10\d\d|P202[48]|P2037)$/;
const MESSAGES =
  /Connection terminated|timeout exceeded when trying to connect|Query read timeout|not queryable|after calling end on the pool|terminating connection|database system is|ConnectionClosed|DatabaseNotReachable|SocketTimeout/;

/** Whether an error means that the database is out of reach, and not that we have a fault. */
export function isUnavailable(error: unknown): boolean {
  if (typeof error !== "object" || error === null) return false;
  const { code, originalCode, message, cause, meta } = error as Record<string, unknown>;
  // Prisma gives every failure of a raw statement one code, and keeps the driver's error aside.
  const inner = cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError;
  return CODES.test(String(originalCode ?? code)) || MESSAGES.test(String(message)) || isUnavailable(inner);
}
