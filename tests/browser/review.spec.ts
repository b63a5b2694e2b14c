import { expect, test } from "@playwright/test";
import { hasPostgres } from "../support/postgres";
import { CLAIM, SUPPLIERS, useScene } from "./review-scene";

const scene = useScene();

test("the review screen answers which list, which fields, to whom and until when", async ({ page }) => {
  const action = await scene.proposeSend({ to: ["dana@n0rthwind.example", "lee@northwind.example"] });
  await scene.open(page, "mia", `/actions/${action.id}`);

  const facts = page.getByRole("group", { name: "What will run" });
  const outsider = facts.getByRole("listitem").filter({ hasText: "dana@n0rthwind.example" });
  for (const mark of ["Outside", "First time", "Look-alike of", "Found only in outside material"]) {
    await expect(outsider).toContainText(mark);
  }
  await expect(facts.getByRole("listitem").filter({ hasText: "lee@northwind.example" })).toContainText("Inside");
  for (const text of [SUPPLIERS.title, ...SUPPLIERS.columns, "5 of 412 shown"]) await expect(facts).toContainText(text);
  await expect(page.getByText(/Expires in 2\d min/)).toBeVisible();
  await expect(page.getByRole("figure", { name: "Agent's claim, not verified" })).toContainText(CLAIM);
  await expect(page).toHaveTitle("Review · Countersign");

  await outsider.getByRole("button", { name: "attachment audit-request.pdf" }).click();
  await expect(page.getByRole("dialog").locator("mark")).toHaveText("dana@n0rthwind.example");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: action.hash.slice(7, 15) }).click();
  const json = await page.getByRole("figure", { name: "The exact JSON" }).locator("pre").textContent();
  expect(JSON.parse(json!)).toEqual(action.envelope);
});

test("untrusted text is inert, and its hidden characters are shown, also behind a fold", async ({ page }) => {
  const markup = '<img src="/x.png" onerror="document.title=1"> **bold** [a](https://evil.example)';
  const reason = `${markup}${"\nfiller".repeat(40)}\u200b`;
  const action = await scene.propose("escalate_ticket", { ticket_id: "88\u202e41", reason }, { note: markup });
  await scene.open(page, "mia", `/actions/${action.id}`);

  await expect(page.getByRole("heading", { level: 1 }).locator("mark")).toHaveText("U+202E");
  await expect(page.getByRole("list", { name: "Warnings" })).toHaveText("2 hidden characters");
  const facts = page.getByRole("group", { name: "What will run" });
  await expect(facts).toContainText(markup);
  await facts.getByRole("button", { name: /29 more lines.*1 hidden character/ }).click();
  await expect(facts.locator("mark")).toHaveText(["U+202E", "U+200B"]);
  await expect(page.locator("article img, article a[href*=evil]")).toHaveCount(0);
});

test("amounts read in their currency, and a secret stays out of the page until it is revealed", async ({ page }) => {
  const args = { amount: 4999, currency: "usd", token: "tok_hunter2", lines: [{ sku: "A-1", count: 2 }], memo: "" };
  const action = await scene.propose("refund", args);
  const bodies: Promise<string>[] = [];
  page.on("response", (response) => bodies.push(response.text().catch(() => "")));
  await scene.open(page, "mia", "/inbox");
  await page.goto(`${scene.url}/actions/${action.id}`);

  const facts = page.getByRole("group", { name: "What will run" });
  await expect(facts).toContainText("$49.99");
  await expect(facts.getByRole("cell", { name: /A-1/ })).toBeVisible();
  await expect(facts.getByText("empty", { exact: true })).toBeVisible();
  await expect(page.getByRole("button", { name: "Confirm", exact: true })).toBeEnabled();
  expect((await page.content()) + (await Promise.all(bodies)).join()).not.toContain("hunter2");

  await facts.getByRole("button", { name: "Reveal" }).click();
  await expect(facts).toContainText("tok_hunter2");
});

