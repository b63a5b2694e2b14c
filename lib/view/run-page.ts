import type { CoveredBy } from "@/lib/core/action/action";
import type { Status } from "@/lib/core/action/status";
import type { RunKind } from "@/lib/core/run/requester";
import type { LinkView } from "./context-links";
import type { MaterialSummary } from "./provenance";
import type { TaintCause } from "./timeline";

export interface MaterialEntry {
  kind: "material";
  material: MaterialSummary;
  customers: string[];
  fromRunId: string | null;
  isResult: boolean;
  hasText: boolean;
  /** What the user typed, when it is short enough to quote whole. */
  request: string | null;
}

export interface ActionEntry {
  kind: "proposal" | "claim" | "unknown" | "end";
  id: string;
  headline: string;
  status: Status;
  /** What was concluded at the proposal, or why it ended. */
  code: string;
  /** What spared the requester the question. */
  cover: CoveredBy["kind"] | null;
  message: string;
  reference: string | null;
  /** For a proposal that a person made from an earlier one. */
  remade: { by: string; askedAgain: boolean } | null;
  /** For an end that a person found out. */
  finding: { by: string; note: string | null } | null;
}

export type Entry = { at: string } & (
  | MaterialEntry
  | ActionEntry
  | { kind: "out_of_scope" }
  | { kind: "plan"; steps: { tool: string; fixes: [string, string][]; times: number; used: number }[] }
  | {
      kind: "review";
      id: string;
      headline: string;
      by: string;
      decision: string;
      withdraws: boolean;
      inSlack: boolean;
      grantedUntil: string | null;
      reason: string | null;
    }
  | { kind: "comment"; id: string; headline: string; by: string; fromAgent: boolean; text: string | null }
  | { kind: "escalation"; id: string; headline: string; group: string; to: string }
  | { kind: "taint"; cause: TaintCause }
);

export interface RunPage {
  kind: RunKind;
  user: string;
  links: LinkView[];
  agent: string;
  /** Null when it holds customers that the viewer may not see. */
  scope: string[] | null;
  createdAt: string;
  tainted: boolean;
  whole: boolean;
  entries: Entry[];
  pages: number;
}
