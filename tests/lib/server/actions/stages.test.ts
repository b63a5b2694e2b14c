import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { seatsOf, type Action } from "@/lib/core/action/action";
import { isAsked } from "@/lib/core/review/progress";
import { ADMIN, ANA, AUDITOR, BEN, CY, MIA, SAM } from "@/tests/support/cast";
import { must, until } from "@/tests/support/client";
import { startGate, type Gate } from "@/tests/support/gate";
import { FAY, KIM, MAX, SHOP_PEOPLE, SHOP_POLICY } from "@/tests/support/shop";

const POLICY = `${SHOP_POLICY}
  urgent: { effect: write, parameters: { type: object }, review: [{ by: finance, escalate: { after: 2s, to: managers } }] }
  slow: { effect: write, parameters: { type: object }, review: [{ by: finance, escalate: { after: 30m, to: managers } }] }
  pair: { effect: write, parameters: { type: object }, review: [{ by: leads, quorum: 2 }] }
  personal: { effect: write, parameters: { type: object }, review: [{ by: finance, standIns: false }] }
`;

let gate: Gate;
const changed = new Set<string>();
beforeAll(async () => void (gate = await startGate({ policy: POLICY, people: SHOP_PEOPLE })));
afterAll(() => gate.stop());
afterEach(async () => {
  for (const email of changed) await gate.putPerson(email, SHOP_PEOPLE[email as keyof typeof SHOP_PEOPLE]);
  for (const email of changed) await gate.cookie(email, true);
  for (const email of changed) await must((await gate.as(email)).put("/account/away", { until: null }));
  changed.clear();
});

const change = (email: string, to: object) => (changed.add(email), gate.putPerson(email, to));
async function away(email: string, delegate?: string) {
  changed.add(email);
  await must((await gate.as(email)).put("/account/away", { until: new Date(Date.now() + 3_600_000), delegate }));
}
const propose = async (tool: string, args: object = {}, user = SAM) =>
  gate.propose(await gate.startRun({ user }), tool, args);
const approve = async (email: string, action: object) => {
  const { body } = await gate.approve(email, action);
  return body.code ?? body.status;
};
const claim = async (action: object) => (await gate.execute(action)).body.code ?? "claimed";
const stored = async ({ id }: any) => (await gate.ctx.db.action.findUniqueOrThrow({ where: { id } })) as Action;

/** Whose inboxes hold an action. What the node remembers must agree with the stored row for everyone. */
async function asked(action: any) {
  const found = [];
  for (const email of [SAM, ANA, BEN, CY, FAY, KIM, MAX]) {
    const { people } = await gate.ctx.directory.fresh();
    const person = people.byEmail(email)!;
    if (!person.active) continue;
    const listed = (await must((await gate.as(email)).get("/inbox"))).actions.some(({ id }: any) => id === action.id);
    expect(listed, email).toBe(isAsked(person, await stored(action), { people, now: new Date() }));
    if (listed) found.push(email);
  }
  return found;
}

test("a lead approves, then finance, who may reject early but not approve", async () => {
  const [action, other] = [await propose("refund", { amount: 600 }), await propose("refund", { amount: 700 })];
  expect(await asked(action)).toEqual([ANA, BEN]);
  expect(await approve(FAY, action)).toBe("not_your_turn");
  expect((await gate.reject(FAY, other)).body.status).toBe("rejected");
  expect(await approve(ANA, action)).toBe("pending");
  expect(await asked(action)).toEqual([FAY]);
  expect([await approve(FAY, action), await claim(action)]).toEqual(["approved", "claimed"]);
  expect(seatsOf(await stored(action))).toMatchObject([
    { by: "leads", person: ANA },
    { by: "finance", person: FAY },
  ]);
});

test("someone in both groups who approved as a lead is not moved to finance without a second click", async () => {
  await change(BEN, { groups: ["leads", "finance"] });
  const action = await propose("refund", { amount: 600 });
  expect([await approve(BEN, action), await approve(BEN, action), await approve(ANA, action)]).toEqual([
    "pending",
    "pending",
    "pending",
  ]);
  expect(await asked(action)).toEqual([BEN, FAY]);
  expect(await approve(BEN, action)).toBe("approved");
});

test("a leaver's place is offered again, also of an approved action, whose claim is refused until it is filled", async () => {
  const actions = [];
  for (const amount of [600, 601, 602]) actions.push(await propose("refund", { amount }));
  const [refilled, lost, early] = actions;
  for (const action of actions) await approve(ANA, action);
  for (const action of [refilled, lost]) await approve(FAY, action);
  await change(ANA, { active: false });
  expect(await asked(refilled)).toEqual([BEN]);
  expect((await gate.read(refilled)).reason.message).toContain("no longer counts");
  expect([await approve(FAY, early), await claim(lost)]).toEqual(["not_your_turn", "approver_lost_rights"]);
  expect([await approve(BEN, refilled), await claim(refilled)]).toEqual(["approved", "claimed"]);
});

test("an approval counts again when its giver returns", async () => {
  const action = await propose("pair");
  await approve(ANA, action);
  await change(ANA, { active: false });
  expect(await approve(BEN, action)).toBe("pending");
  await change(ANA, { active: true });
  expect((await gate.read(action)).status).toBe("approved");
});

