import type { Action } from "@/lib/core/action/action";
import type { Policy } from "@/lib/core/policy/policy";
import { deriveMasking, secretsOf, type Described, type Masking } from "@/lib/view/masking";
import type { Context } from "../context";
import type { Directory } from "../directory";

type Maskable = Pick<Action, "runId" | "tool" | "policyVersion" | "envelope" | "hasSecret">;

function toolsWithSecrets({ tools }: Policy): string[] {
  return [...tools.values()]
    .filter(({ fields }) => fields.some(({ role }) => role === "secret"))
    .map(({ name }) => name);
}

async function describe(ctx: Context, today: Policy, action: Maskable): Promise<Described> {
  return { action, tool: await ctx.directory.toolOf(action), toolToday: today.tools.get(action.tool) };
}

/** The secret arguments of each run's actions, by the policy of their day and by today's. */
export async function loadSecrets(ctx: Context, today: Policy, runIds: string[]): Promise<Map<string, string[]>> {
  const actions = await ctx.db.action.findMany({
    where: {
      runId: { in: [...new Set(runIds)] },
      OR: [{ hasSecret: true }, { tool: { in: toolsWithSecrets(today) } }],
    },
    select: { runId: true, tool: true, policyVersion: true, envelope: true, hasSecret: true },
  });
  const secrets = new Map<string, string[]>();
  for (const action of actions) {
    secrets.set(action.runId, [...(secrets.get(action.runId) ?? []), ...secretsOf(await describe(ctx, today, action))]);
  }
  return secrets;
}

/** Gives the masking of any of these actions. It makes one query for all, and none where no policy has a secret. */
export async function loadMaskings(
  ctx: Context,
  { policy }: Pick<Directory, "policy">,
  actions: readonly Maskable[],
): Promise<(action: Maskable) => Masking> {
  const policies = new Map<number, Policy>();
  for (const { policyVersion } of actions) policies.set(policyVersion, await ctx.directory.policyAt(policyVersion));
  const any = actions.length > 0 && [policy, ...policies.values()].some((each) => toolsWithSecrets(each).length > 0);
  const secrets = any
    ? await loadSecrets(
        ctx,
        policy,
        actions.map(({ runId }) => runId),
      )
    : null;
  return (action) => {
    const tool = policies.get(action.policyVersion)?.tools.get(action.tool);
    return deriveMasking({ action, tool, toolToday: policy.tools.get(action.tool) }, secrets?.get(action.runId));
  };
}

export async function loadMasking(
  ctx: Context,
  directory: Pick<Directory, "policy">,
  action: Maskable,
): Promise<Masking> {
  return (await loadMaskings(ctx, directory, [action]))(action);
}
