// Opens a file in speedscope, by its own importer, and prints the stacks that it then exports: a
// line for each, with the frames joined by ';', and the weight.
//
//   node speedscope.js FILE
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { launch } = require("./tab.js");

const PAGE = path.join(__dirname, "node_modules/speedscope/dist/release/index.html");

// speedscope's own command hands a file over as such a script.
function writeLoader(file) {
    const words = [path.basename(file), fs.readFileSync(file).toString("base64")];
    const loader = path.resolve(`${file}.js`);
    fs.writeFileSync(loader, `speedscope.loadFileFromBase64(...${JSON.stringify(words)})`);
    return loader;
}

async function exported(page, file) {
    await page.goto(`${pathToFileURL(PAGE)}#localProfilePath=${writeLoader(file)}`);
    await page.waitForFunction(() => document.title.endsWith(" - speedscope"));
    await page.evaluate(() => {
        window.saved = new Promise((done) => (URL.createObjectURL = (blob) => done(blob.text())));
        HTMLAnchorElement.prototype.click = () => {};
    });
    await page.click("::-p-text(Export)");
    return JSON.parse(await page.evaluate(() => window.saved));
}

async function main(file) {
    const browser = await launch("chromium");
    try {
        const { shared, profiles } = await exported(await browser.newPage(), file), stack = [];
        let since = 0;
        for (const { type, frame, at } of profiles[0].events) {
            if (at > since)
                console.log(stack.join(";"), at - since);
            since = at;
            if (type === "O")
                stack.push(shared.frames[frame].name);
            else
                stack.pop();
        }
    } finally {
        await browser.close();
    }
}

main(process.argv[2]);
