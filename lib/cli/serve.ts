import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";

/** Stops gracefully at the first signal, and at once at the second. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (stopping) process.exit(1);
      stopping = true;
      void stop().then(() => process.exit(0));
    });
  }
}

/** V8's defaults suit a browser's tab. These change when memory is collected, and nothing that code can tell. */
function tuneCollector(): void {
  // On a large machine the heap would grow to four times what is live before it is collected.
  setFlagsFromString("--heap-growing-percent=20");
  // What is made at the start stays, and V8 would conclude that what the same code makes for a request stays too.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Node 24 gives new objects 128 MB. Collected when a quarter full, most of that is never touched.
  setFlagsFromString("--minor-gc-task-trigger=25");
}

export function serveCommand(program: Command): void {
  program
    .command("serve")
    .description("Migrate the database and serve the gate, with settings from the environment")
    .option("--no-pages", "serve only the JSON routes, with no screens and no sign-in")
    .action(async ({ pages }: { pages: boolean }) => {
      tuneCollector();
      const { startServer } = await import("@/lib/server/start-server");
      const { ctx, port, stop, failed } = await startServer({ env: process.env, pages });
      stopOnSignal(stop);
      void failed.finally(() => process.exit(1));
      ctx.log.info({ url: ctx.url, port, database: ctx.embedded ? "embedded" : "postgresql" }, "ready");
      ctx.announce(`Countersign is ready at ${ctx.url}`);
    });
}
