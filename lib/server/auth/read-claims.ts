import { isLabel } from "@/lib/contract/label";
import type { SignInRefusal } from "@/lib/contract/sign-in-refusals";
import { parseMailbox, type Mailbox } from "@/lib/core/text/mailbox";
import { readGroups, type Claims, type GroupRules } from "./read-groups";

export const GOOGLE = "https://accounts.google.com";
const GMAIL = ["gmail.com", "googlemail.com"];

/**
 * What shows that an address is the person's own: the provider's mark, that mark on an account which a Google Workspace
 * manages, or the provider's bare word within the listed domains.
 */
export const EMAIL_PROOFS = ["verified", "workspace", "domain"] as const;

export interface ClaimRules extends GroupRules {
  issuer: string;
  /** The email domains that may sign in; empty for any. */
  domains: readonly string[];
  /** Unset, it is `workspace` for Google and `verified` for the rest. */
  emailProof?: (typeof EMAIL_PROOFS)[number];
}

export interface ProviderAccount {
  issuer: string;
  subject: string;
  email: string;
  name: string | null;
  groups: string[] | null;
  /** When the provider last saw the person prove who they are, if it says. */
  authenticatedAt: Date | null;
}

/** Some providers send the text "true". Entra ID has no `email_verified`, and says it with `xms_edov`, at times as "1". */
function vouchesForEmail(claims: Claims): boolean {
  return /^(true|1)$/i.test(String(claims.email_verified ?? claims.xms_edov));
}

/** Anyone who once read a mailbox can keep a personal Google account on its address. Only a managed one has `hd`. */
function isManaged({ hd }: Claims, { domain }: Mailbox, { domains }: ClaimRules): boolean {
  if (typeof hd !== "string" || !hd) return GMAIL.includes(domain);
  return !domains.length || domains.includes(hd.toLowerCase());
}

/** Who a provider says has signed in. The ID token's signature, audience and nonce have been checked already. */
export function readClaims(idToken: Claims, userInfo: Claims, rules: ClaimRules): ProviderAccount | SignInRefusal {
  if (idToken.iss !== rules.issuer || typeof idToken.sub !== "string") return "wrong_issuer";
  const proof = rules.emailProof ?? (rules.issuer === GOOGLE ? "workspace" : "verified");
  const trusted = proof === "domain" && rules.domains.length > 0;

  // An address counts only beside its own mark: one document's `email_verified` says nothing of the other's `email`.
  const address = [idToken, userInfo].find((claims) => claims.email && (trusted || vouchesForEmail(claims)))?.email;
  const mailbox = typeof address === "string" ? parseMailbox(address) : null;
  // Lower-casing turns the Kelvin sign into a "k", which would let one address pass for another. A mailbox keeps
  // the sign, so the two then differ.
  if (!mailbox || mailbox.address !== String(address).toLowerCase()) return "email_not_verified";
  if (rules.domains.length && !rules.domains.includes(mailbox.domain)) return "domain_not_allowed";
  const claims = { ...userInfo, ...idToken };
  if (proof === "workspace" && !isManaged(claims, mailbox, rules)) return "personal_account";

  const groups = readGroups([idToken, userInfo], rules);
  if (groups === "withheld") return "too_many_groups";
  return {
    issuer: rules.issuer,
    subject: idToken.sub,
    email: mailbox.address,
    name: typeof claims.name === "string" && isLabel(claims.name) ? claims.name : null,
    groups,
    authenticatedAt: typeof idToken.auth_time === "number" ? new Date(idToken.auth_time * 1000) : null,
  };
}
