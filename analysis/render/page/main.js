// Fills the page from its data.

function main() {
    /** @type {RunPage | ComparisonPage | RackPage} */
    const page = JSON.parse(byId("data").textContent ?? "");
    document.body.classList.add(page.kind);
    refill(byId("answer"), page.answer);
    letTooltipClose();
    if (page.kind === "run")
        drawRunPage(page);
    else if (page.kind === "comparison")
        drawComparisonPage(page);
    else
        drawRackPage(page);
}

main();
