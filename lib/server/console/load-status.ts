import type { Person } from "@/lib/core/people";
import type { ConsoleStatus } from "@/lib/view/view";
import type { Context } from "../context";
import type { Directory } from "../directory";
import { waitingFor } from "./find-waiting";
import { loadCount, unknownTo } from "./queues";

export async function loadStatus(
  ctx: Context,
  { policy, pauses, agents }: Directory,
  viewer: Person,
): Promise<ConsoleStatus> {
  const [waiting, attention] = await Promise.all([waitingFor(ctx, viewer), loadCount(ctx, unknownTo(viewer))]);
  return {
    waiting: { count: waiting.length, more: false },
    attention,
    paused: {
      all: pauses.all,
      tools: [...pauses.tools],
      agents: pauses.agents.map((id) => agents.get(id)?.name ?? id),
    },
    grants: [...policy.tools.values()].some(({ grant }) => grant),
    observed: [...agents.values()].filter(({ active, mode }) => active && mode === "observe").map(({ name }) => name),
  };
}
