import type { Basis, Envelope, Reason, Shown } from "@/lib/core/action/action";
import type { Status } from "@/lib/core/action/status";
import type { JsonObject } from "@/lib/core/json";
import type { Effect, Limit } from "@/lib/core/policy/policy";
import type { RunKind } from "@/lib/core/run/requester";
import type { LinkView } from "./context-links";
import type { ArgumentChange } from "./diff-arguments";
import type { ShownChange } from "./diff-basis";
import type { DraftField } from "./draft-fields";
import type { FieldNote } from "./field-notes";
import type { GrantView } from "./grant-terms";
import type { HeadlinePart } from "./headline-parts";
import type { Place } from "./places";
import type { Powers } from "./powers";
import type { CardProvenance, Provenance } from "./provenance";
import type { Warning } from "./warnings";

export interface Who {
  name: string;
  email: string;
}

/** `whole` marks a review through the API for which every warning was sought. Older ones looked for Outside alone. */
export type ShownView = Shown & { whole?: true };

export interface ReviewView {
  id: string;
  by: Who;
  /** The member whom they stood in for. */
  for: Who | null;
  decision: "approve" | "reject";
  at: string;
  reason: string | null;
  passkey: boolean;
  /** An approval that its giver took back, or the rejection that did so. */
  withdrawn: boolean;
  shown: ShownView | null;
}

/** What a list and the review screen both show of an action, to one person. Plain JSON, with secrets masked. */
export interface Summary {
  id: string;
  runId: string;
  hash: string;
  /** Changes whenever anything else here may have; a screen sends it back to ask whether it is stale. */
  stamp: string;
  status: Status;
  reason: Reason;
  /** While it is open: why its claim would be refused, whoever approved it. */
  obstacle: Reason | null;
  /** It asks again for a place whose approver has lost it. */
  reopened: boolean;
  /** Nothing of a record that is not intact is shown as fact. */
  record: "intact" | "tampered" | "erased";
  tool: string;
  effect: Effect | null;
  headline: HeadlinePart[];
  args: JsonObject;
  /** The names of the arguments, in the order to show them. */
  order: string[];
  notes: FieldNote[];
  agent: string;
  kind: RunKind;
  requester: Who;
  /** Whether the viewer is the requester. */
  own: boolean;
  customers: string[];
  createdAt: string;
  /** When an open action lapses, or a running one becomes unknown. */
  dueAt: string | null;
  /** When it came to have its status. A finding says nothing of when, so there it is the claim. */
  since: string;
  reviews: ReviewView[];
  /** The viewer's own last decision. */
  mine: ReviewView["decision"] | null;
  commentCount: number;
  places: Place[];
  can: Powers;
}

/** A summary with what a decision needs. */
export interface CardView extends Summary {
  warnings: Warning[];
  provenance: CardProvenance;
  /** Goes back with a review, and proves which headline and warnings were on the screen. */
  shown: string;
  /** The card shows every bound value and has no warning, so it carries the buttons. */
  oneClick: boolean;
  /** The arguments that a one-click card lists under its headline. */
  unsaid: string[];
  /** The title of a basis that keeps no column, which the gate read only to learn whose it is. */
  lookedUp: string | null;
  basisSize: { rows: number; columns: number } | null;
}

export interface BasisView extends Basis {
  /** `rows` holds only the first few of these. */
  rowCount: number;
  hiddenCharacters: number;
  from: "backend" | "gate";
  change: ShownChange | null;
}

export interface Relative {
  id: string;
  /** The person who made the later action from the earlier one. */
  by: string;
  /** How the later action's arguments differ from the earlier one's; null when the viewer cannot see both. */
  changes: ArgumentChange[] | null;
}

/** An equal call that was made after the one that a person asks again. */
export interface Twin {
  id: string;
  status: Status;
  at: string;
}

export interface CommentView {
  by: string;
  fromAgent: boolean;
  mine: boolean;
  /** Null once erased. */
  text: string | null;
  at: string;
}

/** What let a write go ahead with no confirmation. */
export type Unasked =
  | { kind: "clean_run" }
  | { kind: "step"; index: number }
  | { kind: "grant"; by: string; actionId: string }
  | { kind: "allowance"; rule: string; limits: (Omit<Limit, "sum"> & { sum: string | null })[] };

export interface ActionView extends CardView {
  provenance: Provenance;
  envelope: Envelope | null;
  hasSecret: boolean;
  basis: BasisView | null;
  /** The agent's own words. */
  note: string | null;
  policyVersion: number;
  /** The viewer may open the audit pages. */
  audits: boolean;
  /** The tool's JSON Schema, for a viewer who may edit. */
  parameters: JsonObject | null;
  /** All the tool's fields, also those that the call leaves out, for a viewer who may edit. */
  draftFields: DraftField[];
  connector: string | null;
  onApproval: boolean;
  paused: boolean;
  /** The outage that the last try to run it met. */
  heldUp: "basis_unavailable" | "connector_unavailable" | null;
  /** What the gate would have done, had the agent not been in observe mode. */
  wouldBe: { status: Status; reason: Reason } | null;
  claimedAt: string | null;
  reference: string | null;
  finding: { by: Who; mine: boolean; at: string; note: string | null } | null;
  /** The action that this one edits or asks again. */
  origin: (Relative & { askedAgain: boolean; basisChange: ShownChange | null }) | null;
  successor: Relative | null;
  twin: Twin | null;
  unasked: Unasked | null;
  /** The grants that its confirmation made. */
  grants: GrantView[];
  comments: CommentView[];
  links: LinkView[];
  /** The addresses of those who are asked and have no way to sign in. */
  lockedOut: string[];
  /** The database's clock, which countdowns follow. */
  now: string;
}

/** All that a guest is shown of their own action. */
export interface GuestCardView extends Pick<
  CardView,
  "id" | "hash" | "status" | "headline" | "args" | "notes" | "unsaid" | "mine" | "dueAt"
> {
  blocked: boolean;
  button: HeadlinePart[] | null;
  now: string;
}

export interface InboxView {
  /** The ids on this page, in order. */
  ids: string[];
  /** The cards that the browser does not hold yet, or holds with an older stamp. */
  cards: CardView[];
  /** The cards that the browser holds and this person may no longer see. */
  gone: string[];
  waiting: Count;
  next: string | null;
  now: string;
}

/** Counts are exact. `more` is always false, and stays for programs that read it. */
export interface Count {
  count: number;
  more: boolean;
}

/** What every console page shows around itself. */
export interface ConsoleStatus {
  waiting: Count;
  attention: Count;
  paused: { all: boolean; tools: string[]; agents: string[] };
  /** The names of the agents in observe mode. */
  observed: string[];
  /** Some tool of the policy offers grants. */
  grants: boolean;
}
