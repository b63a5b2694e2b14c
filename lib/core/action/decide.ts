import type { Digest } from "../digest";
import { stringsIn, textOf, type JsonObject } from "../json";
import type { Agent, People, Person } from "../people";
import { valuesWithRole } from "../policy/fields";
import { isOutside } from "../policy/lists";
import type { BasisSource, Policy, Tool } from "../policy/policy";
import { findEscapingArgument } from "../policy/template";
import { canBeFilled, mergeNeeds, REQUESTER, REQUESTER_NEED, type Need } from "../review/needs";
import { findCover, type Step } from "../run/plan";
import { inScope, union, type Scope } from "../scope";
import type { Basis, Call, Reason } from "./action";
import { applyRules, type RuleTrace } from "./rules";

/** A run as a decision sees it. */
export interface RunFacts {
  customer: string | null;
  scope: Scope;
  tainted: boolean;
  sources: readonly string[];
  purposes: readonly string[];
  materialCustomers: readonly string[];
  steps: readonly Step[];
  trustedLinks: readonly Digest[];
}

export interface OwnedBasis {
  basis: Basis;
  owners: string[];
}

export interface CallFacts {
  policy: Policy;
  user: Person;
  agent: Agent;
  run: RunFacts;
  call: Call;
  /** Null when there is none, or when the gate has yet to read it. */
  basis: OwnedBasis | null;
}

export interface History {
  /** A person rejected an equal call in this run. */
  rejected: boolean;
  /** An equal call in this run is `executing` or `unknown`. */
  unsettled: boolean;
  /** How many of the run's actions are pending. */
  pending: number;
  /** How much of each of the tool's limits is used, in the policy's order. */
  limitUse: readonly number[];
}

export interface ProposalFacts extends CallFacts {
  people: People;
  history: History;
  /** Needs that an edit keeps, whatever the policy says of the new call. */
  keptNeeds?: readonly Need[];
}

export interface Conclusion {
  kind: "concluded";
  status: "denied" | "allowed" | "pending";
  reason: Reason;
  needs: Need[];
  customers: string[];
  /** The plan step that the call uses up. */
  step: Step | null;
  trace: RuleTrace[];
}

/** `read_basis`: nothing so far denies the call; read the basis and decide again. */
export type Decision = Conclusion | { kind: "read_basis"; tool: Tool; source: BasisSource };

const CONTROL_CHARACTER = /[\p{Cc}\p{Zl}\p{Zp}]/u;

export function agentMayUse(agent: Agent, tool: Tool): boolean {
  return agent.active && (agent.tools?.includes(tool.name) ?? true);
}

export function mayUse(user: Person, agent: Agent, tool: Tool): boolean {
  const userMay = user.active && (tool.users?.some((group) => user.groups.includes(group)) ?? true);
  return userMay && agentMayUse(agent, tool) && (agent.userEmail ?? user.email) === user.email;
}

function checkArguments(tool: Tool, args: JsonObject): string | null {
  const failure = tool.checkArguments(args);
  if (failure) return failure;
  if (stringsIn(valuesWithRole(tool, args, "recipient")).some((text) => CONTROL_CHARACTER.test(text))) {
    return "A recipient holds a control character.";
  }
  const paths = [tool.run?.kind === "http" ? tool.run.path : "", tool.basis.kind === "read" ? tool.basis.path : ""];
  const escaping = paths.map((path) => findEscapingArgument(path, args)).find((name) => name !== undefined);
  return escaping ? `"${escaping}" fills a path segment, so it cannot be empty, "." or "..".` : null;
}

function namedCustomers({ run, call }: CallFacts, tool: Tool | undefined): string[] {
  const fields = tool ? valuesWithRole(tool, call.args, "customer").map(textOf) : [];
  return union(run.customer === null ? [] : [run.customer], fields);
}

function orMaterialCustomers(named: string[], run: RunFacts): string[] {
  return (named.length ? named : [...run.materialCustomers]).sort();
}

/** What the policy says of a call, apart from history: the part of a decision that is made again at execution. */
export interface Judgement {
  denial: Reason | null;
  /** Each need with the reason that it gives a pending action. */
  asks: { need: Need; reason: Reason }[];
  step: Step | null;
  trace: RuleTrace[];
}

