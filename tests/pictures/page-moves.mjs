// Moving through the page: ranges, links and addresses.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { activate, browser, directory, figuresOf, focusOn, inScene, isInView, isPainted, pageOf,
  text } from "./reader.mjs";

const SOLVER = "GenericConstraintSolver::solveSystem::ConstraintsGaussSeidel";
const range = () => text("#steps .chip > span");

async function goBack() {
  await browser.run(() => new Promise((done) => {
    addEventListener("popstate", done, { once: true });
    history.back();
  }).then(() => null));
  await browser.painted();
}

await inScene("graph", "a drag zooms, and the legend, table and flame graph follow", async () => {
  assert.equal((await figuresOf(SOLVER))[1], "1.80 ms");
  await browser.click(".history > canvas", 0.7, 200, 0.9);
  assert.match(await range(), /^Iterations 1,8\d\d to 2,0\d\d$/);
  assert.match(await text(".history > .legend"), /^Mean of 1,8.*GaussSeidel2.40 ms/);
  assert.deepEqual((await figuresOf(SOLVER)).slice(1), ["2.40 ms", "2.40 ms", "100.0%", "2.60 ms"]);
  assert.equal((await figuresOf("Simulation::animate"))[2], "0 ns");
  await browser.hover("#flame canvas", 0.9, 75);
  assert.match(await text("#flame .readout"), /GaussSeidel: 2.40 ms per iteration/);
  await activate("#flame", "×");
  assert.equal((await figuresOf(SOLVER))[1], "1.80 ms");
});

await inScene("graph", "keys choose a range, zoom and leave it", async () => {
  await focusOn(".history");
  await browser.press("Home", "ArrowRight", "Shift+ArrowRight", "Enter");
  assert.equal(await range(), "Iterations 1,004 to 1,011");
  await browser.press("-");
  assert.equal(await range(), "Iterations 1,001 to 1,015");
  await browser.press("Escape");
  assert.equal(await range(), "");
  await browser.press("End", "+");
  assert.equal(await range(), "Iterations 1,600 to 2,199");
});

await inScene("crowd", "a range has no figure that history cannot give", async () => {
  assert.deepEqual((await figuresOf("animate")).slice(1, 3), ["300 µs", "–"]);
  assert.deepEqual(await figuresOf("body 299"), ["–", "–", "–", "–", "–"]);
  assert.match(await text("#steps .scroll + .hint"), /history cannot give/);
  assert.match(await text("#flame > .hint"), /^Left out: 44 steps/);
}, { hash: "#range=5-9&step=/body%20299" });

await inScene("parallel", "workers' time does not come out of a range's self time", async () => {
  assert.deepEqual((await figuresOf("assemble")).slice(1, 3), ["200 µs", "200 µs"]);
  assert.deepEqual((await figuresOf("stencil")).slice(1, 3), ["20.0 µs", "10.0 µs"]);
}, { hash: "#range=2-3" });

await inScene("simulation", "a spike is easy to hit, and the legend is its own", async () => {
  const width = await browser.run(() => document.querySelector(".history > canvas").clientWidth);
  const beside = (60 + (1234 / 2000) * (width - 60) + 9) / width;
  await browser.hover(".history > canvas", beside, 200);
  assert.match(await text(".history > .legend"), /^Iteration 1,23441.3 mstypically.*cg40.0 ms/);
  assert.match(await text(".plot .legend"), /^sweeps400$/m);
  await browser.click(".history > canvas", beside, 200);
  assert.ok(await isInView("#timeline canvas"));
});

await inScene("large", "a click in the flame graph scrolls to the row", async () => {
  await browser.click("#flame canvas", 0.8, 55);
  await browser.painted();
  assert.match(await text("#steps [aria-selected] .name"), /^kernel 1[56]\d\d$/);
  assert.ok(await isInView("#steps [aria-selected]"));
});

await inScene("simulation", "a view survives a reload, and Back undoes each move", async () => {
  const view = async () => [await text("nav [aria-pressed=true]"), await text("#detail h3"),
    await range(), await text("#timeline [aria-pressed=true]")].join(" | ");
  const views = [await view()];
  for (const move of [() => browser.click("#steps tbody tr:nth-child(5)"),
    () => activate("#timeline", "Last: 1,999 · 3.39 ms"),
    () => browser.click(".history > canvas", 0.2, 200, 0.4),
    () => activate("nav", "Outside the loops")]) {
    await move();
    views.push(await view());
  }
  assert.equal(new Set(views).size, 5);
  assert.match(views[3], /^animate \| solve › cg \| Iterations .* \| Last: 1,999/);
  for (const at of [4, 3]) {
    await browser.load("Page.reload");
    assert.equal(await view(), views[at]);
    await goBack();
  }
  for (const at of [2, 1, 0]) {
    assert.equal(await view(), views[at]);
    if (at) await goBack();
  }
});

await inScene("names", "an odd name has an address", async () => {
  await browser.run(() => [...document.querySelectorAll("#steps tbody .name")]
    .find((node) => node.textContent === "a%2Fb").click());
  await browser.load("Page.reload");
  assert.equal(await text("#detail h3"), "a%2Fb");
});

await inScene("simulation", "an address that no longer fits shows the whole run", async () => {
  assert.equal(await text("#detail h3"), "animate");
  assert.equal(await range(), "");
  assert.match(await text("#timeline .summary"), /^The iteration in the address was not kept/);
  assert.ok(await isPainted("#history canvas", "step-0"));
}, { hash: "#loop=%&step=/gone/x&range=9000-z&iteration=99999&value=%E0&show=nothing" });

await test("in a notebook's frame, moves work and leave the notebook's address alone", async () => {
  // The frame's origin is closed to us, so a script in it reports.
  const probe = `<script type="module">
    addEventListener("error", ({ message }) => parent.postMessage(message, "*"));
    document.querySelector("#findings button").click();
    parent.postMessage(document.querySelector("#detail h3").textContent, "*");</script>`;
  const page = (readFileSync(pageOf("simulation"), "utf8") + probe)
    .replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const path = join(directory, "notebook.html");
  writeFileSync(path, `<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
    <script>const heard = new Promise((done) => (onmessage = ({ data }) => done(data)));</script>
    <iframe sandbox="allow-scripts" srcdoc="${page}"></iframe>`);
  await browser.open(path);
  assert.equal(await browser.run("() => heard"), "solve › cg");
  assert.equal(await browser.run(() => location.hash), "");
});
