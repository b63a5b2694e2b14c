import { own, sameJson, type Json, type JsonObject } from "@/lib/core/json";
import { locate, type Location } from "@/lib/core/policy/fields";
import { isListed } from "@/lib/core/policy/lists";
import type { Field, Policy, Tool } from "@/lib/core/policy/policy";
import type { FactSet } from "@/lib/core/run/facts";
import { parseMailbox } from "@/lib/core/text/mailbox";
import { scalarsOf } from "@/lib/view/location";
import type { Origin, ValueOrigins } from "@/lib/view/provenance";
import { fold } from "./search-material";

export interface OriginFacts {
  policy: Policy;
  tool: Tool | undefined;
  args: JsonObject;
  /** The arguments that the plan's steps for this tool fix. */
  planned: readonly JsonObject[];
  /** The facts that the run had by then. */
  known?: readonly FactSet[];
  /** Searches what had entered the run before the proposal and the viewer may see. */
  search(needle: string): Origin[];
  /** False when some of that material could not be searched. */
  complete: boolean;
  /** Some of what had entered the run lies outside the viewer's scope. */
  outOfScope?: boolean;
}

const MAX_SEARCHED_VALUES = 200;
/** Arguments can hold hundreds of thousands of values. Past these, only recipients are traced. */
const MAX_TRACED = { ofEachArgument: 2000, inAll: 10_000 };

interface Scalar {
  at: Location;
  value: Json;
  /** The fields that name it, or anything that holds it. */
  governing: Field[];
}

function* firstScalars(args: JsonObject): Generator<{ at: Location; value: Json }> {
  let inAll = 0;
  for (const [name, value] of Object.entries(args)) {
    let ofThis = 0;
    for (const scalar of scalarsOf(value, [name])) {
      yield scalar;
      if (++inAll === MAX_TRACED.inAll) return;
      if (++ofThis === MAX_TRACED.ofEachArgument) break;
    }
  }
}

/** The first scalars in the order of the arguments, and then any recipient that is not among them. */
function tracedScalars(fields: readonly Field[], args: JsonObject): Scalar[] {
  const keyOf = (at: Location): string => JSON.stringify(at);
  const placesOf = new Map(
    fields.map((field) => [field, new Set(locate(args, field.path).map(({ at }) => keyOf(at)))]),
  );
  const recipients = fields
    .flatMap(({ role, path }) => (role === "recipient" ? locate(args, path) : []))
    .flatMap(({ at, value }) => [...scalarsOf(value, at)]);
  const scalars = new Map([...firstScalars(args), ...recipients].map((scalar) => [keyOf(scalar.at), scalar]));
  return [...scalars.values()].map(({ at, value }) => {
    const holders = at.map((_, depth) => keyOf(at.slice(0, depth + 1)));
    return { at, value, governing: fields.filter((field) => holders.some((key) => placesOf.get(field)?.has(key))) };
  });
}

/** The kinds of fact that hold each text or number, by its JSON. An address is found in any letter case. */
function indexFacts(sets: readonly FactSet[]): Map<string, Map<string, Origin>> {
  const index = new Map<string, Map<string, Origin>>();
  for (const { kind, tool, values } of sets) {
    for (const { value } of scalarsOf(values)) {
      if (typeof value !== "number" && (typeof value !== "string" || value === "")) continue;
      for (const key of [value, typeof value === "string" && value.includes("@") ? fold(value) : value].map((each) =>
        JSON.stringify(each),
      )) {
        index.set(key, (index.get(key) ?? new Map<string, Origin>()).set(kind, { kind: "fact", fact: kind, tool }));
      }
    }
  }
  return index;
}

/** Where each scalar of a call also stands. A secret is not searched for, since a match would show it. */
export function deriveOrigins(facts: OriginFacts): ValueOrigins[] {
  const { policy, tool, args, planned, search, complete, outOfScope } = facts;
  const inPlan = new Set(
    planned.flatMap((step) => Object.keys(step).filter((name) => sameJson(step[name], own(args, name)))),
  );
  const records = indexFacts(facts.known ?? []);
  const searched = new Map<string, Origin[]>();

  const trace = (at: Location, value: Json, governing: Field[]): ValueOrigins => {
    const has = (role: Field["role"]): boolean => governing.some((field) => field.role === role);
    if (has("secret")) return { at, origins: [], absent: "unsearched" };
    const written = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
    const needle = fold((has("recipient") ? parseMailbox(written)?.address : null) ?? written);
    if (needle && !searched.has(needle) && searched.size < MAX_SEARCHED_VALUES) searched.set(needle, search(needle));
    const passages = searched.get(needle);
    const list = governing.find((field) => isListed(policy, field, value))?.list;
    const origins: Origin[] = [
      ...(inPlan.has(String(at[0])) ? [{ kind: "plan" } as const] : []),
      ...(passages ?? []).filter(({ kind }) => kind === "request"),
      ...(list ? [{ kind: "list", list } as const] : []),
      ...(records.get(JSON.stringify(has("recipient") && needle.includes("@") ? needle : value))?.values() ?? []),
      ...(passages ?? []).filter(({ kind }) => kind === "material"),
    ];
    if (origins.length > 0) return { at, origins, absent: null };
    if (!passages || !complete) return { at, origins, absent: "unsearched" };
    return { at, origins, absent: outOfScope ? "out_of_scope" : has("free") ? "wording" : "no_source" };
  };

  // Recipients are traced first, so that a flood of other values cannot use up the search before them.
  const scalars = tracedScalars(tool?.fields ?? [], args);
  for (const { at, value, governing } of scalars) {
    if (governing.some((field) => field.role === "recipient")) trace(at, value, governing);
  }
  return scalars.map(({ at, value, governing }) => trace(at, value, governing));
}
