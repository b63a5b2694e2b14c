import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sealLog } from "@/lib/server/audit/seal-log";
import { searchAmong } from "@/lib/server/console/search-text";
import { MIA } from "@/tests/support/cast";
import { must } from "@/tests/support/client";
import { startGate, type Gate } from "@/tests/support/gate";

const POLICY = `
version: 1
maxPendingPerRun: 100
tools:
  refund:
    effect: write
    title: Refund {cents} to {name}
    parameters: { type: object }
    fields: { cents: { role: amount, currency: EUR, minorUnits: true }, pin: { role: secret } }
  page: { effect: write, parameters: { type: object }, expiresIn: 10m }
`;

let gate: Gate;
let [run, urgent, other]: any[] = [];
const list = async (query = "") => must((await gate.as(MIA)).get(`/inbox?${query}`));
const totalOf = async (query: Record<string, string>) => (await list(String(new URLSearchParams(query)))).total;

beforeAll(async () => {
  gate = await startGate({ policy: POLICY });
  run = await gate.taintedRun({ user: MIA, customer: "acme" });
  await gate.propose(run, "refund", { cents: 4999, name: "Müller", lines: [{ note: "100% torn, code zebra77" }] });
  urgent = await gate.propose(run, "page", {});
  for (let cents = 1; cents <= 27; cents++) await gate.propose(run, "refund", { cents, name: "Lee" });
  other = await gate.addAgent({ name: "Other" });
  const theirs = await must(other.post("/runs", { user: MIA, customer: "globex" }));
  await must(other.post(`/runs/${theirs.id}/actions`, { tool: "refund", args: { name: "Kim", pin: "hunter22" } }));
});
afterAll(() => gate.stop());

test.each(["newest", "expires"])(
  "sorted by %s, the pages hold each action once, under an exact total",
  async (sort) => {
    const first = await list(`sort=${sort}`);
    const second = await list(`sort=${sort}&cursor=${first.next}`);
    const actions = [...first.actions, ...second.actions];
    expect([first.total, second.total, second.next, new Set(actions.map(({ id }) => id)).size]).toEqual([
      30,
      30,
      null,
      30,
    ]);
    const times = actions.map((action) => (sort === "newest" ? action.createdAt : action.dueAt));
    expect(times).toEqual(sort === "newest" ? times.toSorted().reverse() : times.toSorted());
    expect(actions[0].id === urgent.id).toBe(sort === "expires");
  },
);

test("filters and words narrow the list together, and are only ever text", async () => {
  const totals: [Record<string, string>, number][] = [
    [{ tool: "page" }, 1],
    [{ agent: other.id }, 1],
    [{ customer: "acme", tool: "refund", q: "" }, 28],
    [{ customer: "acme", agent: "Other" }, 0],
    [{ q: "refund MULLER €49.99" }, 1],
    [{ q: "100% torn" }, 1],
    [{ q: "l_e" }, 0],
    [{ q: "lee", customer: "globex" }, 0],
    [{ q: "lines" }, 0],
  ];
  for (const [query, total] of totals) expect(await totalOf(query), JSON.stringify(query)).toBe(total);
  expect((await (await gate.as(MIA)).get("/inbox?sort=oldest")).body.detail).toContain("sort");
});

test("a search finds no secret, also not one that a later call has made of an earlier one's words", async () => {
  expect([await totalOf({ q: "kim" }), await totalOf({ q: "hunter" }), await totalOf({ q: "zebra" })]).toEqual([
    1, 0, 1,
  ]);
  await gate.propose(run, "refund", { pin: "zebra77" });
  expect(await totalOf({ q: "zebra" })).toBe(0);
});

test("a text that is too long to keep in memory is searched to its end, each time", async () => {
  await gate.propose(run, "refund", { name: "Ode", note: `${"long ".repeat(400)}quokka` });
  const totals = [];
  for (const q of ["quokka", "quokka ode", "quokka lee"]) totals.push(await totalOf({ q }));
  expect(totals).toEqual([1, 1, 0]);
});

test("the next page follows an action that has left the inbox since", async () => {
  const first = await list("sort=expires");
  const second = await list(`sort=expires&cursor=${first.next}`);
  await gate.reject(MIA, first.actions.at(-1));
  expect((await list(`sort=expires&cursor=${first.next}`)).actions).toEqual(second.actions);
  expect((await list("cursor=act_none")).actions).toEqual([]);
});

test("a search no longer finds what a new policy makes a secret", async () => {
  const own = await startGate({ policy: POLICY });
  onTestFinished(() => own.stop());
  const search = async () => (await must((await own.as(MIA)).get("/inbox?q=wombat"))).total;
  await own.propose(await own.taintedRun({ user: MIA }), "refund", { note: "wombat42" });
  await sealLog(own.ctx);
  expect(await search()).toBe(1);
  const directory = await own.ctx.directory.fresh();
  const waiting = await own.ctx.waitingActions.fresh();
  await own.setPolicy(POLICY.replace("pin: {", "note: {"));
  // The search itself is asked, since the change of terms would soon take the action out of the inbox.
  const found = (under: typeof directory) => searchAmong(own.ctx, under, waiting, ["wombat"]);
  expect([(await found(directory)).length, (await found(await own.ctx.directory.fresh())).length]).toEqual([1, 0]);
});
