import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { tryLock } from "fs-native-extensions";
import { StartError } from "../start-error";

export interface Embedded {
  /** A new in-process connection. Only one may be open at a time. */
  connect(): Duplex;
  /** Resolves, with the cause, if it stops for good. Opening the folder again recovers every commit. */
  failure: Promise<string>;
  close(): Promise<void>;
}

interface EmscriptenModule {
  NODEFS: {
    stream_ops: {
      fsync?: (stream: { nfd?: number }) => number;
      write: (stream: unknown, buffer: Uint8Array, offset: number, length: number, position: number) => number;
    };
    /** Runs each call of Node's `fs`, and turns its error into one that PostgreSQL sees. */
    tryFSOperation: <T>(operation: () => T) => T;
  };
}

const isFull = (error: unknown): boolean => /^(ENOSPC|EDQUOT)$/.test((error as NodeJS.ErrnoException).code ?? "");

/** PGlite's file system ignores `fsync`, and tells nobody of a full disk. This one syncs and tells, through internals that tests guard. */
class DurableFS extends NodeFS {
  constructor(
    folder: string,
    private readonly onFull: () => void,
  ) {
    super(folder);
  }

  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const extend = (module: unknown): void => {
      const { NODEFS } = module as EmscriptenModule;
      const { tryFSOperation } = NODEFS;
      NODEFS.tryFSOperation = (operation) =>
        tryFSOperation(() => {
          try {
            return operation();
          } catch (error) {
            if (isFull(error)) this.onFull();
            throw error;
          }
        });
      // A disk that fills up takes part of a write, and only the next write says why.
      const { write } = NODEFS.stream_ops;
      NODEFS.stream_ops.write = (stream, buffer, offset, length, position) => {
        for (let at = 0; at < length;) at += write(stream, buffer, offset + at, length - at, position + at);
        return length;
      };
      NODEFS.stream_ops.fsync = ({ nfd }) => {
        if (nfd !== undefined) NODEFS.tryFSOperation(() => fsyncSync(nfd));
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), extend] } };
  }
}

/** PostgreSQL recovers from a failed write of its log by starting afresh, which PGlite cannot. So a fault is final. */
class Fault {
  cause: string | null = null;
  private announce: (cause: string) => void = () => {};
  readonly raised = new Promise<string>((resolve) => (this.announce = resolve));

  raise(cause: string): void {
    this.announce((this.cause ??= cause));
  }
}

// `-F` turns fsync off, and the default `fdatasync` does nothing in WebAssembly.
const DURABLE = [...PGlite.defaultStartParams.filter((flag) => flag !== "-F"), "-c", "wal_sync_method=fsync"];

/** Hands whole protocol messages to PGlite, in the shape of the socket that `pg` expects. */
class Connection extends Duplex {
  private chunks: Buffer[] = [];
  private started = false;

  constructor(
    private readonly database: PGlite,
    private readonly fault: Fault,
  ) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit("connect"));
  }
  setNoDelay(): void {}
  setKeepAlive(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const bytes = Buffer.concat([...this.chunks, ...writes.map(({ chunk }) => chunk)]);
    let end = 0;
    // A message is a type byte and then a length that counts itself; the first has no type byte.
    for (let head = Number(this.started); end + head + 4 <= bytes.length; head = 1) {
      const next = end + head + bytes.readUInt32BE(end + head);
      if (next > bytes.length) break;
      end = next;
      this.started = true;
    }
    this.chunks = [bytes.subarray(end)];
    if (end === 0) return done();
    const replies: Buffer[] = [];
    const onRawData = (data: Uint8Array): void => void replies.push(Buffer.from(data));
    const answer = (): void => {
      // Its code makes a request's answer 503.
      if (this.fault.cause) return done(Object.assign(new Error(this.fault.cause), { code: "ECONNRESET" }));
      if (replies.length && !this.destroyed) this.push(Buffer.concat(replies));
      done();
    };
    if (this.fault.cause) return answer();
    void this.database
      .execProtocolRawStream(bytes.subarray(0, end), { onRawData })
      .catch((error: Error) => this.fault.raise(`The embedded database has crashed (${error.name}). Start it again.`))
      // Answering in a later turn of the event loop keeps a run of queries from starving the network.
      .then(() => setImmediate(answer));
  }
}

/** The system releases this lock when the process ends, however it ends. */
function lockFolder(dataDir: string): number {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = openSync(join(dataDir, "lock"), "a");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  throw new StartError(`The data folder ${dataDir} is locked: another Countersign process is using it.`);
}

async function openFolder(folder: string, onFull: () => void): Promise<PGlite> {
  if (!existsSync(folder)) {
    // Made aside and then moved, so that a kill during the first start leaves no half-made database.
    const draft = `${folder}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create({ fs: new DurableFS(draft, onFull) })).close();
    renameSync(draft, folder);
  }
  return PGlite.create({ fs: new DurableFS(folder, onFull), startParams: DURABLE });
}

/** Opens the database in a data folder, or with null a throwaway one in memory. */
export async function openEmbedded(dataDir: string | null): Promise<Embedded> {
  const lock = dataDir === null ? null : lockFolder(dataDir);
  const unlock = (): void => void (lock !== null && closeSync(lock));
  const fault = new Fault();
  const onFull = (): void => fault.raise(`The disk that holds ${dataDir} is full. Free some space, and start again.`);
  try {
    const database = await (dataDir === null ? PGlite.create() : openFolder(join(dataDir, "database"), onFull));
    if (fault.cause) throw new Error(fault.cause);
    const close = async (): Promise<void> => {
      try {
        if (!fault.cause) await database.close();
      } catch (error) {
        if (!fault.cause) throw error;
      } finally {
        unlock();
      }
    };
    return { connect: () => new Connection(database, fault), failure: fault.raised, close };
  } catch (error) {
    unlock();
    if (isFull(error)) onFull();
    throw new StartError(fault.cause ?? `Cannot open the embedded database in ${dataDir}: ${(error as Error).message}`);
  }
}
