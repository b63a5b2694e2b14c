import type { Status } from "@/lib/core/action/status";
import { textOf, type JsonObject } from "@/lib/core/json";
import { fieldOf } from "@/lib/core/policy/fields";
import type { Tool } from "@/lib/core/policy/policy";
import { fillTemplate } from "@/lib/core/policy/template";
import type { RunKind } from "@/lib/core/run/requester";
import { spellAmounts } from "@/lib/view/field-notes";
import { inert, quote } from "./quote";

export type NoticeKind =
  "confirm" | "approve" | "escalated" | "reminder" | "outcome" | "comment" | "storm" | "webhook_off";

/** The kinds that ask their reader for a decision. */
export const ASKING: NoticeKind[] = ["confirm", "approve", "escalated", "reminder"];

/** One thing to tell. Its secrets are masked, and it never holds the agent's note or any material. */
export interface Item {
  kind: NoticeKind;
  actionId: string;
  /** The screen that shows all of it. */
  url: string;
  toolName: string;
  /** As the policy had it at the proposal. */
  tool: Tool | undefined;
  /** Null when they are erased, or hold a secret that cannot be located. */
  args: JsonObject | null;
  runKind: RunKind;
  /** A person's name. A guest's is the host's to know, and stays out of messages. */
  requester: string;
  agent: string;
  status: Status;
  reason: string;
  expiresAt: Date;
  /** Why the reader is asked. */
  why: { waitsFor?: string; goneUpTo?: string; standsInFor?: string; reopened?: boolean };
}

export interface Message {
  subject: string;
  /** The gist, in our words alone. */
  summary: string;
  /** `text` and `details`, the arguments, are plain and may quote untrusted values. `url` is always our own. */
  parts: { text: string; details?: string; url: string }[];
}

const MAX_ITEMS = 10;
const MAX_ARGUMENTS = 8;
const MAX_IN_HEADLINE = 60;
const MAX_VALUE = 200;

export const OUTCOME_WORDS: Partial<Record<Status, string>> = {
  executing: "Running",
  cancelled: "Cancelled, nothing ran",
  superseded: "Replaced by an edit",
  approved: "Approved, not carried out yet",
  succeeded: "Done",
  failed: "Failed",
  unknown: "Outcome unknown, please check",
  rejected: "Rejected",
  expired: "Expired, nothing ran",
  voided: "Voided, nothing ran",
};

function labelOf({ kind, status }: Item): string {
  if (kind === "outcome") return OUTCOME_WORDS[status] ?? status;
  return {
    confirm: "Please confirm",
    approve: "Approval needed",
    escalated: "Approval needed",
    comment: "New comment",
    reminder: "Expires soon",
    storm: "Calls are being denied",
    webhook_off: "A webhook was switched off",
  }[kind];
}

/** The arguments as the screen words them. */
function wordedArguments({ tool, args }: Item): JsonObject {
  return spellAmounts(tool?.fields ?? [], args ?? {});
}

function headlineOf(item: Item): string {
  if (item.kind === "webhook_off") return inert(item.agent, MAX_IN_HEADLINE);
  const args = wordedArguments(item);
  if (item.kind === "storm" || !item.tool?.title || !item.args) return inert(item.toolName, MAX_IN_HEADLINE);
  return fillTemplate(item.tool.title, args, (value) => quote(value, MAX_IN_HEADLINE));
}

function argumentLines(item: Item): string[] {
  const args = wordedArguments(item);
  const field = (name: string): ReturnType<typeof fieldOf> => item.tool && fieldOf(item.tool, name);
  const isRecipient = (name: string): number => Number(field(name)?.role === "recipient");
  const entries = Object.entries(args).sort(([a], [b]) => isRecipient(b) - isRecipient(a));
  const lines = entries.slice(0, MAX_ARGUMENTS).map(([name, value]) => {
    const text = [value].flat().map(textOf).join(", ");
    return `${field(name)?.label ?? inert(name, MAX_IN_HEADLINE)}: ${quote(text, MAX_VALUE)}`;
  });
  const more = entries.length - lines.length;
  return more > 0 ? [...lines, `[shortened: ${more} more arguments]`] : lines;
}

export function whyLine({ waitsFor, goneUpTo, standsInFor, reopened }: Item["why"]): string {
  const name = (text = ""): string => inert(text, MAX_IN_HEADLINE);
  const turn = goneUpTo
    ? `It has gone up from ${name(waitsFor)} to ${name(goneUpTo)}.`
    : `It waits for ${name(waitsFor)}.`;
  return [
    reopened && "An earlier approval no longer counts.",
    waitsFor && turn,
    standsInFor && `You stand in for ${name(standsInFor)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function expiryLine(at: Date): string {
  return `It expires at ${at.toISOString().slice(0, 16).replace("T", " ")} UTC.`;
}

/** "Assistant for Sam Sample". */
export function proposerOf(item: Pick<Item, "agent" | "requester" | "runKind">): string {
  const whom = {
    person: `for ${inert(item.requester, MAX_IN_HEADLINE)}`,
    guest: "for a guest",
    unattended: "with nobody present",
  };
  return `${inert(item.agent, MAX_IN_HEADLINE)} ${whom[item.runKind]}`;
}

function statusLine(item: Item): string {
  const by = proposerOf(item);
  if (item.kind === "comment") return `Proposed by ${by}. Open it to read the comment.`;
  if (item.kind === "storm") return `Proposed by ${by}. ${item.reason} You get one notice until it has calmed down.`;
  if (item.kind === "webhook_off") return "This agent is told nothing until you try one of its deliveries again.";
  if (item.kind !== "outcome") {
    return `Proposed by ${by}. ${expiryLine(item.expiresAt)} ${whyLine(item.why)}`.trimEnd();
  }
  const explained = item.args && ["rejected", "failed", "voided"].includes(item.status);
  return explained ? `Reason: ${quote(item.reason, MAX_VALUE)}` : `Proposed by ${by}.`;
}

/** One message for all that has gathered for one reader. `listUrl` is where the rest of a burst can be seen. */
export function composeMessage(items: readonly Item[], listUrl: string): Message {
  const heading = (item: Item): string => `${labelOf(item)}: ${headlineOf(item)}`;
  const [only] = items;
  if (only && items.length === 1) {
    const details = ASKING.includes(only.kind) ? argumentLines(only).join("\n") : "";
    const text = `${heading(only)}\n${statusLine(only)}`;
    return { subject: heading(only), summary: labelOf(only), parts: [{ text, details, url: only.url }] };
  }

  const waiting = items.filter(({ kind }) => ASKING.includes(kind));
  const others = items.filter((item) => !waiting.includes(item));
  const counted = (list: Item[], one: string, many: string): string[] =>
    list.length === 0 ? [] : [`${list.length} ${list.length === 1 ? one : many}`];
  const shown = [...waiting, ...others].slice(0, MAX_ITEMS);
  const parts = shown.map((item) => ({ text: `${heading(item)}\n${statusLine(item)}`, url: item.url }));
  if (items.length > shown.length)
    parts.push({ text: `[shortened: ${items.length - shown.length} more]`, url: listUrl });
  const summary = [
    ...counted(waiting, "action is waiting", "actions are waiting"),
    ...counted(others, "update", "updates"),
  ].join(", ");
  return { subject: summary, summary, parts };
}
