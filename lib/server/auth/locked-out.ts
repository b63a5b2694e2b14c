import type { People, Person } from "@/lib/core/people";
import { peopleUnder } from "@/lib/core/review/progress";
import type { Context } from "../context";
import { query, sql } from "../db/query";
import { signInSettings } from "./sign-in-settings";

/** Those of some active people who have no way to sign in: no password, link, session or single sign-on. */
export async function loadLockedOut(ctx: Context, people: readonly Person[]): Promise<Person[]> {
  const { passwords, oidc } = signInSettings(ctx);
  const atProvider = ({ email }: Person): boolean =>
    oidc !== null && (!oidc.domains.length || oidc.domains.some((domain) => email.endsWith(`@${domain}`)));
  const doubted = people.filter((person) => person.active && !atProvider(person));
  if (!doubted.length) return [];
  const rows = await query<{ id: string }>(
    ctx.db,
    sql`
    SELECT id FROM "Person" p WHERE id = ANY (${doubted.map(({ id }) => id)}::text[])
      AND NOT (${passwords}::boolean AND ("passwordHash" IS NOT NULL
        OR EXISTS (SELECT FROM "Link" WHERE "personId" = p.id AND "expiresAt" > now())))
      AND NOT EXISTS (SELECT FROM "Session" WHERE "personId" = p.id AND "expiresAt" > now())
      AND NOT EXISTS (SELECT FROM "ProviderAccount" WHERE "personId" = p.id AND issuer = ${oidc?.issuer ?? ""})`,
  );
  const ids = new Set(rows.map(({ id }) => id));
  return doubted.filter(({ id }) => ids.has(id));
}

/** People who cannot sign in, and for whom a request waits: their own, or one of a group in which nobody can. */
export async function loadAskedInVain(ctx: Context, people: People): Promise<Person[]> {
  const labels = new Set<string>();
  for (const { waitingOn } of await ctx.waitingActions.fresh()) for (const label of waitingOn) labels.add(label);
  const audiences = [...labels].map((label) => peopleUnder(people, label));
  const lockedOut = new Set(await loadLockedOut(ctx, [...new Set(audiences.flat())]));
  return [...new Set(audiences.filter((asked) => asked.every((person) => lockedOut.has(person))).flat())];
}
