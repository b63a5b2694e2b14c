import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { sealLog } from "@/lib/server/audit/seal-log";
import { WaitingActions } from "@/lib/server/console/waiting-actions";
import { appendEvents } from "@/lib/server/db/events";
import { MIA } from "@/tests/support/cast";
import { startGate, type Gate } from "@/tests/support/gate";

const POLICY = `
version: 1
tools:
  page: { effect: write, parameters: { type: object } }
`;

let gate: Gate;
beforeAll(async () => {
  gate = await startGate({ policy: POLICY });
});
afterAll(() => gate.stop());

const propose = async () => gate.propose(await gate.taintedRun({ user: MIA }), "page", {});

/** The list of another node, which has made none of the commits. */
async function startList() {
  const list = new WaitingActions(gate.ctx.pool);
  await list.fresh();
  return async (...actions: { id: string }[]) => {
    const ids = (await list.fresh()).map(({ id }) => id);
    return actions.map(({ id }) => ids.filter((listed) => listed === id).length);
  };
}

test.each([
  ["at once", async () => {}],
  ["after their events are sealed", () => sealLog(gate.ctx)],
])("proposals and reviews show on another node %s", async (_, then) => {
  const [approved, rejected] = [await propose(), await propose()];
  const listed = await startList();
  const later = await propose();
  await gate.approve(MIA, approved);
  await then();
  expect(await listed(approved, rejected, later)).toEqual([0, 1, 1]);
  await gate.reject(MIA, rejected);
  await then();
  expect(await listed(approved, rejected, later)).toEqual([0, 0, 1]);
});

test("a change is not missed behind more events than a node catches up on", async () => {
  const listed = await startList();
  const noise = Array(2500).fill({ type: "run.refused", actor: "system" });
  await appendEvents(gate.ctx.db, ...noise);
  const action = await propose();
  await sealLog(gate.ctx);
  expect(await listed(action)).toEqual([1]);
});

test("a row that was changed with no event is found within a minute", async () => {
  const action = await propose();
  await sealLog(gate.ctx);
  const listed = await startList();
  await gate.ctx.db.action.update({ where: { id: action.id }, data: { waitingOn: [] } });
  expect(await listed(action)).toEqual([1]);
  vi.spyOn(performance, "now").mockReturnValue(performance.now() + 61_000);
  expect(await listed(action)).toEqual([0]);
});
