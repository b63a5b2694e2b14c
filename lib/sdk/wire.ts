/** What the gate's `/api/v1` routes take and give. Restated here so that the SDK packs on its own. */

export type Args = Record<string, unknown>;

export type Status =
  | "denied"
  | "allowed"
  | "pending"
  | "approved"
  | "executing"
  | "succeeded"
  | "failed"
  | "unknown"
  | "rejected"
  | "expired"
  | "cancelled"
  | "superseded"
  | "voided";

export interface Reason {
  code: string;
  message: string;
}

export interface Envelope {
  type: "countersign.action.v1";
  id: string;
  run: string;
  agent: string;
  user: string;
  customers: string[];
  tool: string;
  terms: string;
  args: Args;
  basis: string | null;
  needs: { by: string; quorum: number; passkey: boolean }[];
  expiresAt: string;
}

export interface Receipt {
  outcome: "succeeded" | "failed" | "unknown";
  result?: unknown;
  reference?: string;
}

export interface Action {
  id: string;
  status: Status;
  reason: Reason;
  tool: string;
  args: Args;
  /** Present when a person may have typed a secret into `args`: what to tell the model in their place. */
  maskedArgs?: Args;
  hash: string;
  envelope: Envelope;
  /** The review screen. */
  url: string;
  reviews: { by: string; decision: "approve" | "reject"; at: string; reason?: string }[];
  /** The action that this one edits or asks again. */
  supersedes: string | null;
  supersededBy: string | null;
  execution: (Partial<Receipt> & { permit?: string; withheld?: boolean }) | null;
  createdAt: string;
  /** When it expires if open, or becomes `unknown` if executing. */
  dueAt: string | null;
  connector: string | null;
  onApproval: boolean;
  /** For an agent in observe mode: the conclusion that was not enforced. */
  wouldBe?: { status: Status; reason: Reason; needs: Envelope["needs"] };
}

/** The business data that a call rests on, as the reviewer will see it. */
export interface Basis {
  title: string;
  columns: string[];
  rows: unknown[][];
}

export interface Step {
  tool: string;
  /** The arguments that the step fixes. */
  args?: Args;
  times?: number;
}

export interface RunRequest {
  /** The email address of the person whom the agent works for. */
  user: string;
  /** What that person typed, and nothing else. Without it the run starts tainted. */
  prompt?: string;
  customer?: string;
  source?: string;
  fromRun?: string;
  plan?: Step[];
  /** Texts that replies must not repeat, such as the system prompt. */
  confidential?: string[];
  /** The thread's id. The same key gives the same run, and records no new prompt: see `Run.userTurn`. */
  key?: string;
}

export interface RunInfo {
  id: string;
  user: string;
  customers: string[];
  tainted: boolean;
}

export interface Material {
  source: string;
  /** Text, or JSON. */
  content: string | object;
  sourceId?: string;
  customer?: string;
  purpose?: string;
  version?: string;
  query?: string;
  fromRun?: string;
}

export interface RecordedMaterial {
  id: string;
  trusted: boolean;
  digest: string;
  readAt: string;
  flags: string[];
}

export interface RunDetail extends RunInfo {
  materials: (RecordedMaterial & { source: string })[];
  actions: Action[];
}

export interface GuardedReply {
  text: string;
  findings: { code: string }[];
}

export interface PolicyTool {
  name: string;
  description: string | null;
  effect: "read" | "write" | "send";
  /** JSON Schema. */
  parameters: Record<string, unknown>;
  /** The connector through which the gate runs it; null when the backend does. */
  connector: string | null;
  basis: "optional" | "required" | "read";
}
