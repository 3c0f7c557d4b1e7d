// A table that sorts by any column, and opens a row to its details.

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} key of a cell; one that is undefined does not apply, and stays empty
 * @property {Format} [format] without one, the column holds text
 * @property {(cells: Cells) => string} [mark] what stands before a measured value
 * @property {boolean} [isWord] keeps short text on one line
 * @property {boolean} [hasBar] draws a share beside its digits
 * @property {string} [beneath] the key of a second, fainter line
 *
 * @typedef {object} Rows
 * @property {Cells[]} rows
 * @property {number} [count] of all, if the page holds only some
 *
 * @typedef {object} Layout
 * @property {string} title
 * @property {Column[]} columns
 * @property {(cells: Cells) => (() => Rows) | undefined} [details] their maker, if the row has any
 * @property {(cells: Cells) => HTMLElement} [action] a control to follow the row's name
 * @property {Cells} [total]
 * @property {string | null} [note]
 *
 * @typedef {Layout & Rows} Table
 */

/** @param {Column} column @returns {Attributes} */
function alignment(column) {
    if (column.isWord || column.hasBar)
        return { class: "word" };
    return column.format ? {} : { class: "text" };
}

/**
 * A value such as "<0.01" cannot take a second sign.
 * @param {string} mark
 * @param {string} text
 */
function marked(mark, text) {
    if (!mark || !text.startsWith("<"))
        return mark + text;
    return mark === boundSign("lower") || mark === boundWords("lower") ? `${mark}0` : text;
}

/** @param {Column} column @param {Cells} cells */
function gridCell(column, cells) {
    const value = /** @type {Figure | undefined} */ (cells[column.key]);
    const cell = html("td", alignment(column));
    if (value === undefined)
        return cell;
    if (column.hasBar && value !== null)
        cell.append(html("span", { class: "bar", style: `--share: ${percent(value)}` }));
    const mark = value === null ? "" : column.mark?.(cells) ?? "";
    filled(cell, {}, [marked(mark, (column.format ?? asId)(value))]);
    if (column.beneath && cells[column.beneath])
        cell.append(html("div", { class: "aside" }, [String(cells[column.beneath])]));
    return cell;
}

/** @param {Column[]} columns @param {Cells} cells @param {Attributes} attributes */
function gridLine(columns, cells, attributes = {}) {
    return html("tr", attributes, columns.map((column) => gridCell(column, cells)));
}

class Grid {
    /** @param {Table} table @param {boolean} everything */
    constructor(table, everything) {
        this.table = table;
        this.everything = everything;
        this.body = html("tbody");
        this.pager = new Pager(table, table.columns, everything, () => this.fill());
        /** @type {Map<Cells, Pager>} the open rows, with their details */
        this.opened = new Map();
        /** @type {[string, number] | undefined} a key and a direction */
        this.order = undefined;
        /** @type {Cells[]} the rows that are open only while it is printed */
        this.openedForPaper = [];
    }

    /** @returns {Cells[]} the closed rows that hold several, unless those would be too many */
    rowsToUnfold() {
        const rows = this.pager.shownRows();
        const sizes = rows.map((cells) => this.table.details?.(cells)?.().rows.length ?? 0);
        return sizes.reduce((sum, size) => sum + size, rows.length) > MOST_PRINTED_ROWS ? []
            : rows.filter((cells, i) => sizes[i] > 1 && !this.opened.has(cells));
    }

    /** @param {boolean} isOnPaper */
    fillFor(isOnPaper) {
        this.pager.isOnPaper = isOnPaper;
        this.openedForPaper.forEach((cells) => this.opened.delete(cells));
        this.openedForPaper = isOnPaper ? this.rowsToUnfold() : [];
        this.openedForPaper.forEach((cells) => this.toggle(cells));
        this.opened.forEach((pager) => (pager.isOnPaper = isOnPaper));
        keepingFocus(this.body, () => this.fill());
    }

    fill() {
        const lines = this.pager.shownRows().map((cells) => ({ cells, line: this.line(cells) }));
        this.body.replaceChildren();
        for (const { cells, line } of lines) {
            this.body.append(line);
            this.drawDetails(cells, line);
        }
    }