test("nobody is asked while the requester is gone or the terms differ", async () => {
  const action = await propose("pair", {}, MIA);
  await change(MIA, { active: false });
  expect([await asked(action), (await stored(action)).blockedCode]).toEqual([[], "requester_lost_rights"]);
  await change(MIA, { active: true });
  expect(await asked(action)).toEqual([ANA, BEN]);
  await gate.setPolicy(POLICY.replace("pair: {", "pair: { title: Other,"));
  expect([await asked(action), (await stored(action)).blockedCode]).toEqual([[], "policy_changed"]);
  await gate.setPolicy(POLICY);
});

test("a need goes up when its time has come, once, and time approves nothing", async () => {
  const [urgent, slow] = [await propose("urgent"), await propose("slow")];
  await until(async () => (await gate.events({ type: "action.escalated", actionId: urgent.id })).length);
  expect([await asked(urgent), await asked(slow)]).toEqual([[FAY, MAX], [FAY]]);
  expect([await approve(MAX, slow), await claim(urgent)]).toEqual(["not_found", "not_approved"]);
  expect([await approve(MAX, urgent), await claim(urgent)]).toEqual(["approved", "claimed"]);
  expect(seatsOf(await stored(urgent))).toMatchObject([{ by: "finance", person: MAX, through: "managers" }]);
  expect(await gate.events({ type: "action.escalated", actionId: urgent.id })).toHaveLength(1);

  await away(FAY);
  expect([await asked(slow), await asked(await propose("slow"))]).toEqual([
    [FAY, MAX],
    [FAY, MAX],
  ]);
});

test("a stand-in fills a member's place while they are away, and the record says for whom", async () => {
  const [action, personal, late, lost] = [
    await propose("slow"),
    await propose("personal"),
    await propose("slow"),
    await propose("slow"),
  ];
  expect(await approve(KIM, action)).toBe("not_found");
  await away(FAY, KIM);
  await away(KIM, CY);
  expect([await approve(KIM, personal), await approve(CY, action)]).toEqual(["not_found", "not_found"]);
  expect([await asked(action), await asked(personal)]).toEqual([[FAY, KIM, MAX], [FAY]]);
  expect((await gate.approve(KIM, action)).body.reviews).toMatchObject([{ by: KIM, for: FAY }]);
  await approve(KIM, lost);
  await must((await gate.as(FAY)).put("/account/away", { until: null }));
  expect([await approve(KIM, late), await claim(action)]).toEqual(["not_found", "claimed"]);
  expect(seatsOf(await stored(action))).toMatchObject([{ person: KIM, for: FAY }]);
  await change(FAY, { groups: [] });
  expect(await claim(lost)).toBe("approver_lost_rights");
});

test("a stand-in's rejection says for whom it was, and a member's own does not", async () => {
  await away(FAY, KIM);
  await away(ANA, BEN);
  expect((await gate.reject(KIM, await propose("slow"))).body.reviews).toMatchObject([{ by: KIM, for: FAY }]);
  expect((await gate.reject(BEN, await propose("pair"))).body.reviews[0]).not.toHaveProperty("for");
});

test("through a stand-in nobody fills two places, counts twice, or approves their own request", async () => {
  await away(ANA, BEN);
  const action = await propose("pair");
  expect([await approve(BEN, action), await approve(BEN, action)]).toEqual(["pending", "pending"]);
  await away(ANA, KIM);
  const other = await propose("pair");
  expect([await approve(KIM, other), await approve(ANA, other)]).toEqual(["pending", "pending"]);
  expect(await asked(other)).toEqual([BEN]);
  const [kims, anas] = [await propose("refund", { amount: 60 }, KIM), await propose("refund", { amount: 60 }, ANA)];
  expect([await approve(KIM, kims), await approve(KIM, anas)]).toEqual(["not_a_reviewer", "not_found"]);
});

test("a question wakes the waiting agent, whose answer leaves the action as it was", async () => {
  const action = await propose("slow");
  const comment = async (email: string, text = "Why?") =>
    (await gate.as(email)).post(`/actions/${action.id}/comments`, { text });
  const waiting = must(gate.agent.get(`/actions/${action.id}?wait=50&comments=0`));
  const statuses = [
    await comment(ANA),
    await comment(AUDITOR),
    await comment(ADMIN),
    await comment(FAY, " "),
    await comment(FAY, "x".repeat(4001)),
    await comment(FAY),
  ];
  expect(statuses.map(({ status }) => status)).toEqual([404, 403, 403, 422, 422, 201]);
  expect((await waiting).comments).toMatchObject([{ by: FAY, text: "Why?" }]);
  const answered = await must(gate.agent.post(`/actions/${action.id}/comments`, { text: "It broke." }));
  expect(answered).toMatchObject({
    status: "pending",
    hash: action.hash,
    comments: [{ by: FAY }, { by: gate.agent.id }],
  });
  await gate.ctx.db.action.update({ where: { id: action.id }, data: { commentCount: 100 } });
  expect((await comment(SAM)).body.code).toBe("too_large");
  await gate.reject(FAY, action);
  expect((await comment(SAM)).body.code).toBe("not_open");
});
