import AxeBuilder from "@axe-core/playwright";
import { expect, test, type Locator, type Page } from "@playwright/test";
import { useSession } from "@/tests/support/browser";
import { MIA } from "@/tests/support/cast";
import { must } from "@/tests/support/client";
import { startProduct, type Product } from "@/tests/support/product";

const POLICY = `
version: 1
maxPendingPerRun: 200
tools:
  refund:
    effect: write
    title: Refund {amount} on order {order}
    parameters: { type: object }
    fields: { amount: { role: amount, currency: args.currency } }
  mail: { effect: send, title: "Mail {to}", expiresIn: 10m, parameters: { type: object }, fields: { to: { role: recipient } } }
`;

let gate: Product;
test.beforeAll(async () => void (gate = await startProduct({ policy: POLICY })));
test.afterAll(() => gate.stop());

async function queue(page: Page, count: number, path: string) {
  const run = await gate.taintedRun({ user: MIA });
  for (let n = 1; n <= count; n++)
    await gate.propose(run, "refund", { order: `A-${n}`, amount: 1.1, currency: n % 3 ? "EUR" : "USD" });
  const mail = await gate.propose(run, "mail", { to: "dana@partner.example" });
  await useSession(page.context(), gate, MIA);
  await page.goto(gate.url + path);
  const actions = async () => (await must(gate.agent.get(`/runs/${run.id}`))).actions;
  return { mail, actions };
}
const rowsOf = (page: Page) => page.locator("[data-card]");

test("one person clears 150 requests in under 15 clicks, and the one with a warning is left for its screen", async ({
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  const { mail, actions } = await queue(page, 150, "/inbox");
  await expect(page.getByRole("link", { name: "Waiting 151" })).toBeVisible();
  await expect(rowsOf(page).first()).toContainText("Mail dana@partner.example");
  let clicks = 2;
  const click = (target: Locator) => (clicks++, target.click());
  await page.getByLabel("View").selectOption("compact");
  await expect(rowsOf(page)).toHaveCount(50);
  await expect(rowsOf(page).nth(11)).toBeInViewport({ ratio: 1 });

  for (const first of ["A-50", "A-100", "A-150", null]) {
    await click(page.getByLabel("Tick this page"));
    if (!first) break;
    await click(page.getByRole("link", { name: "Later" }));
    await expect(rowsOf(page).first()).toContainText(first);
  }
  await click(page.getByRole("button", { name: "Confirm 150 ticked" }));
  const sheet = page.getByRole("dialog");
  await expect(sheet.getByRole("listitem")).toHaveCount(150);
  await expect(sheet.getByRole("heading", { name: "Confirm the ticked calls" })).toBeInViewport({ ratio: 1 });
  await expect(sheet.getByRole("listitem").last()).toContainText(/A-150.*currency.*USD/i);
  await expect(sheet).toContainText("150 calls, in all €110.00 and $55.00.");
  expect((await actions()).filter(({ status }: any) => status !== "pending")).toEqual([]);
  await click(sheet.getByRole("button", { name: "Confirm these 150" }));
  await expect(sheet).toHaveCount(0, { timeout: 120_000 });

  expect(clicks).toBeLessThan(15);
  expect((await actions()).filter(({ status }: any) => status !== "approved").map(({ id }: any) => id)).toEqual([
    mail.id,
  ]);
  await gate.agent.post(`/actions/${mail.id}/cancel`, {});
});

test("on a phone, by keyboard, a range is rejected with one reason, apart from a call that changed", async ({
  page,
}) => {
  await page.setViewportSize({ width: 375, height: 800 });
  const { actions } = await queue(page, 12, "/inbox?view=compact");
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await expect(async () => {
    await press("/");
    await expect(page.getByRole("searchbox")).toBeFocused({ timeout: 500 });
  }).toPass();
  await page.keyboard.type("a-1");
  await press("Enter");
  await expect(page).toHaveURL(/q=a-1/);
  await expect(page.getByText("4 of 13 match")).toBeVisible();
  await press("j", "x", "j", "j", "Shift+X");
  await expect(page.getByRole("button", { name: "Confirm 3 ticked" })).toBeVisible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await press("Shift+R");
  const sheet = page.getByRole("dialog");
  await expect(sheet.getByRole("button", { name: "Reject these 3" })).toBeEnabled();
  await must(gate.agent.post(`/actions/${(await actions())[0].id}/cancel`, {}));
  await press("Tab");
  await page.keyboard.type("Duplicates");
  await press("Tab", "Tab", "Enter");
  await expect(sheet).toContainText("2 rejections recorded");
  await expect(sheet).toContainText("1 call changed after you ticked");
  const rejected = (await actions()).filter(({ status }: any) => status === "rejected");
  expect(rejected.map(({ args, reviews }: any) => `${args.order} ${reviews[0].reason}`)).toEqual([
    "A-10 Duplicates",
    "A-11 Duplicates",
  ]);

  await page.goto(`${gate.url}/inbox?tool=mail&customer=nobody`);
  await expect(page.getByText("No results")).toBeVisible();
});
