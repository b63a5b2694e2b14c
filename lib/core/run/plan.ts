import { digestOf, type Digest } from "../digest";
import { canonical, sameJson, stringsIn, type Json, type JsonObject } from "../json";
import { fieldOf, valuesAt } from "../policy/fields";
import { isListed } from "../policy/lists";
import type { Policy, Tool } from "../policy/policy";
import { findLinks, isAllowedHost, statedLinks } from "../text/links";

const NAMED_MISFITS = 5;

export interface Step {
  index: number;
  tool: string;
  /** The arguments that it fixes. */
  args: JsonObject;
  times: number;
  used: number;
}

export interface CoverFacts {
  policy: Policy;
  tool: Tool;
  args: JsonObject;
  outside: boolean;
  /** The customers of the run's material and of the action, together. */
  customers: readonly string[];
  /** Of `unlistedLinks`, those that stand whole in trusted material recorded while the run was clean. */
  trustedLinks: readonly Digest[];
}

export type Cover = { kind: "covered"; step: Step } | { kind: "uncovered"; nearMiss: string | null };

/** The digests of the links in a value, other than those to `allowHosts`. */
function linkDigests(value: Json, allowHosts: readonly string[]): Digest[] {
  const links = stringsIn(value, true)
    .flatMap(findLinks)
    .filter((l) => !isAllowedHost(allowHosts, l.host));
  return [...new Set(links.map((link) => link.text))].map(digestOf);
}

/** The digests of the links that trusted material vouches for. */
export function vouchedLinks(content: Json): Digest[] {
  return [...new Set(stringsIn(content).flatMap(statedLinks))].map(digestOf);
}

/** The links in a call's free prose that only trusted material could vouch for. */
export function unlistedLinks(policy: Policy, tool: Tool, args: JsonObject): Digest[] {
  const prose = Object.entries(args).filter(([name]) => fieldOf(tool, name)?.role === "free");
  return linkDigests(
    prose.map(([, value]) => value),
    policy.allowHosts,
  );
}

/** Why an argument that a step leaves open may not take this value, or null when it may. */
function checkOpenArgument(facts: CoverFacts, name: string, value: Json): string | null {
  const { policy, tool, args } = facts;
  if (tool.defaults.has(name) && sameJson(tool.defaults.get(name), value)) return null;
  const field = fieldOf(tool, name);
  if (field?.list && valuesAt(args, name).every((item) => isListed(policy, field, item))) return null;
  if (field?.role !== "free") return field?.list ? `is not on the list "${field.list}"` : "is not fixed by the plan";
  if (facts.outside) return "is prose for someone outside";
  if (facts.customers.length > 1) return "is prose in a run that names several customers";
  const trusted = new Set(facts.trustedLinks);
  const vouched = linkDigests(value, policy.allowHosts).every((link) => trusted.has(link));
  return vouched ? null : "holds a link that is neither on allowHosts nor in trusted material";
}

/** Where a schema takes any key, a name is the model's own text, and must not pass for the gate's words. */
function describeMisfits(misfits: readonly [name: string, why: string][]): string {
  const named = misfits
    .slice(0, NAMED_MISFITS)
    .map(([name, why]) => `${/^[\p{L}\d_$.-]{1,40}$/u.test(name) ? `"${name}"` : "an argument"} ${why}`);
  if (misfits.length > named.length) named.push(`${misfits.length - named.length} more did not fit`);
  return `The plan has a step for this tool, but ${named.join(", and ")}.`;
}

/** The step that covers a call, or else what kept the nearest step from covering it. */
export function findCover(facts: CoverFacts, steps: readonly Step[]): Cover {
  const candidates = steps.filter((step) => step.tool === facts.tool.name);
  if (candidates.length === 0) return { kind: "uncovered", nearMiss: null };

  // Each argument is read once, so that the cost is the call's size plus the plan's, and not their product.
  const given = new Map<string, string>();
  const unfit = new Map<string, string>();
  for (const [name, value] of Object.entries(facts.args)) {
    given.set(name, canonical(value));
    const why = checkOpenArgument(facts, name, value);
    if (why) unfit.set(name, why);
  }
  const judged = candidates.map((step) => {
    const fixed = Object.entries(step.args);
    const unequal = fixed.flatMap(([name, value]): [string, string][] => {
      if (!given.has(name)) return [[name, "is missing"]];
      return given.get(name) === canonical(value) ? [] : [[name, "differs from the plan"]];
    });
    const misfits = unequal.length + unfit.size - fixed.filter(([name]) => unfit.has(name)).length;
    return { step, unequal, misfits, fixes: fixed.length };
  });
  judged.sort((a, b) => a.misfits - b.misfits || b.fixes - a.fixes || a.step.index - b.step.index);

  const covering = judged.find(({ step, misfits }) => misfits === 0 && step.used < step.times);
  if (covering) return { kind: "covered", step: covering.step };
  const [nearest] = judged;
  if (!nearest?.misfits) return { kind: "uncovered", nearMiss: "The plan's step for this call is used up." };
  const open = [...unfit].filter(([name]) => !Object.hasOwn(nearest.step.args, name));
  return { kind: "uncovered", nearMiss: describeMisfits([...nearest.unequal, ...open]) };
}
