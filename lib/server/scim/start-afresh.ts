import { SCIM_ACTOR } from "@/lib/contract/scim";
import { OPEN_STATUSES } from "@/lib/core/action/status";
import type { Person } from "@/lib/core/people";
import { cancel } from "../actions/cancel";
import { revokeAgent } from "../agents/revoke-agent";
import { deletePasskeys } from "../auth/passkeys";
import type { Context } from "../context";
import { appendEvents, type Tx } from "../db/events";
import { GATE } from "../http/caller";
import { unlinkProvider } from "../people/remove-credential";

// A user who is deleted and made again may be someone else on the same address: nothing that a provider sends proves
// otherwise. So nothing that let the earlier one act may come back with them.

/** Ends a deleted person's keys and open actions. Call it while they are still deactivated, outside a transaction. */
export async function endLeftovers(ctx: Context, { id, email }: Person): Promise<void> {
  for (const agent of await ctx.db.agent.findMany({ where: { userEmail: email, revokedAt: null } })) {
    await revokeAgent(ctx, SCIM_ACTOR, agent.id);
  }
  const where = { userId: id, status: { in: [...OPEN_STATUSES] } };
  for (const action of await ctx.db.action.findMany({ where, select: { id: true } })) {
    await cancel(ctx, { ...GATE, actor: SCIM_ACTOR }, action.id, "Its requester's account was deleted. Nothing ran.");
  }
}

/** Takes away their ways of signing in, their absence, their place as a stand-in, and their grants. */
export async function startAfresh(tx: Tx, person: Person, now: Date): Promise<void> {
  const { id } = person;
  await deletePasskeys(tx, SCIM_ACTOR, person);
  await unlinkProvider(tx, SCIM_ACTOR, person);
  await tx.oauthCode.deleteMany({ where: { personId: id } });
  await tx.person.update({ where: { id }, data: { passwordHash: null, awayUntil: null, delegateId: null } });
  await tx.person.updateMany({ where: { delegateId: id }, data: { delegateId: null } });
  await tx.grant.updateMany({ where: { personId: id, endedAt: null }, data: { endedAt: now } });
  await appendEvents(tx, { type: "person.reset", actor: SCIM_ACTOR, person: person.email });
}
