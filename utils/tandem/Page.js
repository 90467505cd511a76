// What the pages of report and diff share.
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const unitColours = ["#9aa3af", "#3b82f6", "#a855f7", "#10a37f", "#84a716", "#e69f00", "#e0563f"];
const rowHeight = 20, rowsPerChunk = 200;

// Children are appended as text or nodes, so names from the input never become markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (typeof value === "function") node[name] = value; else node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const figure = x => x.toLocaleString("en", x >= 100 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 3});
const percent = share => Math.round(100 * share) + "%";
const nameOf = s => s.demangled ?? s.name;
const baseName = path => path.split("/").pop();
const note = text => html("p", {class: "faint"}, text);
const swatch = unit => html("span", {class: "swatch", style: "background:" + unitColours[unit]});

function table(titles, rows, leftColumns = []) {
  const cell = tag => (value, i) => html(tag, leftColumns.includes(i) ? {class: "left"} : {}, value);
  return html("div", {class: "scroll"}, html("table", {}, html("tr", {}, titles.map(cell("th"))),
    rows.map(row => html("tr", {}, row.map(cell("td"))))));
}

const tile = (title, kind, value, detail) =>
  html("div", {class: "tile"}, title, html("span", {class: "faint"}, ` (${kind})`), html("b", {}, value), html("span", {class: "faint"}, detail));
const signature = ({demangled}) => demangled ? html("p", {class: "faint signature", title: demangled}, demangled) : "";
const originOf = s => s.tandem ? `compiled by Tandem ${s.tandem.version} with ${s.tandem.options.replaceAll(",", ", ")}` : "compiled without Tandem";

// The kernel that the address names, as in "#3", or else the fallback.
const chosenIndex = (count, fallback) => /^#\d+$/.test(location.hash) && location.hash.slice(1) < count ? Number(location.hash.slice(1)) : fallback;

// A C++ name without its return type and parameters, which can fill many lines.
function shortName({name, demangled}) {
  if (!demangled?.endsWith(")")) return demangled ?? name;
  let end = demangled.length, depth = 0;
  do depth += {")": 1, "(": -1}[demangled[--end]] ?? 0; while (depth && end);
  return demangled.slice(0, end).replace(/^void /, "") || demangled;
}

