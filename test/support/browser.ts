// Real Chromium, from CHROMIUM or the PATH. With SCREENSHOTS set to a folder, each look is saved there.
import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import which from "which";
import { scratchFolder } from "./files.ts";

const QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"];

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };
const VIEWS = [
  { view: "large-text", size: PHONE, colorScheme: "light", text: "200%" },
  { view: "phone", size: PHONE, colorScheme: "dark" },
  { view: "desktop", size: DESKTOP, colorScheme: "light" },
];

/** Fails on what axe finds and on sideways scrolling: on a phone with large text and in the dark, and at a desk in the light. */
export async function look(page, name) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const { view, size, colorScheme, text = "" } of VIEWS) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    await page.evaluate((to) => (document.documentElement.style.fontSize = to), text);
    const folder = process.env.SCREENSHOTS;
    if (folder) {
      const path = join(folder, `${name}-${view}.png`);
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    const width = await page.evaluate("document.documentElement.scrollWidth");
    expect.soft(width, `${name}, ${view}`).toBeLessThanOrEqual(size.width);
    if (text) continue;
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    expect.soft(found, `${name}, ${view}`).toEqual([]);
  }
}

/** Gives what opens a page. A test fails if its page throws, breaks its policy, or asks another origin. */
export async function useBrowser() {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? which.sync("chromium"),
    args: QUIET.map((feature) => `--disable-${feature}`),
  });
  afterAll(() => browser.close());

  return async function open(url, ...otherOrigins) {
    const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: "reduce" });
    const page = await context.newPage();
    const [faults, { origin }] = [[], new URL(url)];
    context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 60_000));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/Security Policy|Trusted/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (![origin, ...otherOrigins].includes(new URL(request.url()).origin))
        faults.push(request.url());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true });
export const badge = (page, state) =>
  page.getByRole("status").getByText(state, { exact: true }).waitFor();
export const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

export async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((some) => {
    const transfer = new DataTransfer();
    for (const [name, text] of some) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(files));
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
}

export async function download(page, name) {
  const [got] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  const path = `${scratchFolder()}/${got.suggestedFilename()}`;
  await got.saveAs(path);
  return path;
}

/** A second tab of the same browser. */
export async function beside(page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  return other;
}

/** From its next load, the page is told of no revision, and does not know it. */
export async function deafened(page) {
  await page.route("**/events*", () => undefined);
  await page.reload();
  return page;
}
