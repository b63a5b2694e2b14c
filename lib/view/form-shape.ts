import { isJsonObject, own, type Json, type JsonObject } from "@/lib/core/json";
import { valueAt } from "./location";

const MOST_HOPS = 8;
/** A longer list is edited as JSON, since a control for each item would stall the page. */
const MOST_ITEMS = 200;

export interface Member {
  name: string;
  schema: JsonObject;
  required: boolean;
}

/** The control that edits a value. The server checks the result against the whole schema, so this only guides. */
export type FormShape =
  | { kind: "choice"; options: Json[] }
  | { kind: "text" | "number" | "boolean" | "json" }
  | { kind: "list"; items: JsonObject }
  | { kind: "object"; members: Member[] };

const objectOr = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
const listOr = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function typeOf(value: Json): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function typesOf(schema: JsonObject): Json[] {
  return [schema.type ?? []].flat().map((type) => (type === "integer" ? "number" : type));
}

/** One schema with its local `$ref`, its `allOf`, and the branch of `anyOf` or `oneOf` that fits the value merged in. */
function flatten(root: JsonObject, schema: JsonObject, value: Json | undefined, hops = MOST_HOPS): JsonObject {
  if (hops === 0) return schema;
  const enter = (part: Json | undefined): JsonObject => flatten(root, objectOr(part), value, hops - 1);
  const branches = [...listOr(schema.anyOf), ...listOr(schema.oneOf)].map(enter);
  const fitting = branches.filter((branch) =>
    value === undefined ? branch.type !== "null" : typesOf(branch).includes(typeOf(value)),
  );
  const pointer = typeof schema.$ref === "string" && schema.$ref.startsWith("#") ? schema.$ref : null;
  const parts = [
    ...(pointer ? [enter(valueAt(root, pointer.split("/").slice(1)))] : []),
    ...listOr(schema.allOf).map(enter),
    ...(fitting.length === 1 ? fitting : []),
    schema,
  ];
  return {
    ...Object.fromEntries(parts.flatMap(Object.entries)),
    properties: Object.fromEntries(parts.flatMap((part) => Object.entries(objectOr(part.properties)))),
    required: parts.flatMap((part) => listOr(part.required)),
  };
}

export function membersOf(root: JsonObject, schema: JsonObject, value: JsonObject): Member[] {
  const flat = flatten(root, schema, value);
  const properties = objectOr(flat.properties);
  return [...new Set([...Object.keys(properties), ...Object.keys(value)])].map((name) => ({
    name,
    schema: objectOr(own(properties, name)),
    required: listOr(flat.required).includes(name),
  }));
}

export function shapeOf(root: JsonObject, schema: JsonObject, value: Json): FormShape {
  const flat = flatten(root, schema, value);
  if (Array.isArray(flat.enum)) return { kind: "choice", options: flat.enum };
  if (typeof value === "string") return { kind: "text" };
  if (typeof value === "number") return { kind: "number" };
  if (typeof value === "boolean") return { kind: "boolean" };
  if (isJsonObject(value)) return { kind: "object", members: membersOf(root, schema, value) };
  return value && value.length <= MOST_ITEMS ? { kind: "list", items: objectOr(flat.items) } : { kind: "json" };
}

/** What a newly added argument or item starts as. */
export function blankOf(root: JsonObject, schema: JsonObject, hops = MOST_HOPS): Json {
  const flat = flatten(root, schema, undefined);
  const given = [flat.default, flat.const, listOr(flat.enum)[0]].find((value) => value !== undefined);
  if (given !== undefined) return given;
  const type = typesOf(flat).find((name) => name !== "null");
  if (type !== "object") return type === "number" ? 0 : type === "boolean" ? false : type === "array" ? [] : "";
  const required = hops === 0 ? [] : membersOf(root, schema, {}).filter((member) => member.required);
  return Object.fromEntries(required.map((member) => [member.name, blankOf(root, member.schema, hops - 1)]));
}

/** Canonical JSON sorts its keys. This puts them back, at every depth, in the order that the schema's author chose. */
export function inSchemaOrder<T extends Json>(root: JsonObject, whole: T): T {
  // The items of a long list share their schema, so it is flattened once for objects and once for lists.
  const flattened = { object: new Map<JsonObject, JsonObject>(), array: new Map<JsonObject, JsonObject>() };
  const order = (value: Json, schema: Json | undefined): Json => {
    if (typeof value !== "object" || value === null || !isJsonObject(schema)) return value;
    const known = flattened[Array.isArray(value) ? "array" : "object"];
    const flat = known.get(schema) ?? flatten(root, schema, value);
    known.set(schema, flat);
    if (Array.isArray(value)) {
      const { items, prefixItems = items } = flat;
      return value.map((item, i) => order(item, listOr(prefixItems)[i] ?? items));
    }
    const properties = objectOr(flat.properties);
    const names = [
      ...Object.keys(properties).filter((name) => Object.hasOwn(value, name)),
      ...Object.keys(value).filter((name) => !Object.hasOwn(properties, name)),
    ];
    return Object.fromEntries(names.map((name) => [name, order(value[name] ?? null, own(properties, name))]));
  };
  return order(whole, root) as T;
}
