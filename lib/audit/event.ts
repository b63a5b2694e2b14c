import type { CoveredBy, Seat } from "@/lib/core/action/action";
import type { Outcome, Status } from "@/lib/core/action/status";
import type { Json, JsonObject } from "@/lib/core/json";
import type { Need } from "@/lib/core/review/needs";

export const SYSTEM = "system";

type Names = readonly string[];
type Nothing = Record<never, never>;

/** The code of the refusal that the caller was given. */
interface Refused {
  code?: string;
}

/** What each event of an action adds to the action's run, id, hash and status. */
export interface ActionEvents {
  "action.proposed": {
    user: string;
    agent: string;
    tool: string;
    code: string;
    needs: readonly Need[];
    coveredBy?: CoveredBy;
    scope: Names;
    customers: Names;
    tainted: boolean;
    basis: string | null;
    hasSecret: boolean;
    expiresAt: string;
    policyVersion: number;
    origin?: string;
    wouldBe?: { status: string; code: string };
  };
  "action.reviewed": {
    review: string;
    decision: string;
    passkey: boolean;
    shown: string;
    reason: string;
    /** The member whom the actor stood in for. */
    for?: string;
    /** See `Review`. */
    places?: Names;
    /** Set when the click was made in a chat message, where Slack and not a session said who made it. */
    via?: "slack";
  };
  "action.escalated": { group: string; to: string };
  /** A change of rights or policy has changed its status, whom it `asks` (see `audienceOf`), or what would refuse its claim. */
  "action.reconsidered": { was: Status; asks: Names; blocked: string | null };
  "action.commented": { comment: string; digest: string };
  "grant.made": { grant: string; tool: string; same: Names; times: number; expiresAt: string };
  "grant.ended": { grant: string };
  "comment.refused": Refused;
  "action.expired": { was: Status };
  "action.cancelled": Nothing;
  "action.superseded": { by: string };
  "action.voided": { code: string; was: Status };
  "execution.started": { connector: string | null; seats?: readonly Seat[] };
  "execution.finished": {
    outcome: Outcome;
    by: "receipt" | "connector" | "timeout" | "finding" | "restore";
    receipt?: string;
    result?: string;
    withheld?: boolean;
    note?: string;
  };
  "secret.revealed": Nothing;
  "review.refused": Refused & { decision: string };
  "edit.refused": Refused;
  "cancel.refused": Refused;
  "execution.refused": Refused;
  "receipt.refused": Refused & { outcome?: Outcome };
  "finding.refused": Refused;
  "reveal.refused": Refused;
}

interface OfMaterial {
  run: string;
  material: string;
  user: string;
  scope: Names;
  source: string;
  customers: Names;
  digest: string;
  trusted: boolean;
  fromRun?: string;
  resultOf?: string;
  code?: string;
}

interface Erasure {
  run: string;
  by: "retention" | "request";
}

interface RunEvents {
  "run.started": { run: string; user: string; scope: Names; tainted: boolean };
  "run.refused": Refused & { user?: string; customer?: string | null };
  "material.recorded": OfMaterial;
  "material.refused": OfMaterial;
  "plan.sealed": { run: string; steps: number; digest: string; fromRun?: string };
  "plan.refused": Refused & { run: string };
  "proposal.refused": Refused & { run: string; tool?: string };
  "output.guarded": { run: string; findings: Names; digest: string };
  "action.erased": Erasure & { action: string };
  "action.concealed": { run: string; action: string };
  "material.erased": Erasure & { material: string };
  "run.erased": Erasure;
}

/** A group at the identity provider. */
interface OfGroup {
  groupId: string;
  name: string;
}

/** `person` is an email address, except in `person.erased`. */
interface PeopleEvents {
  "person.changed": {
    person: string;
    changed: Names;
    roles: Names;
    groups: Names;
    customers: Names;
    active: boolean;
    via?: string;
    name?: string;
    email?: string;
    was?: JsonObject;
  };
  "person.linked": { person: string; issuer: string; subject: string };
  "person.unlinked": { person: string };
  /** The identity provider has begun to manage someone who was here before, or has deleted someone. */
  "person.provisioned": { person: string };
  "person.deprovisioned": { person: string };
  /** Made again after a deletion, without their password, absence, place as a stand-in and grants. */
  "person.reset": { person: string };
  "person.new_id_accepted": { person: string };
  "group.created": OfGroup;
  "group.renamed": OfGroup & { was: JsonObject };
  "group.deleted": OfGroup;
  "group.mapped": OfGroup & { roles: Names; customers: Names; countsAs: string | null; was: JsonObject };
  /** A change through SCIM has left too few approvers in a group that reviews. */
  "group.left_short": { group: string };
  "away.changed": { person: string; until: string | null; delegate: string | null; was: JsonObject };
  "person.erased": { person: string; runs: number; actions: number; kept: number; words?: Record<string, number> };
  "guest.erased": { guest: string; customer: string | null; runs: number; actions: number; kept: number };
  "password.changed": { person: string };
  "passkey.added": { person: string; passkey: string; publicKey: string };
  "passkey.removed": { person: string; passkey: string };
  "link.issued": { person: string; purpose: string };
  "session.started": { person: string; method: string };
  "session.refused": Refused & { person?: string };
  "session.ended": { person?: string; count?: number };
}

export interface AgentSettings {
  agent: string;
  name: string;
  mode: string;
  tools: Names | null;
  embedOrigins: Names;
  user: string | null;
  confirmers: string | null;
  guests: boolean;
  /** A digest. */
  webhook: string | null;
}

interface OfDefinition {
  connector: string;
  tool: string;
  digest: string;
}

interface AdminEvents {
  "agent.created": AgentSettings & { key: string };
  "agent.changed": AgentSettings & { was: JsonObject };
  "agent.revoked": { agent: string };
  "key.rotated": { agent: string; key: string; overlapEndsAt: string };
  "key.revoked": { agent: string; key: string };
  "guest_secret.rotated": { agent: string };
  "policy.changed": { version: number; digest: string };
  "cases.saved": { file: string; digest: string };
  "cases.deleted": { file: string };
  "pause.changed": { all: boolean; tools: Names; agents: Names };
  "definition.pinned": OfDefinition;
  "definition.changed": OfDefinition;
  "definition.restored": OfDefinition;
  "definition.accepted": OfDefinition;
  "notices.changed": { person: string; by: string; was: JsonObject };
  "delivery.retried": { delivery: string };
  "delivery.tested": Nothing;
  "retention.changed": { days: number | null; was: Json };
  "secret.rotated": { kid?: Json };
  "backup.started": Nothing;
  "allowances.resumed": Nothing;
  "database.restored": { backupAt: string };
}

interface OfAction {
  run: string;
  action: string;
  hash: string;
  status: Status;
  /** Once it is over, the digests of its reason and of its reference. */
  words?: string;
  reference?: string;
}

type Events = { [Type in keyof ActionEvents]: ActionEvents[Type] & OfAction } & RunEvents & PeopleEvents & AdminEvents;

export interface EventHead {
  /** A person's email address, an agent's id, `admin-token`, `scim` or `system`. */
  actor: string;
  run?: string;
  action?: string;
}

/**
 * An audit event before its commit gives it a time. It holds ids and digests, and never content. To add one, give it a
 * line in one of the lists above.
 */
export type AuditEvent = { [Type in keyof Events]: { type: Type } & EventHead & Events[Type] }[keyof Events];

export type RefusalEvent = Extract<AuditEvent, { type: `${string}.refused` }>;
