import type { Action } from "@/lib/core/action/action";
import { isOpen, OPEN_STATUSES, type Status } from "@/lib/core/action/status";
import { CAME_TO_NOTHING } from "@/lib/core/review/check-edit";
import type { Twin } from "@/lib/view/view";
import type { Context } from "../context";

const TOOK_EFFECT: Status[] = ["executing", "succeeded", "unknown"];

/**
 * The same call for the same user, proposed since the action that is being asked again, and not come to nothing. It is
 * sought for an action that could be asked again, and for an open one that a person has asked again.
 */
export async function loadTwin(ctx: Context, action: Action): Promise<Twin | null> {
  const { id, userId, callDigest, originId, status } = action;
  const askedAgain = originId !== null && action.keyDigest !== null && isOpen(status);
  if (action.effect === "read" || !(askedAgain || CAME_TO_NOTHING.includes(status))) return null;
  const first = askedAgain
    ? await ctx.db.action.findUnique({ where: { id: originId }, select: { createdAt: true } })
    : action;
  const twins = await ctx.db.action.findMany({
    where: {
      userId,
      callDigest,
      createdAt: { gte: (first ?? action).createdAt },
      status: { in: [...TOOK_EFFECT, ...OPEN_STATUSES] },
      id: { not: id },
      OR: [{ originId: null }, { originId: { not: id } }],
    },
    select: { id: true, status: true, createdAt: true },
    orderBy: { createdAt: "desc" },
    take: 20,
  });
  const twin = twins.find((each) => TOOK_EFFECT.includes(each.status as Status)) ?? twins[0];
  return twin ? { id: twin.id, status: twin.status as Status, at: twin.createdAt.toISOString() } : null;
}
