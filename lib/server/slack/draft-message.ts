import { isOpen, type Status } from "@/lib/core/action/status";
import { digestOf } from "@/lib/core/digest";
import { loadChatCards } from "../console/load-chat-cards";
import type { Context } from "../context";
import { loadNow } from "../db/events";
import type { SlackMessage } from "../db/generated/client";
import { MOST_CARDS, renderCards } from "./render-cards";

export interface Draft {
  content: object;
  /** What to store once Slack shows it. */
  state: Pick<SlackMessage, "digest" | "open" | "staleAt">;
}

/** What a message that asks should show at this moment. The first post and every update are made by this alone. */
export async function draftMessage(
  ctx: Context,
  { personId, actionIds, reminded }: Pick<SlackMessage, "personId" | "actionIds" | "reminded">,
): Promise<Draft> {
  const [directory, now] = await Promise.all([ctx.directory.fresh(), loadNow(ctx.db)]);
  const viewer = directory.people.byId(personId);
  const ids = actionIds.slice(0, MOST_CARDS);
  const cards = viewer ? await loadChatCards({ ctx, viewer, directory, now }, ids) : [];
  const about = { url: ctx.url, label: ctx.settings.label, takesClicks: ctx.slack?.takesClicks ?? false };
  const content = renderCards({ ...about, actionIds, reminded, cards });

  const where = { id: { in: ids } };
  const open = (await ctx.db.action.findMany({ where, select: { status: true } })).some((a) =>
    isOpen(a.status as Status),
  );
  const returns = directory.people.delegatorsOf(personId).flatMap(({ awayUntil: at }) => (at && at > now ? +at : []));
  const staleAt = open && returns.length > 0 ? new Date(Math.min(...returns)) : null;
  return { content, state: { digest: digestOf(JSON.stringify(content)), open, staleAt } };
}
