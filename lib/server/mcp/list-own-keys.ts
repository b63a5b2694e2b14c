import { OWN_KEYS, type OwnKeyKind } from "@/lib/contract/own-keys";
import { mayMakeKey, type Person } from "@/lib/core/people";
import { refuse, type Refusal } from "@/lib/core/result";
import type { Tx } from "../db/events";

const MAX_OWN_KEYS = 10;

interface OwnKey {
  /** Its agent's id. */
  id: string;
  name: string;
  createdAt: Date;
  /** Set if its client signed in by OAuth. */
  connection: { expiresAt: Date } | null;
}

/** The keys of one kind that a person made. Agents that an admin bound to them are the admin's to manage. */
export function loadOwnKeys(
  { db }: { db: Tx },
  { email }: Pick<Person, "email">,
  kind: OwnKeyKind = "mcp",
): Promise<OwnKey[]> {
  return db.agent.findMany({
    where: { userEmail: email, revokedAt: null, keys: { some: { start: { startsWith: OWN_KEYS[kind].prefix } } } },
    select: { id: true, name: true, createdAt: true, connection: { select: { expiresAt: true } } },
    orderBy: { createdAt: "asc" },
  });
}

/** A client that signs in by OAuth counts as one of the person's keys. */
export async function checkMayMakeKey(
  on: { db: Tx },
  person: Pick<Person, "email" | "active" | "roles">,
  kind: OwnKeyKind = "mcp",
): Promise<Refusal | null> {
  if (!mayMakeKey(person)) return refuse("forbidden", "An auditor cannot make a key.");
  if ((await loadOwnKeys(on, person, kind)).length < MAX_OWN_KEYS) return null;
  return refuse("conflict", `You have ${MAX_OWN_KEYS} keys already. Revoke one first.`);
}
