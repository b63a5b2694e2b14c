import type { Refusal, Result } from "@/lib/core/result";

/** A refusal from too deep within a reading to be handed back. A route answers with it, and a page says that it could not load. */
export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.detail);
  }
}

export function orRefuse<T>(result: Result<T>): T {
  if (!result.ok) throw new Refused(result);
  return result.value;
}
