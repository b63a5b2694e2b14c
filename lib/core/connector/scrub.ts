import { isJsonObject, stringsIn, type Json } from "../json";
import { MASK, valuesWithRole } from "../policy/fields";
import type { ConnectorCall, Receipt } from "./call";

/** Masking anything shorter would garble ordinary words. */
export const MIN_SECRET_LENGTH = 6;
const MAX_SERVICE_ERROR_LENGTH = 500;
const MAX_REFERENCE_LENGTH = 200;

export type Scrub = (text: string) => string;

/** Masks each secret in a text: as it is, and as it would stand in a URL, a form or a JSON string. */
export function scrubberOf(secrets: readonly string[]): Scrub {
  const forms = secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      new URLSearchParams([["", secret]]).toString().slice(1),
      JSON.stringify(secret).slice(1, -1),
    ]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, form) => rest.replaceAll(form, MASK), text.toWellFormed());
}

export function scrubJson(value: Json, scrub: Scrub): Json {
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
  const secretArguments = valuesWithRole(tool, args, "secret").flatMap((value) =>
    typeof value === "number" ? [String(value)] : stringsIn(value),
  );
  const scrub = scrubberOf([...credentials, ...secretArguments]);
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
