import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** Stands between nodes and a PostgreSQL on loopback, so that the link can fail in the middle of a statement. */
export async function startRelay(port: number) {
  const sockets = new Set<Socket>();
  let dropping = false;
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => (sockets.delete(from), to.end()));
      from.on("data", (bytes) => dropping || to.write(bytes));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** While on, connections open and stay open, and nothing sent on them arrives. */
    drop: (on: boolean) => void (dropping = on),
    close: () => (cut(), server.close()),
  };
}
