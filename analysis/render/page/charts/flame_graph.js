// The flame graph: who calls whom. A run's is coloured by FLOP rate, a comparison's by the change.

const FLAME_ROW = 18;

/** A change is beyond chance from this many standard deviations of the samples' counts. */
const CHANCE_DEVIATIONS = 2.5;

/**
 * @typedef {object} FlameColouring
 * @property {(node: FlameNode) => {background: string, color: string} | undefined} styleOf
 * @property {(node: FlameNode) => string[]} linesOf for its tooltip
 * @property {(Node | string)[]} key
 */

/** @param {number[]} colour red, green and blue */
function flameStyle(colour) {
    const isDark = 0.3 * colour[0] + 0.6 * colour[1] + 0.1 * colour[2] < 128;
    return { background: `rgb(${colour})`, color: isDark ? "#fff" : "#000" };
}

/** @param {number[][]} colours */
function flameRamp(colours) {
    const stops = colours.map((colour) => `rgb(${colour})`);
    return html("span", { class: "ramp", style: `background: linear-gradient(90deg, ${stops})` });
}

/** @param {FlameNode[]} nodes @returns {FlameColouring} */
function colouringByRate(nodes) {
    const top = highest(nodes.map(({ mflops }) => mflops));
    return {
        styleOf: ({ mflops }) => (mflops ? flameStyle(rampColour(mflops / top)) : undefined),
        linesOf: ({ flops, mflops, bound }) => (flops === null ? [] : [
            `${boundWords(bound)}${asBillions(flops)} GFLOP in all threads` +
            (mflops === null ? "" : `, at ${asRate(mflops)} a thread`)]),
        key: [...(top ? ["0", flameRamp(RAMP), `${asRate(top)} a thread`] : []),
              keyEntry("flame code", "FLOP rate n/a"), keyEntry("flame library", "in a library")],
    };
}

/** @param {FlameNode[]} nodes @param {FlamePart[]} parts @returns {FlameColouring} */
function colouringByChange(nodes, [, ...sides]) {
    const FASTER = [33, 102, 172], SAME = [222, 226, 230], SLOWER = [190, 40, 30];
    const [a, b] = sides.map(({ own_s: own }) => flameTotals(nodes, own));
    return {
        styleOf: ({ index: i }) => {
            const variance = a[i] * (sides[0].sample_s ?? 0) + b[i] * (sides[1].sample_s ?? 0);
            if (Math.abs(b[i] - a[i]) <= CHANCE_DEVIATIONS * Math.sqrt(variance))
                return undefined;
            const part = 0.25 + 0.75 * Math.abs(b[i] - a[i]) / Math.max(a[i], b[i]);
            const far = b[i] > a[i] ? SLOWER : FASTER;
            return flameStyle(SAME.map((near, channel) => near + (far[channel] - near) * part));
        },
        linesOf: ({ index: i }) =>
            [`A ${asSeconds(a[i])} s, B ${asSeconds(b[i])} s: ${asChange(b[i] - a[i])} s`],
        key: ["only in A", flameRamp([FASTER, SAME, SLOWER]), "only in B"],
    };
}

class FlameGraph {
    /** @param {Flames} flames @param {Phase[]} phases @param {boolean} isComparison */
    constructor(flames, phases, isComparison) {
        this.parts = flames.parts;
        this.phases = phases;
        this.isComparison = isComparison;
        this.nodes = flameNodes(flames);
        this.colouring =
            isComparison ? colouringByChange(this.nodes, this.parts) : colouringByRate(this.nodes);
        /** The one box that Tab reaches. */
        this.current = this.nodes[0];
        this.opened = this.nodes[0];
        const [cpu, elapsed] = [this.parts[0], this.parts[this.parts.length - 1]]
            .map(({ own_s: own }) => flameTotals(this.nodes, own)[0]);
        /** A program that mostly sleeps is first shown by its elapsed time. */
        this.firstPart = this.parts[!isComparison && elapsed > 2 * cpu ? this.parts.length - 1 : 0];
        this.part = this.firstPart;
        /** @type {number[]} */
        this.totals = [];
        /** @type {Map<FlameBox, HTMLElement>} */
        this.elements = new Map();
    }

    /** @param {FlamePart} part */
    phaseOf({ name }) {
        return typeof name === "number" ? this.phases[name] : undefined;
    }

    /** Unless the reader chooses, it follows the phase that the timeline is enlarged to. */
    readAddress() {
        const choices = new URLSearchParams(location.hash.slice(1));
        /** @param {string} name */
        const number = (name) => Number(choices.get(name) || NaN);
        this.part = this.parts[number("stacks")] ?? this.parts.find((part) =>
            this.phaseOf(part)?.from === number("from") && this.phaseOf(part)?.to === number("to"))
            ?? this.firstPart;
        this.totals = flameTotals(this.nodes, this.part.own_s);
        this.opened = this.totals[number("frame")] > 0 ? this.nodes[number("frame")] : this.nodes[0];
        return choices.get("named") ?? "";
    }

    measure() {
        return this.part.is_elapsed ? "elapsed time" : "CPU time";
    }

