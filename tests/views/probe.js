// Appended to a page, replaces it with one line of JSON about what the browser made of it.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());

const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

// Of colours painted one over another.
function luminance(colours) {
    for (const colour of colours) {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
    }
    const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
}

function backdrop(element) {
    return element ? [...backdrop(element.parentElement), getComputedStyle(element).backgroundColor] : [];
}

function contrast(element) {
    const levels = [luminance(backdrop(element)), luminance([getComputedStyle(element).color])];
    return (Math.max(...levels) + 0.05) / (Math.min(...levels) + 0.05);
}

// The addresses of the rows that an arc is drawn from and to.
function describeArc(arc) {
    const path = arc.querySelector("path");
    const addressAt = (length) => {
        const { y } = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
        const row = all("tbody tr", arc.closest(".listing")).find((candidate) => {
            const box = candidate.getBoundingClientRect();
            return Math.abs(y - (box.top + box.bottom) / 2) < 2;
        });
        return row ? `0x${row.cells[0].textContent}` : null;
    };
    return {
        from: addressAt(0),
        to: addressAt(path.getTotalLength()),
        tone: arc.classList[1],
        width: parseFloat(getComputedStyle(path).strokeWidth),
    };
}

const opened = texts("details[open] summary code");
for (const details of all("details")) details.open = true;
const written = all("main *").filter(
    (element) => !element.closest("svg") && [...element.childNodes].some((node) => node.data?.trim()));

document.documentElement.textContent = JSON.stringify({
    dark: luminance(backdrop(document.body)) < 0.5,
    contrast: Math.min(...written.map(contrast)),
    overflows: document.documentElement.scrollWidth > innerWidth,
    scrollingTables: all(".ranking").filter((table) => table.parentElement.scrollWidth > table.parentElement.clientWidth).length,
    // A place ends in its offset.
    cutOffsets: all(".place").filter((place) => place.scrollWidth > place.clientWidth).length,
    cutNames: all(".place span").filter((name) => name.scrollWidth > name.clientWidth).length,
    injected: all("img, [onerror], main script").length,
    fetching: all("[src], link, [href]:not([href^='#'])").length,
    deadLinks: all("a").filter((link) => !document.getElementById(link.hash.slice(1))).length,
    headings: texts("h1, h3"),
    notices: texts(".notice"),
    cases: texts("summary code"),
    opened,
    wrongRows: texts("tr.wrong td:first-child"),
    rowCount: all(".stack tbody tr").length,
    matrices: all(".matrix").map((matrix) =>
        [".right", ".miss"].map((cells) => all(cells, matrix).reduce((sum, cell) => sum + Number(cell.textContent), 0))),
    branchCounts: texts(".branches tbody td:nth-child(3)").map((count) => Number(count.replaceAll(",", ""))),
    sources: texts(".source div"),
    folds: texts(".listing td[colspan]"),
    arcs: all(".arc").map(describeArc),
    histograms: all(".histogram").map((histogram) =>
        all("title", histogram).reduce((sum, title) => sum + Number(title.textContent.match(/(\d+) records/)[1]), 0)),
});
