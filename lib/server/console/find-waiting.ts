import { setTimeout as sleep } from "node:timers/promises";
import type { InboxQuery } from "@/lib/contract/console";
import type { Person } from "@/lib/core/people";
import { asksOf } from "@/lib/core/review/progress";
import type { InboxChoices } from "@/lib/view/inbox";
import { searchWords } from "@/lib/view/search-for";
import type { Context } from "../context";
import { loadToday } from "../people/load-today";
import { PAGE_SIZE } from "./queues";
import { searchAmong } from "./search-text";
import type { WaitingAction } from "./waiting-actions";

const CATCH_UP_MS = 2000;

export interface Waiting {
  ids: string[];
  next: string | null;
  /** How many fit the filters, and how many wait in all. */
  total: number;
  all: number;
  choices: InboxChoices;
}

type Place = Pick<WaitingAction, "id" | "createdAt" | "expiresAt">;

const byId = (a: Place, b: Place): number => Number(a.id > b.id) - Number(a.id < b.id);
const ORDERS = {
  newest: (a: Place, b: Place) => b.createdAt - a.createdAt || byId(b, a),
  expires: (a: Place, b: Place) => a.expiresAt - b.expiresAt || byId(a, b),
};

/** The actions that ask this person now. */
export async function waitingFor(ctx: Context, person: Person): Promise<WaitingAction[]> {
  // An inbox should show an admin's last change, and must not wait for one that bears on thousands of actions.
  await Promise.race([
    ctx.background.spawn("follow changes", ctx.followChanges),
    sleep(CATCH_UP_MS, null, { ref: false }),
  ]);
  const [today, actions] = await Promise.all([loadToday(ctx), ctx.waitingActions.fresh()]);
  return actions.filter(asksOf(person, today));
}

function choicesOf(actions: readonly WaitingAction[], nameOf: (agentId: string) => string): InboxChoices {
  const [tools, agents] = [new Map<string, number>(), new Map<string, number>()];
  for (const { tool, agentId } of actions) {
    tools.set(tool, (tools.get(tool) ?? 0) + 1);
    agents.set(agentId, (agents.get(agentId) ?? 0) + 1);
  }
  const listed = (counts: Map<string, number>, labelOf: (value: string) => string): InboxChoices["tools"] =>
    [...counts]
      .map(([value, count]) => ({ value, label: labelOf(value), count }))
      .sort((a, b) => a.label.localeCompare(b.label, "en"));
  return { tools: listed(tools, String), agents: listed(agents, nameOf) };
}

/** What follows the cursor's action, which need not wait any more. */
async function loadRest(ctx: Context, actions: Place[], { sort = "newest", cursor }: InboxQuery): Promise<Place[]> {
  const order = ORDERS[sort];
  if (!cursor) return actions.sort(order);
  const row = await ctx.db.action.findUnique({ where: { id: cursor }, select: { createdAt: true, expiresAt: true } });
  const last = row && { id: cursor, createdAt: row.createdAt.getTime(), expiresAt: row.expiresAt.getTime() };
  return last ? actions.filter((action) => order(last, action) < 0).sort(order) : [];
}

/** One page of what waits for a person, with exact counts. */
export async function findWaiting(ctx: Context, viewer: Person, asked: InboxQuery, size = PAGE_SIZE): Promise<Waiting> {
  const { tool, agent, customer, q = "" } = asked;
  const [all, directory] = await Promise.all([waitingFor(ctx, viewer), ctx.directory.fresh()]);
  const nameOf = (agentId: string): string => directory.agents.get(agentId)?.name ?? agentId;
  const filtered = all.filter(
    (action) =>
      (!tool || action.tool === tool) &&
      (!agent || action.agentId === agent || nameOf(action.agentId) === agent) &&
      (!customer || action.customers.includes(customer)),
  );
  const words = searchWords(q);
  const found = words.length ? await searchAmong(ctx, directory, filtered, words) : filtered;
  const rest = await loadRest(ctx, found, asked);
  const ids = rest.slice(0, size).map(({ id }) => id);
  return {
    ids,
    next: rest.length > size ? (ids.at(-1) ?? null) : null,
    total: found.length,
    all: all.length,
    choices: choicesOf(all, nameOf),
  };
}
