// Opens a page in headless Chromium, acts on it as a user would, and prints what it saw as JSON.
//
//   node browse.js PAGE [STEP...]
//
//   dark | light            the colour scheme that the user prefers
//   size WIDTH HEIGHT       of the window
//   hover SELECTOR X Y      move the mouse there; X and Y are shares of the element's size
//   click SELECTOR
//   choose SELECTOR VALUE   in a select element
//   press SELECTOR KEY
//   read NAME EXPRESSION    put its value in the output; all(), text() and rows() help
//   shoot FILE              a PNG of the window
//
// The output also has "errors" and "requests". CHROMIUM names the browser if it is not `chromium`.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { pathToFileURL } = require("node:url");

const TIME_LIMIT_MS = 120000;
const HELPERS = `
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => all(selector).map((element) => element.textContent);
    const rows = (selector) => all(selector).map((row) =>
        [...row.cells].map((cell) => cell.textContent));`;

const seen = { errors: [], requests: [] };

// Speaks the DevTools protocol over a pipe, so that no port is opened.
class Browser {
    constructor(profile) {
        const flags = [
            "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
            `--user-data-dir=${profile}`, ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
        ];
        this.child = spawn(process.env.CHROMIUM ?? "chromium", flags,
            { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], timeout: TIME_LIMIT_MS });
        this.waiting = new Map();
        this.sent = 0;
        let log = "", unread = "";
        this.child.stdio[3].on("error", (error) => (log += `${error.message}\n`));
        this.child.stderr.on("data", (chunk) => (log += chunk));
        this.child.stdio[4].setEncoding("utf8").on("data", (chunk) => {
            const messages = (unread + chunk).split("\0");
            unread = messages.pop();
            messages.forEach((message) => this.receive(JSON.parse(message)));
        });
        this.ended = once(this.child, "close").then(() => this.waiting.forEach((settle) =>
            settle({ error: { message: `Chromium ended:\n${log}` } })));
    }

    receive(message) {
        const { id, method, params } = message;
        if (method === "Runtime.exceptionThrown")
            seen.errors.push(params.exceptionDetails.exception?.description);
        if (method === "Log.entryAdded" && params.entry.level === "error")
            seen.errors.push(params.entry.text);
        if (method === "Network.requestWillBeSent")
            seen.requests.push(params.request.url);
        this.waiting.get(id ?? method)?.(message);
    }

    expect(key) {
        return new Promise((resolve, reject) => this.waiting.set(key, ({ error, result }) =>
            (error ? reject(new Error(error.message)) : resolve(result))));
    }

    send(method, params = {}) {
        const id = ++this.sent;
        const message = JSON.stringify({ id, method, params, sessionId: this.session });
        this.child.stdio[3].write(`${message}\0`);
        return this.expect(id);
    }

    // Its own shutdown waits for its child processes, which a signal would leave writing.
    close() {
        this.session = undefined;
        this.send("Browser.close").catch(() => {});
        return this.ended;
    }

    async evaluate(code) {
        const { result, exceptionDetails } = await this.send("Runtime.evaluate",
            { expression: `{${HELPERS} (${code})}`, returnByValue: true, awaitPromise: true });
        if (exceptionDetails)
            throw new Error(`${code}: ${exceptionDetails.exception?.description}`);
        return result.value;
    }

    onElement(selector, code) {
        return this.evaluate(`((it) => { ${code} })(all(${JSON.stringify(selector)})[0])`);
    }
}

function stepsOf(browser) {
    const scheme = (value) => browser.send("Emulation.setEmulatedMedia",
        { features: [{ name: "prefers-color-scheme", value }] });
    const mouse = async (types, selector, across, down) => {
        const place = await browser.onElement(selector, `
            it.scrollIntoView({ block: "nearest" });
            const box = it.getBoundingClientRect();
            return { x: box.x + box.width * ${across}, y: box.y + box.height * ${down} };`);
        for (const type of types)
            await browser.send("Input.dispatchMouseEvent",
                               { type, button: "left", clickCount: 1, ...place });
    };
    return {
        dark: () => scheme("dark"),
        light: () => scheme("light"),
        size: (width, height) => browser.send("Emulation.setDeviceMetricsOverride",
            { width: Number(width), height: Number(height), deviceScaleFactor: 1, mobile: false }),
        hover: (selector, x, y) => mouse(["mouseMoved"], selector, x, y),
        click: (selector) => mouse(["mousePressed", "mouseReleased"], selector, 0.5, 0.5),
        choose: (selector, value) => browser.onElement(selector,
            `it.value = "${value}"; it.dispatchEvent(new Event("change", { bubbles: true }));`),
        press: async (selector, key) => {
            await browser.onElement(selector, "it.focus();");
            await browser.send("Input.dispatchKeyEvent", { type: "keyDown", key });
        },
        read: async (name, expression) => (seen[name] = await browser.evaluate(expression)),
        shoot: async (file) => {
            const { data } = await browser.send("Page.captureScreenshot");
            fs.writeFileSync(file, data, "base64");
        },
    };
}

async function visit(browser, page, words) {
    const steps = stepsOf(browser);
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    browser.session = sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network"])
        await browser.send(`${domain}.enable`);
    await steps.size(1100, 900);
    await steps.light();
    await Promise.all([browser.expect("Page.loadEventFired"),
                       browser.send("Page.navigate", { url: pathToFileURL(page).href })]);
    while (words.length) {
        const name = words.shift(), step = steps[name];
        if (!step)
            throw new Error(`no such step: ${name}`);
        await step(...words.splice(0, step.length));
        if (name !== "read")
            await browser.evaluate("new Promise((done) => requestAnimationFrame(() => " +
                                   "requestAnimationFrame(() => setTimeout(done))))");
    }
}

async function main([page, ...words]) {
    const profile = fs.mkdtempSync(`${tmpdir()}/browse-`), browser = new Browser(profile);
    try {
        await visit(browser, page, words);
        console.log(JSON.stringify(seen));
    } finally {
        await browser.close();
        fs.rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    }
}

main(process.argv.slice(2));
