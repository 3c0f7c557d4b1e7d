// Making elements. Strings always become text nodes, so nothing in a report can act as markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    for (const child of children)
        element.append(child);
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

/** @param {string} label @param {() => void} action */
function button(label, action) {
    const element = html("button", { type: "button" }, [label]);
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

/** @param {string} id of a select element */
function chosen(id) {
    return /** @type {HTMLSelectElement} */ (byId(id)).value;
}
