import type { Basis } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { isJsonObject, stringsIn, type Json, type JsonObject } from "@/lib/core/json";
import { diffedPaths } from "./diff/find-diffs";
import { pathOf, type FieldNote } from "./field-notes";
import { countHidden } from "./hidden";
import type { RecipientMarks } from "./provenance";
import type { Twin } from "./view";
import { counted } from "./words";

export interface Warning {
  tone: "amber" | "red";
  text: string;
}

const MOST_LOOK_ALIKES = 5;

const amber = (text: string): Warning => ({ tone: "amber", text });
const red = (text: string): Warning => ({ tone: "red", text });

export function countHiddenIn(value: Json, prose: boolean): number {
  let count = 0;
  for (const text of stringsIn(value, true)) count += countHidden(text, prose);
  return count;
}

export function countHiddenInBasis({ title, columns, rows }: Basis): number {
  return countHiddenIn([title, rows], true) + countHiddenIn(columns, false);
}

/** Prose may hold an emoji's joiners. An address, an id or a name may hide nothing. */
export function isProse(role: FieldNote["role"], value: Json): boolean {
  return role === "free" || (role === null && typeof value === "string" && value.includes(" "));
}

export function countHiddenInArguments({ args, notes }: { args: JsonObject; notes: readonly FieldNote[] }): number {
  const roles = new Map(notes.map(({ at, role }) => [pathOf(at), role]));
  // A diff draws both of its texts as prose, and names their line ends itself.
  for (const path of diffedPaths(notes)) roles.set(path, "free");
  const count = (value: Json, at: string[], role: FieldNote["role"]): number => {
    if (typeof value === "string") return countHidden(value, isProse(role, value));
    if (Array.isArray(value)) return value.reduce<number>((sum, item) => sum + count(item, at, role), 0);
    return Object.entries(isJsonObject(value) ? value : {}).reduce((sum, [key, member]) => {
      const inner = [...at, key];
      return sum + countHidden(key, false) + count(member, inner, roles.get(pathOf(inner)) ?? role);
    }, 0);
  };
  return count(args, [], null);
}

export function warningsAbout(recipient: RecipientMarks): Warning[] {
  return [
    recipient.outside && amber("Outside"),
    recipient.firstTime && amber("First time"),
    recipient.lookAlikeOf !== null && red(`Look-alike of ${recipient.lookAlikeOf}`),
    recipient.punycode !== null && amber("International domain"),
    recipient.onlyInUntrusted && amber("Found only in outside material"),
  ].filter((warning) => warning !== false);
}

interface Risks {
  recipients: readonly RecipientMarks[];
  hiddenCharacters: number;
  /** What was concluded at the proposal. */
  reasonCode: string | undefined;
  repeatsSecret: boolean;
  twin: Twin | null;
}

/** An action's warnings, each once. Taint alone is none, and neither is a flag on what the assistant read. */
export function deriveWarnings({ recipients, hiddenCharacters, reasonCode, repeatsSecret, twin }: Risks): Warning[] {
  const distinct = [...new Map(recipients.flatMap(warningsAbout).map((warning) => [warning.text, warning])).values()];
  const lookAlikes = distinct.filter((warning) => warning.tone === "red");
  return [
    ...distinct.filter((warning) => warning.tone === "amber"),
    ...(lookAlikes.length > MOST_LOOK_ALIKES ? [red(counted(lookAlikes.length, "look-alike"))] : lookAlikes),
    ...(hiddenCharacters > 0 ? [red(counted(hiddenCharacters, "hidden character"))] : []),
    ...(repeatsSecret ? [red("Repeats a secret")] : []),
    ...(twin ? [amber(isOpen(twin.status) ? "The same call is waiting" : "The same call was made since")] : []),
    ...(reasonCode === "earlier_outcome_unknown" ? [amber("May already have run")] : []),
  ];
}
