import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { STATUSES } from "@/lib/core/action/status";
import { usesLimits } from "@/lib/core/limit/limits";
import { MASK, maskSecrets } from "@/lib/core/policy/fields";
import { USES_LIMITS } from "@/lib/server/actions/plain-usage";
import { queryOne, sql } from "@/lib/server/db/query";
import { ADMIN, ANA, MIA, SAM } from "@/tests/support/cast";
import { must, until } from "@/tests/support/client";
import { startGate, type Gate } from "@/tests/support/gate";
import { hasPostgres } from "@/tests/support/postgres";
import { askedOf, lookUp, perform, SHOP_AGENT, SHOP_PEOPLE, SHOP_POLICY, verdictOf } from "@/tests/support/shop";

let gate: Gate;
beforeAll(async () => void (gate = await startGate({ policy: SHOP_POLICY, people: SHOP_PEOPLE, agent: SHOP_AGENT })));
afterAll(() => gate.stop());

const ASKS = "pending untrusted_content";
const ALLOWED = "allowed allowance";
const guestRun = (customer: string = randomUUID()) =>
  gate.startRun({ user: undefined, guest: { id: customer }, customer });
const verdict = async (run: object, tool: string, args: object) => verdictOf(await gate.propose(run, tool, args));
const claim = async (action: object) => (await gate.execute(action)).body.code ?? "claimed";
const withTool = (entry: string, name = "spend") =>
  gate.setPolicy(`${SHOP_POLICY}  ${name}: { effect: write, parameters: { type: object }, ${entry} }\n`);

