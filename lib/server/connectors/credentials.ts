import { z } from "zod";
import type { Connector, Policy } from "@/lib/core/policy/policy";
import { ok, type Result } from "@/lib/core/result";
import { findSmtpUrlFault, secretsInSmtpUrl } from "../smtp-url";
import { connectorVariable, unusable, withAddress } from "./addresses";
import type { Env } from "../settings";

/** A connector of the policy, with its address on this node and its credential, which is "" if it needs none. */
export interface Link<C extends Connector = Connector> {
  name: string;
  connector: C;
  credential: string;
}

const CommandLine = z.tuple([z.string().min(1)], z.string());

/** The environment variable that holds a connector's credential or command line, if it has one. */
export function variableOf(connector: Connector): string | null {
  const name = "command" in connector ? connector.command : connector.secret;
  return name === null ? null : connectorVariable(name);
}

export function parseCommandLine(value: string): [string, ...string[]] | null {
  try {
    return CommandLine.parse(JSON.parse(value));
  } catch {
    return null;
  }
}

/** What a value must be and is not. The words never repeat the value. */
function findFault(connector: Connector, value: string): string | null {
  if (value === "") return "is not set";
  if ("command" in connector) {
    return parseCommandLine(value) ? null : 'must be a JSON array of strings, such as ["node", "server.js"]';
  }
  if (connector.type === "smtp") return findSmtpUrlFault(value);
  if (connector.type === "http" && connector.auth === "basic") {
    return value.includes(":") ? null : "must have the form user:password";
  }
  return /^[\x20-\x7e]+$/.test(value) ? null : "holds characters that cannot stand in an HTTP header";
}

function readCredential(env: Env, name: string, connector: Connector): Result<string> {
  const variable = variableOf(connector);
  if (variable === null) return ok("");
  const value = env[variable]?.trim() ?? "";
  const fault = findFault(connector, value);
  return fault === null ? ok(value) : unusable(name, variable, fault);
}

/** Refuses with `connector_unavailable` when the address or the credential is missing or unusable. */
export function linkTo<C extends Connector>(env: Env, name: string, written: C): Result<Link<C>> {
  const connector = withAddress(env, name, written);
  if (!connector.ok) return connector;
  const credential = readCredential(env, name, written);
  return credential.ok ? ok({ name, connector: connector.value, credential: credential.value }) : credential;
}

/** One sentence for each address and each credential that is missing or unusable. */
export function credentialProblems(env: Env, policy: Pick<Policy, "connectors">): string[] {
  return [...policy.connectors]
    .flatMap(([name, connector]) => [withAddress(env, name, connector), readCredential(env, name, connector)])
    .flatMap((read) => (read.ok ? [] : [read.detail]));
}

/** Every form in which a service could echo a connector's credential. */
export function secretsOf({ connector, credential }: Link): string[] {
  if ("command" in connector || credential === "") return [];
  if (connector.type === "smtp") return secretsInSmtpUrl(credential);
  if (connector.type === "http" && connector.auth === "basic") {
    const [user = "", ...password] = credential.split(":");
    return [credential, Buffer.from(credential).toString("base64"), password.join(":") || user];
  }
  // A value for `auth: {header}` may carry its scheme, as in `Token abc`.
  return [credential, credential.slice(credential.lastIndexOf(" ") + 1)];
}