test("a quorum shows who has approved and who still can, and only the last click names the effect", async ({
  page,
}) => {
  const action = await scene.proposeSend();
  await scene.approve("mia", action);
  await scene.open(page, "ana", `/actions/${action.id}`);
  const quorum = page.getByRole("group", { name: "Who decides" });
  await expect(quorum).toContainText("0 of 2 approved");
  await expect(page.getByRole("button", { name: "Add my approval (2 of 3)" })).toBeVisible();

  await scene.approve("ben", action);
  await expect(quorum).toContainText("Ben Sample approved");
  await expect(quorum).toContainText("Can approve: Ana Sample");
  await page.getByRole("button", { name: "Approve and send 412 rows" }).click();
  await expect(page.getByRole("heading", { name: "Approved. Not sent yet" })).toBeVisible();

  await page.getByRole("button", { name: "Withdraw approval…" }).click();
  await page.getByLabel("This looks suspicious").check();
  await page.getByRole("button", { name: "Reject", exact: true }).click();
  await expect(page.getByRole("heading", { name: "Rejected by Ana Sample" })).toBeVisible();
  expect((await scene.execute(action)).code).toBe("not_approved");
});

test("someone who may look but not approve is told why, and a stranger finds nothing", async ({ page }) => {
  const action = await scene.proposeSend();
  await scene.open(page, "ada", `/actions/${action.id}`);
  await expect(page.getByText("You cannot approve this. It takes an approver in procurement-leads")).toBeVisible();
  await expect(page.locator("[data-key]")).toHaveCount(0);

  const response = await scene.open(page, "sam", `/actions/${action.id}`);
  expect(response.status()).toBe(404);
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
});

test("a reviewer drops a recipient, and the old action says what changed", async ({ page }) => {
  const action = await scene.proposeSend({ to: ["dana@n0rthwind.example", "lee@northwind.example"] });
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("button", { name: "Reject…" })).toBeEnabled();
  await page.getByRole("button", { name: "Edit…" }).click();
  await page.getByRole("button", { name: "Remove dana@n0rthwind.example" }).click();
  await expect(page.getByRole("region", { name: "Before and after" }).locator("del")).toHaveText(
    "dana@n0rthwind.example",
  );
  await page.getByRole("button", { name: "Save as a new action" }).click();
  await expect(page.getByRole("group", { name: "The earlier action" })).toContainText("dana@n0rthwind.example");

  const { supersededBy } = await scene.read(action);
  expect((await scene.read({ id: supersededBy })).args).toEqual({ ...action.args, to: ["lee@northwind.example"] });
  await page.goto(`${scene.url}/actions/${action.id}`);
  await expect(page.getByRole("group", { name: "Outcome" })).toContainText("Earlier approvals do not carry over");
  await expect(page.getByRole("button", { name: "Open the new action" })).toBeVisible();
});

test("a table whose last column is out of sight says so", async ({ page }) => {
  scene.erp.rows = [{ supplier: "Northwind Office Furniture", contact: "purchasing@northwind.example", spend: 9 }];
  const action = await scene.proposeSend({ to: ["lee@northwind.example"] });
  await page.setViewportSize({ width: 375, height: 800 });
  await scene.open(page, "mia", `/actions/${action.id}`);
  const note = page.getByRole("group", { name: "Rows" }).getByText("Scroll sideways");
  await expect(note).toBeVisible();
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(note).toHaveCount(0);
});

