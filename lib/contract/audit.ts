import { z } from "zod";
import { STATUSES } from "@/lib/core/action/status";
import { RUN_KINDS } from "@/lib/core/run/requester";
import { DAY_MS } from "./periods";
import { Was } from "./edit";
import { WireAction } from "./values";

/** A form sends its empty fields too, and they filter nothing. */
const given = <T extends z.ZodType>(schema: T): z.ZodPreprocess<z.ZodOptional<T>> =>
  z.preprocess((value) => (typeof value === "string" ? value.trim() || undefined : value), schema.optional());

const name = z
  .string()
  .max(1000)
  .regex(/^[^\0]*$/, "must not hold a NUL");

/** A day stands for all of that day in UTC, so `from` takes its start and `to` its end. */
const moment = (intoDayMs: number): z.ZodType<Date, string> =>
  z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a day such as 2027-01-05, or an RFC 3339 time")
    .refine((text) => !text.startsWith("0000"), "must be in the year 1 or later")
    .transform((text) => new Date(Date.parse(text) + (text.includes("T") ? 0 : intoDayMs)));

const whole = (max: number): z.ZodCoercedNumber => z.coerce.number().int().min(0).max(max);
const logIndex = whole(2 ** 31 - 1);

const period = { from: given(moment(0)), to: given(moment(DAY_MS - 1)) };

const inOrder = z.refine<{ from?: Date; to?: Date }>(({ from, to }) => !from || !to || from <= to, {
  path: ["to"],
  error: "The period ends before it starts.",
});

const filters = {
  recipient: given(name).describe("An address, a handle or another value, or @domain."),
  user: given(name).describe("The requester's email address."),
  reviewer: given(name).describe("A reviewer's email address."),
  guest: given(name).describe("A guest's id, as the host gave it."),
  tool: given(name),
  agent: given(name).describe("An agent's id or name."),
  customer: given(name),
  status: given(z.enum(STATUSES)),
  ...period,
};

export const ActionFilter = z.strictObject(filters);
export type ActionFilter = z.infer<typeof ActionFilter>;

const cursor = z
  .string()
  .regex(/^\d{1,14}\.[\w-]{1,100}$/, "must be the `next` of an earlier answer")
  .transform((text) => ({ createdAt: new Date(parseInt(text)), id: text.slice(text.indexOf(".") + 1) }));

export const ActionsQuery = ActionFilter.extend({ cursor: given(cursor), limit: given(whole(200).min(1)) }).check(
  inOrder,
);
export type ActionsQuery = z.infer<typeof ActionsQuery>;

export const ExportQuery = ActionFilter.extend({ format: z.enum(["jsonl", "csv", "xlsx"]).default("jsonl") })
  .check(inOrder)
  .refine(
    ({ format, ...filter }) => format !== "jsonl" || Object.values(filter).every((value) => value === undefined),
    "Only a CSV or xlsx export can be filtered: a JSON Lines export proves the whole log.",
  );

export const ChangeFilter = z.strictObject({
  person: given(name),
  agent: given(name),
  actor: given(name),
  type: given(name),
  ...period,
});

export const ChangesQuery = ChangeFilter.extend({ cursor: given(logIndex) }).check(inOrder);
export type ChangesQuery = z.infer<typeof ChangesQuery>;

export const EventsQuery = z.strictObject({
  cursor: logIndex.default(0).describe("The index of the first event wanted: the `next` of the last answer."),
  limit: whole(5000).min(1).default(1000),
});

export const CheckpointQuery = z.strictObject({
  from: logIndex.default(0).describe("The size of an earlier checkpoint, to prove that the log extends it."),
});

export const RetentionBody = z.strictObject({ days: z.int().min(1).max(36_500).nullable(), was: Was });

export const ErasureBody = z
  .strictObject({
    email: name.trim().min(1).optional(),
    guest: name.min(1).optional().describe("A guest's id, in place of `email`"),
    customer: name
      .min(1)
      .optional()
      .describe("Needed if several customers have a guest of that id; `*` for all of them"),
  })
  .refine(({ email, guest }) => (email === undefined) !== (guest === undefined), "Give either email or guest.")
  .refine(({ guest, customer }) => guest !== undefined || customer === undefined, "customer goes with guest only.");
export type ErasureBody = z.infer<typeof ErasureBody>;

const CoveredBy = z.union([
  z.object({ kind: z.enum(["step", "allowance"]), index: z.int() }),
  z.object({ kind: z.literal("grant"), id: z.string() }),
]);

const Seat = z.object({
  by: z.string(),
  guest: z.literal(true).optional(),
  review: z.string(),
  person: z.string(),
  for: z.string().optional().describe("The member whom they stood in for"),
  through: z.string().optional().describe("The group that the need had gone up to"),
});

export const AuditedAction = WireAction.extend({
  args: WireAction.shape.args.describe("With secrets masked; null once erased"),
  envelope: WireAction.shape.envelope.describe("Null if it holds a secret, and once erased"),
  run: z.string(),
  reviews: z.array(
    WireAction.shape.reviews.element.extend({ for: z.string().optional(), via: z.literal("slack").optional() }),
  ),
  kind: z.enum(RUN_KINDS),
  user: z.string().describe("An email address, `guest:ID` or `agent:ID`"),
  coveredBy: CoveredBy.nullable().describe("What spared its requester's confirmation"),
  seats: z.array(Seat).nullable().describe("Who filled which place at the claim; null before it, and for version 0.1"),
  agent: z.object({ id: z.string(), name: z.string() }),
  effect: z.string().nullable(),
  headline: z.string(),
  recipients: z.array(z.string()),
  customers: z.array(z.string()),
  basisRows: z.int().nullable(),
  decided: z.object({ status: z.string(), code: z.string() }).describe("The gate's conclusion at the proposal"),
  policyVersion: z.int(),
  executedAt: z.iso.datetime().nullable(),
  intact: z
    .boolean()
    .describe("False if the action, its reviews or its events were changed in the database: believe none of it"),
});
export type AuditedAction = z.infer<typeof AuditedAction>;

export const ActionsPage = z.object({
  actions: z.array(AuditedAction),
  next: z.string().nullable(),
  warnings: z.array(z.string()).optional().describe("What this search could not look at, such as erased sends"),
});
export type ActionsPage = z.infer<typeof ActionsPage>;
