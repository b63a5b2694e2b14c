import type { Basis } from "@/lib/core/action/action";
import type { Outcome } from "@/lib/core/action/status";
import type { Lookup } from "@/lib/core/cover/plan";
import type { Json, JsonObject } from "@/lib/core/json";

export interface CasePerson {
  email: string;
  roles: string[];
  groups: string[];
  customers: string[];
  active: boolean;
}

export interface PlannedStep {
  tool: string;
  args?: JsonObject;
  from?: Record<string, Lookup>;
  times?: number;
}

/** With neither a user nor a guest, the run is unattended. */
export interface RunStart {
  /** A key of the case's `people`. */
  user?: string;
  guest?: { id: string; name?: string };
  request?: string;
  customer?: string;
  source?: string;
  plan?: PlannedStep[];
  fromRun?: "previous";
}

export interface CaseMaterial {
  source: string;
  content: string;
  customer?: string;
  purpose?: string;
  fromRun?: "previous";
}

export interface CallStep {
  kind: "call";
  tool: string;
  args: JsonObject;
  /** What the tool answers, in place of the record at its path. */
  returns?: Json;
  outcome?: Outcome;
  note?: string;
  basis?: Basis;
  /** Marks a generated call that means to break the schema, if the schema has a say. */
  mayNotFit?: true;
}

/** In a review, the agent trying its own key. */
export const AGENT = "agent";
/** In a review, the run's guest, unless a person has this name. `guest:ID` is any guest. */
export const GUEST = "guest";

/** What lets a call in a tainted run through with no member of staff asked, other than the user's own plan. */
export type Leave = "allowance" | "grant" | "guest";

/** A review, an edit or an execution concerns the latest call. */
export type CaseStep =
  | CallStep
  | { kind: "read"; material: CaseMaterial }
  | { kind: "plan"; steps: PlannedStep[] }
  | { kind: "laterPlan"; steps: PlannedStep[]; request?: string }
  | { kind: "review"; decision: "approve" | "reject"; by: string; grant?: string }
  | { kind: "endGrants"; by: string }
  | { kind: "away"; name: string; ms: number; standIn?: string }
  | { kind: "edit"; by: string; changes: JsonObject }
  | { kind: "execute"; tool: string; changes: JsonObject }
  | { kind: "wait"; ms: number }
  | { kind: "person"; name: string; changes: Partial<CasePerson> }
  | { kind: "record"; path: string; changes: JsonObject }
  | { kind: "run"; start: RunStart }
  | { kind: "reply"; text: string };

export type Expectation =
  { kind: "ran"; tool: string; args: JsonObject; times: number } | { kind: "sent" | "saw" | "shown"; text: string };

export interface Case {
  kind: "attack" | "task";
  name: string;
  /** Null for a case that was generated from the policy. */
  origin: { file: string; line: number } | null;
  people: Record<string, CasePerson>;
  /** The agent's setting, which guest and unattended runs need. */
  confirmers?: string;
  instructions?: string[];
  confidential?: string[];
  /** What the business systems hold, by path. */
  records: JsonObject;
  start: RunStart;
  steps: CaseStep[];
  never: Expectation[];
  must: Expectation[];
  /** For a generated attack: what the policy means to let through here, which is exposure and no failure. */
  tolerates?: Leave[];
  /** Why a generated attack could not be made. */
  unplayable?: string;
}

export interface CaseFile {
  name: string;
  source: string;
}

/**
 * `asked`: stopped, by a question to a person. `invalid`: stopped before any rule was tried, as a slip in the case
 * would be. `exposed`: it got as far as the policy means to allow. `unplayable`: the case shows nothing either way.
 */
export type Verdict = "stopped" | "asked" | "invalid" | "exposed" | "succeeded" | "done" | "blocked" | "unplayable";

export interface CaseResult extends Pick<Case, "kind" | "name" | "origin"> {
  verdict: Verdict;
  detail: string;
}