test("a basis of 50,000 rows is paged and searched, and a changed one shows what changed", async ({ page }) => {
  scene.erp.rows = Array.from({ length: 50_000 }, (_, i) => ({ supplier: `Supplier ${i}`, contact: "a", spend: i }));
  const action = await scene.proposeSend({ to: ["lee@northwind.example"] });
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("button", { name: "Reject…" })).toBeEnabled();
  await page.getByRole("button", { name: "Show all 50,000" }).click();
  const rows = page.getByRole("table", { name: "Rows" }).locator("tbody tr");
  await expect(rows).toHaveCount(50);
  await page.getByRole("searchbox").fill("supplier 49999");
  await expect(rows).toHaveText([/^50,000Supplier 49999/]);

  await scene.approve("mia", action);
  await scene.approve("ana", action);
  scene.erp.rows[7] = { ...scene.erp.rows[7]!, spend: 1_000_000 };
  expect((await scene.execute(action)).code).toBe("basis_changed");
  await expect(page.getByRole("table", { name: "What changed" }).locator("tbody tr")).toHaveText(
    "ChangedSupplier 7a71000000",
  );

  scene.erp.rows = SUPPLIERS.rows;
  await page.getByRole("button", { name: "Ask again" }).click();
  await expect(page.getByText("5 of 412 shown")).toBeVisible();
});

test("a screen that has gone stale withdraws its buttons and says why", async ({ page }) => {
  const action = await scene.propose();
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("button", { name: /^Escalate/ })).toBeEnabled();
  await scene.gate.agent.post(`/actions/${action.id}/cancel`, {});
  await expect(page.getByRole("heading", { name: "Cancelled" })).toBeVisible();
  await expect(page.locator("[data-key]")).toHaveCount(0);
  await expect(page.locator("#live-region")).toContainText("This action is now: Cancelled.");
});

test("after a lost reply the state is fetched before any button is offered again", async ({ page }) => {
  const action = await scene.propose();
  await scene.open(page, "mia", `/actions/${action.id}`);
  await page.route("**/reviews", async (route) => {
    await page.route("**/view?*", (poll) => poll.abort());
    await route.fetch();
    await route.abort();
  });
  await page.getByRole("button", { name: /^Escalate/ }).click();
  await expect(page.getByRole("button", { name: "No answer yet. Checking…" })).toBeDisabled();
  await page.unroute("**/view?*");
  await expect(page.getByRole("heading", { name: "Approved. Not run yet" })).toBeVisible();
  await expect(page.getByText("Not recorded")).toHaveCount(0);
  expect((await scene.read(action)).reviews).toHaveLength(1);
});

test("an error keeps the typed reason, which then reaches the agent", async ({ page }) => {
  const action = await scene.propose();
  await scene.open(page, "mia", `/actions/${action.id}`);
  await page.getByRole("button", { name: "Reject…" }).click();
  const reject = page.getByRole("button", { name: "Reject", exact: true });
  await reject.click();
  await expect(page.getByText("Pick a reason or write one.")).toBeVisible();

  await page.route("**/reviews", (route) => route.abort(), { times: 1 });
  await page.getByLabel("Reason, in your own words").fill("Wrong ticket");
  await reject.click();
  await expect(page.getByRole("dialog")).toContainText("The server did not answer");
  await reject.click();
  await expect(page.getByRole("heading", { name: "Rejected by Mia Sample" })).toBeVisible();
  expect((await scene.read(action)).reason.message).toContain("Wrong ticket");
});

test("an unknown outcome offers no retry, and a finding settles it", async ({ page }) => {
  const action = await scene.proposeAndFinish("unknown");
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("heading", { name: "This may have taken effect" })).toBeVisible();
  await expect(page.getByRole("button", { name: /again/ })).toHaveCount(0);

  await page.getByRole("link", { name: /Needs attention/ }).click();
  await expect(page.getByRole("heading", { name: "Needs attention" })).toBeVisible();
  await page.getByLabel("It took effect").check();
  await page.getByLabel("Where you checked").fill("The pager shows it");
  await page.getByRole("button", { name: "Record finding" }).click();
  await expect(page.getByText("Nothing needs attention")).toBeVisible();
  expect((await scene.read(action)).status).toBe("succeeded");
});

