// Words reach the page only as text nodes and canvas text, never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const ids = new Map(data.words.map((word, id) => [word, id]));
const starts = [0];
data.sizes.forEach((size, id) => starts.push(starts[id] + size));

const PALETTE = ["#8dd3c7", "#fdb462", "#bebada", "#fb8072", "#80b1d3", "#b3de69", "#fccde5", "#ffed6f", "#bc80bd", "#ccebc5"];
const OTHER = "#e3e6ea";
const NEIGHBOURS = 14, SECOND_RING = 14, CROSS_LINKS = 14, OVERVIEW_WORDS = 400, OVERVIEW_NODES = 52, LABEL_LENGTH = 22;

const $ = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 21 : 5 });
const clipped = (text, length) => ([...text].length > length ? [...text].slice(0, length - 1).join("") + "…" : text);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function wordLink(word) {
  return ids.has(word) ? element("a", { href: "#" + encodeURIComponent(word) }, word) : word;
}

function fillTable(table, header, rows) {
  const style = (value) => ({ className: typeof value === "number" ? "number" : "" });
  const cell = (value) => element("td", style(value), typeof value === "number" ? number(value) : value);
  const heads = header.map((name, i) => element("th", style(rows[0]?.[i]), name));
  table.replaceChildren(element("tr", {}, ...heads), ...rows.map((row) => element("tr", {}, ...row.map(cell))));
}

// A word's rows. Links are compared by Jaccard, which means the same for every word.
function linksOf(id) {
  return Array.from({ length: data.sizes[id] }, (_, place) => {
    const row = starts[id] + place, to = data.related[row], count = data.together[row];
    const jaccard = count / (data.counts[id] + data.counts[to] - count);
    return { from: id, to, row, place, count, strength: data.scores.similarity?.[row] ?? jaccard };
  });
}

// Links are taken in order, but never twice, and never so many at one word that they tangle.
class Drawing {
  degrees = new Map();
  links = new Map();

  add(link, maxDegree) {
    const ends = [link.from, link.to], key = ends.toSorted().join();
    if (this.links.has(key) || ends.some((id) => this.degrees.get(id) >= maxDegree)) return false;
    this.links.set(key, link);
    for (const id of ends) this.degrees.set(id, (this.degrees.get(id) ?? 0) + 1);
    return true;
  }
}

const strongestFirst = (links) => links.sort((a, b) => b.strength - a.strength);

function around(id) {
  const drawing = new Drawing(), spokes = linksOf(id).slice(0, NEIGHBOURS);
  spokes.forEach((link) => drawing.add(link, Infinity));
  const onward = strongestFirst(spokes.flatMap((spoke) => linksOf(spoke.to).slice(0, 8)));
  let cross = 0, outer = 0;
  for (const link of onward) {
    if (drawing.degrees.has(link.to)) cross += cross < CROSS_LINKS && drawing.add(link, 4);
    else outer += outer < SECOND_RING && drawing.add(link, 4);
  }
  return drawing;
}

function overview() {
  const drawing = new Drawing(), common = Math.min(OVERVIEW_WORDS, data.words.length);
  const links = Array.from({ length: common }, (_, id) => linksOf(id)).flat().filter((link) => link.to < common);
  for (const link of strongestFirst(links)) {
    if (drawing.degrees.size >= OVERVIEW_NODES || drawing.links.size >= 60) break;
    drawing.add(link, 5);
  }
  return drawing;
}

const network = new vis.Network($("#network"), {}, {
  layout: { randomSeed: 1, improvedLayout: false },
  nodes: { shape: "dot", borderWidth: 1 },
  edges: { smooth: false, color: { color: "#a9b1bd", highlight: "#566070" } },
  interaction: { hover: true, tooltipDelay: 150 },
  physics: {
    solver: "forceAtlas2Based",
    forceAtlas2Based: { gravitationalConstant: -55, centralGravity: 0.018, springLength: 70, springConstant: 0.09, avoidOverlap: 0.6 },
    stabilization: { iterations: 300, updateInterval: 300 },
  },
});