    /** @param {Cells} cells */
    line(cells) {
        const { columns, details, action } = this.table;
        const line = gridLine(columns, cells), name = line.cells[0];
        if (details?.(cells)) {
            const opener = button(name.textContent ?? "", () => {
                this.toggle(cells);
                this.drawDetails(cells, line);
            }, { class: "opener" });
            name.replaceChildren(opener);
        }
        if (action)
            name.append(action(cells));
        return line;
    }

    /** @param {Cells} cells */
    toggle(cells) {
        const details = this.table.details?.(cells);
        if (this.opened.delete(cells) || !details)
            return;
        const pager = new Pager(details(), this.table.columns, this.everything, () => {
            const holder = pager.controls.closest("tr");
            if (holder)
                this.drawDetailLines(pager, holder);
        });
        if (this.order)
            pager.sort(...this.order);
        this.opened.set(cells, pager);
    }

    /** @param {Cells} cells @param {HTMLElement} line of those cells */
    drawDetails(cells, line) {
        const pager = this.opened.get(cells);
        line.querySelector(".opener")?.setAttribute("aria-expanded", String(Boolean(pager)));
        while (line.nextElementSibling?.matches(".detail, .detail-pager"))
            line.nextElementSibling.remove();
        if (!pager)
            return;
        const holder = html("tr", { class: "detail-pager" }, [
            html("td", { colspan: this.table.columns.length }, [pager.controls])]);
        if (pager.isNeeded)
            line.after(holder);
        this.drawDetailLines(pager, pager.isNeeded ? holder : line);
    }

    /**
     * The controls stay in place, and so keep the focus.
     * @param {Pager} pager
     * @param {Element} above
     */
    drawDetailLines(pager, above) {
        while (above.nextElementSibling?.matches(".detail"))
            above.nextElementSibling.remove();
        above.after(...pager.shownRows()
            .map((cells) => gridLine(this.table.columns, cells, { class: "detail" })));
    }

    header() {
        const headings = this.table.columns.map((column) => {
            const heading = html("th", { scope: "col", ...alignment(column) });
            heading.append(button(column.heading, () => {
                const descends = heading.getAttribute("aria-sort") === "ascending";
                headings.forEach((other) => other.removeAttribute("aria-sort"));
                heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
                this.order = [column.key, descends ? -1 : 1];
                for (const pager of [this.pager, ...this.opened.values()])
                    pager.sort(...this.order);
                this.fill();
            }));
            return heading;
        });
        return html("thead", {}, [html("tr", {}, headings)]);
    }

    section() {
        const { title, columns, total, note } = this.table;
        const footer = html("tfoot", {}, total ? [gridLine(columns, total)] : []);
        this.fill();
        onPrinting((isOnPaper) => this.fillFor(isOnPaper));
        return html("section", { id: title.toLowerCase().replaceAll(" ", "-") }, [
            html("div", { class: "heading" },
                 [html("h2", {}, [title]), this.pager.isNeeded ? this.pager.controls : ""]),
            html("div", { class: "scroller" },
                 [html("table", {}, [this.header(), this.body, footer])]),
            note ? aside(note) : "",
        ]);
    }
}

/** @param {Table} table @returns {Table} without the columns that are n/a or "-" in every row */
function withMeasuredColumns(table) {
    const rows = [...table.rows, table.total ?? {}];
    /** @param {Column} column */
    const isMeasured = ({ key }) => rows.some((row) => (row[key] ?? "-") !== "-");
    return { ...table, columns: table.columns.filter(isMeasured) };
}

/** @param {string} id @param {Page} page @param {Table[]} tables */
function drawTables(id, { everything }, tables) {
    byId(id).append(...tables.filter((table) => table.rows.length).map((table) =>
        new Grid(everything ? table : withMeasuredColumns(table), everything).section()));
}

/**
 * In the unit that suits the highest of the rates.
 * @param {Cells[]} rows
 * @param {string[]} keys of rates that share the unit
 * @returns {{heading: string, format: Format}}
 */
function rateHeading(rows, ...keys) {
    const { unit, size } = rateScale(highest(keys.map((key) =>
        highest(rows.map((cells) => /** @type {Figure} */ (cells[key] ?? null))))));
    return { heading: unit, format: rateFormat(size) };
}