export function judgeCall(facts: CallFacts, tool: Tool, customers: readonly string[]): Judgement {
  const { policy, user, agent, run } = facts;
  const { args } = facts.call;
  const outside = isOutside(policy, tool, args);
  const named = union(run.materialCustomers, customers);
  const cover = findCover({ policy, tool, args, outside, customers: named, trustedLinks: run.trustedLinks }, run.steps);
  const { denial, needs, trace } = applyRules(tool, {
    args,
    user,
    agent,
    run: { customers: run.scope, sources: run.sources, purposes: run.purposes },
    basis: facts.basis?.basis ?? null,
    tainted: run.tainted,
    planned: cover.kind === "covered",
    outside,
  });

  const who = union(needs.map(({ by }) => (by === REQUESTER ? "the requester" : by))).join(" and ");
  const review = { code: "review_required", message: `The policy asks for approval by ${who}.` };
  const asks = needs.map((need) => ({ need, reason: review }));
  if (tool.effect !== "read" && run.tainted && cover.kind === "uncovered") {
    const message = `The run has read untrusted content, so the requester must confirm this call. ${cover.nearMiss ?? ""}`;
    asks.unshift({ need: REQUESTER_NEED, reason: { code: "untrusted_content", message: message.trim() } });
  }
  return { denial, asks, step: cover.kind === "covered" ? cover.step : null, trace };
}

const OUTCOME_UNKNOWN: Reason = {
  code: "earlier_outcome_unknown",
  message: "The same call may already have taken effect, so the requester must confirm that it should run again.",
};
const KEPT: Reason = { code: "review_required", message: "It needs the approvals of the call that it replaces." };

function whyAllowed(tool: Tool, tainted: boolean): Reason {
  if (tool.effect === "read") return { code: "read", message: "A read asks nobody." };
  if (!tainted) return { code: "clean_run", message: "The run has read nothing untrusted." };
  return { code: "planned", message: "A step of the sealed plan covers this call." };
}

/** Decides a proposal: the denials in the contract's order, then the needs. */
export function decide(facts: ProposalFacts): Decision {
  const { policy, user, agent, run, call, basis, history } = facts;
  const tool = policy.tools.get(call.tool);
  const named = namedCustomers(facts, tool);
  let customers = orMaterialCustomers(named, run);
  let trace: RuleTrace[] = [];
  const deny = (code: string, message: string): Conclusion => {
    return { kind: "concluded", status: "denied", reason: { code, message }, needs: [], customers, step: null, trace };
  };

  if (!tool) return deny("unknown_tool", "The policy does not list this tool.");
  if (!mayUse(user, agent, tool)) return deny("not_permitted", "This user or agent may not use this tool.");
  const invalid = checkArguments(tool, call.args);
  if (invalid) return deny("invalid_arguments", invalid);
  if (!inScope(run.scope, named)) return deny("out_of_scope", "The call names a customer outside the run's scope.");
  if (tool.basis.kind === "read" && !basis) return { kind: "read_basis", tool, source: tool.basis };
  const owners = basis?.owners ?? [];
  if (!inScope(run.scope, owners))
    return deny("out_of_scope", "Its data belongs to a customer outside the run's scope.");
  customers = orMaterialCustomers(union(named, owners), run);
  // The check at execution would void such an action, so nobody is asked to approve it first.
  if (!inScope(run.scope, customers))
    return deny("out_of_scope", "The run holds data of a customer that the user has lost.");

  const { denial, asks, step, ...judgement } = judgeCall(facts, tool, customers);
  trace = judgement.trace;
  if (denial) return deny(denial.code, denial.message);
  if (history.rejected) return deny("already_rejected", "A person rejected this call in this run. Do not retry it.");
  const limit = tool.limits.find(({ max }, i) => (history.limitUse[i] ?? 0) >= max);
  if (limit) {
    return deny(
      "rate_limited",
      `The limit of ${limit.max} calls in ${limit.perMs / 1000} s (by ${limit.by}) is used up.`,
    );
  }

  if (tool.effect !== "read" && history.unsettled) asks.unshift({ need: REQUESTER_NEED, reason: OUTCOME_UNKNOWN });
  asks.push(...(facts.keptNeeds ?? []).map((need) => ({ need, reason: KEPT })));
  const needs = mergeNeeds(asks.map(({ need }) => need));
  const concluded = { kind: "concluded", needs, customers, step, trace } as const;
  if (!asks[0]) return { ...concluded, status: "allowed", reason: whyAllowed(tool, run.tainted) };
  if (history.pending >= policy.maxPendingPerRun) {
    return deny("too_many_pending", `The run already has ${history.pending} calls waiting for a person.`);
  }
  if (!canBeFilled(facts.people, { userId: user.id, customers, needs })) {
    const wanted = needs.map(({ by, quorum }) => `${quorum} of ${by}`).join(", ");
    return deny("no_reviewer", `Too few people could approve this call, which needs ${wanted}. Ask an admin.`);
  }
  return { ...concluded, status: "pending", reason: asks[0].reason };
}
