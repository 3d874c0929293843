// The page on a phone and on paper.
import assert from "node:assert/strict";
import { browser, inScene, isInView, isPainted, labelsOn, text } from "./reader.mjs";

const PHONE = { isPhone: true };

await inScene("simulation", "a tap reads the chart, and a second opens a spike", async () => {
  await browser.touch(".history > canvas", 0.3, 150);
  assert.match(await text(".history > .legend"), /^Mean of \d+ to \d+/);
  await browser.touch(".history > canvas", 0.72, 150);
  assert.match(await text(".history > .legend"), /^Iteration 1,234.*Open iteration 1,234/);
  await browser.touch(".history > canvas", 0.72, 150);
  assert.ok(await isInView("#timeline canvas"));
  assert.ok((await labelsOn("#timeline canvas")).filter((label) => /^\d+ ms$/.test(label)).length >= 3);
}, PHONE);

await inScene("simulation", "a finger zooms, and reads the other charts", async () => {
  await browser.touch("#flame canvas", 0.6, 55);
  assert.equal(await text("#detail h3"), "solve › cg");
  await browser.touch(".history > canvas", 0.4, 150, 0.8);
  assert.match(await text("#steps .chip"), /^Iterations 5\d\d to 1,5\d\d/);
}, PHONE);

for (const scene of ["graph", "measured-1.1.json"]) {
  await inScene(scene, `on a phone, nothing of ${scene} scrolls sideways or is cut`, async () => {
    assert.deepEqual(await browser.run(() =>
      [...document.querySelectorAll("html, .card, .scroll, .steps td, .legend > div")]
        .filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.textContent)), []);
  }, PHONE);
}

await inScene("crowd", "printing has every line, on white, and leaves the page as it was", async () => {
  await browser.run(() => addEventListener("beforeprint", () => {
    const box = document.querySelector("#steps .scroll");
    window.printed = [box.querySelectorAll("tbody tr").length, box.scrollHeight - box.clientHeight,
      document.documentElement.dataset.theme];
  }));
  const { data } = await browser.send("Page.printToPDF");
  assert.deepEqual(await browser.run(() => window.printed), [301, 0, "light"]);
  assert.ok(Buffer.from(data, "base64").toString("latin1").match(/\/Type \/Page\b/g).length >= 7);
  assert.equal(await text("#theme"), "Light");
  assert.ok(await isPainted("#flame canvas", "rest"));
}, { scheme: "dark" });
