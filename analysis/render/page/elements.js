// Making elements. Strings always become text nodes, so nothing in a report can act as markup. Text
// that runs from right to left is isolated, so it cannot reorder the words and figures beside it.

/** @typedef {Record<string, string | number>} Attributes */

const RIGHT_TO_LEFT =
    "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}";

/** One name or phrase. A quote, a slash or a comma ends it. */
const REVERSED_PHRASE =
    new RegExp(`([${RIGHT_TO_LEFT}](?:[\\d _\u200c\u200d-]*[${RIGHT_TO_LEFT}])*)`, "gu");

/** @param {string} text for a place that takes no elements */
function isolated(text) {
    return text.replace(REVERSED_PHRASE, "\u2067$1\u2069");
}

/** @param {string} text @returns {(Node | string)[]} with no mark that would be copied along */
function isolatedNodes(text) {
    return text.split(REVERSED_PHRASE)
        .map((part, i) => (i % 2 ? html("bdi", {}, [new Text(part)]) : part)).filter(Boolean);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {T}
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, name === "title" ? isolated(String(value)) : String(value));
    for (const child of children) {
        if (typeof child !== "string")
            element.append(child);
        else if (element instanceof SVGElement)
            element.append(isolated(child));
        else
            element.append(...isolatedNodes(child));
    }
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, children = []) {
    return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, children = []) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return filled(element, attributes, children);
}

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
function button(label, action, attributes = {}) {
    const element = html("button", { type: "button", ...attributes }, [label]);
    element.addEventListener("click", action);
    return element;
}

/** @param {string} id */
function byId(id) {
    const element = document.getElementById(id);
    if (!element)
        throw new Error(`the page has no #${id}`);
    return element;
}

/** @param {Element} element @param {(Node | string)[]} children in place of its own */
function refill(element, ...children) {
    element.replaceChildren();
    filled(element, {}, children);
}

/** @param {string} id of a select or an input element */
function field(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {(Node | string)[]} parts */
function aside(...parts) {
    return html("p", { class: "aside" }, parts);
}

/** @param {string} style @param {string} meaning */
function keyEntry(style, meaning) {
    return html("span", { class: "key" }, [html("span", { class: `swatch ${style}` }), meaning]);
}

/**
 * Not the window's resize event: a scroll bar that appears changes the width too.
 * @param {() => void} redraw
 */
function onNewWidth(redraw) {
    let width = document.body.clientWidth;
    new ResizeObserver(() => {
        if (document.body.clientWidth !== width)
            requestAnimationFrame(redraw);
        width = document.body.clientWidth;
    }).observe(document.body);
}

/** @param {(isOnPaper: boolean) => void} redraw is called before printing, and after */
function onPrinting(redraw) {
    addEventListener("beforeprint", () => redraw(true));
    addEventListener("afterprint", () => redraw(false));
}

/**
 * Where a redrawing removes what had the focus, the keyboard would start again from the top. So the
 * focus goes to the new element of the same name, or else to the place.
 * @template T
 * @param {HTMLElement} place
 * @param {() => T} redraw
 */
function keepingFocus(place, redraw) {
    /** @param {Element} element */
    const nameOf = (element) => element.getAttribute("aria-label") ?? element.textContent;
    const old = document.activeElement, wasInside = place.contains(old), result = redraw();
    if (old && wasInside && document.activeElement !== old) {
        const controls = Array.from(place.querySelectorAll("button, [tabindex]"));
        const heir = old.isConnected ? old : controls.find((each) => nameOf(each) === nameOf(old));
        /** @type {HTMLElement} */ (heir ?? place).focus({ preventScroll: true });
    }
    return result;
}

/** @param {number} share @returns {string} a CSS length, which holds on paper as on a screen */
function percent(share) {
    return `${(100 * share).toFixed(3)}%`;
}
