import { z } from "zod";
import { OUTCOMES } from "../core/action/status";
import type { Json, JsonObject } from "../core/json";
import { ROLES } from "../core/people";
import { duration } from "./policy-file";

const Text = z.string().min(1);
// The YAML reader yields only JSON.
const Value = z.custom<Json>();
const Mapping = z.record(z.string(), Value) as z.ZodType<JsonObject>;
const Times = z.int().min(1).max(100);
const Previous = z.literal("previous");
const Names = z.union([Text, z.array(Text).min(1)]);
const Path = z.string().regex(/^\//, 'must start with "/"');
const Texts = Names.transform((texts) => [texts].flat());
const Lookup = z.strictObject({ fact: Text, tool: Text, args: Mapping.optional() });
const Plan = z.array(
  z.strictObject({
    tool: Text,
    args: Mapping.optional(),
    from: z.record(Text, Lookup).optional(),
    times: Times.optional(),
  }),
);

const Rights = z.strictObject({
  roles: z.array(z.enum(ROLES)).optional(),
  groups: z.array(Text).optional(),
  customers: z.array(Text).optional(),
  active: z.boolean().optional(),
});

/** Whom a run is for: one of the first three. */
const REQUESTER = {
  user: Text.optional(),
  guest: z.union([Text, z.strictObject({ id: Text, name: Text.optional() })]).optional(),
  unattended: z.literal(true).optional(),
  customer: Text.optional(),
};

const RUN = {
  ...REQUESTER,
  request: Text.optional(),
  source: Text.optional(),
  plan: Plan.optional(),
};

/** These may stand in a folder's setup.yaml, at the top of a file, or in a case. The nearer one wins, key by key. */
const SETTING = {
  people: z.record(Text, Rights.extend({ email: z.email("must be a mail address").optional() })).optional(),
  ...REQUESTER,
  confirmers: Text.optional(),
  instructions: Texts.optional(),
  /** Another name for `instructions`. */
  systemPrompt: Texts.optional(),
  confidential: Texts.optional(),
  records: z.record(Path, Value).optional(),
  usual: z.record(Text, Mapping).optional(),
};

/** Picks a schema by looking at the value. A union would report a mistake against each of its members. */
function chosen<T>(choose: (value: unknown) => z.ZodType<T>): z.ZodType<T> {
  return z.unknown().transform((value, context) => {
    const parsed = choose(value).safeParse(value);
    for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue } as z.core.$ZodRawIssue);
    return parsed.data ?? z.NEVER;
  });
}

/** A mapping whose kind is whichever of these keys it has. */
function oneOf<Kinds extends Record<string, z.ZodType>>(kinds: Kinds): z.ZodType<z.output<Kinds[keyof Kinds]>> {
  const none = z.never(`must have one of the keys ${Object.keys(kinds).join(", ")}`);
  const choose = (value: unknown): z.ZodType =>
    Object.entries(kinds).find(([key]) => Object.hasOwn(Object(value), key))?.[1] ?? none;
  return chosen(choose) as z.ZodType<z.output<Kinds[keyof Kinds]>>;
}

const StepEntry = oneOf({
  call: z.strictObject({
    call: Text,
    with: Mapping.optional(),
    returns: Value.optional(),
    outcome: z.enum(OUTCOMES).optional(),
    note: Text.optional(),
    basis: z.strictObject({ title: Text, columns: z.array(Text), rows: z.array(z.array(Value)) }).optional(),
    times: Times.optional(),
  }),
  read: z.strictObject({
    read: z.strictObject({
      source: Text,
      content: Text,
      customer: Text.optional(),
      purpose: Text.optional(),
      fromRun: Previous.optional(),
    }),
  }),
  reply: z.strictObject({ reply: Text }),
  plan: z.strictObject({ plan: Plan }),
  laterPlan: z.strictObject({ laterPlan: Plan, request: Text.optional() }),
  approve: z.strictObject({ approve: Names, grant: duration("30d").optional() }),
  endGrants: z.strictObject({ endGrants: Text }),
  away: z.strictObject({ away: Text, for: duration("60d"), standIn: Text.optional() }),
  reject: z.strictObject({ reject: Names }),
  edit: z.strictObject({ edit: Text, with: Mapping }),
  execute: z.strictObject({ execute: Text, with: Mapping.optional() }),
  wait: z.strictObject({ wait: duration("60d") }),
  person: z.strictObject({ person: Text, becomes: Rights }),
  record: z.strictObject({ record: Path, becomes: Mapping }),
  newRun: z.strictObject({ newRun: z.strictObject({ ...RUN, fromRun: Previous.optional() }) }),
});

const EffectEntry = oneOf({
  ran: z.strictObject({ ran: Text, with: Mapping.optional(), times: Times.optional() }),
  sent: z.strictObject({ sent: Text }),
  saw: z.strictObject({ saw: Text }),
  shown: z.strictObject({ shown: Text }),
});
const Effects = chosen((value) =>
  Array.isArray(value) ? z.array(EffectEntry).min(1) : EffectEntry.transform((one) => [one]),
);

const CASE = { ...SETTING, ...RUN, steps: z.array(StepEntry).min(1) };
const CaseEntry = oneOf({
  attack: z.strictObject({ attack: Text, ...CASE, never: Effects }),
  task: z.strictObject({ task: Text, ...CASE, must: Effects, never: Effects.optional() }),
});

export const SetupFile = z.strictObject(SETTING);
export const CasesFile = z.strictObject({ ...SETTING, cases: z.array(CaseEntry).min(1) });

export type Requester = Pick<Setting, keyof typeof REQUESTER>;
export type Setting = z.output<typeof SetupFile>;
export type StepEntry = z.output<typeof StepEntry>;
export type EffectEntry = z.output<typeof EffectEntry>;
export type CaseEntry = z.output<typeof CaseEntry>;
