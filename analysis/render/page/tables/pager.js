// The filter and the pages of a long table.

const MOST_UNPAGED_ROWS = 24, PAGE_ROWS = 16, PAGE_ROWS_OF_ALL = 1000;

/** Paper has no pages to turn or rows to open, so a table of up to this many lines prints whole. */
const MOST_PRINTED_ROWS = 128;

/**
 * What a filter reads: the text, and each id after its heading, as in "Rank 3".
 * @param {Column[]} columns
 * @param {Cells} cells
 */
function rowText(columns, cells) {
    return columns.flatMap(({ heading, key, format, beneath }) => {
        if (!format)
            return [cells[key], beneath && cells[beneath]];
        return format === asId && typeof cells[key] === "number" ? `${heading} ${cells[key]}` : [];
    }).join("\n");
}

/**
 * One that is "disabled" would drop the focus, so at the end of the list it only looks so.
 * @param {string} label
 * @param {() => void} turn
 * @returns {HTMLElement}
 */
function pageButton(label, turn) {
    const element = button(label, () => element.matches("[aria-disabled=true]") || turn(),
                           { class: "control" });
    return element;
}

/** Picks the rows to show of a long list, and has the controls for that. */
class Pager {
    /**
     * @param {Rows} list
     * @param {Column[]} columns
     * @param {boolean} everything
     * @param {() => void} redraw
     */
    constructor({ rows, count = rows.length }, columns, everything, redraw) {
        this.rows = rows;
        this.count = count;
        this.size = everything ? PAGE_ROWS_OF_ALL
            : rows.length > MOST_UNPAGED_ROWS ? PAGE_ROWS : MOST_UNPAGED_ROWS;
        this.page = 0;
        this.isOnPaper = false;
        this.columns = columns;
        /** @param {number} page */
        const turnTo = (page) => {
            this.page = page;
            redraw();
        };
        this.filter = html("input", { type: "search", class: "control", autocomplete: "off",
                                      placeholder: "Filter", "aria-label": "Filter" });
        this.filter.addEventListener("input", () => turnTo(0));
        this.previous = pageButton("Previous", () => turnTo(this.page - 1));
        this.next = pageButton("Next", () => turnTo(this.page + 1));
        this.status = html("span", { class: "aside" });
        this.isNeeded = rows.length > MOST_UNPAGED_ROWS || count > rows.length;
        this.controls =
            html("div", { class: "pager" }, [this.filter, this.previous, this.next, this.status]);
    }

    /** @param {string} key @param {number} direction */
    sort(key, direction) {
        /** @param {Cells} cells */
        const valueOf = (cells) => /** @type {Figure | string} */ (cells[key] ?? null);
        this.rows.sort((a, b) => compare(valueOf(a), valueOf(b), direction));
        this.page = 0;
    }

    foundRows() {
        const { rows, columns, filter } = this;
        return !filter.value.trim() ? rows : search(rows, filter.value,
            (cells) => rowText(columns, cells),
            (cells) => `${rowText(columns, cells)}\n${ranksInWords(cells.ranks)}`);
    }

    /** The rows of the current page. It brings the controls up to date. */
    shownRows() {
        const { rows, count, filter } = this, found = this.foundRows();
        const isWhole = this.isOnPaper && found.length <= MOST_PRINTED_ROWS;
        const first = isWhole ? 0 : this.page * this.size;
        const shown = isWhole ? found : found.slice(first, first + this.size);
        const last = first + shown.length;
        this.previous.setAttribute("aria-disabled", String(!first));
        this.next.setAttribute("aria-disabled", String(last === found.length));
        const range = `${asCount(first + 1)} to ${asCount(last)} of ${asCount(found.length)}`;
        refill(this.status, [
            found.length ? `Rows ${range}` : "No rows",
            found === rows ? "." : ` that match "${filter.value.trim()}".`,
            count > rows.length ? ` The page leaves out ${asCount(count - rows.length)} of the ` +
                                  `${asCount(count)}; report with --all for those.` : "",
        ].join(""));
        return shown;
    }
}