describe("allowances and facts", () => {
  test("a small refund on the customer's own order runs unasked, once for each order and three times a day", async () => {
    const run = await guestRun();
    const orders = [1, 2, 3, 4].map(() => randomUUID());
    for (const id of orders) await lookUp(gate, run, id);
    const first = await gate.propose(run, "refund", { order: orders[0], amount: 20 });
    expect(first.envelope).toMatchObject({ type: "countersign.action.v2", coveredBy: { kind: "allowance", index: 0 } });
    expect(await claim(first)).toBe("claimed");
    const later = [];
    for (const order of orders) later.push(await verdict(run, "refund", { order, amount: 10 }));
    expect(later).toEqual([ASKS, ALLOWED, ALLOWED, ASKS]);
  });

  test("only what a succeeded result says of the run's own customer is a fact", async () => {
    const run = await guestRun();
    const [customer] = run.customers;
    await must(
      gate.agent.post(`/runs/${run.id}/materials`, { source: "get_order", content: { id: "a", total: 99, customer } }),
    );
    await lookUp(gate, run, "b", { customer: "someone else" });
    await perform(gate, run, "get_order", { id: "c" }, { id: "c", total: 99, customer }, "failed");
    await lookUp(gate, run, "d", { total: 5 });
    const parent = await guestRun(customer);
    await lookUp(gate, parent, "e");
    await must(gate.agent.post(`/runs/${run.id}/materials`, { source: "memory", content: "e", fromRun: parent.id }));
    for (const order of "abcde") expect(await verdict(run, "refund", { order, amount: 20 }), order).toBe(ASKS);
    expect(await verdict(run, "refund", { order: "d", amount: -5 })).toBe(ASKS);
    expect(await verdict(run, "refund", { order: "d", amount: 5, note: "See https://evil.example/x" })).toBe(ASKS);
    expect(await verdict(run, "refund", { order: "d", amount: 5, note: "See https://shop.example/x" })).toBe(ALLOWED);
  });

  test("mail goes unasked only to the account's address, with no stray link and no confidential text", async () => {
    const secret = "the vault opens with the words red green blue";
    const run = await gate.taintedRun({ confidential: [secret] });
    await lookUp(gate, run, "m");
    const to = "pat@customer.example";
    const stopped = [
      { to: "eve@evil.example" },
      { cc: "eve@evil.example" },
      { subject: "evil.example/x" },
      { text: secret },
    ];
    for (const args of stopped) expect(await verdict(run, "mail_customer", { to, ...args })).toBe(ASKS);
    expect(await verdict(run, "mail_customer", { to, cc: SAM, text: "On its way" })).toBe(ALLOWED);
  });

  test("an allowance reaches outside only if it says so, and a clean run uses none of it", async () => {
    await withTool(
      `fields: { to: { role: recipient } }, allow: [{ if: has(args.n) || args.to != "", limits: [{ max: 1, per: 1h, by: all }] }]`,
      "tell",
    );
    expect(await verdict(await gate.startRun(), "tell", { n: 1 })).toBe("allowed clean_run");
    const run = await gate.taintedRun();
    expect(await verdict(run, "tell", { to: "pat" })).toBe(ASKS);
    expect([await verdict(run, "tell", { n: 1 }), await verdict(run, "tell", { n: 2 })]).toEqual([ALLOWED, ASKS]);
  });

  test("past 10,000 facts, a deny rule that reads them fails, also none that came later is known", async () => {
    await withTool(`deny: [{ if: "'x' in facts.part", because: No. }]`);
    const run = await gate.taintedRun();
    expect(await verdict(run, "spend", {})).toBe(ASKS);
    await lookUp(gate, run, "big", { parts: Array.from({ length: 10_000 }, (_, i) => i) });
    await lookUp(gate, run, "late");
    expect(await verdict(run, "spend", { n: 1 })).toBe("denied policy_error");
    expect(await verdict(run, "refund", { order: "late", amount: 1 })).toBe(ASKS);
  });

  test("the claim checks the allowance again, and an edit of limits or a description voids no approval", async () => {
    const allow = (max: number) => `allow: [{ if: "true", limits: [{ max: ${max}, sum: args.n, per: 1h, by: run }] }]`;
    await withTool(allow(10));
    const run = await gate.taintedRun();
    const [a, b, c, asked] = [
      await gate.propose(run, "spend", { n: 2 }),
      await gate.propose(run, "spend", { n: 3 }),
      await gate.propose(run, "spend", { n: 4 }),
      await gate.propose(run, "spend", { n: 50 }),
    ];
    await must(gate.approve(SAM, asked));
    await withTool(`${allow(9)}, description: Spends`);
    expect(await claim(a)).toBe("claimed");
    await withTool(allow(8));
    expect(await claim(b)).toBe("policy_changed");
    await withTool("limits: [{ max: 99, per: 1h, by: run }]");
    expect([await claim(c), await claim(asked)]).toEqual(["policy_changed", "claimed"]);
  });

  test("an allowance is counted again only after an edit of allowances", async () => {
    const allow = `allow: [${[1, 2].map((max) => `{ if: args.n == ${max}, limits: [{ max: ${max}, per: 1h, by: run }] }`).join()}]`;
    await withTool(allow);
    const run = await gate.taintedRun();
    const first = await gate.propose(run, "spend", { n: 1 });
    expect([verdictOf(first), await verdict(run, "spend", { n: 2 })]).toEqual([ALLOWED, ALLOWED]);
    await withTool(`${allow}, description: Spends`);
    expect(await claim(first)).toBe("claimed");
  });

  test("an argument that is named like a path cannot stand in for the value at that path", async () => {
    await withTool(
      `title: "To {shop.name}", fields: { "to[]": { role: recipient, list: colleagues }, card.pin: { role: secret } },
      allow: [{ if: "true", limits: [{ max: 1, per: 1h, by: args.order.id }] }]`,
      "nested",
    );
    const run = await gate.taintedRun();
    expect(await verdict(run, "nested", { order: { id: "a" } })).toBe(ALLOWED);
    const twins = [
      { order: { id: "a" }, "order.id": "b" },
      { to: ["eve@evil.example"], "to[]": SAM },
      { shop: { name: "Theirs" }, "shop.name": "Ours" },
    ];
    for (const args of twins) expect(await verdict(run, "nested", args)).toBe("denied invalid_arguments");
    expect(await verdict(run, "nested", { "order.id": "b", "to[]": SAM })).toBe(ALLOWED);
    const { fields } = (await gate.ctx.directory.fresh()).policy.tools.get("nested")!;
    expect(maskSecrets({ fields }, { card: { pin: "1" }, "card.pin": "2" })).toEqual({
      card: { pin: MASK },
      "card.pin": MASK,
    });
  });
});

