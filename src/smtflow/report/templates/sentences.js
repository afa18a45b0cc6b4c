// The sentence view. Only one page of rows exists at a time, and text enters it only as text nodes.

const PAGE_ROWS = 10;
const ALL = "all";
const BASELINE = 0;
// The fields of one system's choice for a sentence.
const [OUTPUT, CHRF, PHRASES] = [0, 1, 2];

const byId = (id) => document.getElementById(id);
const testSets = JSON.parse(byId("test-sets").textContent);
const controls = byId("controls").elements;
let testSet, systems, matches, page;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function fillSelect(select, entries) {
  select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
  select.parentElement.hidden = entries.length === 1;
}

// With one system chosen, its score; with all, their mean.
function meanChrf(sentence, chosen) {
  return chosen.reduce((sum, system) => sum + sentence.choices[system][CHRF], 0) / chosen.length;
}

function gain(sentence) {
  const others = systems.filter((system) => system !== BASELINE && testSet.systems[system].comparable);
  return others.length ? meanChrf(sentence, others) - sentence.choices[BASELINE][CHRF] : 0;
}

const chrf = (sentence) => meanChrf(sentence, controls.system.value === ALL ? systems : systems.slice(-1));
const distinctOutputs = (sentence) => new Set(systems.map((system) => sentence.choices[system][OUTPUT])).size;

// Rows come in rising order of `key`.
const ORDERS = {
  line: { label: "line", key: () => 0 },
  best: { label: "highest chrF", key: (sentence) => -chrf(sentence) },
  worst: { label: "lowest chrF", key: chrf },
  gain: { label: "largest gain", key: (sentence) => -gain(sentence), compares: true },
  loss: { label: "largest loss", key: gain, compares: true },
  varied: { label: "most disagreement", key: (sentence) => -distinctOutputs(sentence), compares: true },
  longest: { label: "longest source", key: (sentence) => -sentence.source.length },
  shortest: { label: "shortest source", key: (sentence) => sentence.source.length },
};

function contains(sentence, query) {
  sentence.folded ??= {
    given: [sentence.source, ...sentence.references].join("\n").toLowerCase(),
    outputs: sentence.outputs.map((output) => output.toLowerCase()),
  };
  const { given, outputs } = sentence.folded;
  return given.includes(query) || systems.some((system) => outputs[sentence.choices[system][OUTPUT]].includes(query));
}

function marked(text, other) {
  return differences(text, other).flatMap(({ kind, text: run }, index, runs) => {
    const words = run.trimStart();
    if (kind === "same") return [run];
    if (kind === "added") return [run.slice(0, run.length - words.length), element("mark", {}, words)];
    // Words that were replaced are marked already.
    return runs[index - 1]?.kind === "added" ? [] : [element("del", { title: words })];
  });
}

function phraseList(sentence, used) {
  const phrases = used.map((number) => sentence.phrases[number]);
  const starts = phrases.map(([start]) => start).sort((a, b) => a - b);
  const boxes = phrases.map(([start, source, target, copied], place) => {
    const rank = starts.indexOf(start);
    const notes = [copied && "copied", rank !== place && "moved"].filter(Boolean);
    const title = `source phrase ${rank + 1}${copied ? ": no translation, so copied" : ""}`;
    const sides = [source, target].map((side) => element("span", { dir: "auto" }, side));
    return element("span", { className: ["phrase", ...notes].join(" "), title }, ...sides);
  });
  return element("div", { className: "phrases" }, ...boxes);
}

function line(className, label, score, ...content) {
  const text = element("div", { className: "text", dir: "auto" }, ...content);
  const head = element("div", { className: "label" }, ...label);
  return element("div", { className: `line ${className}` }, head, text, element("div", { className: "chrf" }, score));
}

function systemName(system) {
  const dot = element("i", { className: "dot" });
  dot.style.background = testSet.systems[system].colour;
  return element("span", { className: "name" }, dot, testSet.systems[system].name);
}

// Systems with the same result share a line.
function outputLines(sentence) {
  const showPhrases = controls.phrases.checked;
  const groups = new Map();
  for (const system of systems) {
    const key = String(sentence.choices[system].slice(0, showPhrases ? undefined : PHRASES));
    groups.set(key, [...(groups.get(key) ?? []), system]);
  }
  const baseline = sentence.outputs[sentence.choices[BASELINE][OUTPUT]];
  const other = controls.against.value === "baseline" ? baseline : sentence.references[controls.against.value];
  return [...groups.values()].map((group) => {
    const [output, score, used] = sentence.choices[group[0]];
    const label = group.length > 1 && group.length === testSet.systems.length ? ["all systems"] : group.map(systemName);
    const row = line("output", label, score.toFixed(1), ...marked(sentence.outputs[output], other));
    if (showPhrases) row.append(phraseList(sentence, used));
    return row;
  });
}

function article(number) {
  const sentence = testSet.sentences[number];
  return element(
    "article",
    {},
    line("source", [`line ${number + 1}`], "", sentence.source),
    ...sentence.references.map((reference) => line("reference", ["reference"], "", reference)),
    ...outputLines(sentence),
  );
}

function showPage(number) {
  page = number;
  const start = page * PAGE_ROWS;
  const shown = matches.slice(start, start + PAGE_ROWS);
  const [from, to, total] = [start + 1, start + shown.length, matches.length].map((n) => n.toLocaleString("en"));
  byId("rows").replaceChildren(...shown.map(article));
  byId("shown").textContent = shown.length ? `${from}–${to} of ${total}` : "No sentence matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_ROWS >= matches.length;
}

function findMatches() {
  const chosen = controls.system.value;
  systems = chosen === ALL ? [...testSet.systems.keys()] : [...new Set([BASELINE, Number(chosen)])];
  const query = controls.search.value.trim().normalize("NFC").toLowerCase();
  const wanted = (sentence) =>
    (!query || contains(sentence, query)) && (!controls.differing.checked || distinctOutputs(sentence) > 1);
  const keys = testSet.sentences.map(ORDERS[controls.order.value].key);
  matches = [...keys.keys()].filter((number) => wanted(testSet.sentences[number]));
  matches.sort((a, b) => keys[a] - keys[b]);
  showPage(0);
}

function openTestSet() {
  testSet = testSets[controls.set.value];
  const names = testSet.systems.map(({ name }) => name);
  const several = names.length > 1;
  const references = testSet.sentences[0].references.map((_, n, all) => [n, all.length > 1 ? `reference ${n + 1}` : "reference"]);
  const orders = Object.entries(ORDERS).filter(([, { compares }]) => several || !compares);
  fillSelect(controls.system, [...(several ? [[ALL, "all"]] : []), ...names.entries()]);
  fillSelect(controls.order, orders.map(([value, { label }]) => [value, label]));
  fillSelect(controls.against, [...references, ...(several ? [["baseline", names[BASELINE]]] : [])]);
  controls.differing.checked = false;
  controls.differing.parentElement.hidden = !several;
  findMatches();
}

byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("controls").addEventListener("input", ({ target }) => {
  if (target === controls.set) openTestSet();
  else if (target === controls.phrases || target === controls.against) showPage(page);
  else findMatches();
});
byId("previous").addEventListener("click", () => showPage(page - 1));
byId("next").addEventListener("click", () => showPage(page + 1));
fillSelect(controls.set, testSets.map(({ title }, number) => [number, title]));
openTestSet();
