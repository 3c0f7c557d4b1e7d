// The one tooltip, which every drawing shares.

const TOOLTIP_GAP = 14;

/** @param {HTMLElement[]} lines @param {number} x @param {number} y in the viewport */
function showTooltip(lines, x, y) {
    const tooltip = byId("tooltip"), { clientWidth, clientHeight } = document.documentElement;
    /** @param {number} point @param {number} size @param {number} limit */
    const beside = (point, size, limit) => Math.max(0,
        point + TOOLTIP_GAP + size < limit ? point + TOOLTIP_GAP
                                           : Math.min(point, limit) - TOOLTIP_GAP - size);
    tooltip.replaceChildren(...lines);
    tooltip.hidden = false;
    tooltip.style.left = `${scrollX + beside(x, tooltip.offsetWidth, clientWidth)}px`;
    tooltip.style.top = `${scrollY + beside(y, tooltip.offsetHeight, clientHeight)}px`;
}

/** What was marked as its subject has the class "lit", and loses it. */
function hideTooltip() {
    byId("tooltip").hidden = true;
    document.querySelectorAll(".lit").forEach((element) => element.classList.remove("lit"));
}

/** @param {string} name @param {string[]} lines */
function tooltipEntry(name, lines) {
    return [html("div", {}, [html("strong", {}, [name])]),
            ...lines.map((line) => html("div", {}, [line]))];
}

/**
 * @template {SVGElement | HTMLElement} T
 * @param {T} mark
 * @param {() => HTMLElement[]} lines
 * @param {Element} [related] to light up meanwhile
 */
function giveTooltip(mark, lines, related) {
    const show = () => {
        const box = mark.getBoundingClientRect();
        showTooltip(lines(), box.left + box.width / 2, box.top + box.height / 2);
        related?.classList.add("lit");
    };
    for (const event of ["pointerenter", "pointerdown", "focus"])
        mark.addEventListener(event, show);
    for (const event of ["mouseleave", "blur"])
        mark.addEventListener(event, hideTooltip);
    return mark;
}

/** A finger never leaves as a mouse does, so the next touch or scroll closes it. */
function letTooltipClose() {
    for (const event of ["pointerdown", "pointercancel", "resize"])
        addEventListener(event, hideTooltip, { capture: true });
    addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
    // The browser scrolls to what the keyboard has reached, and that keeps its tooltip.
    const reached = ":is(svg *, #flame-graph *, #timeline):focus-visible";
    addEventListener("scroll", () => document.querySelector(reached) || hideTooltip());
}