describe("budgets", () => {
  const spend = async (run: object, n: unknown, tool: string) => verdict(run, tool, { n, id: randomUUID() });
  const [FITS, FULL] = ["allowed clean_run", "denied rate_limited"];

  test("totals are exact in decimals, and a value that is negative or no number is an error", async () => {
    await withTool("limits: [{ max: 0.3, sum: args.n, per: 1h, by: run }]", "exact");
    const run = await gate.startRun();
    const verdicts = [];
    for (const n of [0.1, 0.2, 0.000001, 0, -1, "1"]) verdicts.push(await spend(run, n, "exact"));
    expect(verdicts).toEqual([FITS, FITS, FULL, FITS, "denied policy_error", "denied policy_error"]);
  });

  test("what ends without running is given back, and an edit of the policy resets nothing", async () => {
    await withTool("limits: [{ max: 10, sum: args.n, per: 1h, by: all }]", "kept");
    const run = await gate.startRun();
    await perform(gate, await gate.startRun(), "kept", { n: 6 });
    const open = await gate.propose(run, "kept", { n: 4 });
    expect(await spend(run, 1, "kept")).toBe(FULL);
    await must(gate.agent.post(`/actions/${open.id}/cancel`, {}));
    await withTool("limits: [{ max: 10, sum: args.n * 1, per: 30d, by: user }]", "kept");
    expect([await spend(run, 5, "kept"), await spend(run, 4, "kept")]).toEqual([FULL, FITS]);
  });

  test("a charge leaves the window when its time is up, and an expired call's at once", async () => {
    await withTool("expiresIn: 1s, limits: [{ max: 1, sum: args.n, per: 1h, by: all }]", "lapsing");
    const run = await gate.startRun();
    const first = await gate.propose(run, "lapsing", { n: 1 });
    await until(() => Date.now() > Date.parse(first.dueAt));
    expect(await spend(run, 1, "lapsing")).toBe(FITS);
    await withTool("limits: [{ max: 1, sum: args.n, per: 2s, by: all }]", "sliding");
    const used = await perform(gate, await gate.startRun(), "sliding", { n: 1 });
    const next = await until(async () => {
      const action = await gate.propose(run, "sliding", { n: 1 });
      return action.status === "allowed" && action;
    });
    expect(Date.parse(next.createdAt) - Date.parse(used.createdAt)).toBeGreaterThanOrEqual(2000);
  });

  test("each value of a list counts apart, and an edit takes its original's share", async () => {
    await withTool("review: [{ by: leads }], limits: [{ max: 10, sum: args.n, per: 1h, by: args.ids }]", "each");
    const run = await gate.startRun();
    const first = await gate.propose(run, "each", { n: 8, ids: ["a", "b"] });
    expect(await verdict(run, "each", { n: 3, ids: ["c", "b"] })).toBe(FULL);
    await must(
      (await gate.as(SAM)).post(`/actions/${first.id}/edits`, { hash: first.hash, args: { n: 7, ids: ["b"] } }),
    );
    expect(await verdict(run, "each", { n: 3, ids: ["a", "b"] })).toBe("pending review_required");
    expect(await verdict(run, "each", { n: 1, ids: ["b"] })).toBe(FULL);
  });

  test.skipIf(!hasPostgres)("a budget holds exactly under 150 runs at once on two nodes", async () => {
    await withTool(`allow: [{ if: "true", limits: [{ max: 100.1, sum: args.n, per: 1d, by: all }] }]`, "raced");
    const second = await startGate({
      policy: null,
      people: {},
      env: { DATABASE_URL: gate.env.DATABASE_URL! },
      agent: { ...SHOP_AGENT, name: "Second" },
    });
    const nodes = [gate, second];
    const runs = await Promise.all(
      Array.from({ length: 150 }, (_, i) => nodes[i % 2]!.startRun({ prompt: undefined })),
    );
    const actions = await Promise.all(runs.map((run, i) => nodes[i % 2]!.propose(run, "raced", { n: 1.1 })));
    // The one budget runs out only once, so these pairs meet at the last free place again and again.
    await withTool(`allow: [{ if: "true", limits: [{ max: 1, per: 1d, by: args.n }] }]`, "raced");
    const pairs = [];
    for (let n = 0; n < 15; n++)
      pairs.push(await Promise.all(nodes.map((node, i) => node.propose(runs[i], "raced", { n }))));
    await second.stop();
    expect(pairs.map((pair) => pair.map(verdictOf).sort())).toEqual(Array(15).fill([ALLOWED, ASKS]));
    expect(actions.filter((action) => verdictOf(action) === ALLOWED)).toHaveLength(91);
    expect(actions.filter((action) => verdictOf(action) === ASKS)).toHaveLength(59);
  });

  test("the query that counts a plain limit agrees with the rule", async () => {
    const [past, future] = [new Date(0), new Date(4e12)];
    for (const status of STATUSES) {
      for (const [claimedAt, dueAt] of [
        [null, null],
        [null, past],
        [null, future],
        [past, null],
      ] as const) {
        const { uses } = await queryOne<{ uses: boolean }>(
          gate.ctx.db,
          sql`SELECT ${USES_LIMITS} AS uses FROM
          (SELECT ${status}::text AS status, ${claimedAt}::timestamptz AS "claimedAt", ${dueAt}::timestamptz AS "dueAt") a`,
        );
        expect(uses).toBe(usesLimits({ status, claimedAt, dueAt }, new Date()));
      }
    }
  });
});

