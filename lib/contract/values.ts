import { z } from "zod";
import { OUTCOMES, STATUSES } from "@/lib/core/action/status";
import { isJsonObject, type Json, type JsonObject } from "@/lib/core/json";
import { RUN_KINDS } from "@/lib/core/run/requester";
import type { JsonText } from "@/lib/core/json-text";
import { MAX_ARGS_BYTES, MAX_BASIS_ROWS } from "./strict-json";

/** Marks an issue as a limit that was passed, which is answered with 413 and not 422. */
export const TOO_LARGE = { params: { code: "too_large" }, abort: true };

/** Bodies are already parsed JSON. Passing them through keeps every key, `__proto__` included. */
export const AnyJson = z
  .custom<Json>((value) => value !== undefined, "Required")
  .meta({ description: "Any JSON value" });
export const AnyObject = z.custom<JsonObject>(isJsonObject, "Expected an object").meta({ type: "object" });

export const Args = AnyObject.refine(
  (args) => new TextEncoder().encode(JSON.stringify(args)).length <= MAX_ARGS_BYTES,
  {
    ...TOO_LARGE,
    message: "The arguments are over 1 MiB",
  },
).meta({ type: "object" });

/** A source, a customer, a group or the like. */
export const Label = z.string().min(1).max(1000);
export const Email = z.email({ pattern: z.regexes.unicodeEmail }).max(320);
export const Outcome = z.enum(OUTCOMES);
export const Status = z.enum(STATUSES);

const Rows = z
  .custom<Json[][]>((rows) => Array.isArray(rows) && rows.every(Array.isArray), "Expected an array of arrays")
  .refine((rows) => rows.length <= MAX_BASIS_ROWS, { ...TOO_LARGE, message: "A basis holds 50,000 rows at most" })
  .meta({ type: "array", items: { type: "array" }, maxItems: MAX_BASIS_ROWS });

export const Basis = z
  .strictObject({ title: z.string(), columns: z.array(z.string()), rows: Rows })
  .refine(({ columns }) => new Set(columns).size === columns.length, {
    path: ["columns"],
    message: "A column is named twice",
  })
  .refine(({ columns, rows }) => rows.every((row) => row.length === columns.length), {
    path: ["rows"],
    message: "Every row needs one value for each column",
  });

export const Need = z.object({
  by: z.string().describe("`requester` or a group; with `guest`, the word `guest`"),
  quorum: z.int(),
  passkey: z.boolean(),
  guest: z.literal(true).optional().describe("The run's guest confirms"),
  confirms: z.literal(true).optional().describe("The group is asked in place of a requester"),
  editor: z.string().optional().describe("The id of the person who made the action by an edit, and cannot confirm it"),
  after: z.array(z.string()).optional().describe("The groups whose places must be filled first"),
  escalate: z.object({ afterMs: z.int(), to: z.string() }).optional(),
  standIns: z.boolean().optional().describe("Unset, stand-ins are taken unless a passkey is asked"),
});
const Reason = z.object({ code: z.string(), message: z.string() });

const CoveredBy = z.union([
  z.object({ kind: z.enum(["step", "allowance"]), index: z.int() }),
  z.object({ kind: z.literal("grant"), id: z.string() }),
]);

export const Envelope = z.object({
  type: z.enum(["countersign.action.v1", "countersign.action.v2"]),
  kind: z.enum(RUN_KINDS).optional().describe("In the second version: whom the run is for"),
  coveredBy: CoveredBy.nullable()
    .optional()
    .describe("In the second version: what stood in for the requester's confirmation"),
  id: z.string(),
  run: z.string(),
  agent: z.string(),
  user: z.string().describe("An email address, `guest:ID` or `agent:ID`"),
  customers: z.array(z.string()),
  tool: z.string(),
  terms: z.string(),
  args: AnyObject,
  basis: z.string().nullable(),
  needs: z.array(Need),
  expiresAt: z.iso.datetime(),
});

export const WireAction = z.object({
  id: z.string(),
  status: Status,
  reason: Reason,
  tool: z.string(),
  args: AnyObject.nullable().describe("Null once retention has erased the action's content"),
  maskedArgs: AnyObject.optional().describe(
    "For an agent, when a person edited or asked again a call with a secret: what to tell the model in place of args",
  ),
  hash: z.string(),
  envelope: Envelope.nullable(),
  url: z.string(),
  reviews: z.array(
    z.object({
      by: z.string().describe("An email address or `guest:ID`; to a guest's agent, `staff` in place of an address"),
      for: z.string().optional().describe("The member whom they stood in for"),
      decision: z.enum(["approve", "reject"]),
      at: z.iso.datetime(),
      reason: z.string().optional(),
    }),
  ),
  comments: z.array(
    z.object({
      by: z.string().describe("An email address, or the agent's id"),
      text: z.string().nullable().describe("Null once erased"),
      at: z.iso.datetime(),
    }),
  ),
  supersededBy: z.string().nullable(),
  supersedes: z.string().nullable().describe("The action that a person edited, or asked again, to make this one"),
  execution: z
    .object({
      permit: z.string().optional(),
      outcome: Outcome.optional(),
      result: (AnyJson as z.ZodType<Json | JsonText>).optional(),
      reference: z.string().optional(),
      withheld: z.boolean().optional(),
    })
    .nullable(),
  createdAt: z.iso.datetime(),
  dueAt: z.iso.datetime().nullable().describe("When it expires if open, or becomes unknown if executing"),
  connector: z.string().nullable().describe("The connector that executes it; null when the backend does"),
  onApproval: z.boolean().describe("Whether the gate executes it when the last approval arrives"),
  wouldBe: z.object({ status: Status, reason: Reason, needs: z.array(Need) }).optional(),
});
export type WireAction = z.infer<typeof WireAction>;

export const Problem = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string(),
  requestId: z.string(),
  action: WireAction.optional(),
  heldBy: z.string().optional().describe("With `key_reused`: the id of the action that the key names"),
});
export type Problem = z.infer<typeof Problem>;
