// The page of one run: the verdict, the timeline, the flame graph, the roofline, tables and code.

/** @param {RunPage} page @returns {Finding} what to say when no verdict was raised */
function absenceOfVerdicts({ scope, report: { total, findings, advice } }) {
    const where = scope === "window" ? " in this window" : "";
    if (total.ghz === null)
        return { code: "No verdict.", level: "note", message: `No clock was measured${where}.` };
    return {
        code: advice ? "On the node:" : "Nothing stands out.",
        level: findings.some(({ level }) => level === "warning") ? "note" : "clear",
        message: `tacho found no sign of a slow clock or of lost time${where}.`,
    };
}

/**
 * The verdicts come first, unless the program has more to gain than they have, as in the terminal.
 * @param {RunPage} page
 */
function drawOpening(page) {
    const { findings, causes } = page.report, message = page.advice;
    /** @type {Finding[]} */
    const advice = message ? [{ code: "In the code:", level: "advice", message }] : [];
    const codeLeads = causes.length && !findings.some(({ code }) => code === causes[0].cause);
    const clean = findings.some(isJudgement) ? [] : [absenceOfVerdicts(page)];
    drawFindings(page, findings, codeLeads ? clean : [...advice, ...clean], codeLeads ? advice : []);
}

/** @param {RunPage} page @returns {[string, string][]} */
function headlineFigures({ scope, loses_cycles: losesCycles, report }) {
    const use = report.efficiency;
    const when =
        use.compute_phases ? "while computing" : scope === "window" ? "in the window" : "overall";
    const { unit, size } = rateScale(use.mflops);
    /** @param {Format} format @param {Figure} value */
    const bounded = (format, value) =>
        marked(value === null ? "" : boundWords(use.flops_bound), format(value));
    /** @type {[string, string][]} */
    const figures = [
        [`${losesCycles ? "Effective GHz" : "GHz"} ${when}`,
         asThousandths(losesCycles ? use.effective_ghz : use.ghz)],
        [`${unit} ${when}`, couldBeStrays(use.mflops, use.flops_bound)
            ? "under 1" : bounded(rateFormat(size), use.mflops)],
    ];
    if (use.flops_bound !== "lower")
        figures.push(["FLOPs a cycle, per core", bounded(asRatio, use.flops_per_cycle)],
                     ["Of peak at this clock", bounded(asPercent, use.share_of_peak)],
                     ["Of peak at nominal", bounded(asPercent, use.share_of_nominal_peak)]);
    if (use.compute_phases && use.share_of_peak !== null)
        figures.push([`Of the ${scope} in compute phases`,
                      asPercent(use.wall_s / report.total.wall_s)]);
    return figures;
}

/** @param {RunPage} page */
function extentOf({ scope, extent }) {
    return scope === "run" ? extent : `A window of the run: ${extent}`;
}

/** @param {RunPage} page */
function drawRunPage(page) {
    const { report, timeline, facts } = page, phases = phasesOf(page);
    drawTitle(facts.Command ?? page.command);
    drawParagraphs("extent", [extentOf(page), page.repeats, page.elapsed.summary]
        .flatMap((text) => text ?? []));
    drawOpening(page);
    drawTerms("headline", headlineFigures(page));
    drawFacts(page, { ...facts, Command: null });
    drawParagraphs("sources", [page.sources]);

    drawTables("job-tables", page, [causeTable(page), ...groupTables(page), waitTable(page)]);
    drawTables("tables", page, [
        chargeTable(page),
        functionTable(page),
        loopTable(page),
        libraryTimeTable(page),
        libraryTable(page),
        parallelTable(page),
        threadTable(page),
        phaseTable(page, phases),
        regionTable(page),
        eventTable(page),
        processTable(page),
    ]);
    drawFlameGraph(page.flames, phases, false);
    drawRoofline(page);
    drawListings(page);
    const run = { name: "All threads", style: "", timeline, total: report.total,
                  nominalGhz: report.efficiency.nominal_ghz };
    drawTimeline({ scope: page.scope, runs: [run], phases, tracks: tracksOf(page),
                   elapsed: page.elapsed });
}
