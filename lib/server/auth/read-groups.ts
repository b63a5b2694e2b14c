import { isLabel } from "@/lib/contract/label";
import { isJsonObject } from "@/lib/core/json";
import { union } from "@/lib/core/scope";
import { Spellings } from "../people/names";

export type Claims = Record<string, unknown>;

export interface GroupRules {
  /** A claim's name, or a path of names with full stops between. Null when admins keep the groups. */
  groupsClaim: string | null;
  /** The groups that each of the provider's values gives, by that value in lower case. Others then give none. */
  groupMap?: ReadonlyMap<string, readonly string[]> | null;
}

/** A name may itself hold full stops, as `https://example.com/groups` does. */
function claimAt(claims: unknown, path: string): unknown {
  if (!isJsonObject(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return claims[path];
  return Object.keys(claims)
    .filter((name) => path.startsWith(`${name}.`))
    .map((name) => claimAt(claims[name], path.slice(name.length + 1)))
    .find((found) => found !== undefined);
}

/** OpenID Connect's distributed claims, which is how Entra ID says that there are too many groups to send. */
function isWithheld(claims: Claims, claim: string): boolean {
  return claimAt(claims._claim_names, claim) !== undefined || (claim === "groups" && Boolean(claims.hasgroups));
}

/** Null when admins keep the groups. Providers leave out a claim that would be empty, so a missing one means none. */
export function readGroups(documents: Claims[], { groupsClaim, groupMap }: GroupRules): string[] | null | "withheld" {
  if (groupsClaim === null) return null;
  const claim = documents.map((claims) => claimAt(claims, groupsClaim)).find((found) => found !== undefined);
  if (claim === undefined && documents.some((claims) => isWithheld(claims, groupsClaim))) return "withheld";
  const values = [claim].flat().filter((value) => typeof value === "string");
  return union(groupMap ? values.flatMap((value) => groupMap.get(value.toLowerCase()) ?? []) : values.filter(isLabel));
}

/** `Finance`, and Keycloak's top-level `/finance`, are the policy's `finance`. `/eu/finance` is another group. */
export function spellGroups(groups: readonly string[], named: Iterable<string>): string[] {
  const spellings = new Spellings(named);
  const spelled = (group: string): string | undefined => {
    const known = spellings.of(group);
    return known.length === 1 ? known[0] : undefined;
  };
  return union(groups.map((group) => spelled(group) ?? spelled(group.replace(/^\//, "")) ?? group));
}
