// A table that sorts by any column, folds when long, and opens a row to show its details.

const FOLDED_ROWS = 16;

/**
 * A column without a format holds text. A cell that is undefined does not apply, and stays empty.
 * @typedef {{heading: string, key: string, format?: Format}} Column
 * @typedef {Record<string, unknown>} Cells
 * @typedef {{cells: Cells, details?: () => Cells[]}} GridRow
 */

/** @param {Column} column @returns {Attributes} */
function alignment(column) {
    return column.format ? {} : { class: "text" };
}

/** @param {Column[]} columns @param {Cells} cells @param {Attributes} attributes */
function gridLine(columns, cells, attributes = {}) {
    return html("tr", attributes, columns.map((column) => {
        const value = cells[column.key], format = column.format ?? String;
        const text = value === undefined ? "" : format(/** @type {Figure} */ (value));
        return html("td", alignment(column), [text]);
    }));
}

/** @param {Column[]} columns @param {GridRow} row */
function openableLine(columns, { cells, details }) {
    const line = gridLine(columns, cells);
    if (!details)
        return line;
    /** @type {HTMLElement[]} */
    let opened = [];
    const opener = button(line.cells[0].textContent ?? "", () => {
        opened.forEach((detail) => detail.remove());
        const wanted = opened.length ? [] : details();
        opened = wanted.map((each) => gridLine(columns, each, { class: "detail" }));
        line.after(...opened);
        opener.setAttribute("aria-expanded", String(opened.length > 0));
    });
    opener.setAttribute("aria-expanded", "false");
    line.cells[0].replaceChildren(opener);
    return line;
}

/**
 * @param {Column[]} columns
 * @param {(key: string, direction: number) => void} sort
 */
function sortingHeader(columns, sort) {
    const headings = columns.map((column) => {
        const heading = html("th", { scope: "col", ...alignment(column) });
        heading.append(button(column.heading, () => {
            const descends = heading.getAttribute("aria-sort") === "ascending";
            headings.forEach((other) => other.removeAttribute("aria-sort"));
            heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
            sort(column.key, descends ? -1 : 1);
        }));
        return heading;
    });
    return html("thead", {}, [html("tr", {}, headings)]);
}

/**
 * @param {{title: string, columns: Column[], rows: GridRow[], total?: Cells}} table
 * @param {boolean} unfolded
 */
function grid({ title, columns, rows, total }, unfolded) {
    const body = html("tbody");
    const unfolder = button(`Show all ${asCount(rows.length)}`, () => {
        unfolded = true;
        fill();
    });
    const fill = () => {
        const shown = unfolded ? rows : rows.slice(0, FOLDED_ROWS);
        body.replaceChildren();
        filled(body, {}, shown.map((row) => openableLine(columns, row)));
        unfolder.hidden = shown.length === rows.length;
    };
    const header = sortingHeader(columns, (key, direction) => {
        /** @param {GridRow} row */
        const valueOf = (row) => /** @type {Figure | string} */ (row.cells[key] ?? null);
        rows.sort((a, b) => compare(valueOf(a), valueOf(b), direction));
        fill();
    });
    const footer = html("tfoot", {}, total ? [gridLine(columns, total)] : []);
    fill();
    return html("section", { id: title.toLowerCase().replace(" ", "-") }, [
        html("h2", {}, [title]),
        html("div", { class: "scroller" }, [html("table", {}, [header, body, footer])]),
        unfolder,
    ]);
}
