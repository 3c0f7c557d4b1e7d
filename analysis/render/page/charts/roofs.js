// The roofs that the roofline draws: those of a saved check, or else the core's known peak.

/** @type {Record<string, string>} */
const ROOF_TITLES = {
    scalar: "scalar peak",
    128: "128-bit peak",
    256: "256-bit peak",
    512: "512-bit peak",
    l1: "L1",
    l2: "L2",
    l3: "L3",
    memory: "main memory",
    memory_share: "main memory, all cores busy",
};

/**
 * A peak's rate is in GFLOPS, and a slope's in GB/s.
 * @typedef {{title: string, rate: number, isSlope: boolean}} Roof
 */

/** @param {Roof[]} roofs @param {boolean} isSlope */
function ratesOf(roofs, isSlope) {
    return roofs.filter((roof) => roof.isSlope === isSlope).map((roof) => roof.rate);
}

/** @param {string} name @param {boolean} isSingle */
function roofTitle(name, isSingle) {
    return ROOF_TITLES[name] + (isSingle && Number(name) ? ", single" : "");
}

/** @param {HotFunction} hot */
function ownRoofTitle({ roof, precision }) {
    return roof && roofTitle(roof.name, precision === "single");
}

/**
 * A peak in single precision is twice as high, and is drawn only if a function needs it.
 * @param {SavedRoofs} saved
 * @param {HotFunction[]} functions
 * @returns {Roof[]}
 */
function measuredRoofs(saved, functions) {
    const singles = new Set(functions.filter((hot) => hot.precision === "single")
        .map((hot) => hot.roof?.name ?? widthShares(hot)[0]?.[0]));
    const roofs = [];
    for (const [name, rate] of Object.entries(saved.gflops)) {
        roofs.push({ title: roofTitle(name, false), rate: rate ?? 0, isSlope: false });
        if (singles.has(name) && name !== "scalar")
            roofs.push({ title: roofTitle(name, true), rate: 2 * (rate ?? 0), isSlope: false });
    }
    for (const [name, rate] of Object.entries(saved.gb_per_s))
        roofs.push({ title: roofTitle(name, false), rate: rate ?? 0, isSlope: true });
    return roofs.filter((roof) => roof.rate > 0);
}

/** @param {RunReport} report @param {HotFunction[]} functions @returns {Roof[]} */
function knownPeaks({ efficiency }, functions) {
    const peak = (efficiency.peak_flops_per_cycle ?? 0) * (deliveredGhz(efficiency) ?? 0);
    const rate = efficiency.precision === "single" ? peak / 2 : peak;
    const roofs = [{ title: "peak", rate, isSlope: false }];
    if (functions.some((hot) => hot.precision === "single"))
        roofs.push({ title: "peak, single", rate: 2 * rate, isSlope: false });
    return peak ? roofs : [];
}

/** @param {RunReport} report @param {Roof[]} roofs */
function sourceOfRoofs({ roofs: saved, findings }, roofs) {
    if (saved)
        return [`The roofs are those of one core, as tacho check measured them on ${saved.host}.`,
                ...findings.filter(({ code }) => code === "unsuited-roofs")
                    .map(({ message }) => html("strong", {}, [` ${message}`]))];
    return [
        roofs.length ? "The peak is that of this kind of core, at the measured clock. "
                     : "The peak of this core is not known. ",
        "For the roofs of the caches, main memory and each vector width, save ",
        html("code", {}, ["tacho check --format json > roofs.json"]),
        " on the run's node, and report with ", html("code", {}, ["--roofs roofs.json"]), ".",
    ];
}
