// Playwright drives only its own build of Firefox, so this goes over WebDriver BiDi.
import puppeteer from "puppeteer-core";
import { expect, fixture, test } from "./app.js";

test("the main job works in Firefox", async ({ site }) => {
  test.skip(!process.env.FIREFOX, "set FIREFOX to the browser's path");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX, defaultViewport: { width: 1400, height: 850 } });
  try {
    const page = await browser.newPage();
    const texts = (selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent).join("\n"));
    await page.goto(site.url);
    const input = await page.waitForSelector("input[type=file]");
    await input.uploadFile(fixture("gprof/full.txt"));
    await expect.poll(() => texts("#row-0")).toMatch(/0\.38 s.*35,000.*settle/);
    await page.keyboard.press("2");
    await expect.poll(() => texts(".rows .label")).toMatch(/^main\nsum\nproduct\nfactor\nsettle/);
    await page.keyboard.press("4");
    await expect.poll(() => texts(".edge text")).toContain("25,000×");
    await page.keyboard.press("3");
    await input.uploadFile(fixture("gdb/tree.txt"));
    await expect.poll(() => page.evaluate(() => performance.getEntriesByName("callsight:shown").length)).toBe(2);
    expect(await texts(".headline")).toContain("Idle threads aside, 45% of the time is in __random");
  } finally {
    await browser.close();
  }
});
