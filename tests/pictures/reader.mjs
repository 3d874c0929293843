// One browser for all cases, and what a reader can see and do in it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Chromium } from "./chromium.mjs";

const [printScene, command] = process.argv.slice(2);
export const directory = mkdtempSync(join(tmpdir(), "steptrace-"));
export const browser = await Chromium.start(join(directory, "browser"));

export async function finish() {
  await browser.stop();
  rmSync(directory, { recursive: true, maxRetries: 10 });
}

/** The page of a scene in scenes.c, or of a file in tests/fixtures. */
export function pageOf(scene) {
  const path = join(directory, `${scene}.html`);
  const fixture = fileURLToPath(new URL(`../fixtures/${scene}`, import.meta.url));
  const [program, ...words] = scene.endsWith(".json") ?
    [command, "report", fixture, "-f", "html"] : [printScene, scene, "html"];
  if (!existsSync(path)) writeFileSync(path, execFileSync(program, words, { maxBuffer: 1 << 28 }));
  return path;
}

/** Every case also shows that the page raises no error and asks for nothing but itself. */
export function inScene(scene, name, body, { scheme = "light", hash = "", isPhone = false } = {}) {
  return test(name, { timeout: 120_000 }, async () => {
    const path = pageOf(scene);
    await browser.usePhone(isPhone);
    await browser.open(path, scheme, hash);
    assert.deepEqual(browser.errors, []);
    await body();
    assert.deepEqual(browser.errors, []);
    assert.deepEqual([...new Set(browser.requests)].filter((url) => url !== "data:,"),
      [pathToFileURL(path).href]);
  });
}

export const texts = (selector) => browser.run((wanted) =>
  [...document.querySelectorAll(wanted)].map((node) => node.textContent), selector);
export const text = async (selector) => (await texts(selector)).join("\n");
export const stepNames = () => texts("#steps tbody .name");
export const focusIsIn = (selector) =>
  browser.run((wanted) => !!document.activeElement.closest(wanted), selector);

export async function tabTo(selector) {
  for (let presses = 0; !(await focusIsIn(selector)); presses++) {
    assert.ok(presses < 120, `Tab does not reach ${selector}`);
    await browser.press("Tab");
  }
}

/** Whether a canvas has a pixel in one of the theme's colours. */
export const isPainted = (selector, colour) => browser.run((wanted, name) => {
  const canvas = document.querySelector(wanted);
  const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const opaque = parseInt(`ff${hex.slice(5)}${hex.slice(3, 5)}${hex.slice(1, 3)}`, 16);
  return new Uint32Array(data.buffer).includes(opaque);
}, selector, colour);

/** Puts the keyboard on an element, where a case is not about getting there. */
export const focusOn = (selector) =>
  browser.run((wanted) => document.querySelector(wanted).focus(), selector);

/** Presses the first button with that label. */
export async function activate(within, label) {
  await browser.run((wanted, words) => [...document.querySelectorAll(`${wanted} button`)]
    .find((node) => node.textContent === words).focus(), within, label);
  await browser.press("Enter");
}

/** The cells of the step's line in the table. */
export const figuresOf = (name) => browser.run((wanted) =>
  [...[...document.querySelectorAll("#steps tbody .name")].find((node) => node.textContent === wanted)
    .closest("tr").cells].slice(1).map((cell) => cell.textContent), name);

/** Whether nothing hides the element's middle, and that is on the screen. */
export const isInView = (selector) => browser.run((wanted) => {
  const node = document.querySelector(wanted);
  const { left, top, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}, selector);

/** Every text that a canvas writes when it is painted again. */
export const labelsOn = (selector) => browser.run((wanted) => {
  const canvas = document.querySelector(wanted);
  const [pen, labels] = [canvas.getContext("2d"), []];
  pen.fillText = (label) => labels.push(label);
  canvas.dispatchEvent(new Event("themechange"));
  delete pen.fillText;
  return [...new Set(labels)];
}, selector);