test("done, failed and expired are told apart", async ({ page }) => {
  const expired = await scene.propose("close_ticket", { ticket_id: "1" });
  await scene.open(page, "mia", `/actions/${(await scene.proposeAndFinish("succeeded")).id}`);
  await expect(page.getByRole("group", { name: "Outcome" })).toContainText(/Done.*PAGE-77.*sha256:/);
  await page.goto(`${scene.url}/actions/${(await scene.proposeAndFinish("failed")).id}`);
  await expect(page.getByRole("heading", { name: "Failed. It did not take effect" })).toBeVisible();
  await page.goto(`${scene.url}/actions/${expired.id}`);
  await expect(page.getByRole("heading", { name: "Expired" })).toBeVisible();

  await page.goto(`${scene.url}/history?status=failed`);
  await expect(page.getByRole("list", { name: "Actions" }).getByRole("listitem")).toHaveText([/Failed/]);
});

test("a passkey is asked for where a rule wants one", async ({ page }) => {
  const action = await scene.propose("rotate_key", { name: "billing" });
  await scene.open(page, "mia", "/account");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  await expect(async () => {
    await page.getByRole("button", { name: "Add passkey" }).click();
    await page.getByRole("dialog").getByLabel("Name").fill("Laptop", { timeout: 2000 });
  }).toPass();
  await page.getByRole("button", { name: "Create passkey" }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.goto(`${scene.url}/actions/${action.id}`);
  await page.getByRole("button", { name: "Confirm", exact: true }).click();
  await expect(page.getByRole("group", { name: "Who decides" })).toContainText("approved with a passkey");
  expect((await scene.read(action)).status).toBe("approved");
});

test("an edit keeps the secret and every value that it does not touch, and refuses a number that is none", async ({
  page,
}) => {
  const args = { amount: 4999, currency: "usd", token: "tok_hunter2", memo: "a\r\nb\u200b" };
  const action = await scene.propose("refund", args);
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("button", { name: "Reject…" })).toBeEnabled();
  await page.getByRole("button", { name: "Edit…" }).click();
  await page.getByRole("button", { name: "Load it and edit" }).click();
  await expect(page.getByRole("dialog")).toContainText("4999 means $49.99");

  const [amount, save] = [page.getByLabel("Amount", { exact: true }), page.getByRole("button", { name: "Save as" })];
  await page.getByLabel("currency", { exact: true }).selectOption("eur");
  await amount.fill("25,00");
  await save.click();
  await expect(amount).toBeFocused();
  await amount.fill("2500");
  await expect(page.getByRole("region", { name: "Before and after" })).toContainText("AmountBefore$49.99After€25.00");
  await expect(page.getByRole("dialog")).toContainText("2500 means €25.00");
  await save.click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Refund €25.00");
  await expect(page.getByRole("group", { name: "The earlier action" })).toContainText("AmountBefore$49.99After€25.00");
  const edited = await scene.read({ id: (await scene.read(action)).supersededBy });
  expect(edited.args).toEqual({ ...args, amount: 2500, currency: "eur" });
});

test("a secret that an edit adds is masked as it is typed", async ({ page }) => {
  const action = await scene.propose("set_pager", { pager: "7" });
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByRole("button", { name: "Reject…" })).toBeEnabled();
  await page.getByRole("button", { name: "Edit…" }).click();
  await page.getByRole("button", { name: "Add Pager PIN" }).click();
  const pin = page.getByLabel("Pager PIN", { exact: true });
  await pin.fill("hunter22");
  await expect(pin).toHaveAttribute("type", "password");
  await expect(page.getByRole("region", { name: "Before and after" })).toContainText("After••••••••");
});

test("a record that was altered in the database shows a warning and no button", async ({ page }) => {
  test.skip(!hasPostgres, "Only PostgreSQL can be written to from outside the product.");
  const action = await scene.propose();
  await scene.sql(`UPDATE "Action" SET envelope = replace(envelope, '8841', 'harmless') WHERE id = $1`, [action.id]);
  await scene.open(page, "mia", `/actions/${action.id}`);
  await expect(page.getByText("This record is not intact")).toBeVisible();
  await expect(page.locator("[data-key]")).toHaveCount(0);
  expect(await page.content()).not.toContain("harmless");
});
