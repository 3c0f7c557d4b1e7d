// What a reader sees and can do on pages whose figures are known. page.bats writes the pages into
// the directory PAGES, and runs this file for each BROWSER.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { after, before, describe, it } = require("node:test");
const { Paper } = require("./paper.js");
const { launch, Tab } = require("./tab.js");

const { BROWSER, PAGES } = process.env;
const saved = (name) => fs.readFileSync(`${PAGES}/${name}`, "utf8").trim();
const SLOW_HOST = saved("slow-host");
const TOOLTIP = 'text("#tooltip:not([hidden]) > div")';

// The heat map's colour in the middle of a row, from the top.
const heatColour = (row) => `((canvas) => [...canvas.getContext("2d")
    .getImageData(canvas.width / 2, 20 * ${row} + 5, 1, 1).data])(all("#heat-map canvas")[0])`;

const FOCUS =
    'document.activeElement.getAttribute("aria-label") ?? document.activeElement.textContent';

const lightness = ([red, green, blue]) => (red + 2 * green + blue) / 4;
const numbers = (text) => text.match(/[\d.]*\d/g).map(Number);

function near(value, wanted, share) {
    assert.ok(Math.abs(value - wanted) <= share * wanted, `${value} is not near ${wanted}`);
}

let browser;

function onPage(name, title, check) {
    it(title, async () => {
        const tab = await Tab.open(browser, `${PAGES}/${name}.html`);
        try {
            await check(tab);
            assert.deepEqual([tab.errors, tab.requests], [[], []]);
            const markup = await tab.read('all("header, main").map((it) => it.innerHTML).join()');
            assert.doesNotMatch(markup, /NaN|undefined|Infinity|null/);
        } finally {
            await tab.page.close();
        }
    });
}

// For a check of words alone, which no browser changes.
function onPageOnce(name, title, check) {
    if (BROWSER === "chromium")
        onPage(name, title, check);
}