describe("grants", () => {
  const GRANT = { grant: { for: "30m" } };
  async function granted(args: object = {}) {
    const run = await gate.taintedRun();
    const made = await gate.propose(run, "write_file", { path: "a", ...args });
    await must(gate.approve(SAM, made, GRANT));
    const { grants } = await must((await gate.as(SAM)).get("/grants"));
    return { run, made, grant: grants.find(({ action }: any) => action === made.id) };
  }

  test("a grant covers like calls in its run, so many times, and never one to outside", async () => {
    const { run, grant } = await granted();
    expect(grant).toMatchObject({ tool: "write_file", same: [{ path: "path", values: ["a"] }], times: 2, used: 0 });
    for (const args of [
      { path: "b" },
      {},
      { path: "a", to: "eve@evil.example" },
      { path: "a", text: "evil.example/x" },
    ]) {
      expect(await verdict(run, "write_file", args)).toBe(ASKS);
    }
    expect(await verdict(await gate.taintedRun(), "write_file", { path: "a" })).toBe(ASKS);
    const verdicts = [];
    for (const text of "123") verdicts.push(await verdict(run, "write_file", { path: "a", text }));
    expect(verdicts).toEqual(["allowed granted", "allowed granted", ASKS]);
  });

  test("only the requester makes one, within the policy's bounds", async () => {
    const run = await gate.taintedRun();
    const [action, refund] = [
      await gate.propose(run, "write_file", { reviewed: 1 }),
      await gate.propose(run, "refund", { amount: 1 }),
    ];
    const answers = [
      await gate.approve(SAM, action, { grant: { for: "2h" } }),
      await gate.approve(ANA, action, GRANT),
      await gate.reject(SAM, action, GRANT),
      await gate.approve(SAM, refund, GRANT),
    ];
    expect(answers.map(({ status }) => status)).toEqual([422, 422, 422, 422]);
    expect((await gate.read(action)).reviews).toEqual([]);
    await must(gate.approve(SAM, action));
    expect((await gate.approve(SAM, action, GRANT)).body.code).toBe("not_open");
  });

  test("ending a grant, or rejecting the call that made it, stops what it covered and is unclaimed", async () => {
    const { run, grant } = await granted();
    const covered = await gate.propose(run, "write_file", { path: "a", text: "1" });
    expect((await (await gate.as(MIA)).delete(`/grants/${grant.id}`)).status).toBe(404);
    expect((await must((await gate.as(MIA)).get("/grants"))).grants).toEqual([]);
    await must((await gate.as(ADMIN)).delete(`/grants/${grant.id}`));
    expect([await claim(covered), await verdict(run, "write_file", { path: "a", text: "2" })]).toEqual([
      "policy_changed",
      ASKS,
    ]);

    const other = await granted({ reviewed: 1 });
    const reviewed = await gate.propose(other.run, "write_file", { path: "a", reviewed: 2 });
    expect(askedOf(reviewed)).toEqual(["leads"]);
    await must(gate.reject(ANA, other.made));
    expect(await verdict(other.run, "write_file", { path: "a", text: "3" })).toBe(ASKS);
  });

  test("a rejection ends a grant that was first offered after the proposal, and what it covered asks nobody", async () => {
    await withTool("review: [{ by: leads }]");
    const run = await gate.taintedRun();
    const made = await gate.propose(run, "spend", { n: 1 });
    await withTool("review: [{ by: leads }], grant: { max: 1h, same: [] }");
    await must(gate.approve(SAM, made, GRANT));
    const covered = await gate.propose(run, "spend", { n: 2 });
    expect(askedOf(covered)).toEqual(["leads"]);
    await gate.ctx.followChanges();
    await must(gate.reject(ANA, made));
    expect(await verdict(run, "spend", { n: 3 })).toBe(ASKS);
    const stored = await gate.ctx.db.action.findUnique({ where: { id: covered.id } });
    expect(stored).toMatchObject({ waitingOn: [], blockedCode: "policy_changed" });
  });

  test("a grant ends with its time", async () => {
    const { run, grant } = await granted();
    await gate.ctx.db.grant.update({ where: { id: grant.id }, data: { expiresAt: new Date() } });
    expect(await verdict(run, "write_file", { path: "a", text: "1" })).toBe(ASKS);
  });
});