// For a list: each kernel's name, and as much as tells it from others of that name.
function labelsOf(kernels) {
  const groups = new Map();
  const labels = kernels.map(kernel => ({kernel, name: shortName(kernel), detail: ""}));
  for (const label of labels)
    (groups.get(label.name) ?? groups.set(label.name, []).get(label.name)).push(label);
  for (const group of groups.values()) {
    const first = group[0].kernel, differ = key => group.some(({kernel}) => kernel[key] !== first[key]);
    const [symbols, chips, places] = ["name", "chip", "place"].map(differ);
    let folder = first.place.slice(0, first.place.lastIndexOf("/") + 1);
    while (!group.every(({kernel}) => kernel.place.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
    for (const label of group) {
      const {kernel} = label;
      if (symbols) label.name = nameOf(kernel);
      label.detail = [chips && kernel.chip, places && kernel.place.slice(folder.length)].filter(Boolean).join(", ");
    }
  }
  return labels;
}

const matchesFilter = kernel => `${nameOf(kernel)} ${kernel.place}`.toLowerCase().includes(byId("filter").value.toLowerCase());

const listEntry = (index, {kernel, name, detail}, value) =>
  html("a", {href: "#" + index, title: `${nameOf(kernel)}\n${kernel.place}`}, html("span", {}, name), value, detail ? html("small", {}, detail) : "");

// Marks a kernel in the list, and scrolls the list alone to it.
function markEntry(index) {
  const list = byId("kernels"), entry = list.querySelector(`[href="#${index}"]`);
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!entry) return;
  entry.setAttribute("aria-current", "page");
  const box = list.getBoundingClientRect(), {top, bottom} = entry.getBoundingClientRect();
  if (top < box.top || bottom > box.bottom) list.scrollTop += top - box.top;
}

// A share includes the inner loops, so by that alone the outermost loop would always win.
function costliestLoop({loops}) {
  const isInside = (inner, outer) => inner.depth === outer.depth + 1 &&
    inner.first_instruction >= outer.first_instruction && inner.last_instruction <= outer.last_instruction;
  const shares = loops.map(outer => loops.reduce((left, inner) => isInside(inner, outer) ? left - inner.share : left, outer.share));
  return loops[shares.indexOf(Math.max(...shares))];
}

const isPair = text => text.startsWith("v_dual_");
const isWait = text => text.startsWith("s_wait");

const assemblyKey = ({units}) => [
  html("p", {class: "legend"}, units.map((name, unit) => unit ? html("span", {}, swatch(unit), name) : "")),
  html("p", {class: "legend"}, [["pair", "pair"], ["wait", "wait instruction"], ["stall", "stall: cycles and cause"],
    ["warn", "⚠ hazardous or illegal pair"], ["looped", "the chosen loop"]].map(([mark, text]) => html("span", {class: mark}, text))),
  note("Runs, cycles and stalls are modelled, for one wave that has the SIMD to itself. A stall stands at the instruction that it holds up. Shading shows cycles times runs.")];

// Rows are made only when they scroll into view, because a kernel can have 100,000.
// With splitPairs, each half has a line: that fits half a page, and keeps two builds in step.
function assembly({summary, code, faults}, {splitPairs = false} = {}) {
  const linesOf = text => splitPairs ? text.split(/ (?=:: )/) : [text];
  const tops = [0];
  for (const [, text] of code) tops.push(tops.at(-1) + linesOf(text).length * rowHeight);
  let loop = costliestLoop(summary);
  const isLooped = index => loop !== undefined && index >= loop.first_instruction && index <= loop.last_instruction;
  const faultAt = new Map(faults);
  const hottest = code.reduce((most, row) => Math.max(most, row[3] * row[7]), 1);
  function row([position, text, unit, busy, bankStall, stall, cause, runs, source], index) {
    const stalls = [stall ? `${figure(stall / 100)} ${cause}` : "", bankStall ? `${figure(bankStall / 100)} bank` : ""].filter(Boolean).join(", ");
    const fault = faultAt.get(index), heat = percent(busy * runs / hottest), lines = linesOf(text).join("\n");
    return html("div", {class: isLooped(index) ? "row looped" : "row", style: `height:${tops[index + 1] - tops[index]}px`},
      html("span", {class: "faint"}, position), html("span", {class: "faint"}, figure(runs)),
      html("span", {style: `background:linear-gradient(to left,var(--heat) ${heat},transparent ${heat})`}, busy ? figure(busy / 100) : ""),
      html("span", {class: "stall", title: stalls}, stalls),
      html("span", {class: isPair(text) ? "pair" : isWait(text) ? "wait" : unit ? "" : "faint", title: fault ?? text},
        fault ? html("span", {class: "warn"}, `⚠ ${lines}  ; ${fault}`) : [swatch(unit), lines]),
      html("span", {class: "faint", title: source}, index && source === code[index - 1][8] ? "" : baseName(source)));
  }
  const longest = textOf => code.reduce((most, row) => Math.max(most, textOf(row).length), 4);
  const widths = {
    at: longest(row => row[0]),
    runs: figure(code.reduce((most, row) => Math.max(most, row[7]), 1000)).length,
    text: Math.min(longest(row => linesOf(row[1]).reduce((a, b) => a.length > b.length ? a : b) + baseName(row[8])), 120),
  };
  const view = html("div", {class: "code", tabindex: 0, style: Object.entries(widths).map(([name, width]) => `--${name}:${width + 1}ch`).join(";")},
    html("div", {class: "row head"}, ["at", "runs", "cycles", "stall", "instruction", code.some(row => row[8]) ? "source" : ""].map(title => html("span", {}, title))));
  function populate(chunk) {
    const start = Number(chunk.dataset.start);
    if (!chunk.firstChild) chunk.append(...code.slice(start, start + rowsPerChunk).map((data, i) => row(data, start + i)));
    return chunk;
  }
  const watcher = new IntersectionObserver(
    entries => entries.filter(entry => entry.isIntersecting).forEach(entry => populate(entry.target)), {root: view, rootMargin: "100%"});
  const chunks = [];
  for (let start = 0; start < code.length; start += rowsPerChunk) {
    const height = tops[Math.min(start + rowsPerChunk, code.length)] - tops[start];
    chunks.push(view.appendChild(html("div", {class: "chunk", "data-start": start, style: `height:${height}px`})));
    watcher.observe(chunks.at(-1));
  }
  populate(chunks[0]);
  function reveal(index) {
    view.querySelector(".picked")?.classList.remove("picked");
    populate(chunks[Math.floor(index / rowsPerChunk)]).children[index % rowsPerChunk].classList.add("picked");
    view.scrollTop = tops[index] - 3 * rowHeight;
  }
  function revealLoop(chosen = loop) {
    loop = chosen;
    for (const chunk of chunks)
      [...chunk.children].forEach((row, i) => row.classList.toggle("looped", isLooped(Number(chunk.dataset.start) + i)));
    if (loop) reveal(loop.first_instruction);
  }
  return {view, reveal, revealLoop};
}