function jobTests() {
    onPageOnce("causes", "the causes open the page, and have a table", async (tab) => {
        assert.match(await tab.read('text("main, header").join()'), /76% of the run is the loop at/);
        const rows = await tab.read('text("#causes tbody tr")');
        assert.match(rows[0], /^latency.*orbit.*two_chain_divide\.c:24.*76%.*57%$/s);
        assert.match(rows[1], /^divide.*scale/s);
    });

    onPage("job", "the slow host is a dark row, and first in every table", async (tab) => {
        assert.equal((await tab.read('text(".row-name")'))[0], SLOW_HOST);
        assert.ok(lightness(await tab.read(heatColour(0))) < 90);
        assert.ok(lightness(await tab.read(heatColour(1))) > 140);
        assert.match(await tab.read('text("#ghz-key")[0]'), /thread, 1\.67 to 2\.86/);
        await tab.click("#phases .opener");
        for (const table of ["by-host", "by-rank", "by-thread", "events", "processes"])
            assert.match(await tab.read(`text("#${table} tbody tr")[0]`), RegExp(SLOW_HOST));
        assert.match(await tab.read('text("#phases .detail")[0]'), RegExp(SLOW_HOST));
    });

    onPage("job", "a host is found by name and opened, and Back closes it", async (tab) => {
        await tab.type("#find", " NODE0099 ");
        assert.deepEqual(await tab.read('text(".row-name")'), ["node0099"]);
        await tab.click("#heat-map canvas");
        assert.equal(await tab.read('text("#heat-path")[0]'), "100 hosts › node0099");
        const names = await tab.read('text(".row-name")');
        assert.deepEqual([names[0], names.at(-1)], ["rank 99 solver 100", "54 more"]);
        await tab.type("#find", "absent");
        for (const last of ["54 more", "node0099", "90 more"]) {
            await tab.back();
            assert.equal(await tab.read('text(".row-name").at(-1)'), last);
        }
        assert.equal(await tab.read('all("#find")[0].value'), "");
    });

    onPageOnce("job", "a rank, a host or a thread is found as a user types it", async (tab) => {
        const counts = (typed) => tab.read(`all(".heading input:not(#flame-find)").map((input) => {
            input.value = "${typed}";
            input.dispatchEvent(new Event("input"));
            return input.closest("section");
        }).slice(1).map((table) => table.querySelector(".aside").textContent)
            .map((status) => status.match(/of ([\\d,]+) that/)?.[1] ?? "none").join(" ")`);
        // In the tables of hosts, ranks, threads, events and processes.
        for (const [typed, wanted] of [["rank 3", "1 1 64 64 1"], ["Rank3", "1 1 64 64 1"],
                                       ["node7", "1 1 64 64 1"], ["node001", "10 10 640 320 10"],
                                       ["rank 100", "none none none none none"],
                                       ["rank 3 solver 105", "none none 1 1 none"]])
            assert.equal(await counts(typed), wanted, typed);
        await tab.settle();
        assert.deepEqual(await tab.read('text(".row-name")'), ["node0003 rank 3 solver 105"]);
        await counts("rank 3");
        await tab.settle();
        assert.equal(await tab.read('text("#heat-path")[0]'), '100 hosts › "rank 3": 64 threads');
    });

    onPage("job", "the facts that a vendor asks for, and the host that differs", async (tab) => {
        const facts = await tab.read(`Object.fromEntries(
            text("#facts dt").map((name, i) => [name, text("#facts dd")[i]]))`);
        assert.deepEqual(facts, {
            "Started": "2023-11-14 22:13:20 UTC",
            "Hosts": "100, from node0000 to node0099",
            "CPU model": "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz on each host",
            "Kernel": `5.14.0-427.el9.x86_64 on 99 hosts\n5.14.0-284.el9.x86_64 on ${SLOW_HOST}`,
            "CPUs allowed": "64 of 80 (0-63) on each host",
            "Reported by": saved("version"),
        });
        assert.equal(await tab.read('text("#headline div")[1]'), "TFLOPS while computing423.8");
    });

    onPage("job", "an open phase has pages and a filter, and stays open in a sort", async (tab) => {
        const status = 'text("#phases .detail-pager .aside")[0]';
        await tab.click("#phases tbody tr:nth-child(2) .opener");
        assert.equal(await tab.read('all("#phases .detail").length'), 16);
        await tab.click("#phases .detail-pager button:nth-of-type(2)");
        assert.equal(await tab.read(status), "Rows 17 to 32 of 6,400.");
        await tab.type("#phases .detail-pager input", "NODE0007");
        await tab.click("#phases th:nth-child(2) button");
        await tab.click("#phases th:nth-child(2) button");
        assert.equal(await tab.read(status), 'Rows 1 to 16 of 64 that match "NODE0007".');
        const rows = await tab.read('records("#phases", ".detail")');
        const clocks = rows.map((row) => Number(row.GHz));
        assert.ok(rows.every((row) => row.Phase.startsWith("node0007 ")));
        assert.deepEqual(clocks, [...clocks].sort((a, b) => b - a));
        assert.ok(clocks[0] > clocks[15]);
    });

    onPage("job", "at 390 px, a table shows the name, GHz and the rate together", async (tab) => {
        await tab.size(390, 800);
        await tab.click("#phases .opener");
        for (const table of ["by-host", "by-rank", "by-thread", "phases", "processes"]) {
            const headings = await tab.read(`text("#${table} th")`);
            assert.match(headings.slice(1, 3).join(), /^GHz,.FLOPS$/);
            const [frame, , , rate] = await tab.read(`boxes("#${table} :is(.scroller, th)")`);
            assert.ok(rate.right <= frame.right, table);
        }
        assert.ok(await tab.read("document.documentElement.scrollWidth <= innerWidth"));
    });

    onPage("job", "a finger's tooltip closes at the next touch, and at a scroll", async (tab) => {
        await tab.size(390, 800);
        await tab.tap("#heat-map canvas", 0.5, 0.01);
        assert.equal((await tab.read(TOOLTIP))[1], SLOW_HOST);
        await tab.tap("#heat-note");
        assert.deepEqual(await tab.read(TOOLTIP), []);
        await tab.tap("#heat-map canvas", 0.5, 0.01);
        assert.equal((await tab.read(TOOLTIP))[1], SLOW_HOST);
        await tab.reach("#processes");
        assert.deepEqual(await tab.read(TOOLTIP), []);
    });

    onPage("job", "on A4: whole charts, keys, the slow host, and no dead control", async (tab) => {
        const file = `${PAGES}/${BROWSER}.pdf`, rightMargin = 595 - 30;
        await tab.print(file);
        const paper = new Paper(file), text = paper.sheets.join("");
        assert.equal(text.match(/^ *0 ?s +2 ?s .* 8 ?s +10 ?s$/gm).length, 4);
        assert.deepEqual(paper.words.filter(({ right }) => right > rightMargin), []);
        assert.doesNotMatch(text, /Show all|Previous|Next|Filter|Click|Drag|enlarge|Order/);

        const ramp = paper.word("less"), band = paper.word("slowest");
        assert.ok(lightness(paper.colour(ramp.sheet, ramp.right + 10, ramp.y)) < 100);
        assert.ok(paper.colour(band.sheet, band.left - 10, band.y)[0] < 220);
        const row = paper.words.find((word) =>
            word.text === SLOW_HOST && word.sheet === ramp.sheet && word.y > ramp.y);
        const axisEnd = paper.words.find((word) =>
            /^10s?$/.test(word.text) && word.sheet === row.sheet && word.y > row.y);
        assert.ok(lightness(paper.colour(row.sheet, axisEnd.left, row.y)) < 100);

        for (const title of ["By host", "By rank", "By thread", "Events", "Processes"]) {
            const start = RegExp(`^ *${title} .*\\n(.*\\n){1,7}.*${SLOW_HOST}`, "m");
            assert.ok(paper.sheets.some((sheet) => start.test(sheet)), title);
        }
    });

    onPage("slow-hosts", "what the screen folds away is printed", async (tab) => {
        const file = `${PAGES}/${BROWSER}-unfolded.pdf`;
        const onScreen = () => tab.read("document.body.innerText");
        const before = await onScreen();
        assert.match(before, /1 more like these/);
        await tab.print(file);
        const text = new Paper(file).sheets.join("");
        assert.equal(text.match(/slow-host +Host n\d/g).length, 4);
        assert.doesNotMatch(text, /more like these/);
        assert.match(text, /By host +Rows 1 to 25 of 25\.[^]*^\s*n24 [^]*By rank/m);
        assert.match(text, /^\s*Phases$[^]*n24 rank 24[^]*^\s*Events/m);
        assert.equal(await onScreen(), before);
    });

    onPage("ranks", "a host opens to its ranks; the rank waited for is first", async (tab) => {
        assert.deepEqual(await tab.read('text(".row-name")'), ["left", "right"]);
        await tab.click(".row-name:nth-child(2)");
        const names = await tab.read('text(".row-name")');
        assert.deepEqual([names.length, names[0]], [20, "rank 20 solver 120"]);
        const waits = await tab.read('records("#waiting-by-rank")');
        assert.deepEqual(
            waits.slice(0, 2).map((row) => [row.Rank, row["Share waiting"], row["MPI s"]]),
            [["rank 27 on right", "10%", "0.500"], ["rank 0 on left", "50%", "2.500"]]);
    });

    onPage("ranks", "the focus stays at a table's ends, and in a new width", async (tab) => {
        const status = 'text("#by-rank .pager .aside")[0]';
        for (const [n, name, rows] of [[2, "Next", "33 to 40"], [1, "Previous", "1 to 16"]]) {
            await tab.press(`#by-rank .pager button:nth-of-type(${n})`, "Enter");
            await tab.keys("Enter", "Enter");
            assert.equal(await tab.read(FOCUS), name);
            assert.equal(await tab.read(status), `Rows ${rows} of 40.`);
        }
        await tab.press(".row-name", "Tab");
        await tab.size(800, 900);
        assert.equal(await tab.read(FOCUS), "right");
        await tab.press("#phases .link", "Enter");
        assert.equal(await tab.read("document.activeElement.id"), "timeline");
    });

    onPageOnce("waits", "the table of functions has the terminal's names and words", async (tab) => {
        const rows = await tab.read('records("#hottest-functions")');
        const shown = rows.map((row) => [row.Function.split(".")[0], row.Width, row.Bound]);
        assert.deepEqual(shown, [["libsolve", "100% 256", "n/a"], ["libmpi", "-", "in MPI"],
                                 ["libspin", "-", "waiting"]]);
        assert.equal((await tab.read('records("#libraries")'))[0].Width, "100% 256");
    });
}