// Labels are wider than circles, so the layout is stretched to the frame and then pushed apart.
function untangle() {
  network.setOptions({ physics: false });
  const frame = $("#network"), nodes = network.body.data.nodes.get(), at = network.getPositions();
  const pen = document.createElement("canvas").getContext("2d");
  const boxes = nodes.map((node) => {
    pen.font = `${node.font.size}px ${node.font.face}`;
    const width = Math.max(pen.measureText(node.label).width, 2 * node.size) + 10;
    return { id: node.id, ...at[node.id], width, height: 2 * node.size + node.font.size + 8 };
  });
  for (const [axis, room] of [["x", frame.clientWidth - 190], ["y", frame.clientHeight - 110]]) {
    const values = boxes.map((box) => box[axis]), span = Math.max(...values) - Math.min(...values);
    for (const box of boxes) box[axis] *= Math.min(room / (span || 1), 2.2);
  }
  for (let round = 0; round < 120; round++) {
    boxes.forEach((a, i) => boxes.slice(i + 1).forEach((b) => {
      const x = (a.width + b.width) / 2 - Math.abs(a.x - b.x), y = (a.height + b.height) / 2 - Math.abs(a.y - b.y);
      if (x <= 0 || y <= 0) return;
      const axis = x < y ? "x" : "y", push = (Math.min(x, y) / 2 + 0.5) * (Math.sign(a[axis] - b[axis]) || 1);
      a[axis] += push;
      b[axis] -= push;
    }));
  }
  for (const box of boxes) network.moveNode(box.id, box.x, box.y);
  network.redraw();
  network.fit({ maxZoomLevel: 1.15 });
  frame.dataset.ready = "true";
}

function draw(drawing, centre) {
  const shown = [...new Set([...drawing.degrees.keys(), ...(centre === undefined ? [] : [centre])])];
  const members = new Map();
  for (const id of shown) members.set(data.clusters[id], (members.get(data.clusters[id]) ?? 0) + 1);
  const ranked = [...members.keys()].sort((a, b) => members.get(b) - members.get(a)).slice(0, PALETTE.length);
  const colourOf = (id) => PALETTE[ranked.indexOf(data.clusters[id])] ?? OTHER;
  const largest = Math.max(...shown.map((id) => data.counts[id]));
  const links = [...drawing.links.values()], strongest = Math.max(...links.map((link) => link.strength), 1e-9);
  const tip = (text) => element("span", {}, text);
  const face = getComputedStyle(document.body).fontFamily;

  delete $("#network").dataset.ready;
  network.setOptions({ physics: true });
  network.setData({
    nodes: shown.map((id) => ({
      id,
      label: clipped(data.words[id].replace(/\s/g, " "), LABEL_LENGTH),
      title: tip(`${data.words[id]}: ${number(data.counts[id])} documents`),
      size: 7 + 15 * Math.sqrt(data.counts[id] / largest),
      color: { background: colourOf(id), border: id === centre ? "#1d2530" : "#7a8494", hover: { background: colourOf(id), border: "#1d2530" } },
      borderWidth: id === centre ? 3 : 1,
      font: { size: id === centre ? 22 : 16, face, color: "#1d2530", strokeWidth: 4, strokeColor: "#fff", vadjust: -3 },
    })),
    edges: links.map(({ from, to, count, strength }) => ({
      from, to,
      title: tip(`${number(count)} documents together`),
      width: 0.8 + (3 * strength) / strongest,
      dashes: data.clusters[from] !== data.clusters[to],
    })),
  });
  $("#legend").replaceChildren(...ranked.map((cluster, i) =>
    element("span", {}, dot(PALETTE[i]), clipped(data.labels[cluster - 1], 36))));
  return (id) => (shown.includes(id) ? colourOf(id) : PALETTE[ranked.indexOf(data.clusters[id])] ?? OTHER);
}

const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });

