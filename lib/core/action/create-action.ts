import { digestOf, digestOfCanonical, type Digest } from "../digest";
import { canonical, sameJson } from "../json";
import { valuesWithRole } from "../policy/fields";
import { DEFAULT_EXPIRES_IN_MS } from "../policy/policy";
import type { Need } from "../review/needs";
import { deriveProgress } from "../review/progress";
import { recordedName, runKindOf } from "../run/requester";
import { nextPosition, type Run } from "../run/run";
import { callDigestOf, coveredByOf, type Action, type Envelope, type EnvelopeVersion, type Grounds } from "./action";
import type { Conclusion, ProposalFacts } from "./decide";
import { FrozenBasis } from "./frozen-basis";

/** The name of a tool that the policy does not list is the model's own text, and is indexed only this far. */
const INDEXED_TOOL_LENGTH = 256;

const OBSERVED = { code: "observed", message: "This agent is in observe mode, so the call was not gated." };

export interface Proposal {
  id: string;
  now: Date;
  policyVersion: number;
  keyDigest: Digest | null;
  attempt: Digest | null;
  note: string | null;
  onApproval: boolean;
  originId: string | null;
}

/** An action that the first version can describe keeps it, byte for byte. */
function versionOf(userId: string, needs: readonly Need[], grounds: Grounds, { cover }: Conclusion): EnvelopeVersion {
  const kind = runKindOf(userId);
  const plainNeeds = needs.every(({ by: _by, quorum: _quorum, passkey: _passkey, ...more }) => sameJson(more, {}));
  const plainCover = !cover || (cover.kind === "step" && !cover.step.from);
  if (kind === "person" && plainNeeds && plainCover) return { type: "countersign.action.v1" };
  return { type: "countersign.action.v2", kind, coveredBy: coveredByOf(grounds) };
}

export interface Created {
  action: Omit<Action, "seal">;
  envelope: Envelope;
  grounds: Grounds;
  /** The canonical text of the basis to freeze. */
  basis: string | null;
}

/** Turns a conclusion into the record that is stored, denials included. */
export function createAction(facts: ProposalFacts, run: Run, conclusion: Conclusion, proposal: Proposal): Created {
  const { policy, user, agent, call } = facts;
  const { id, now } = proposal;
  const tool = policy.tools.get(call.tool);
  const observed = agent.mode === "observe" && !tool?.run;
  const real = { status: conclusion.status, reason: conclusion.reason, needs: conclusion.needs };
  const { status, reason, needs } = observed ? { status: "allowed" as const, reason: OBSERVED, needs: [] } : real;

  // Foreign data is not kept, not even as a denied action's basis.
  const from = tool?.basis.kind === "read" ? "gate" : "backend";
  const foreign = real.reason.code === "out_of_scope" && (from === "gate" || !observed);
  const owned = foreign ? null : facts.basis;
  const basis = owned && FrozenBasis.of(owned.basis);
  const expiresAt = new Date(now.getTime() + (tool?.expiresInMs ?? DEFAULT_EXPIRES_IN_MS));
  const { customers, cover, charge } = conclusion;
  const grounds: Grounds = {
    tainted: facts.run.tainted,
    seen: {
      sources: run.sources.length,
      purposes: run.purposes.length,
      reliedOn: run.reliedOn.length,
      materialCustomers: run.materialCustomers.length,
    },
    scope: [...facts.run.scope],
    step: cover?.kind === "step" ? cover.step.index : null,
    grant: cover?.kind === "grant" ? cover.grant.id : undefined,
    allowance: cover?.kind === "allowance" ? cover.index : undefined,
    trustedLinks: [...facts.run.trustedLinks],
    decided: { status, code: reason.code },
    basis: owned &&
      basis && {
        from,
        owners: owned.owners,
        rowCount: basis.outline.rowCount,
        columnCount: basis.outline.columnCount,
      },
    connector: tool?.run?.connector ?? null,
    onApproval: proposal.onApproval,
    wouldBe: observed ? real : null,
  };
  const envelope: Envelope = {
    id,
    run: run.id,
    agent: agent.id,
    user: recordedName(user),
    customers,
    tool: call.tool,
    terms: tool?.terms ?? digestOf(null),
    args: call.args,
    basis: basis && basis.outline.digest,
    needs,
    expiresAt: expiresAt.toISOString(),
    ...versionOf(user.id, needs, grounds, conclusion),
  };

  const text = canonical(envelope);
  const subject = { userId: user.id, customers, needs, today: { people: facts.people, now } };
  const { complete: _, ...progress } = deriveProgress({ escalations: null }, { subject, approvals: [] }, null);
  const action: Created["action"] = {
    id,
    runId: run.id,
    position: nextPosition(run),
    agentId: agent.id,
    userId: user.id,
    tool: tool?.name ?? call.tool.slice(0, INDEXED_TOOL_LENGTH).toWellFormed(),
    effect: tool?.effect ?? null,
    policyVersion: proposal.policyVersion,
    status,
    reasonCode: reason.code,
    reasonMessage: reason.message,
    envelope: text,
    hash: digestOfCanonical(text),
    grounds: canonical(grounds),
    callDigest: callDigestOf(call),
    keyDigest: proposal.keyDigest,
    proposalAttempt: proposal.attempt,
    claimAttempt: null,
    note: proposal.note,
    hasSecret: !!tool && valuesWithRole(tool, call.args, "secret").length > 0,
    customers,
    reviewerIds: [],
    stoodInFor: [],
    hasNeeds: needs.length > 0,
    firstCode: reason.code,
    stepIndex: grounds.step,
    grantId: grounds.grant ?? null,
    charge: charge && status !== "denied" ? canonical(charge) : null,
    seats: null,
    commentCount: 0,
    originId: proposal.originId,
    supersededById: null,
    createdAt: now,
    expiresAt,
    dueAt: status === "denied" ? null : expiresAt,
    decidedAt: status === "pending" ? null : now,
    claimedAt: null,
    finishedAt: null,
    reference: null,
    resultId: null,
    withheld: false,
    receiptDigest: null,
    ...progress,
  };
  return { action, envelope, grounds, basis: basis && basis.text };
}
