import { groundsOf, type Call } from "@/lib/core/action/action";
import { stepsWithout } from "@/lib/core/cover/plan";
import type { Digest } from "@/lib/core/digest";
import { notFound, refuse } from "@/lib/core/result";
import type { Need } from "@/lib/core/review/needs";
import { requesterOf } from "@/lib/core/run/requester";
import type { Context } from "../context";
import type { Directory } from "../directory";
import type { Caller } from "../http/caller";
import { newId } from "../ids";
import type { ActionRecord } from "./action-record";
import type { BasisReader } from "./basis-reader";
import { decideProposal, type Proposed } from "./decide-proposal";
import { loadProposal } from "./load-proposal";

export interface Reproposal {
  caller: Caller;
  call: Call;
  keptNeeds: readonly Need[];
  /** The id of the person who changed the arguments. */
  editor?: string;
  onApproval: boolean;
  keyDigest: Digest | null;
  reader: BasisReader;
}

/**
 * Puts a person's version of an action through the policy. The old one counts toward no limit, and hands on its plan
 * step. A denial is refused as `edit_denied`. The commit must be guarded by the version of `old.run`.
 */
export async function repropose(
  ctx: Context,
  directory: Directory,
  old: ActionRecord,
  input: Reproposal,
): Promise<Proposed> {
  const { action, run } = old;
  const { onApproval, keyDigest, ...rest } = input;
  const [user, agent] = [requesterOf(directory.people, run), directory.agents.get(action.agentId)];
  if (!user || !agent) return { kind: "refused", refusal: notFound("action") };
  const state = await loadProposal(ctx, directory.policy, { runId: run.id, call: input.call, replacing: action.id });
  const steps = stepsWithout(state.steps, groundsOf(action).step);

  const proposal = { id: newId("act"), keyDigest, attempt: null, note: null, onApproval, originId: action.id };
  const gated = { ...agent, mode: "enforce" as const };
  const proposed = await decideProposal(
    ctx,
    directory,
    { ...state, steps },
    { ...rest, run, user, agent: gated, basis: null, proposal },
  );
  if (proposed.kind !== "decided" || proposed.action.status !== "denied") return proposed;
  const reason = { code: proposed.action.reasonCode, message: proposed.action.reasonMessage };
  return {
    kind: "refused",
    refusal: refuse("edit_denied", `The policy denies this call. ${reason.message}`, { reason }),
  };
}
