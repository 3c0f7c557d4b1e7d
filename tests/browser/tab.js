// A page in a headless browser, and what a user can do to it.
// CHROMIUM and FIREFOX name the browsers, where they are not chromium and firefox-esr.
"use strict";

const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const puppeteer = require("puppeteer-core");

const TIME_LIMIT_MS = 120000;

// Neither browser can look up a host, so their own background requests go nowhere.
const BROWSERS = {
    chromium: {
        browser: "chrome",
        command: process.env.CHROMIUM ?? "chromium",
        pipe: true,
        args: ["--disable-gpu", "--disable-quic", "--disable-component-update",
               "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
               ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
    },
    firefox: {
        browser: "firefox",
        command: process.env.FIREFOX ?? "firefox-esr",
        extraPrefsFirefox: { "network.dns.disabled": true },
    },
};

// What an expression for Tab.read can use. records() gives a table's rows, keyed by heading, and
// fromLeftToRight() the characters of an element's first line, in the order of their places.
const HELPERS = `
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => all(selector).map((element) => element.textContent);
    const boxes = (selector) => all(selector).map((each) => each.getBoundingClientRect().toJSON());
    const records = (table, rows = "tbody tr:not(.detail-pager)") =>
        all(table + " " + rows).map((row) => Object.fromEntries(
            text(table + " th").map((heading, i) => [heading, row.cells[i].textContent])));
    const fromLeftToRight = (selector) => {
        const nodes = document.createNodeIterator(all(selector)[0], NodeFilter.SHOW_TEXT);
        const seen = [];
        for (let node, range = new Range(); (node = nodes.nextNode());)
            for (let i = 0; i < node.length; i++) {
                range.setStart(node, i);
                range.setEnd(node, i + 1);
                seen.push({ character: node.data[i], ...range.getBoundingClientRect().toJSON() });
            }
        return seen.filter(({ top, height }) => top + height / 2 < seen[0].bottom)
            .sort((a, b) => a.left - b.left).map(({ character }) => character).join("");
    };`;

function launch(name) {
    const { command, ...options } = BROWSERS[name];
    const executablePath =
        execFileSync("sh", ["-c", 'command -v "$0"', command], { encoding: "utf8" }).trim();
    return puppeteer.launch({
        ...options, executablePath, timeout: TIME_LIMIT_MS, protocolTimeout: TIME_LIMIT_MS,
        defaultViewport: { width: 1100, height: 900 },
    });
}

class Tab {
    errors = [];
    requests = [];

    static async open(browser, file) {
        const tab = new Tab(), page = await browser.newPage(), url = pathToFileURL(file).href;
        tab.page = page;
        page.setDefaultTimeout(TIME_LIMIT_MS);
        page.on("pageerror", (error) => tab.errors.push(error.message));
        page.on("console", (line) => line.type() === "error" && tab.errors.push(line.text()));
        const own = [url, "data:font/"]; // the second is Firefox's, for the mark of a summary
        page.on("request", (request) => own.some((start) => request.url().startsWith(start)) ||
                                        tab.requests.push(request.url()));
        await page.goto(url);
        await tab.settle();
        return tab;
    }

    read(expression) {
        return this.page.evaluate(`(() => { ${HELPERS} return (${expression}); })()`);
    }

    // The page draws within two frames of an event.
    settle() {
        return this.read(`new Promise((done) =>
            requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))`);
    }

    // Scrolls to a place in an element. Across and down are shares of the element's size.
    async reach(selector, across = 0.5, down = 0.5) {
        const element = await this.page.$(selector);
        if (!element)
            throw new Error(`the page has no ${selector}`);
        await element.evaluate((it) => it.scrollIntoView({ block: "nearest", inline: "nearest" }));
        await this.settle();
        const box = await element.evaluate((it) => it.getBoundingClientRect().toJSON());
        return [box.x + box.width * across, box.y + box.height * down].map(Math.round);
    }

    async hover(selector, across, down) {
        await this.page.mouse.move(...await this.reach(selector, across, down));
        await this.settle();
    }

    async click(selector, across, down) {
        await this.page.mouse.click(...await this.reach(selector, across, down));
        await this.settle();
    }

    async tap(selector, across, down) {
        await this.page.touchscreen.tap(...await this.reach(selector, across, down));
        await this.settle();
    }

    async drag(selector, from, to) {
        await this.hover(selector, from);
        await this.page.mouse.down();
        await this.page.mouse.move(...await this.reach(selector, to), { steps: 3 });
        await this.page.mouse.up();
        await this.settle();
    }

    async choose(selector, value) {
        await this.page.select(selector, value);
        await this.settle();
    }

    async type(selector, text) {
        await this.page.type(selector, text);
        await this.settle();
    }

    async press(selector, key) {
        await this.page.focus(selector);
        await this.keys(key);
    }

    // Wherever the focus is.
    async keys(...keys) {
        for (const key of keys)
            await this.page.keyboard.press(key);
        await this.settle();
    }

    async back() {
        await this.read(`new Promise((done) => {
            addEventListener("hashchange", () => done(), { once: true });
            history.back();
        })`);
        await this.settle();
    }

    async size(width, height) {
        await this.page.setViewport({ width, height });
        await this.page.waitForFunction(`innerWidth === ${width}`);
        await this.settle();
    }

    // Only Chromium can be told the user's colour scheme.
    async scheme(value) {
        await this.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
        await this.settle();
    }

    shoot(path) {
        return this.page.screenshot({ path, fullPage: true });
    }

    // As a browser does by default: without backgrounds.
    print(path) {
        return this.page.pdf({ path, format: "a4", printBackground: false });
    }
}

module.exports = { launch, Tab };
