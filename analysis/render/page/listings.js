// The hottest functions, line by line and instruction by instruction.

/**
 * A figure of 0 is left out, so that the hot rows stand out.
 * @param {ListingRow} row
 * @param {number} hottest of the table's shares
 * @param {boolean} hasLines
 */
function listingRow({ place, line, share, flops, text, calls, follows_gap: followsGap }, hottest, hasLines) {
    const bar = html("span", { class: "bar", style: `--share: ${percent((share ?? 0) / hottest)}` });
    return html("tr", followsGap ? { class: "after-gap" } : {}, [
        html("td", {}, [String(place)]),
        ...(hasLines ? [html("td", {}, [String(line ?? "")])] : []),
        html("td", { class: "word" }, share ? [bar, `${(100 * share).toFixed(1)}%`] : []),
        html("td", {}, flops ? [asBillions(flops)] : []),
        html("td", { class: "code" }, [text ?? "", calls ? `  ↳ ${calls}` : ""]),
    ]);
}

/** @param {string[]} headings of the first column and the last @param {PackedRows} packed */
function listingTable([first, last], packed) {
    const rows = /** @type {ListingRow[]} */ (/** @type {unknown} */ (unpacked(packed, [])));
    const hottest = Math.max(...rows.map(({ share }) => share ?? 0));
    const hasLines = rows.some(({ line }) => line);
    const headings = [
        html("th", {}, [first]),
        ...(hasLines ? [html("th", {}, ["Line"])] : []),
        html("th", { class: "word" }, ["CPU time"]),
        html("th", {}, [rows.some(({ flops }) => flops !== null) ? "GFLOP" : "GFLOP n/a"]),
        html("th", { class: "code" }, [rows.some(({ text }) => text !== null) ? last : ""]),
    ];
    const table = html("table", {}, [
        html("thead", {}, [html("tr", {}, headings)]),
        html("tbody", {}, rows.map((row) => listingRow(row, hottest, hasLines))),
    ]);
    const more = packed.count - packed.length;
    return [html("div", { class: "scroller", tabindex: 0 }, [table]),
            ...(more ? [aside(`Left out: ${more} more. See --all.`)] : [])];
}

/** @param {string} summary @param {boolean} isOpen @param {HTMLElement[]} content */
function disclosure(summary, isOpen, content) {
    return html("details", isOpen ? { open: "" } : {}, [html("summary", {}, [summary]), ...content]);
}

/** @param {RunPage} page @param {Listing} listing @param {boolean} isOpen */
function listingOf({ report }, listing, isOpen) {
    const hot = report.functions[listing.function];
    const estimate = hot.flops_bound === "estimate" ? ", with FLOPs that are estimates" : "";
    return disclosure(`${hot.label}: ${asPercent(hot.share)} of the CPU time${estimate}`, isOpen, [
        ...listing.files.flatMap(({ path, caveat, rows }) => [
            aside(path),
            ...(caveat ? [html("p", { class: "caveat" }, [caveat])] : []),
            ...listingTable(["Line", "Source"], rows),
        ]),
        ...(listing.files.length ? [] : [aside("Its lines are n/a: build it with -g.")]),
        ...(hot.language === "python" ? []
            : [disclosure("Instructions", listing.opens_instructions,
                          listingTable(["Address", "Instruction"], listing.instructions))]),
    ]);
}

/** @param {RunPage} page */
function drawListings(page) {
    const { functions, has_source: hasSource } = page.listings;
    const lacksText = !hasSource && functions.some(({ files }) => files.length);
    byId("listings").hidden = !functions.length;
    byId("listings").append(
        ...functions.map((listing, i) => listingOf(page, listing, i === 0)),
        ...(lacksText ? [aside("This page holds no source text. For that, add --source.")] : []));
}