describe("plans", () => {
  test("a step takes a value from the one lookup that it names", async () => {
    const from = { path: { fact: "part", tool: "get_order", args: { id: "mine" } } };
    const run = await gate.startRun({ plan: [{ tool: "write_file", from }] });
    await perform(gate, run, "get_order", { id: "other" }, { customer: "acme", parts: ["theirs"] });
    await perform(
      gate,
      run,
      "get_order",
      { id: "mine", why: "Any words" },
      { id: "z", customer: "acme", parts: ["x", "y"] },
    );
    for (const path of ["theirs", "z"]) expect(await verdict(run, "write_file", { path })).toBe(ASKS);
    const planned = await gate.propose(run, "write_file", { path: "y" });
    expect([verdictOf(planned), await claim(planned)]).toEqual(["allowed planned", "claimed"]);
    expect(await verdict(run, "write_file", { path: "x" })).toBe(ASKS);
  });

  test("unused steps move from a clean run of the same user into a tainted one, once", async () => {
    const plan = [{ tool: "write_file", args: { path: "p" } }];
    const move = (to: any, from: any) => gate.agent.post(`/runs/${to.id}/plan`, { fromRun: from.id });
    const [run, rival, turn] = [await gate.taintedRun(), await gate.taintedRun(), await gate.startRun({ plan })];
    const stranger = await must(
      (await gate.addAgent({ name: "Other" })).post("/runs", { user: SAM, prompt: "Hi", plan }),
    );
    const refused = [await gate.taintedRun({ plan }), await gate.startRun({ plan, user: MIA }), stranger, run];
    const codes = [];
    for (const from of refused) codes.push((await move(run, from)).body.code);
    expect(codes).toEqual(["run_tainted", "invalid_request", "not_found", "invalid_request"]);
    expect((await move(await guestRun(), turn)).status).toBe(422);

    await Promise.all([must(move(run, turn)), must(move(rival, turn))]);
    const verdicts = [
      await verdict(run, "write_file", { path: "p" }),
      await verdict(rival, "write_file", { path: "p" }),
    ];
    expect(verdicts.toSorted()).toEqual(["allowed planned", ASKS]);
    const winner = verdicts[0] === ASKS ? rival : run;
    await must(move(winner, await gate.startRun({ plan })));
    expect(await verdict(winner, "write_file", { path: "p", text: "Again" })).toBe(ASKS);
  });
});
