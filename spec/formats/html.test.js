// The HTML page, as a reader uses it in Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { after, test } from "node:test";
import { MARKUP, exampleFlow, fixture, launch } from "./support.js";

const browser = await launch();
after(() => browser.close());
const folder = mkdtempSync(path.join(tmpdir(), "flows"));
after(() => rmSync(folder, { recursive: true }));
let pages = 0;

// Opens `html`, and fails the test on any error or request that the page makes.
async function open(context, html, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  context.after(() => assert.deepEqual(faults, []));
  const file = path.join(folder, `${pages++}.html`);
  writeFileSync(file, html);
  await page.goto(pathToFileURL(file).href);
  return page;
}

const booking = fixture("booking", "html");
const chosen = (page) => page.locator("[aria-selected=true] > .row").innerText();
const row = (page, text) => page.locator(".row:visible", { hasText: text });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("it opens on the summary and the paths to effects", async (context) => {
  const page = await open(context, booking);
  assert.match(await page.innerText("#summary"), /Writes\s+insert bookings[^]*401 by sign_in[^]*gateway\.charge/);
  assert.equal(await row(page, /^lock room/).count(), 1);
  assert.equal(await row(page, "params.require").count(), 0);
  await page.check("#everything");
  assert.equal(await row(page, "params.require").count(), 1);
});

test("the keyboard moves, closes and opens", async (context) => {
  const page = await open(context, booking);
  await press(page, "/", "ArrowDown", "End", "ArrowUp");
  assert.match(await chosen(page), /enqueue SyncWorker.*⇒ http Net::HTTP\.post/);
  await press(page, "ArrowRight", "ArrowRight", "Enter", "ArrowDown");
  assert.match(await chosen(page), /^http Net::HTTP\.post/);
  await press(page, "Home", "ArrowLeft");
  assert.equal(await row(page, "sign_in").count(), 0);
});

test("search opens the path to a match, also to one without effect", async (context) => {
  const page = await open(context, booking);
  await page.fill("#search", "net::http");
  await press(page, "Enter");
  assert.match(await chosen(page), /^http Net::HTTP\.post/);
  assert.equal(await page.innerText("#matches"), "1 of 1");
  await page.fill("#search", "params.require");
  await press(page, "Enter");
  assert.match(await chosen(page), /^params\.require/);
  await page.fill("#search", "absent");
  assert.equal(await page.innerText("#matches"), "No match");
});

test("the chosen row's line is marked in its source", async (context) => {
  const page = await open(context, exampleFlow("CheckoutsController#create", "html"));
  await row(page, /^lock cart/).click();
  assert.match(await page.innerText("#source mark"), /cart\.lock!/);
});

test("it follows the system's colours, and the button turns them", async (context) => {
  const page = await open(context, booking, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(20, 23, 28)");
  await page.click("#theme");
  assert.equal(await background(), "rgb(255, 255, 255)");
});

test("source text stays text", async (context) => {
  const text = `${MARKUP} </title><!--<script><img src=x>`;
  const page = await open(context, fixture("markup", "html", text));
  assert.equal(await page.title(), `GET ${text} → ${text}`);
  assert.equal(await row(page, `if ${text}`).count(), 1);
  assert.equal(await page.locator("script, img").count(), 2);
});

test("the address keeps the chosen row through a reload, Back and All calls", async (context) => {
  const page = await open(context, exampleFlow("CheckoutsController#create", "html"));
  await row(page, /^lock cart/).click();
  await row(page, /^respond 201/).first().click();
  await page.reload();
  assert.match(await chosen(page), /^respond 201/);
  await page.goBack();
  await page.locator("[aria-selected=true] > .row", { hasText: "lock cart" }).waitFor();
  await page.check("#everything");
  assert.match(await chosen(page), /^lock cart/);
});

test("a name in the summary leads to its row, which shows its chain and the call that saves", async (context) => {
  const page = await open(context, exampleFlow("CheckoutsController#create", "html"));
  await page.locator("#summary a", { hasText: "insert checkouts" }).first().click();
  await page.locator("[aria-selected=true] > .row", { hasText: "insert checkouts" }).waitFor();
  assert.match(await page.innerText(".crumbs"), /^Flow › CheckoutFindOrCreate\.call › .*insert checkouts$/);
  assert.match(await page.locator("#source mark").first().innerText(), /Checkout\.create!/);
  await page.click("summary");
  assert.equal(await page.locator("#summary").isVisible(), false);
});
