// Finding rows by what the reader types. A row must have every word, in any order and either case.

/** @param {string} text @returns {string} a pattern for it alone */
function literal(text) {
    return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * A whole number after a name. So "node7" is node007, and "rank3" is "rank 3" but not "rank 30".
 * @param {string} name may be empty
 * @param {string} digits if they start with a zero, they are taken as typed
 */
function numberPattern(name, digits) {
    const before = name ? `${literal(name)} ?` : "(?<!\\d)";
    return RegExp(`${before}${/^0\d/.test(digits) ? "" : "0*"}${digits}(?!\\d)`, "i");
}

/**
 * A number belongs to the word before it, if any text has that word before a number. Any other is
 * whole where a text has it so, and else the part that has been typed so far.
 * @param {string} typed
 * @param {string[]} texts
 */
function patternsOf(typed, texts) {
    /** @param {RegExp} pattern */
    const occurs = (pattern) => texts.some((text) => pattern.test(text));
    const words = typed.trim().split(/\s+/), patterns = [];
    for (let i = 0; i < words.length; i++) {
        const word = words[i], [, name, digits] = /^(.*?)(\d*)$/.exec(word) ?? [];
        const precedesNumber = !digits && /^\d+$/.test(words[i + 1] ?? "");
        if (precedesNumber && occurs(RegExp(`${literal(word)} ?\\d`, "i")))
            patterns.push(numberPattern(word, words[++i]));
        else if (digits && occurs(numberPattern(name, digits)))
            patterns.push(numberPattern(name, digits));
        else
            patterns.push(RegExp(literal(word), "i"));
    }
    return patterns;
}

/**
 * @template T
 * @param {T[]} rows
 * @param {string} typed
 * @param {((row: T) => string)[]} descriptions each is tried only if those before it find nothing
 * @returns {T[]}
 */
function search(rows, typed, ...descriptions) {
    for (const describe of descriptions) {
        const texts = rows.map(describe), patterns = patternsOf(typed, texts);
        const found = rows.filter((_, i) => patterns.every((pattern) => pattern.test(texts[i])));
        if (found.length)
            return found;
    }
    return [];
}

/** @param {unknown} ranks of a host @returns {string} as a reader would name them */
function ranksInWords(ranks) {
    return Array.isArray(ranks) ? ranks.map((rank) => `rank ${rank}`).join(" ") : "";
}
