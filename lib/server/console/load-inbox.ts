import type { CardsQuery } from "@/lib/contract/console";
import { groundsOf } from "@/lib/core/action/action";
import type { Person } from "@/lib/core/people";
import type { InboxPage } from "@/lib/view/inbox";
import { MOST_WATCHED } from "@/lib/view/merge-cards";
import { summarise, type ViewFacts } from "@/lib/view/summarise";
import type { CardView } from "@/lib/view/view";
import type { Context } from "../context";
import { loadCardProvenance } from "../provenance/load-provenance";
import { mapInSlices } from "../workers/slices";
import { findWaiting, waitingFor, type Waiting } from "./find-waiting";
import { loadViewContext, loadStale, loadViewFacts, type ViewContext } from "./load-view-facts";
import { NO_PROVENANCE, presentCard } from "./present-card";
import { loadPage, PAGE_SIZE, reviewedBy } from "./queues";
import { summariseWithBasis } from "./view-basis";

export async function loadCards({ ctx, viewer }: ViewContext, all: ViewFacts[]): Promise<CardView[]> {
  const summarised = await mapInSlices(all, (facts) => ({ facts, summary: summarise(facts), basis: null }));
  // A basis with no column is all that a card has room for, and any other can be megabytes.
  const bare = summarised
    .filter(({ facts, summary }) => summary.record === "intact" && groundsOf(facts.action).basis?.columnCount === 0)
    .map(({ summary }) => summary.id);
  const stored = bare.length > 0 ? await ctx.db.basis.findMany({ where: { actionId: { in: bare } } }) : [];
  const found = await mapInSlices(summarised, async (each) => {
    const { id } = each.summary;
    return bare.includes(id)
      ? {
          ...each,
          ...(await summariseWithBasis(ctx, each.facts, stored.find(({ actionId }) => actionId === id) ?? null)),
        }
      : each;
  });
  const intact = found.filter(({ summary }) => summary.record === "intact").map(({ facts }) => facts);
  const provenance = intact.length > 0 ? await loadCardProvenance(ctx, viewer, intact) : undefined;
  return mapInSlices(found, ({ facts, summary, basis }) => {
    const card = presentCard(ctx, facts, summary, provenance?.get(summary.id) ?? NO_PROVENANCE, basis);
    // Only a one-click card shows its arguments, and the others' can be a megabyte each.
    return card.oneClick ? card : { ...card, args: {}, order: [], notes: [] };
  });
}

async function findListed(ctx: Context, viewer: Person, asked: CardsQuery): Promise<Waiting> {
  const size = asked.view === "compact" ? 2 * PAGE_SIZE : PAGE_SIZE;
  if (asked.tab === "waiting") return findWaiting(ctx, viewer, asked, size);
  const { length: count } = await waitingFor(ctx, viewer);
  const page = asked.tab === "none" ? { ids: [], next: null } : await loadPage(ctx, reviewedBy(viewer), asked.cursor);
  return { ...page, all: count, total: count, choices: { tools: [], agents: [] } };
}

/** One page of a person's inbox. Cards that the screen already holds, and that have not changed, are left out. */
export async function loadInbox(ctx: Context, viewer: Person, asked: CardsQuery): Promise<InboxPage> {
  const { ids, next, all, total, choices } = await findListed(ctx, viewer, asked);
  const viewContext = await loadViewContext(ctx, viewer);
  const held = asked.have.split(",", MOST_WATCHED).filter(Boolean);
  const stamps = new Map(held.map((entry) => entry.split(".", 2) as [string, string]));
  const stale = await loadStale(viewContext, stamps);
  const wanted = [...ids.filter((id) => !stamps.has(id)), ...stale];
  const cards = await loadCards(viewContext, await loadViewFacts(viewContext, wanted));
  const gone = wanted.filter((id) => !cards.some((card) => card.id === id));
  return {
    ids,
    cards,
    gone,
    waiting: { count: all, more: false },
    total,
    choices,
    next,
    now: viewContext.now.toISOString(),
  };
}
