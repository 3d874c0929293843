// Drives a headless Chromium through its DevTools pipe, which needs no port and no package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";

const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
  "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  // Chromium refuses to run as root with its sandbox.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export class Chromium {
  /** Since the last page was opened. */
  errors = [];
  requests = [];
  #waiting = new Map();
  #lastId = 0;
  #session;
  #onLoad;

  /** `directory` is an empty one, for the browser's own files. */
  static async start(directory) {
    const browser = new Chromium(directory);
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    browser.#session = sessionId;
    for (const domain of ["Page", "Runtime", "Network", "Log"]) await browser.send(`${domain}.enable`);
    await browser.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    await browser.resize(1280, 900);
    return browser;
  }

  constructor(directory) {
    this.process = spawn(process.env.CHROMIUM ?? "chromium",
      [...FLAGS, `--user-data-dir=${directory}`],
      { stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"] });
    this.exited = once(this.process, "exit");
    let partial = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (partial + text).split("\0");
      partial = messages.pop();
      for (const message of messages) this.#receive(JSON.parse(message));
    });
  }

  #receive({ id, error, result, method, params }) {
    if (error) this.#waiting.get(id).reject(new Error(error.message));
    else if (id) this.#waiting.get(id).resolve(result);
    else if (method === "Page.loadEventFired") this.#onLoad?.();
    else if (method === "Network.requestWillBeSent") this.requests.push(params.request.url.split("?")[0]);
    else if (method === "Runtime.exceptionThrown") this.errors.push(params.exceptionDetails);
    else if (method === "Log.entryAdded" && params.entry.level === "error") this.errors.push(params);
  }

  send(method, params = {}) {
    const id = ++this.#lastId;
    this.process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  resize(width, height, deviceScaleFactor = 1) {
    return this.send("Emulation.setDeviceMetricsOverride",
      { width, height, deviceScaleFactor, mobile: false });
  }

  async open(path, scheme = "light", hash = "") {
    await this.send("Emulation.setEmulatedMedia",
      { features: [{ name: "prefers-color-scheme", value: scheme }] });
    this.errors = [];
    this.requests = [];
    // Without a new query, a change of the hash alone would load nothing.
    await this.load("Page.navigate", { url: `${pathToFileURL(path).href}?${this.#lastId}${hash}` });
  }

  async load(method, params) {
    const loaded = new Promise((resolve) => (this.#onLoad = resolve));
    await this.send(method, params);
    await loaded;
    await this.painted();
  }

  /** A phone's size, with fingers for a mouse; or a desktop's again. */
  async usePhone(isPhone) {
    await this.resize(...(isPhone ? [390, 800] : [1280, 900]));
    await this.send("Emulation.setTouchEmulationEnabled", { enabled: isPhone });
  }

  painted() {
    return this.run(() =>
      new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /** Calls a function in the page. */
  async run(action, ...parameters) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression: `(${action})(...${JSON.stringify(parameters)})`,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  /** Keys such as "Enter", "n" and "Shift+End". */
  async press(...chords) {
    for (const chord of chords) {
      const key = chord.replace("Shift+", "");
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      const windowsVirtualKeyCode = { Tab: 9, Enter: 13, " ": 32 }[key];
      for (const type of ["keyDown", "keyUp"]) {
        await this.send("Input.dispatchKeyEvent",
          { type, key, text, windowsVirtualKeyCode, modifiers: key === chord ? 0 : 8 });
      }
    }
  }

  /** Scrolls to an element. Places in it are fractions of its width, some pixels below its top. */
  async places(selector, fractions, down) {
    await this.run((wanted) => document.querySelector(wanted).scrollIntoView({ block: "center" }),
      selector);
    await this.painted();
    const { left, top, width } = await this.run((wanted) =>
      document.querySelector(wanted).getBoundingClientRect().toJSON(), selector);
    return fractions.map((across) => ({ x: left + across * width, y: top + down }));
  }

  async hover(selector, across, down) {
    const [place] = await this.places(selector, [across], down);
    await this.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...place });
  }

  /** With a second fraction, it drags to there. */
  async click(selector, across = 0.5, down = 8, to = across) {
    const [start, end] = await this.places(selector, [across, to], down);
    const mouse = (type, place) =>
      this.send("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount: 1 });
    await this.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...start });
    await mouse("mousePressed", start);
    if (to !== across) await mouse("mouseMoved", end);
    await mouse("mouseReleased", end);
  }

  /** The same with a finger. */
  async touch(selector, across = 0.5, down = 8, to = across) {
    const [start, ...path] = await this.places(selector, [across, (across + to) / 2, to], down);
    const touch = (type, ...touchPoints) => this.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", start);
    for (const place of to === across ? [] : path) await touch("touchMove", place);
    await touch("touchEnd");
    await this.painted();
  }

  async stop() {
    this.#session = undefined;
    this.send("Browser.close");
    await this.exited;
  }
}
