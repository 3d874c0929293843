// A bar for each rank, or for each band of neighbouring ranks.
import { element, onKeys, readout } from "./dom.js";
import { clamp, extentOf, onPointing, paintRectangle, paintText, surface } from "./surface.js";
import { durationText } from "./text.js";
import { sumOf } from "./tree.js";

/**
 * @typedef {import("./profile.js").ByRank} ByRank
 * @typedef {{label: string, colour: string, sums: number[]}} Layer summed over each band's ranks
 */

/**
 * @param {ByRank} byRank
 * @param {number} band
 */
export function bandText({ band_width: width, bands }, band) {
  const first = band * width;
  const isFull = band < bands.length - 1 || bands.slice(0, -1).some(({ ranks }) => ranks < width);
  const last = first + (isFull ? width : bands[band].ranks) - 1;
  return last > first ? `Ranks ${first} to ${last}` : `Rank ${first}`;
}

/**
 * @param {ByRank} byRank
 * @param {string} title
 */
export function rankBars(byRank, title) {
  const { bands, band_width: bandWidth } = byRank;
  /** @type {Layer[]} */
  let layers = [];
  let cursor = -1;
  const partsOf = (/** @type {number} */ band) =>
    layers.map(({ sums }) => sums[band] / bands[band].ranks);
  const chart = surface((pen, width, height) => {
    const tallest = extentOf(bands.map((_, band) => sumOf(partsOf(band))))[1];
    const [step, bottom] = [width / bands.length, height - 18];
    const yOf = (/** @type {number} */ ns) => bottom - (ns / tallest || 0) * (bottom - 16);
    bands.forEach((_, band) => {
      let level = 0;
      pen.globalAlpha = cursor < 0 || cursor === band ? 1 : 0.5;
      partsOf(band).forEach((ns, i) => {
        paintRectangle(pen, layers[i].colour, band * step, yOf(level + ns),
          (band + 1) * step - clamp(step / 8, 1, 4), yOf(level));
        level += ns;
      });
      pen.globalAlpha = 1;
      if (band % Math.ceil(40 / step)) return;
      paintText(pen, String(band * bandWidth), (band + 0.5) * step, height - 7, "center");
    });
    paintRectangle(pen, "line", 0, bottom, width, bottom + 1);
    paintText(pen, `up to ${durationText(tallest)}`, 0, 7, "left");
  });
  const figures = readout(`${title} by rank${bandWidth > 1 ? `: means of ${bandWidth} ranks` : ""}`);
  /** @param {number} band */
  function mark(band) {
    cursor = band;
    const parts = band < 0 ? [] : partsOf(band).map((ns, i) => `${durationText(ns)} ${layers[i].label}`);
    const each = bands[band]?.ranks > 1 ? ", on the mean one" : "";
    figures.say(band < 0 ? null : `${bandText(byRank, band)}: ${parts.join(", ")}${each}`);
    chart.repaint();
  }
  const markNear = (/** @type {number} */ band) => mark(clamp(band, 0, bands.length - 1));
  const view = element("div", { tabindex: "0", role: "application", "aria-label": `${title} by rank` },
    chart.node);
  onPointing(chart.node, (at) =>
    (at ? markNear(Math.floor((at.x / chart.node.clientWidth) * bands.length)) : mark(-1)));
  onKeys(view, { ArrowLeft: () => markNear(cursor - 1), ArrowRight: () => markNear(cursor + 1) });
  return {
    node: element("div", { class: "by-rank" }, view, figures.node),
    /** @param {Layer[]} shown */
    show(shown) {
      layers = shown;
      mark(-1);
    },
  };
}
