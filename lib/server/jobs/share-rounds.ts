/** Runs `work` one round at a time. A round that is under way may have begun too early, so callers share the one after it. */
export function shareRounds(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= last.then(() => {
      next = undefined;
      const round = work();
      last = round.catch(() => undefined);
      return round;
    }));
}
