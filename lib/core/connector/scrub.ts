import { isJsonObject, type Json } from "../json";
import { maskerOf, secretsIn, type Masker } from "../policy/secrets";
import type { ConnectorCall, Receipt } from "./call";

/** Masking anything shorter would garble ordinary words. */
export const MIN_SECRET_LENGTH = 6;
const MAX_SERVICE_ERROR_LENGTH = 500;
const MAX_REFERENCE_LENGTH = 200;

/** The masker for what a service answers, which programs read. */
export function scrubberOf(secrets: readonly string[]): Masker {
  return maskerOf(secrets.filter((secret) => secret.length >= MIN_SECRET_LENGTH));
}

export function scrubJson(value: Json, scrub: Masker): Json {
  if (typeof value === "string") return scrub(value);
  if (Array.isArray(value)) return value.map((item) => scrubJson(item, scrub));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrub(key), scrubJson(item, scrub)]));
}

/** Services echo what they were sent. This takes the credential and the `secret` arguments out of all that is kept. */
export function scrubReceipt(
  receipt: Receipt,
  { tool, args }: Pick<ConnectorCall, "tool" | "args">,
  credentials: readonly string[],
): Receipt {
  const scrub = scrubberOf([...credentials, ...secretsIn(tool.fields, args)]);
  // Cut after scrubbing, or half a secret could stay.
  const line = (text: string | undefined, max: number): string | undefined =>
    text &&
    scrub(text)
      .replace(/[\p{Cc}\s]+/gu, " ")
      .trim()
      .slice(0, max)
      .toWellFormed();
  return {
    ...receipt,
    result: receipt.result === undefined ? undefined : scrubJson(receipt.result, scrub),
    reference: line(receipt.reference, MAX_REFERENCE_LENGTH),
    serviceError: line(receipt.serviceError, MAX_SERVICE_ERROR_LENGTH),
  };
}
