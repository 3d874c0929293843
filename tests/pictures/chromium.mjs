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
    else if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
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

  async open(path, scheme = "light") {
    await this.send("Emulation.setEmulatedMedia",
      { features: [{ name: "prefers-color-scheme", value: scheme }] });
    this.errors = [];
    this.requests = [];
    const loaded = new Promise((resolve) => (this.#onLoad = resolve));
    await this.send("Page.navigate", { url: pathToFileURL(path).href });
    await loaded;
    await this.painted();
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

  async press(...keys) {
    for (const key of keys) {
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      const windowsVirtualKeyCode = { Tab: 9, Enter: 13, " ": 32 }[key];
      for (const type of ["keyDown", "keyUp"]) {
        await this.send("Input.dispatchKeyEvent", { type, key, text, windowsVirtualKeyCode });
      }
    }
  }

  /** At a fraction of an element's width, and some pixels below its top. */
  async click(selector, across, down) {
    const { left, top, width } = await this.run((wanted) => {
      const node = document.querySelector(wanted);
      node.scrollIntoView({ block: "center" });
      return node.getBoundingClientRect().toJSON();
    }, selector);
    await this.painted();
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent",
        { type, x: left + across * width, y: top + down, button: "left", clickCount: 1 });
    }
  }

  async stop() {
    this.#session = undefined;
    this.send("Browser.close");
    await this.exited;
  }
}