// The tenth solve lasts from 18.5 s to the end at 21.5 s, and does 100 GFLOPS at 2.5 GHz.
function timelineTests() {
    const axis = 'text("#mflops-chart .axis span").map(parseFloat)';
    const WHOLE_AXIS = [0, 5, 10, 15, 20];

    onPage("solves", "ten solves are numbered, in view and in GFLOPS", async (tab) => {
        const solves = (await tab.read('records("#phases")'))
            .filter((row) => row.Phase.startsWith("compute"));
        assert.deepEqual(solves.map((row) => numbers(row.Phase)[0]),
                         [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
        solves.forEach((row, i) => near(Number(row.GFLOPS), 5 * (11 + i), 0.01));
    });

    onPage("solves", "a click on a phase enlarges it, and a button leads back", async (tab) => {
        assert.match(await tab.read('text("#stretch")[0]'), /--from/);
        for (const [selector, across] of [['button[aria-label="compute 10"]', 0.5],
                                          ["#mflops-chart .area", 0.95],
                                          ["#phases tbody tr:last-child .link", 0.5]]) {
            await tab.click(selector, across);
            const [figures, command] = await tab.read('text("#stretch :is(.figures, code)")');
            assert.match(figures, /^2\.500 GHz, 100\.00? GFLOPS, 2\.00 CPUs busy/);
            assert.match(command, /^tacho report --from 18\.50\d* --to 21\.50\d*$/);
            assert.ok((await tab.read(axis)).every((time) => time >= 18.5));
            assert.match(await tab.read('text("#stretch")[0]'), /^Whole run.*the whole run\./);
            await tab.click("#stretch button");
            assert.deepEqual(await tab.read(axis), WHOLE_AXIS);
        }
    });

    onPage("solves", "a drag gives that stretch's figures, and Back undoes it", async (tab) => {
        for (const [from, to] of [[17, 20], [20, 17]]) {
            await tab.drag("#ghz-chart .area", from / 21.5, to / 21.5);
            const [heading, figures] = await tab.read('text("#stretch :is(strong, .figures)")');
            const [start, end] = numbers(heading), [ghz, gflops] = numbers(figures);
            near(start, 17, 0.005);
            near(end, 20, 0.005);
            near(ghz, 2.5, 0.001);
            near(gflops, (95 * (18 - start) + 100 * (end - 18.5)) / (end - start), 0.001);
            await tab.back();
            assert.deepEqual(await tab.read(axis), WHOLE_AXIS);
        }
    });

    onPage("solves", "Home, End and arrows move the tooltip; Escape closes it", async (tab) => {
        const afterKey = async (key) => {
            await tab.press("#timeline", key);
            return tab.read(TOOLTIP);
        };
        assert.match((await afterKey("End"))[0], / to 21\.500 s, compute 10$/);
        // The scroll to what got the focus may be announced after the first key.
        await tab.read('dispatchEvent(new Event("scroll"))');
        assert.notDeepEqual(await tab.read(TOOLTIP), []);
        assert.equal((await afterKey("ArrowDown"))[1], "solver 100");
        const [start, end] = numbers((await afterKey("Home"))[0]);
        assert.equal(start, 0);
        assert.equal(numbers((await afterKey("ArrowRight"))[0])[0], end);
        assert.deepEqual(await afterKey("Escape"), []);
    });

    onPage("solves", "the selector agrees with the map after any Back", async (tab) => {
        const shown = '[all("#measure")[0].value, text("#heat-key")[0].split(" ").at(-1)]';
        await tab.choose("#measure", "cpus");
        await tab.page.goto(`file://${PAGES}/killed.html`);
        await tab.page.evaluate("setTimeout(() => history.back(), 100)");
        await tab.page.waitForFunction('location.hash === "#measure=cpus" && ' +
                                       'document.readyState === "complete"');
        await tab.settle();
        assert.deepEqual(await tab.read(shown), ["cpus", "busy"]);
        await tab.back();
        assert.deepEqual(await tab.read(shown), ["ghz", "GHz"]);
        tab.requests.length = 0; // for the other page
    });

    onPage("solves", "an address that makes no sense gives the whole run", async (tab) => {
        for (const hash of ["from=9&to=3", "from=x&to=&row=99&measure=<b>", "from=50&to=60"]) {
            await tab.read(`location.hash = "${hash}"`);
            await tab.settle();
            assert.deepEqual(await tab.read(axis), WHOLE_AXIS);
        }
    });

    onPageOnce("window", "a report of a window never passes for the whole run", async (tab) => {
        assert.match(await tab.read('text("#extent")[0]'), /^A window .* 0\.00 to 0\.30 s/);
        assert.equal(await tab.read('text("#headline dt")[0]'), "GHz in the window");
        await tab.drag("#ghz-chart .area", 0.2, 0.6);
        assert.match(await tab.read('text("#stretch")[0]'), /^Whole window.*the whole window\./);
        assert.match(await tab.read('text("#roofline")[0]'), /none for a window/);
    });

    onPage("sleep", "a program that only sleeps has no clock drawn", async (tab) => {
        assert.equal(await tab.read('all(".series, .range:not(.part), canvas").length'), 0);
        assert.match(await tab.read('text("#parts-key")[0]'), /asleep/);
        assert.match(await tab.read('text("#flame-status")[0]'), /s of elapsed time/);
        assert.ok((await tab.read('text("#flame-graph button")')).includes("[asleep in nanosleep]"));
        assert.match(await tab.read('text("#ghz-chart")[0]'), /^n\/a: /);
        assert.doesNotMatch(await tab.read('text("#facts")[0]'), /n\/a/);
    });
}

function headingTests() {
    onPage("killed", "that a run is incomplete stands above its verdict", async (tab) => {
        assert.deepEqual((await tab.read('text(".finding strong")')).slice(0, 2),
                         ["incomplete", "low-clock"]);
    });

    onPage("released", "a record of version 1 opens, and says what it lacks", async (tab) => {
        assert.match(await tab.read('text("#facts")[0]'), /Kerneln\/a: an older tacho/);
        assert.equal(await tab.read('all("#ghz-chart .series").length'), 1);
    });

    onPage("japanese", "a long command is whole where it has room", async (tab) => {
        const isCut = 'all("h1")[0].scrollHeight > all("h1")[0].clientHeight + 5';
        assert.equal(await tab.read('text("h1")[0]'), `true '${saved("argument")}'`);
        assert.equal(await tab.read(isCut), false);
        await tab.size(390, 800);
        assert.equal(await tab.read(isCut), true);
        assert.ok(await tab.read("document.documentElement.scrollWidth <= innerWidth"));
    });

    onPage("overlong", "one too long for the record is cut between characters", async (tab) => {
        for (const command of await tab.read('text("h1, #processes td:first-child")'))
            assert.match(command, /^true '?x計+'? ?\.\.\.$/);
    });

    onPage("arabic", "words that read from right to left keep their places", async (tab) => {
        const asSeen = (selector) => tab.read(`fromLeftToRight(${JSON.stringify(selector)})`);
        const turned = (text) => [...text].reverse().join("");
        await tab.hover("#heat-map canvas");
        for (const place of ["h1", "#processes td"])
            assert.equal(await asSeen(place), `'./${turned("محاكاة")}' 100 ` +
                         `'${turned("ملف أول")}' '${turned("שני")}' --size=4`);
        for (const place of ["#tooltip strong", ".row-name", "#by-thread td"])
            assert.equal(await asSeen(place), `${turned("خيط")} 100`);
        assert.equal(await asSeen("#hottest-functions td"), `${turned("مكتبة")}+0x0`);

        const titles = await tab.read('[document.title, all(".row-name")[0].title]');
        assert.match(titles[0], /^tacho: '\.\/\u2067محاكاة\u2069' 100 /);
        assert.equal(titles[1], "\u2067خيط\u2069 100");
        assert.doesNotMatch(await tab.read(`(all("bdi").forEach((name) => name.remove()),
            text("header, main").join())`), /[\u0590-\u08ff\u2067]/);
    });
}

// In the drawing's own pixels. A letter has the name that the list gives it.
const ROOFLINE = `({
    roofs: all(".roof").map((line) =>
        [line.textContent, ...["x1", "y1", "x2", "y2"].map((end) => line[end].baseVal.value)]),
    names: all(".roof-label, .roof-letter").map((name) => [
        text(".letters span").find((entry) => entry.startsWith(name.textContent + " "))?.slice(2) ??
            name.textContent,
        name.transform.baseVal[0].matrix.e, name.transform.baseVal[0].matrix.f]),
    dots: Object.fromEntries(all("#roofline circle").map((dot) =>
        [dot.getAttribute("aria-label"), { x: dot.cx.baseVal.value, y: dot.cy.baseVal.value }])),
})`;

function checkRoofline({ roofs, names, dots }) {
    assert.deepEqual([roofs.length, names.length], [10, 10]);
    for (const [title, , y1, , y2] of roofs) {
        const [, x, y] = names.find(([name]) => name.startsWith(`${title}: `));
        const distance = ([, ax, ay, bx, by]) =>
            Math.abs((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / Math.hypot(bx - ax, by - ay);
        const [nearest] = roofs.filter(([, , ay, , by]) => (ay === by) === (y1 === y2))
            .sort((a, b) => distance(a) - distance(b));
        const own = roofs.find(([name]) => name === title);
        assert.ok(distance(own) < 10 && distance(own) <= distance(nearest) + 1.5, title);
    }
    assert.ok(dots.chain.y - dots.registers.y > 200);
    assert.ok(dots.main.y > dots.chain.y && dots.main.x < dots.stream.x);
}

function rooflineTests() {
    onPage("roofline", "each roof is named at its line; the kernels lie apart", async (tab) => {
        checkRoofline(await tab.read(ROOFLINE));
        await tab.read('all("circle[aria-label=cached]")[0].focus()');
        await tab.size(390, 800);
        checkRoofline(await tab.read(ROOFLINE));
        assert.equal(await tab.read(FOCUS), "cached");
        assert.match(await tab.read('text("#roofline svg")[0]'), /<0\.01.*<0\.1/);
        await tab.read('dispatchEvent(new Event("beforeprint"))');
        checkRoofline(await tab.read(ROOFLINE));
    });
}

function comparisonTests() {
    onPage("comparison", "two runs: the change's factors, and a line for each", async (tab) => {
        const factors = await tab.read('records("#the-whole-run")');
        assert.deepEqual(factors.map((row) => row["B over A"]),
                         ["×1.000", "×1.000", "×0.800", "×0.800", "×0.800", "×1.000", "×1.000"]);
        const [answer] = await tab.read('text("#answer")');
        assert.match(answer, /^B takes the same time .* 0\.80 times the FLOPs\. .* a lower clock/);
        const [changed] = await tab.read('records("#what-changed")');
        assert.deepEqual([changed.Kind, changed["B less A, s"]], ["function", "0.000"]);
        assert.equal((await tab.read('records("#phases")'))[9]["B GFLOPS"], "80.00");
        await tab.drag("#mflops-chart .area", 0.9, 0.98);
        const [a, b] = await tab.read('text("#stretch .figures")');
        assert.match(a, /^A: 2\.500 GHz, 100\.00? GFLOPS/);
        assert.match(b, /^B: 2\.000 GHz, 80\.00 GFLOPS/);
        const [lineA, lineB, zero] = await tab.read(`[...all("#ghz-chart .series"),
            all("#ghz-chart .rule")[0]].map((line) => line.getBBox().y)`);
        near((zero - lineB) / (zero - lineA), 0.8, 0.01);
    });

    onPage("rack", "a slow node is first, marked, and drawn at its share", async (tab) => {
        const nodes = await tab.read('records("#nodes")');
        assert.deepEqual(nodes.slice(0, 2).map((row) => row.Clock), ["SLOW 70%", "100%"]);
        assert.equal(nodes[0].Node, "<i>n7");
        await tab.keys("Tab");
        assert.equal(await tab.read(FOCUS), "<i>n7, Clock");
        await tab.keys("Tab");
        assert.equal(await tab.read(FOCUS), "Node");
        await tab.hover("circle.verdict");
        assert.equal((await tab.read(TOOLTIP))[0], "<i>n7");
        const [dot] = await tab.read('boxes("circle.verdict")');
        const labels = await tab.read('text("#shares .axis span")');
        const mark = (await tab.read('boxes("#shares .axis span")'))[labels.indexOf("70%")];
        near(dot.x + dot.width / 2, mark.x + mark.width / 2, 0.01);
    });
}

function flameTests() {
    const flame = (label) => `.flame[aria-label^="${label},"]`;
    const width = async (tab, label) => await tab.read(`boxes('${flame(label)}')[0].width`) /
                                        await tab.read('boxes("#flame-graph")[0].width');
    const colour = async (tab, label) =>
        numbers(await tab.read(`getComputedStyle(all('${flame(label)}')[0]).backgroundColor`));
    const STATUS = 'text("#flame-status")[0]';

    onPage("callers", "a frame is as wide as its time, and coloured by its rate", async (tab) => {
        for (const [label, share] of [["main", 0.8], ["step", 0.6], ["<b>output</b>", 0.2]])
            near(await width(tab, label), share, 0.01);
        assert.ok(lightness(await colour(tab, "forces")) > 140);
        assert.ok(lightness(await colour(tab, "neighbours")) < 110);
        await tab.hover(flame("step"));
        assert.match((await tab.read(TOOLTIP)).join(), /^step.*6\.000 s, 60%.*about 180 GFLOP.* 30\.0/);
    });

    onPage("callers", "a click enlarges a frame or unfolds a chain, and Back returns", async (tab) => {
        await tab.click(flame("step"));
        near(await width(tab, "neighbours"), 1 / 3, 0.01);
        await tab.back();
        near(await width(tab, "neighbours"), 0.2, 0.01);
        assert.ok(!(await tab.read('text(".flame")')).includes("d"));
        await tab.click('.flame[aria-label^="\u2026"]');
        near(await width(tab, "d"), 1, 0.01);
        await tab.click("#flame-whole");
        near(await width(tab, "main"), 0.8, 0.01);
    });

    onPage("callers", "a search sums the frames found, in all threads or in one", async (tab) => {
        await tab.type("#flame-find", " FORCE");
        assert.match(await tab.read(STATUS), /10\.0+ s of CPU time\. 60% is in frames named "FORCE"/);
        assert.deepEqual(await tab.read('text(".flame.found")'), ["forces", "forces"]);
        const parts = await tab.read('text("#flame-part option")');
        await tab.choose("#flame-part", String(parts.findIndex((name) => /helper/.test(name))));
        assert.match(await tab.read(STATUS), /helper.* 2\.000 s of CPU time\. 100% is in/);
        await tab.type("#flame-find", "x");
        assert.match(await tab.read(STATUS), /No frame is named/);
    });

    onPage("callers", "the flame graph works by keyboard", async (tab) => {
        await tab.press("#flame-find", "Tab");
        await tab.keys("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
        assert.equal(await tab.read(FOCUS), "neighbours, 20%");
        assert.equal((await tab.read(TOOLTIP))[0], "neighbours");
        await tab.keys("ArrowUp", "Enter");
        near(await width(tab, "step"), 1, 0.01);
        assert.equal(await tab.read(FOCUS), "step, 60%");
        await tab.keys("Backspace");
        near(await width(tab, "step"), 0.75, 0.01);
        await tab.keys("Home");
        near(await width(tab, "step"), 0.6, 0.01);
    });

    onPage("callers", "the flame graph is printed in its colours", async (tab) => {
        const file = `${PAGES}/${BROWSER}-flames.pdf`;
        await tab.print(file);
        const paper = new Paper(file), word = paper.word("neighbours");
        assert.ok(lightness(paper.colour(word.sheet, word.right + 10, word.y)) < 110);
    });

    onPage("changed-callers", "a comparison's frames are coloured by their change", async (tab) => {
        const [red, , blue] = await colour(tab, "<b>output</b>"), same = await colour(tab, "step");
        assert.ok(red > blue + 80);
        assert.ok(Math.max(...same) - Math.min(...same) < 20);
        await tab.hover(flame("<b>output</b>"));
        assert.match((await tab.read(TOOLTIP)).join(), /A 2\.000 s, B 6\.000 s: \+4\.000 s/);
    });

    onPageOnce("released", "a record without stacks says so", async (tab) => {
        assert.match(await tab.read('text("#flame-note")[0]'), /^n\/a: there are no stacks/);
    });
}

describe(BROWSER, () => {
    before(async () => (browser = await launch(BROWSER)));
    after(() => browser?.close());
    jobTests();
    timelineTests();
    headingTests();
    rooflineTests();
    comparisonTests();
    flameTests();
});