function show() {
  const id = ids.get(decodeURIComponent(location.hash.slice(1)));
  const colourOf = draw(id === undefined ? overview() : around(id), id);
  const named = (other) => element("span", {}, dot(colourOf(other)), wordLink(data.words[other]));
  const key = "Larger circles are in more documents, thicker lines are stronger, and dashed lines cross clusters. Click a word to move to it.";
  if (id === undefined) {
    $("#title").textContent = "Most frequent words";
    $("#subtitle").textContent = data.words.length ? "Search, or click any word." : "This result is empty.";
    $("#caption").textContent = `The strongest links among the most frequent words. ${key}`;
    fillTable($("#neighbours"), ["word", "documents"], data.words.slice(0, 100).map((_, other) => [named(other), data.counts[other]]));
    return;
  }
  const unlisted = data.sizes[id] ? `ranked by ${data.measure}` : "its own list is not in this page; use wordassoc related";
  $("#title").textContent = data.words[id];
  $("#subtitle").textContent = `In ${number(data.counts[id])} documents; ${unlisted}.`;
  $("#caption").textContent = `The nearest neighbours, and some of theirs. ${key}`;
  const scores = Object.entries(data.scores);
  fillTable($("#neighbours"), ["rank", "related", "count", ...scores.map(([name]) => name)],
    linksOf(id).map((link) => [link.place + 1, named(link.to), link.count, ...scores.map(([, values]) => values[link.row])]));
}

function matches() {
  const typed = $("#query").value.trim();
  const cleaned = data.cleaning.verbatim ? typed : typed.normalize("NFKC").toLowerCase();
  const query = Object.hasOwn(data.cleaning.synonyms, cleaned) ? data.cleaning.synonyms[cleaned] : cleaned;
  const closeness = (word) => (word === query ? 0 : word.startsWith(query) ? 1 : 2);
  return query ? data.words.filter((word) => word.includes(query)).sort((a, b) => closeness(a) - closeness(b)).slice(0, 12) : [];
}

function goTo(word) {
  location.hash = encodeURIComponent(word);
  $("#matches").hidden = true;
}

function showSummary() {
  const { summary, whole } = data, listed = data.sizes.filter(Boolean).length;
  const dropped = Object.entries(summary.dropped).map(([reason, count]) => `${number(count)} ${reason}`);
  const facts = {
    input: summary.inputs.join(", "), periods: summary.periods.join(", "), documents: number(summary.documents),
    words: number(summary.words), "co-occurrences": number(summary.cooccurrences), rows: number(summary.rows),
    "ranked by": data.measure, "minimum count": data.options.min_count, "false discovery rate": data.options.fdr,
    "dropped or merged": dropped.join(", "), warnings: summary.warnings.join("; "), written: summary.written,
  };
  fillTable($("#summary table"), [], Object.entries(facts).filter(([, value]) => value).map((fact) => fact.map(String)));
  $("#partial").hidden = data.related.length === whole.rows;
  $("#partial").textContent = `This page shows part of the result: ${number(data.related.length)} of ${number(whole.rows)} rows, ` +
    `for the ${number(listed)} most frequent of ${number(whole.words)} words.`;
}

function showTrends() {
  $("#trends").hidden = false;
  $("#trends p").textContent = `The strongest ${number(data.trends.length)} of ${number(data.trendCount)} changed pairs.`;
  const columns = ["direction", "count", "count_before", "log2_ratio", "cause"];
  fillTable($("#trends table"), ["word", "related", ...columns, "p_adjusted"], data.trends.map((row) =>
    [wordLink(row.word), wordLink(row.related), ...columns.map((name) => row[name]), row.p_adjusted.toExponential(1)]));
}

$("#query").addEventListener("input", () => {
  const found = matches();
  $("#matches").replaceChildren(...(found.length ? found.map(wordLink) : [element("span", {}, "No such word in this page")]));
  $("#matches").hidden = !$("#query").value.trim();
});
$("#search").addEventListener("submit", (event) => {
  event.preventDefault();
  matches().slice(0, 1).forEach(goTo);
});
document.addEventListener("click", (event) => { $("#matches").hidden ||= event.target !== $("#query"); });
network.on("click", ({ nodes }) => nodes.forEach((id) => goTo(data.words[id])));
network.on("stabilizationIterationsDone", untangle);
addEventListener("hashchange", () => { show(); scrollTo(0, 0); });

showSummary();
if (data.trends) showTrends();
show();
