import { ERASED, type LoggedEvent } from "@/lib/audit/ledger";
import type { Review } from "@/lib/core/action/action";
import { isOver, type Status } from "@/lib/core/action/status";
import { isUnaltered, type Sealer } from "@/lib/core/action/seal";
import { digestOf } from "@/lib/core/digest";
import type { Comment } from "@/lib/core/review/comment";
import { ERASED_TEXT } from "./erase-content";
import type { StoredAction } from "./stored-action";

/** An edit, or asking again, reads the clock once for its events and again, one query later, for the new action. */
const LONGEST_LAG_MS = 60_000;

/** Erasure may have taken a text, so only one that is there is held to its digest. Version 0.1 logged few digests. */
function isLogged(text: string | null | undefined, digest: unknown): boolean {
  return typeof text !== "string" || digest === undefined || digestOf(text) === digest;
}

function wordsHold({ action }: StoredAction, ending: LoggedEvent | undefined): boolean {
  const { envelope, reasonCode, reasonMessage, reference } = action;
  if (!ending) return reference === null;
  if (envelope === null) return reference === null && reasonMessage === ERASED_TEXT;
  if (ending.words === undefined) return reference === null || ending.type === "execution.finished";
  const personsWords = action.status === "rejected" || ending.by === "finding";
  return (
    ending.reference === (reference === null ? undefined : digestOf(reference)) &&
    (ending.words === digestOf([reasonCode, reasonMessage]) || (personsWords && reasonMessage === ERASED_TEXT))
  );
}

/** The first part of an action's rows that is not what its events say. */
function findDifference(stored: StoredAction): string | undefined {
  const { action, reviews, comments, finding } = stored;
  const events = stored.events.map(({ event }) => event);
  const ofType = (type: string): LoggedEvent[] => events.filter((event) => event.type === type);
  const [proposal] = ofType("action.proposed");
  if (!proposal) return "proposal";
  const finish = ofType("execution.finished").at(-1);
  const reached = finish ?? events.find(({ status }) => status === action.status);
  const loggedAsOver = events.some(({ status }) => !!status && isOver(status as Status));
  const reviewed = ofType("action.reviewed");
  const reviewHolds = ({ id, reason }: Review): boolean =>
    reviewed.some((event) => event.review === id && isLogged(reason, event.reason));
  const commented = ofType("action.commented");
  const commentHolds = ({ id, text, at }: Comment): boolean =>
    commented.some((event) => event.comment === id && isLogged(text, event.digest) && isAt(at, event));
  const isAt = (time: Date | null | undefined, event: LoggedEvent | undefined): boolean =>
    time?.getTime() === (event && Date.parse(event.at));
  const lagMs = action.createdAt.getTime() - Date.parse(proposal.at);
  const holds = {
    "time of proposal": lagMs >= 0 && lagMs <= (proposal.origin ? LONGEST_LAG_MS : 0),
    call: proposal.hash === action.hash && proposal.hasSecret === action.hasSecret,
    decision: proposal.code === action.firstCode && (proposal.status === "pending") === action.hasNeeds,
    origin: (proposal.origin ?? null) === action.originId,
    content: (action.envelope === null) === ofType(ERASED).length > 0,
    review: reviewed.length === reviews.length && reviews.every(reviewHolds),
    comment: commented.length === comments.length && comments.every(commentHolds),
    execution: isAt(action.claimedAt, ofType("execution.started")[0]),
    status: reached?.status === action.status && isOver(action.status) === loggedAsOver,
    "end time": action.finishedAt === null || events.some((event) => isAt(action.finishedAt, event)),
    "reason or reference": wordsHold(stored, isOver(action.status) ? reached : undefined),
    finding: finish?.by === "finding" ? !!finding && isLogged(finding.note, finish.note) : !finding,
  };
  return Object.entries(holds).find(([, held]) => !held)?.[0];
}

/** Holds an action's rows against their seals and against the log. Gives what is wrong as a sentence, or null. */
export function checkRecord(sealer: Sealer, stored: StoredAction): string | null {
  const { action, reviews, events } = stored;
  const flawed = events.find(({ flaw }) => flaw !== null);
  if (flawed) return `${flawed.index === null ? "An event" : `Event ${flawed.index}`} ${flawed.flaw}.`;
  if (!isUnaltered(sealer, action, reviews)) return `${action.id}, or one of its reviews, was altered in the database.`;
  const part = findDifference(stored);
  return part ? `The database and the log differ on the ${part} of ${action.id}: one of them was altered.` : null;
}
