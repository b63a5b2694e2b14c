import { canonical, sameJson, type Json, type JsonObject } from "../json";
import { fieldOf } from "../policy/fields";
import { lookupOf } from "../run/facts";
import { checkProse, isFromPolicy, type CoverFacts } from "./prose";

const NAMED_MISFITS = 5;

/** An argument must be a fact of this kind, from a call of this tool with these arguments. */
export interface Lookup {
  fact: string;
  tool: string;
  args?: JsonObject;
}

export interface Step {
  index: number;
  tool: string;
  /** The arguments that it fixes. */
  args: JsonObject;
  /** The arguments that it looks up. */
  from?: Record<string, Lookup>;
  times: number;
  used: number;
}

export function argumentsNamedBy({ args, from = {} }: Step): string[] {
  return [...Object.keys(args), ...Object.keys(from)];
}

/** The unused steps of another run that this one does not have, each for the uses that are left of it. */
export function stepsToMove(theirs: readonly Step[], ours: readonly Step[]): Omit<Step, "index" | "used">[] {
  const textOf = ({ tool, args, from = {} }: Step): string => canonical({ tool, args, from });
  const had = new Set(ours.map(textOf));
  return theirs
    .filter((step) => step.used < step.times && !had.has(textOf(step)))
    .map(({ tool, args, from, times, used }) => ({ tool, args, from, times: times - used }));
}

/** An action that a person replaces gives back its use of a step, which their version may then take. */
export function stepsWithout(steps: readonly Step[], usedIndex: number | null): Step[] {
  return steps.map((step) => (step.index === usedIndex ? { ...step, used: step.used - 1 } : step));
}

/** Why an argument that a step leaves open may not take this value, or null when it may. */
function checkOpenArgument(facts: CoverFacts, name: string, value: Json): string | null {
  if (isFromPolicy(facts, name, value)) return null;
  const field = fieldOf(facts.tool, name);
  if (field?.role !== "free") return field?.list ? `is not on the list "${field.list}"` : "is not fixed by the plan";
  return facts.outside ? "is prose for someone outside" : checkProse(facts, value);
}

function wasFound({ policy, facts }: CoverFacts, lookup: Lookup, value: Json | undefined): boolean {
  const tool = policy.tools.get(lookup.tool);
  const wanted = tool && lookupOf(tool, lookup.args ?? {});
  return facts.sets.some(
    (set) => set.kind === lookup.fact && set.lookup === wanted && set.values.some((fact) => sameJson(fact, value)),
  );
}

/** Where a schema takes any key, a name is the model's own text, and must not pass for the gate's words. */
function describeMisfits(misfits: readonly [name: string, why: string][]): string {
  const named = misfits
    .slice(0, NAMED_MISFITS)
    .map(([name, why]) => `${/^[\p{L}\d_$.-]{1,40}$/u.test(name) ? `"${name}"` : "an argument"} ${why}`);
  if (misfits.length > named.length) named.push(`${misfits.length - named.length} more did not fit`);
  return `The plan has a step for this tool, but ${named.join(", and ")}.`;
}

/** The step that fits a call, or else what kept the nearest step from fitting. */
export function findStep(facts: CoverFacts, steps: readonly Step[]): { step: Step | null; nearMiss: string | null } {
  const candidates = steps.filter((step) => step.tool === facts.tool.name);
  if (candidates.length === 0) return { step: null, nearMiss: null };

  // Each argument is read once, so that the cost is the call's size plus the plan's, and not their product.
  const given = new Map<string, string>();
  const unfit = new Map<string, string>();
  for (const [name, value] of Object.entries(facts.args)) {
    given.set(name, canonical(value));
    const why = checkOpenArgument(facts, name, value);
    if (why) unfit.set(name, why);
  }
  const judged = candidates.map((step) => {
    const named = argumentsNamedBy(step);
    const unequal = named.flatMap((name): [string, string][] => {
      if (!given.has(name)) return [[name, "is missing"]];
      const lookup = step.from && Object.hasOwn(step.from, name) ? step.from[name] : undefined;
      if (lookup) return wasFound(facts, lookup, facts.args[name]) ? [] : [[name, "is no hit of the planned lookup"]];
      return given.get(name) === canonical(step.args[name]) ? [] : [[name, "differs from the plan"]];
    });
    const misfits = unequal.length + unfit.size - named.filter((name) => unfit.has(name)).length;
    return { step, named, unequal, misfits };
  });
  judged.sort((a, b) => a.misfits - b.misfits || b.named.length - a.named.length || a.step.index - b.step.index);

  const fitting = judged.find(({ step, misfits }) => misfits === 0 && step.used < step.times);
  if (fitting) return { step: fitting.step, nearMiss: null };
  const [nearest] = judged;
  if (!nearest?.misfits) return { step: null, nearMiss: "The plan's step for this call is used up." };
  const named = new Set(nearest.named);
  const open = [...unfit].filter(([name]) => !named.has(name));
  return { step: null, nearMiss: describeMisfits([...nearest.unequal, ...open]) };
}
