import type { WireAction } from "@/lib/contract/values";
import type { Status } from "@/lib/core/action/status";
import { ok, type Result } from "@/lib/core/result";
import type { Context } from "../context";
import type { Caller } from "../http/caller";
import { traced } from "../tracing/traced";
import { changeAction } from "./change-action";
import { presentToAgent } from "./present-action";
import { stateOf } from "./waiters";

/** The action as its agent sees it. It does not check what a person may see. */
export function readAction(ctx: Context, caller: Caller, id: string): Promise<Result<WireAction>> {
  return changeAction(ctx, caller, { id }, (facts, directory) => ({
    answer: ok(presentToAgent(ctx, directory, facts)),
  }));
}

/**
 * Answers as soon as the action has none of the statuses, or more `comments` than the caller has seen, or when the time
 * is up. It holds no connection meanwhile.
 */
async function awaitNews(
  ctx: Context,
  caller: Caller,
  id: string,
  wait: { ms: number; signal: AbortSignal; while: readonly Status[]; comments?: number },
): Promise<Result<WireAction>> {
  const until = performance.now() + wait.ms;
  const signals = [wait.signal, ctx.background.signal];
  for (;;) {
    const read = await changeAction(ctx, caller, { id }, (facts, directory) => ({
      answer: ok({ wire: presentToAgent(ctx, directory, facts), state: stateOf(facts.action) }),
    }));
    if (!read.ok) return read;
    const { wire, state } = read.value;
    const left = until - performance.now();
    const news = !wait.while.includes(wire.status) || wire.comments.length > (wait.comments ?? Infinity);
    if (news || left <= 0 || signals.some((s) => s.aborted)) return ok(wire);
    await ctx.waiters.wait(id, state, left, signals);
  }
}

export const waitForAction = traced("wait", awaitNews, ({ ms }) => (ms > 0 ? {} : null));