    /** @param {FlameBox} box */
    describe({ node, folded }) {
        const total = this.totals[node.index];
        const time =
            `${asSeconds(total)} s, ${asPercent(total / this.totals[0])} of the ${this.measure()}`;
        if (folded.length)
            return tooltipEntry(counted(folded.length, "frame"), [`From ${node.label}`, time]);
        const place = node.called_at && `${node.is_inlined ? "inlined" : "called"} at ${node.called_at}`;
        return tooltipEntry(node.label, [
            [node.module, place].filter(Boolean).join(", "),
            this.isComparison ? "" : `${time}; ${asSeconds(this.part.own_s[node.index])} s its own`,
            ...this.colouring.linesOf(node),
        ].filter(Boolean));
    }

    /** @param {FlameBox} box @param {((node: FlameNode) => boolean) | undefined} matches */
    drawBox(box, matches) {
        const { node, folded } = box;
        const label = folded.length ? `\u2026 ${counted(folded.length, "frame")}` : node.label;
        const found = matches && ([node, ...folded].some(matches) ? " found" : " unfound");
        const element = button(label, () => this.open(node), {
            class: `flame ${folded.length ? "mark" : node.kind}${found ?? ""}`,
            tabindex: -1,
            "aria-label": `${label}, ${asPercent(this.totals[node.index] / this.totals[0])}`,
        });
        Object.assign(element.style, node.kind === "mark" ? {} : this.colouring.styleOf(node), {
            top: `${box.row * FLAME_ROW}px`, left: percent(box.left), width: percent(box.width),
        });
        element.addEventListener("focus", () => this.makeCurrent(box));
        element.addEventListener("keydown", (event) => this.onKey(event, box));
        return giveTooltip(element, () => this.describe(box));
    }

    /** @param {FlameBox} box */
    makeCurrent(box) {
        this.current = box.node;
        for (const [each, element] of this.elements)
            element.tabIndex = each === box ? 0 : -1;
    }

    /** @param {FlameNode} node */
    open(node) {
        this.current = node;
        choose({ frame: node.index || undefined });
    }

    /** @param {KeyboardEvent} event @param {FlameBox} box */
    onKey(event, box) {
        if (event.key === "Home")
            this.open(this.nodes[0]);
        else if (event.key === "Backspace")
            this.open(this.opened.parent ?? this.opened);
        else if (event.key.startsWith("Arrow") && !event.altKey)
            this.elements.get(flameBeside([...this.elements.keys()], box, event.key) ?? box)?.focus();
        else
            return;
        event.preventDefault();
    }

    draw() {
        const typed = this.readAddress(), wanted = typed.trim().toLowerCase();
        const graph = byId("flame-graph"), hadFocus = graph.contains(document.activeElement);
        const matches = wanted
            ? (/** @type {FlameNode} */ { label }) => label.toLowerCase().includes(wanted) : undefined;
        const boxes = flameBoxes(this.opened, this.totals);

        this.elements = new Map(boxes.map((box) => [box, this.drawBox(box, matches)]));
        graph.replaceChildren(...this.elements.values());
        graph.style.height = `${(boxes[boxes.length - 1].row + 1) * FLAME_ROW}px`;
        const current = boxes.find(({ node }) => node === this.current) ?? boxes[0];
        this.makeCurrent(current);
        if (hadFocus)
            this.elements.get(current)?.focus({ preventScroll: true });
        field("flame-part").value = String(this.parts.indexOf(this.part));
        if (field("flame-find").value !== typed)
            field("flame-find").value = typed;
        byId("flame-whole").hidden = !this.opened.parent;
        this.sayWhatIsShown(typed, matches);
    }

    /** @param {string} typed @param {((node: FlameNode) => boolean) | undefined} matches */
    sayWhatIsShown(typed, matches) {
        const found = matches ? timeUnder(this.nodes, this.totals, matches) : 0;
        const share = asPercent(found / this.totals[0]);
        refill(byId("flame-status"), [
            `${this.nameOf(this.part)}: ${asSeconds(this.totals[0])} s of ${this.measure()}.`,
            !matches ? "" : found ? `${share} is in frames named "${typed.trim()}".`
                                  : `No frame is named "${typed.trim()}".`,
        ].join(" ").trim());
    }

    /** @param {FlamePart} part */
    nameOf(part) {
        const phase = this.phaseOf(part);
        return phase ? `Phase ${phase.name}, from ${asSeconds(phase.from)} s` : String(part.name);
    }
}

/** @param {Flames | null} flames @param {Phase[]} phases @param {boolean} isComparison */
function drawFlameGraph(flames, phases, isComparison) {
    byId("flames").hidden = false;
    if (!flames) {
        byId("flame-controls").hidden = byId("flame-graph").hidden = true;
        refill(byId("flame-note"), "n/a: there are no stacks. They need samples, in a record of " +
                                   "this version of tacho: profile again, with a longer run.");
        return;
    }
    const graph = new FlameGraph(flames, phases, isComparison);
    refill(byId("flame-part"),
           ...flames.parts.map((part, i) => html("option", { value: i }, [graph.nameOf(part)])));
    byId("flame-part").hidden = flames.parts.length < 2;
    refill(byId("flame-key"), ...graph.colouring.key);
    refill(byId("flame-note"), flames.sources);
    byId("flame-part").addEventListener("change", () => choose({ stacks: field("flame-part").value }));
    byId("flame-whole").addEventListener("click", () => {
        byId("flame-find").focus();
        graph.open(graph.nodes[0]);
    });
    byId("flame-find").addEventListener("input", () => choose(
        { named: field("flame-find").value },
        Boolean(new URLSearchParams(location.hash.slice(1)).get("named"))));
    addEventListener("hashchange", () => graph.draw());
    graph.draw();
}
