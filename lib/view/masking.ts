import { envelopeOf, type Action, type Basis } from "@/lib/core/action/action";
import { canonical, type Json, type JsonObject } from "@/lib/core/json";
import { maskSecrets, valuesAt } from "@/lib/core/policy/fields";
import type { Field, Tool } from "@/lib/core/policy/policy";
import { maskerOf, secretsIn, type Masker } from "@/lib/core/policy/secrets";
import { dataMaskerOf } from "@/lib/core/text/scrub";
import { inSchemaOrder } from "./form-shape";

/** An action with its tool, as the policy had it at the proposal and as it has it today. */
export interface Described {
  action: Pick<Action, "envelope" | "hasSecret">;
  tool: Tool | undefined;
  toolToday: Tool | undefined;
}

/** How one action is shown to any person. Only Reveal goes around it. */
export interface Masking {
  fields: Field[];
  /** The arguments with each secret masked, in its own field and wherever it is repeated. Null once erased. */
  args: JsonObject | null;
  /** Whether `args` hides anything, so that the envelope as it was hashed may not be handed out. */
  hides: boolean;
  /** Whether an argument that is no secret had one masked in it. */
  repeats: boolean;
  /** What `text` masks, for work that is done in another process. */
  secrets: string[];
  /** For prose: a note, a reason, a comment, a reference. */
  text: Masker;
  /** For data, such as rows. It gives back the same value if that holds no secret. */
  data: <T extends Json>(value: T) => T;
}

function secretField(path: string): Field {
  return { path, role: "secret", list: null, label: null, currency: null, minorUnits: false };
}

/** The fields of the day, and any secret that the policy has declared since. If its secrets are unknown, all are. */
export function fieldsOf({ action, tool, toolToday }: Described): Field[] {
  if (action.hasSecret && !tool) return Object.keys(envelopeOf(action)?.args ?? {}).map(secretField);
  const known = tool?.fields ?? [];
  const isNew = ({ path, role }: Field): boolean =>
    role === "secret" && !known.some((f) => f.path === path && f.role === role);
  return [...known, ...(toolToday?.fields.filter(isNew) ?? [])];
}

/** The arguments with their secrets, in the order of the tool's schema. Null once erased. */
export function argumentsOf({ action, tool }: Pick<Described, "action" | "tool">): JsonObject | null {
  const args = envelopeOf(action)?.args ?? null;
  return args && tool ? inSchemaOrder(tool.parameters, args) : args;
}

export function secretsOf(described: Described): string[] {
  return secretsIn(fieldsOf(described), envelopeOf(described.action)?.args ?? {});
}

/** What data is masked by. It is plain, so that it can be sent to a worker, which a field's expressions cannot. */
export interface MaskTerms {
  secrets: string[];
  paths: string[];
}

export function maskTermsOf({ secrets, fields }: Pick<Masking, "secrets" | "fields">): MaskTerms {
  return { secrets, paths: fields.map(({ path }) => path) };
}

export function dataMasker({ secrets, paths }: MaskTerms): Masking["data"] {
  if (secrets.length === 0) return (value) => value;
  const named = new Set(paths.flatMap((path) => [path, ...path.replaceAll("[]", "").split(".")]));
  const mask = dataMaskerOf(secrets, named);
  return (value) => {
    const masked = mask(value);
    return canonical(masked) === canonical(value) ? value : (masked as typeof value);
  };
}

/** `ofRun` are the secrets of the run's other actions, which a later note or argument may repeat. */
export function deriveMasking(described: Described, ofRun: readonly string[] = []): Masking {
  const fields = fieldsOf(described);
  const real = argumentsOf(described);
  const secrets = [...new Set([...secretsIn(fields, real ?? {}), ...ofRun])];
  const data = dataMasker(maskTermsOf({ secrets, fields }));
  const withoutOwn = real && maskSecrets({ fields }, real);
  const args = withoutOwn && data(withoutOwn);
  const repeats = args !== withoutOwn;
  const holds = fields.some(({ role, path }) => role === "secret" && valuesAt(real ?? {}, path).length > 0);
  return {
    fields,
    args,
    hides: described.action.hasSecret || holds || repeats,
    repeats,
    secrets,
    text: maskerOf(secrets),
    data,
  };
}

export function maskBasis({ data }: Pick<Masking, "data">, { title, columns, rows }: Basis): Basis {
  return { title: data(title), columns: data(columns), rows: data(rows) };
}
