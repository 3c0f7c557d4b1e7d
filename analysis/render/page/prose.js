// The words at the top and the bottom of every kind of page.

const FINDINGS_OF_ONE_CODE = 3;
const SEE_METHOD = 'See "How this was measured" below.';

/** @param {string} title */
function drawTitle(title) {
    document.title = `tacho: ${isolated(title)}`;
    refill(byId("title"), title);
}

/** @param {Finding} finding */
function findingBox({ code, level, message }) {
    return html("p", { class: `finding ${level}` }, [html("strong", {}, [code]), " ", message]);
}

/** @param {HTMLElement[]} boxes to hide on the screen, but not on paper */
function fold(boxes) {
    const summary = html("summary", { class: "control" }, [`${boxes.length} more like these`]);
    const details = html("details", {}, [summary, ...boxes]);
    let wasOpen = false;
    onPrinting((isOnPaper) => {
        if (isOnPaper)
            wasOpen = details.open;
        details.open = isOnPaper || wasOpen;
    });
    return details;
}

/** @param {HTMLElement} place @param {Finding[]} findings @param {boolean} unfolded */
function listFindings(place, findings, unfolded) {
    for (const code of new Set(findings.map((finding) => finding.code))) {
        const boxes = findings.filter((finding) => finding.code === code).map(findingBox);
        const folded = unfolded ? [] : boxes.splice(FINDINGS_OF_ONE_CODE);
        filled(place, {}, boxes);
        if (folded.length)
            place.append(fold(folded));
    }
}

/**
 * That a run was too short to judge stands where its verdicts would.
 * @param {Finding} finding
 */
function isJudgement({ level, code }) {
    return level === "verdict" || code === "too-short";
}

/**
 * That a run is incomplete qualifies all else, so it comes first. Other remarks go to the end.
 * @param {Page} page
 * @param {Finding[]} findings
 * @param {Finding[]} additions to stand after the verdicts
 * @param {Finding[]} leaders to stand before them
 */
function drawFindings({ everything }, findings, additions = [], leaders = []) {
    const opening = [...findings.filter(({ code }) => code === "incomplete"), ...leaders,
                     ...findings.filter(isJudgement)];
    const remarks = findings.filter((finding) => !opening.includes(finding));
    const warnings = new Set(remarks.filter(({ level }) => level === "warning")
        .map(({ code }) => code));
    listFindings(byId("verdicts"), [...opening, ...additions], everything);
    listFindings(byId("remarks"), remarks, everything);
    if (warnings.size)
        byId("verdicts").append(aside(`See the warnings at the end: ${[...warnings].join(", ")}.`));
}

/** @param {string} id of a list @param {[string, string | null][]} terms */
function drawTerms(id, terms) {
    byId(id).replaceChildren(...terms.flatMap(([name, value]) => (value === null ? []
        : [html("div", {}, [html("dt", {}, [name]), html("dd", {}, [value])])])));
}

/** @param {Page} page @param {Facts} facts */
function drawFacts({ version }, facts) {
    drawTerms("facts", [...Object.entries(facts), ["Reported by", `tacho ${version}`]]);
}

/** @param {string} id @param {string[]} paragraphs */
function drawParagraphs(id, paragraphs) {
    byId(id).replaceChildren(...paragraphs.map((text) => html("p", {}, [text])));
}
