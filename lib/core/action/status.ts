// The pages load this in the browser, so it imports nothing.

export const OPEN_STATUSES = ["allowed", "pending", "approved"] as const;
export const OUTCOMES = ["succeeded", "failed", "unknown"] as const;
export const STATUSES = [
  "denied",
  ...OPEN_STATUSES,
  "executing",
  ...OUTCOMES,
  "rejected",
  "expired",
  "cancelled",
  "superseded",
  "voided",
] as const;
export type Status = (typeof STATUSES)[number];
export type Outcome = (typeof OUTCOMES)[number];

export function isOpen(status: Status): boolean {
  return (OPEN_STATUSES as readonly Status[]).includes(status);
}

/** Neither open nor running. A late receipt or a finding can still settle an unknown outcome. */
export function isOver(status: Status): boolean {
  return !isOpen(status) && status !== "executing";
}
