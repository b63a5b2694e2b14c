import type { HookAnswer, HookBefore } from "@/lib/contract/hook";
import type { WireAction } from "@/lib/contract/values";
import { callDigestOf, type Call } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { canonical } from "@/lib/core/json";
import type { Policy } from "@/lib/core/policy/policy";
import { notFound, ok, refuse, type Result } from "@/lib/core/result";
import { cancel } from "../actions/cancel";
import { claim } from "../actions/claim";
import { propose } from "../actions/propose";
import { waitForAction } from "../actions/read-action";
import type { Context } from "../context";
import type { AgentCaller } from "../http/caller";
import { startRun } from "../runs/start-run";
import { traced } from "../tracing/traced";
import { callOf, runKeyOf, withoutPlace } from "./hook-call";

export interface HookRequest<Body> {
  caller: AgentCaller;
  policy: Policy;
  body: Body;
}

const HAS_CONNECTOR = refuse("forbidden", "The gate runs this tool itself, so a hook cannot ask for it.");
const HAS_OWNER = refuse("forbidden", "This tool has an owner, and a hook cannot keep a result from the model.");

/** Waits until `until` for an action's people, and follows their edits. */
async function follow(
  ctx: Context,
  caller: AgentCaller,
  id: string,
  until: number,
  signal: AbortSignal,
): Promise<Result<WireAction>> {
  const read = await waitForAction(ctx, caller, id, { ms: until - performance.now(), signal, while: ["pending"] });
  return read.ok && read.value.supersededBy ? follow(ctx, caller, read.value.supersededBy, until, signal) : read;
}

/** A call that is made again, after its hook stopped waiting, goes on with its open action or with an edit of that. */
async function findOrPropose(
  ctx: Context,
  { caller, body }: HookRequest<HookBefore>,
  call: Call,
  signal: AbortSignal,
): Promise<Result<WireAction>> {
  // With no prompt the run starts tainted, and this key has no route that seals a plan.
  const run = await startRun(ctx, caller, { user: caller.agent.userEmail ?? "", key: runKeyOf(body) });
  if (!run.ok) return run;
  const runId = run.value.id;
  if (body.action !== undefined) {
    const read = await follow(ctx, caller, body.action, performance.now() + (body.wait ?? 0) * 1000, signal);
    return read.ok && read.value.envelope?.run !== runId ? notFound("action in this session") : read;
  }
  const replaced = await ctx.db.action.findFirst({
    where: { runId, status: "superseded", callDigest: callDigestOf(call) },
    orderBy: { position: "desc" },
    select: { id: true },
  });
  const edit = replaced && (await follow(ctx, caller, replaced.id, 0, signal));
  if (edit?.ok && isOpen(edit.value.status)) return edit;
  return propose(ctx, caller, runId, { ...call, attempt: body.call });
}

const claimForHook = traced("claim", async (...request: Parameters<typeof claim>) => {
  const claimed = await claim(...request);
  if (!claimed.ok) return claimed;
  const { action, reviews } = claimed.value.record;
  return ok({ id: action.id, status: action.status, approved: reviews.length > 0 });
});

function whyBlocked({ status, reason }: WireAction): string {
  if (status === "rejected") {
    return `A person rejected this call. Do not retry it, or try to reach the same end another way. ${reason.message}`;
  }
  return `This call is ${status} (${reason.code}). ${reason.message}`;
}

/** Proposes a client's call, waits for its people, and claims it. It never gives a permit, and never runs a connector. */
export async function beforeCall(
  ctx: Context,
  request: HookRequest<HookBefore>,
  signal: AbortSignal,
): Promise<Result<HookAnswer>> {
  const { caller, policy, body } = request;
  const tool = policy.tools.get(body.tool);
  if (tool?.run) return HAS_CONNECTOR;
  if (tool?.owner) return HAS_OWNER;
  const call = callOf(policy, body);
  if (!call.ok) return call;
  const found = await findOrPropose(ctx, request, call.value, signal);
  if (!found.ok) return found;

  const { id, url, status, reason, args, maskedArgs, connector } = found.value;
  const answer = (verdict: HookAnswer["verdict"], message: string, more?: Partial<HookAnswer>): Result<HookAnswer> =>
    ok({ verdict, action: id, url, message, ...more });
  const withdrawn = async (message: string): Promise<Result<HookAnswer>> => {
    await cancel(ctx, caller, id, `${message} Nothing ran.`);
    return answer("block", message);
  };
  if (connector) return HAS_CONNECTOR;
  if (status === "pending") return answer("wait", reason.message, { repeated: found.status !== 201 });
  // An action that is executing goes on to the claim, which succeeds again only for the call that made it.
  if (!args || !(isOpen(status) || status === "executing")) return answer("block", whyBlocked(found.value));

  if (isOpen(status) && callDigestOf({ tool: found.value.tool, args }) !== callDigestOf(call.value)) {
    if (maskedArgs) return withdrawn("A person's edit holds a secret, which a hook cannot keep from the model.");
    const edited = withoutPlace(policy, body, args);
    if (canonical(edited) !== canonical(body.args)) return answer("edited", reason.message, { args: edited });
    return withdrawn("The call would now act on other files or folders than those that were reviewed.");
  }

  const abandoned = (): Promise<boolean> => Promise.resolve(signal.aborted);
  const claimed = await claimForHook(ctx, caller, id, { ...call.value, attempt: body.call }, { abandoned });
  if (!claimed.ok) return answer("block", `${claimed.detail} (${claimed.code})`);
  return answer("run", reason.message, { approved: claimed.value.approved });
}
