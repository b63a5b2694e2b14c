import type { Person } from "../people";
import { trustsSource, USER_SOURCE, type Policy } from "../policy/policy";
import { refuse } from "../result";
import { inScope, narrowScope, union } from "../scope";
import { isSameUser, runKindOf, type RunUser } from "./requester";

/**
 * A run, with a summary of its material. Decisions read only this summary, so their cost does not grow with the run.
 * `sources`, `purposes` and `reliedOn` only ever grow at the end, so a length names the list as it once was.
 */
export interface Run {
  id: string;
  agentId: string;
  /** Whom it is for; see `runKindOf`. */
  userId: string;
  /** What the host calls its guest. Null once erased. */
  guestName: string | null;
  /** RFC 8785 text of its `ContextLink`s. Null with none, and once erased. */
  links: string | null;
  /** Raised by every change to the run or to one of its actions; the guard of each commit. */
  version: number;
  customer: string | null;
  /** The scope at the start. Use `scopeToday`. */
  scope: string[];
  /** Use `isTainted`, which also applies today's policy. */
  tainted: boolean;
  /** The position in the run's timeline at which it became tainted. */
  taintedAt: number | null;
  sources: string[];
  purposes: string[];
  /** The sources, its own and those behind a `fromRun`, whose trust has kept it clean. */
  reliedOn: string[];
  materialCustomers: string[];
  stepCount: number;
  factCount: number;
  factBytes: number;
  /** The position from which it has had no room for more facts. */
  factsCutAt: number | null;
  createdAt: Date;
  /** Set when its content is erased. */
  erasedAt: Date | null;
}

/** Where a reviewer finds more about a run, such as its ticket. The agent gave it, and nobody has checked it. */
export interface ContextLink {
  label: string;
  url: string;
}

export function linksOf({ links }: Pick<Run, "links">): ContextLink[] {
  return links === null ? [] : (JSON.parse(links) as ContextLink[]);
}

/** An erased run takes nothing more: its confidential texts and its plan are gone. */
export const RUN_ERASED = refuse("erased", "This run's content has been erased, so it cannot go on. Start a new run.");

export function isTainted(policy: Policy, run: Pick<Run, "tainted" | "reliedOn">): boolean {
  return run.tainted || run.reliedOn.some((source) => !trustsSource(policy, source));
}

export function scopeToday(run: Run, user: Person): string[] {
  return narrowScope(run.scope, user.customers);
}

/** Whether someone who may open a run may read a material of it. One that names no customer belongs to the run's. */
export function maySeeMaterial(
  scope: readonly string[],
  run: Pick<Run, "customer">,
  customers: readonly string[],
): boolean {
  return inScope(scope, customers.length > 0 || run.customer === null ? customers : [run.customer]);
}

/** Something that enters a run's context. */
export interface Arrival {
  source: string;
  purpose?: string | null;
  customers: readonly string[];
  trusted: boolean;
  reliedOn: readonly string[];
}

/** Judges material by its source and, for a memory or a hand-over, by the run that it came from. */
export function deriveArrival(
  policy: Policy,
  run: RunUser,
  material: { source: string; purpose?: string; customers: readonly string[] },
  fromRun: Run | null = null,
): Arrival {
  const cleanOrigin = !fromRun || (isSameUser(fromRun, run) && !isTainted(policy, fromRun));
  const fromGuest = material.source === USER_SOURCE && runKindOf(run.userId) === "guest";
  return {
    source: material.source,
    purpose: material.purpose,
    customers: union(material.customers, fromRun?.materialCustomers ?? []),
    trusted: cleanOrigin && !fromGuest && trustsSource(policy, material.source),
    reliedOn: union([material.source], fromRun?.reliedOn ?? []),
  };
}

/** A result of which something was withheld taints the run, whatever its source. */
export function asWithheld(arrival: Arrival): Arrival {
  return { ...arrival, trusted: false };
}

/** A service's error names no owner, so it is withheld; but it is nobody's data, and the model never saw it. */
export function isMereError(result: { withheld: boolean; by: "receipt" | "connector"; outcome: string }): boolean {
  return result.withheld && result.by === "connector" && result.outcome !== "succeeded";
}

/** Refused material taints the run, and gives it none of its customers. */
export function asRefused(arrival: Arrival): Arrival {
  return { ...arrival, customers: [], trusted: false };
}

/** The run once something has entered it, at the position that the next commit takes. */
export function admit(policy: Policy, run: Run, arrival: Arrival): Run {
  const tainted = isTainted(policy, run) || !arrival.trusted;
  return {
    ...run,
    tainted,
    taintedAt: run.taintedAt ?? (tainted ? nextPosition(run) : null),
    sources: union(run.sources, [arrival.source]),
    purposes: arrival.purpose ? union(run.purposes, [arrival.purpose]) : run.purposes,
    reliedOn: tainted ? run.reliedOn : union(run.reliedOn, arrival.reliedOn),
    materialCustomers: union(run.materialCustomers, arrival.customers),
  };
}

export function nextPosition(run: Run): number {
  return run.version + 1;
}

/**
 * A new run. Its prompt stands at position 0; with no prompt, nobody knows what is in it, so it starts tainted. So does a
 * guest's, whatever the policy trusts.
 */
export function openRun(
  policy: Policy,
  start: Pick<Run, "id" | "agentId" | "userId" | "customer" | "scope" | "createdAt"> &
    Partial<Pick<Run, "guestName" | "links">>,
  prompt: Arrival,
  hasPrompt: boolean,
): Run {
  const summary = { sources: [], purposes: [], reliedOn: [], materialCustomers: [] };
  const counts = { stepCount: 0, factCount: 0, factBytes: 0, factsCutAt: null };
  const tainted = !hasPrompt || runKindOf(start.userId) === "guest";
  const state = { version: -1, tainted, taintedAt: null, erasedAt: null };
  const empty: Run = { guestName: null, links: null, ...start, ...summary, ...counts, ...state };
  return { ...admit(policy, empty, prompt), version: 0, ...(!hasPrompt && { sources: [] }) };
}
