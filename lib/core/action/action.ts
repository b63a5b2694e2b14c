import { LRUCache } from "lru-cache";
import { digestOf, type Digest } from "../digest";
import type { Json, JsonObject } from "../json";
import type { Charge } from "../limit/charge";
import type { Effect } from "../policy/policy";
import type { Need } from "../review/needs";
import type { RunKind } from "../run/requester";
import type { Status } from "./status";

export interface Reason {
  code: string;
  message: string;
}

export interface Call {
  tool: string;
  args: JsonObject;
}

/** What let a call go ahead without its requester: a step or an allowance by its place, a grant by its id. */
export type CoveredBy = { kind: "step" | "allowance"; index: number } | { kind: "grant"; id: string };

/** The second version is only for an action that the first cannot describe. See docs/architecture.md. */
export type EnvelopeVersion =
  { type: "countersign.action.v1" } | { type: "countersign.action.v2"; kind: RunKind; coveredBy: CoveredBy | null };

export type Envelope = EnvelopeVersion & EnvelopeBody;

interface EnvelopeBody extends Call {
  id: string;
  run: string;
  agent: string;
  /** An email address, `guest:ID` or `agent:ID`. */
  user: string;
  customers: string[];
  terms: Digest;
  basis: Digest | null;
  needs: Need[];
  expiresAt: string;
}

export interface Basis {
  title: string;
  columns: string[];
  rows: Json[][];
}

/** What a proposal was judged on and how it is to be carried out. It holds no content, and never changes. */
export interface Grounds {
  tainted: boolean;
  /** The lengths of the run's lists at the proposal. */
  seen: { sources: number; purposes: number; reliedOn: number; materialCustomers: number };
  /** The run's scope at the proposal. */
  scope: string[];
  /** The index of the plan step that covered the call. */
  step: number | null;
  /** The id of the grant, or the index of the allowance, that did. */
  grant?: string;
  allowance?: number;
  trustedLinks: Digest[];
  /** The first conclusion, which `status` and `reasonCode` move on from. */
  decided: { status: Status; code: string };
  basis: { from: "backend" | "gate"; owners: string[]; rowCount: number; columnCount: number } | null;
  connector: string | null;
  onApproval: boolean;
  /** For an agent in observe mode, the conclusion that was not enforced. */
  wouldBe: { status: Status; reason: Reason; needs: Need[] } | null;
}

/** When a group's need goes up a level, or went up, in milliseconds. */
export interface Escalation {
  by: string;
  at: number;
  done: boolean;
}

/** Who filled one place when the action was claimed. People are named as `recordedName` did then. */
export interface Seat {
  by: string;
  guest?: true;
  review: string;
  person: string;
  /** The member whom they stood in for. */
  for?: string;
  /** The group that the need had gone up to, if that is what gave them the place. */
  through?: string;
}

