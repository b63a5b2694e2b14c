import { Socket } from "node:net";
import pg from "pg";

const CHECK_MS = 1000;
/** Counted in checks and not by the clock, so that a process which was itself held up blames nobody. */
const CHECKS_TO_GIVE_UP = 5;
export const CONNECT_MS = 5000;

const silent = (): Error => Object.assign(new Error("The database has gone silent."), { code: "ETIMEDOUT" });

/** A stopped server takes its unix socket away. That is a refusal, though its code would pass for a fault of ours. */
function newSocket(): Socket {
  return new Socket().on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") error.code = "ECONNREFUSED";
  });
}

/**
 * Notices a database that neither answers nor refuses, as behind a broken link. TCP would wait a quarter of an hour for
 * it. Slow statements are silent too, so a fresh connection tells the two apart.
 */
export class SilenceWatch {
  /** The pool's sockets, each with the bytes that it had read at the last check. */
  private readonly sockets = new Map<Socket, number>();
  private quietChecks = 0;
  private probing = false;
  /** Its own timer, since a node needs the watch while it starts and stops too. */
  private readonly timer = setInterval(() => this.check(), CHECK_MS).unref();

  constructor(private readonly connectionString: string) {}

  private get gone(): boolean {
    return this.quietChecks >= CHECKS_TO_GIVE_UP;
  }

  /** Makes a socket for the pool. While the database is gone, it fails at once. */
  readonly stream = (): Socket => {
    const socket = newSocket().once("close", () => this.sockets.delete(socket));
    this.sockets.set(socket, 0);
    if (this.gone) process.nextTick(() => socket.destroy(silent()));
    return socket;
  };

  stop(): void {
    clearInterval(this.timer);
  }

  private check(): void {
    this.quietChecks++;
    for (const [socket, read] of this.sockets) {
      if (socket.bytesRead > read) this.quietChecks = 0;
      this.sockets.set(socket, socket.bytesRead);
    }
    if (this.quietChecks > 0 && !this.probing) void this.probe();
    if (this.gone) for (const socket of this.sockets.keys()) socket.destroy(silent());
  }

  /** A refusal is an answer too, and requests meet that one quickly by themselves. */
  private async probe(): Promise<void> {
    this.probing = true;
    const socket = newSocket().unref();
    const deadline = setTimeout(() => socket.destroy(silent()), CONNECT_MS).unref();
    try {
      // Even this can throw: it reads the certificate files that the address names.
      const client = new pg.Client({ connectionString: this.connectionString, stream: () => socket });
      await client.on("error", () => undefined).connect();
      await client.query("SELECT 1");
      this.quietChecks = 0;
      await client.end();
    } catch (error) {
      if (error instanceof pg.DatabaseError || (error as NodeJS.ErrnoException).code === "ECONNREFUSED") {
        this.quietChecks = 0;
      }
    } finally {
      clearTimeout(deadline);
      socket.destroy();
      this.probing = false;
    }
  }
}
