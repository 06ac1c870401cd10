// Draws www/icons/*.png again from icon.svg: CHROMIUM=/path/to/chromium node tests/record/icons.js
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { CHROMIUM_OPTIONS } from "../browser/server.js";

const ICONS = fileURLToPath(new URL("../../www/icons", import.meta.url));

const browser = await chromium.launch(CHROMIUM_OPTIONS);
for (const size of [192, 512]) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  // The margin lets a launcher cut the icon to a circle.
  await page.setContent(`<body style="margin: 17%; overflow: hidden">${readFileSync(`${ICONS}/icon.svg`, "utf8")}`);
  await page.screenshot({ path: `${ICONS}/icon-${size}.png` });
}
await browser.close();