export interface Action {
  id: string;
  runId: string;
  /** Its place in the run's timeline. */
  position: number;
  agentId: string;
  /** See `runKindOf`. */
  userId: string;
  tool: string;
  /** Null for a tool that the policy does not list. */
  effect: Effect | null;
  policyVersion: number;
  status: Status;
  reasonCode: string;
  reasonMessage: string;
  /** RFC 8785 text of the `Envelope`; null once erased. */
  envelope: string | null;
  hash: Digest;
  /** RFC 8785 text of the `Grounds`. */
  grounds: string;
  seal: string;
  callDigest: Digest;
  keyDigest: Digest | null;
  proposalAttempt: Digest | null;
  claimAttempt: Digest | null;
  note: string | null;
  hasSecret: boolean;
  customers: string[];
  /** Whose inboxes hold it; see `audienceOf`. */
  waitingOn: string[];
  /** Those among them whose click would add nothing. */
  notAsked: string[];
  reviewerIds: string[];
  /** The members for whom a stand-in has approved. */
  stoodInFor: string[];
  /** Whether its envelope has any need. */
  hasNeeds: boolean;
  /** The `reasonCode` of its proposal. */
  firstCode: string;
  /** The plan step or the grant that covered it, as its grounds have them. */
  stepIndex: number | null;
  grantId: string | null;
  /** RFC 8785 text of its `Charge`; null if its tool's limits keep no totals. */
  charge: string | null;
  /** RFC 8785 text of its `Escalation`s, and the earliest that is still to come. */
  escalations: string | null;
  escalatesAt: Date | null;
  /** While it is open: why its claim would be refused whoever approved it. */
  blockedCode: string | null;
  blockedMessage: string | null;
  /** RFC 8785 text of its `Seat`s. Null until the claim, with no need, and for an action that an earlier release claimed. */
  seats: string | null;
  commentCount: number;
  /** The action that this one edits or asks again. */
  originId: string | null;
  supersededById: string | null;
  createdAt: Date;
  expiresAt: Date;
  /** When it lapses unless something happens first: to `expired` if open, to `unknown` if executing. */
  dueAt: Date | null;
  /** When it stopped waiting for people. */
  decidedAt: Date | null;
  claimedAt: Date | null;
  finishedAt: Date | null;
  reference: string | null;
  /** The material that holds what the model may see of the result. */
  resultId: string | null;
  withheld: boolean;
  receiptDigest: Digest | null;
}

/** What a reviewer had on the screen, with secrets masked. */
export interface Shown {
  headline: string;
  warnings: string[];
  /** `screen` when our own page vouched for it. Otherwise it was worked out as the review arrived. */
  via: "screen" | "api" | "slack";
}

export interface Review {
  id: string;
  actionId: string;
  /** Its place in the run's timeline. */
  position: number;
  /** A person's id, or a guest's `userId`. */
  personId: string;
  /** The member whom the person stood in for. */
  forId: string | null;
  /** The needs, by `by`, whose turn it was and that it could fill. Empty if the action has no order and no escalation. */
  places: string[];
  decision: "approve" | "reject";
  hash: Digest;
  reason: string | null;
  /** RFC 8785 text of the `Shown`; null once erased. */
  shown: string | null;
  shownDigest: Digest;
  /** RFC 8785 text of the verified WebAuthn assertion. */
  assertion: string | null;
  at: Date;
  seal: string;
}

export function callDigestOf({ tool, args }: Call): Digest {
  return digestOf({ tool, args });
}

/** One decision asks for its action's envelope and grounds many times. They are frozen, since all who ask share them. */
const parsed = new LRUCache<string, object>({ max: 100, maxSize: 2 ** 21, sizeCalculation: (_, text) => text.length });

function freeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(freeze);
  return value;
}

function parseStored<T>(text: string | null): T | null {
  try {
    if (text === null) return null;
    let value = parsed.get(text);
    if (!value) parsed.set(text, (value = freeze(JSON.parse(text) as object)));
    return value as T;
  } catch {
    return null; // Only tampering leaves text that does not parse, and the seals report that.
  }
}

export function envelopeOf(action: Pick<Action, "envelope">): Envelope | null {
  return parseStored<Envelope>(action.envelope);
}

export function groundsOf(action: Pick<Action, "grounds">): Grounds {
  return parseStored<Grounds>(action.grounds) ?? ({} as Grounds);
}

export function coveredByOf({ step, grant, allowance }: Grounds): CoveredBy | null {
  if (typeof step === "number") return { kind: "step", index: step };
  if (grant !== undefined) return { kind: "grant", id: grant };
  return allowance === undefined ? null : { kind: "allowance", index: allowance };
}

export function escalationsOf(action: Pick<Action, "escalations">): Escalation[] {
  return parseStored<Escalation[]>(action.escalations) ?? [];
}

export function seatsOf(action: Pick<Action, "seats">): Seat[] | null {
  return parseStored<Seat[]>(action.seats);
}

export function storedCharge(action: Pick<Action, "charge">): Charge | null {
  return parseStored<Charge>(action.charge);
}
