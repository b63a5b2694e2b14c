import { isJsonObject, own, type Json } from "@/lib/core/json";
import type { Location } from "@/lib/core/policy/fields";

export function valueAt(root: Json | undefined, at: Location): Json | undefined {
  return at.reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isJsonObject(value) ? own(value, String(key)) : undefined;
  }, root);
}

/** For people, who count from one: "lines 2 price". */
export function locationText(at: Location): string {
  return at.map((key) => (typeof key === "number" ? key + 1 : key)).join(" ");
}

/** Each scalar of a value with its place. An empty list or object counts as one. */
export function* scalarsOf(value: Json, at: Location = []): Generator<{ at: Location; value: Json }> {
  let empty = true;
  for (const [key, item] of Array.isArray(value) ? value.entries() : isJsonObject(value) ? Object.entries(value) : []) {
    empty = false;
    yield* scalarsOf(item, [...at, key]);
  }
  if (empty && at.length > 0) yield { at, value };
}
