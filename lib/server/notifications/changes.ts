import type { LoggedEvent } from "@/lib/audit/ledger";
import { STATUSES, type Status } from "@/lib/core/action/status";

export const COMMENTED = "action.commented";
/** These can give an action new readers with no event of its own. */
export const PERSON_CHANGES = ["away.changed", "person.changed"];

/** The events that notices and webhooks follow. */
export const FOLLOWED = [
  ...["action.proposed", "action.reviewed", "action.expired", "action.cancelled", "action.superseded"],
  ...["action.escalated", "action.reconsidered", COMMENTED, ...PERSON_CHANGES],
  ...["execution.refused", "execution.started", "execution.finished"],
];

/** Something that happened to an action, and the status that it left. */
export interface Change {
  event: LoggedEvent;
  actionId: string;
  status: Status;
}

export function changesIn(events: LoggedEvent[]): Change[] {
  return events.flatMap((event) => {
    const status = STATUSES.find((each) => each === event.status);
    const unchanged = event.type === "execution.refused" && status !== "voided";
    return status && typeof event.action === "string" && !unchanged ? [{ event, actionId: event.action, status }] : [];
  });
}
