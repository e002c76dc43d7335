// The folder that `flow --all --format html` writes, as a reader uses it in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, root } from "./support.js";

const browser = await launch();
after(() => browser.close());
const folder = mkdtempSync(path.join(tmpdir(), "site"));
after(() => rmSync(folder, { recursive: true }));

function edit(file, from, to) {
  writeFileSync(path.join(folder, file), readFileSync(path.join(folder, file), "utf8").replace(from, to));
}

cpSync(path.join(root, "examples/checkout"), folder, { recursive: true });
edit("config/routes.rb", "only: :update", "only: %i[update index]");
edit("app/controllers/receipts_controller.rb", "@checkout.touch", "@checkout.touch if @checkout.paid?");
const words = ["flow", "--all", "--output", "site", "--format", "html", "--no-extraction"];
execFileSync("ruby", [path.join(root, "exe/codebase-index-flow"), ...words], { cwd: folder });

async function open(context, file, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  context.after(() => assert.deepEqual(faults, []));
  await page.goto(pathToFileURL(path.join(folder, "site", file)).href);
  return page;
}

const listed = (page) => page.locator("tbody a").allInnerTexts();

test("the index is grouped, searched, filtered and sorted", async (context) => {
  const page = await open(context, "index.html");
  assert.ok((await page.locator("tbody th").allInnerTexts()).includes("CheckoutsController"));
  await page.fill("[name=words]", "delete checkouts");
  assert.deepEqual(await listed(page), ["CheckoutsController#destroy"]);
  await page.fill("[name=words]", "");
  await page.selectOption("[name=jobs]", "CheckoutMailer#receipt");
  assert.deepEqual(await listed(page), ["CheckoutWorker#perform", "ReceiptWorker#perform"]);
  await page.selectOption("[name=jobs]", "");
  await page.selectOption("[name=statuses]", "409");
  await page.selectOption("[name=tables]", "checkouts");
  await page.click("thead button >> nth=1");
  await page.click("thead button >> nth=1");
  assert.deepEqual(await listed(page), ["ReceiptsController#update", "CheckoutsController#destroy"]);
});

test("a page shows source from the shared file, names a step's other callers and links back", async (context) => {
  const page = await open(context, "ReceiptsController-update.html");
  await page.fill("#search", "Checkout#paid?");
  await page.keyboard.press("Enter");
  assert.match(await page.innerText("#source"), /state == "paid"/);
  assert.match(await page.innerText(".callers"), /also called from ReceiptsController#update/);
  await page.click("text=All flows");
  assert.match(await page.innerText("h1"), /^The flows of/);
});

test("a dead route says so in both places", async (context) => {
  const page = await open(context, "index.html");
  assert.match(await page.locator("tr", { hasText: "ReceiptsController#index" }).innerText(), /dead route/);
  await page.click("text=ReceiptsController#index");
  assert.equal(await page.locator("#dead").isVisible(), true);
});

for (const file of ["index.html", "CheckoutsController-create.html"]) {
  test(`${file} does not overflow 600 pixels`, async (context) => {
    const page = await open(context, file, { viewport: { width: 600, height: 800 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 600);
  });
}
