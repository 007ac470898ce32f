
const PAGE_ROWS = 200;
const MOST_CHOICES = 60;
const LONGEST_LIST = 40;
const MOST_WORDS_IN_SYMBOL = 8;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const inputs = new Set(data.inputs);
const mealy = data.kind === "mealy";
const steps = data.transitions.map(([source, input, target, output], index) => ({
  source,
  input,
  target,
  output: mealy ? output : data.outputs[target],
  support: data.support[index],
  forced: data.forced[index],
}));
const states = data.outputs.map((output, number) => ({ number, output, steps: new Map() }));
// States are numbered breadth-first, so the first transition into one ends a shortest path.
for (const step of steps) {
  states[step.source].steps.set(step.input, step);
  if (step.target) states[step.target].entry ??= step;
}

function accessWord(number) {
  const word = [];
  for (let step = states[number].entry; step; step = states[step.source].entry) word.push(step.input);
  return word.reverse();
}

function follow(state, symbol) {
  const covers = (cube) =>
    cube.length === symbol.length &&
    [...cube].every((bit, at) => bit === symbol[at] || (bit === "-" && "01".includes(symbol[at])));
  if (state.steps.has(symbol) || !data.cubes) return state.steps.get(symbol);
  return [...state.steps.values()].find((step) => covers(step.input));
}

// Text

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number) => number.toLocaleString("en");
const absent = (text) => element("span", { className: "absent" }, text);
const doubtful = (text) => element("span", { className: "doubtful" }, text);

function quote(symbol) {
  if (/^[^\s"\p{C}]+$/u.test(symbol)) return symbol;
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(symbol).replace(/\p{C}/gu, (each) => each.split("").map(escape).join(""));
}

function outputText(output) {
  if (output === null) return "unknown";
  return typeof output === "boolean" ? (output ? "accept" : "reject") : quote(output);
}

const showOutput = (output) => (output === null ? absent("unknown") : outputText(output));

function showSymbols(symbols) {
  const rest = symbols.length - LONGEST_LIST;
  const shown = symbols.slice(0, LONGEST_LIST).map(quote).join(" ");
  return rest > 0 ? `${shown} … and ${count(rest)} more` : shown;
}

const showWord = (word) => (word.length ? showSymbols(word) : absent("the empty input"));

/** Splits at spaces, but also finds inputs that hold spaces, and runs of one-letter inputs. */
function parseWord(text) {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? [];
  const word = [];
  while (tokens.length) {
    const joined = tokens.slice(0, MOST_WORDS_IN_SYMBOL).map((_, last) => tokens.slice(0, last + 1).join(" "));
    const found = tokens[0].startsWith('"') ? -1 : joined.findIndex((each) => inputs.has(each));
    const [token] = tokens.splice(0, Math.max(found + 1, 1));
    if (found >= 0) word.push(joined[found]);
    else if (token.startsWith('"')) word.push(unquote(token));
    else if (!data.cubes && [...token].every((each) => inputs.has(each))) word.push(...token);
    else word.push(token);
  }
  return word;
}

function unquote(token) {
  try {
    return JSON.parse(token);
  } catch {
    return token;
  }
}

function table(titles, rows) {
  const head = element("tr", {}, ...titles.map((title) => element("th", {}, title)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}

const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

// The input box

const box = byId("word");
const diagram = byId("diagram");
const viewer = diagram.firstElementChild && makeViewer(diagram, pickState);

function pickState(id) {
  if (id !== "start") setWord(accessWord(Number(id.slice(1))));
}

function setWord(word) {
  box.value = word.map(quote).join(" ");
  trace();
}

function trace() {
  const word = parseWord(box.value);
  const path = [];
  let state = states[0];
  for (const symbol of word) {
    const step = follow(state, symbol);
    if (!step) break;
    path.push(step);
    state = states[step.target];
  }
  const lost = path.length < word.length;
  const output = path.length ? path.at(-1).output : state.output;
  const said = mealy && !path.length ? "" : `: ${outputText(output)}`;
  byId("outcome").className = lost ? "lost" : "";
  byId("outcome").textContent = lost
    ? `Unknown: s${state.number} has no transition on ${quote(word[path.length])}`
    : `In s${state.number}${said}`;

  const rows = path.slice(-PAGE_ROWS).map((step, at, shown) => {
    const index = path.length - shown.length + at;
    return row([count(index + 1), quote(word[index]), showOutput(step.output), `s${step.target}`]);
  });
  byId("path").replaceChildren(rows.length ? table(["Step", "Input", "Output", "State"], rows) : "");
  byId("path").scrollTop = byId("path").scrollHeight;
  const choose = (symbol) => () => setWord([...word.slice(0, path.length), symbol]);
  const choices = [...state.steps.keys()].slice(0, MOST_CHOICES);
  byId("choices").replaceChildren(
    ...choices.map((symbol) => element("button", { onclick: choose(symbol) }, quote(symbol))),
  );
  if (viewer) highlight(path, state);
}

function highlight(path, state) {
  for (const part of diagram.querySelectorAll(".taken")) part.classList.remove("taken", "current");
  diagram.classList.toggle("tracing", path.length > 0);
  if (!path.length) return;
  const ids = path.flatMap((step) => [`s${step.source}-s${step.target}`, `s${step.target}`]);
  for (const id of ["start", "entry", "s0", ...ids]) byId(id)?.classList.add("taken");
  byId(`s${state.number}`).classList.add("current");
  viewer.reveal(byId(`s${state.number}`));
}

box.placeholder = showSymbols(accessWord(Math.min(states.length - 1, 3)));
box.addEventListener("input", trace);
byId("back").onclick = () => setWord(parseWord(box.value).slice(0, -1));
byId("clear").onclick = () => setWord([]);
if (viewer) {
  byId("zoom-in").onclick = () => viewer.zoom(1.4);
  byId("zoom-out").onclick = () => viewer.zoom(1 / 1.4);
  byId("zoom-fit").onclick = viewer.fit;
} else {
  byId("stage").classList.add("undrawn");
}
trace();

// Tables

/** A table that shows a page of items at a time. Clicking a row traces its `word`. */
function section({ id, title, about, titles, items, cells, word, text }) {
  const heading = element("h2", {}, title, element("small", {}, count(items.length)));
  const bar = element("div", { className: "bar" }, heading);
  const rows = element("div", { className: "rows" });
  const more = element("button", { onclick: showMore });
  let matching;

  function makeRow(item) {
    const made = row(cells(item));
    made.tabIndex = 0;
    made.onclick = () => {
      const inputs = word(item);
      if (!inputs) return;
      setWord(inputs);
      byId("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
    };
    made.onkeydown = (event) => event.key === "Enter" && made.click();
    return made;
  }

  function showMore() {
    const body = rows.querySelector("tbody");
    body.append(...matching.slice(body.rows.length, body.rows.length + PAGE_ROWS).map(makeRow));
    more.textContent = `Show more (${count(matching.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === matching.length;
  }

  function filter(query) {
    const terms = query.toLowerCase().match(/\S+/g);
    const matches = (item) => terms.every((term) => text(item).toLowerCase().includes(term));
    matching = terms ? items.filter(matches) : items;
    rows.replaceChildren(table(titles, []));
    showMore();
  }

  if (text && items.length > 12) {
    const oninput = (event) => filter(event.target.value);
    bar.append(element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${title}`, oninput }));
  }
  const made = element("section", { id }, bar, element("p", {}, about));
  if (items.length) {
    filter("");
    made.append(rows, more);
  }
  byId("tables").append(made);
}

if (data.suspects.length) {
  const left = data.mismatches - data.suspects.length;
  section({
    id: "suspects",
    title: "Suspect rows",
    about: `Observations that the machine does not reproduce${left > 0 ? `; ${count(left)} more are not listed` : ""}.`,
    titles: ["Where", "Step", "Seen", "Expected", "Inputs"],
    items: data.suspects,
    cells: (each) => [
      each.place,
      count(each.step),
      doubtful(outputText(each.seen)),
      showOutput(each.expected),
      each.word ? showWord(each.word) : "",
    ],
    word: (each) => each.word,
    text: (each) => `${each.place} ${outputText(each.seen)} ${outputText(each.expected)}`,
  });
}

if (data.suggestions.length) {
  section({
    id: "suggestions",
    title: "Inputs to record next",
    about: "The traces do not settle what happens on these.",
    titles: ["Inputs"],
    items: data.suggestions,
    cells: (word) => [showWord(word)],
    word: (word) => word,
  });
}

section({
  id: "states",
  title: "States",
  about: "Each with a shortest access sequence. Click a row to watch its path.",
  titles: ["State", ...(mealy ? [] : ["Output"]), "Access sequence"],
  items: states,
  cells: (state) => [`s${state.number}`, ...(mealy ? [] : [showOutput(state.output)]), showWord(accessWord(state.number))],
  word: (state) => accessWord(state.number),
  text: (state) => `s${state.number} ${mealy ? "" : outputText(state.output)}`,
});

const observed = (state) => [...state.steps.values()].filter((step) => step.support !== 0);
const silent = (state) => (mealy ? observed(state).filter((step) => step.output === null) : []);

/** How many inputs the state never saw. A cube stands for two for each of its dashes. */
function unseenCount(state) {
  if (!data.cubes) return inputs.size - observed(state).length;
  const size = (cube, free) => 1n << BigInt(cube.match(free)?.length ?? 0);
  const all = size(data.inputs[0], /[-01]/g);
  return observed(state).reduce((left, step) => left - size(step.input, /-/g), all);
}

function unseenInputs(state) {
  if (data.cubes) return unseenCount(state) ? `${count(unseenCount(state))} outside its cubes` : "";
  return showSymbols(data.inputs.filter((symbol) => !state.steps.has(symbol) || state.steps.get(symbol).support === 0));
}

function unseenOutputs(state) {
  if (!mealy) return state.output === null ? "its own" : "";
  return silent(state).length ? `on ${showSymbols(silent(state).map((step) => step.input))}` : "";
}

const gaps = states.filter((state) => unseenCount(state) || unseenOutputs(state));
section({
  id: "unobserved",
  title: data.support.length ? "Never observed" : "Not specified",
  about: gaps.length ? "States with inputs never tried or outputs never seen." : "Nothing: every state has every input and output.",
  titles: ["State", "Inputs", "Outputs"],
  items: gaps,
  cells: (state) => [`s${state.number}`, unseenInputs(state), unseenOutputs(state)],
  word: (state) => accessWord(state.number),
  text: (state) => `s${state.number}`,
});

const mostSupport = data.support.reduce((most, each) => Math.max(most, each), 1);

function showSupport(step) {
  if (!step.support) return doubtful("never observed");
  const bar = element("i", {});
  bar.style.width = `${2 + (140 * step.support) / mostSupport}px`;
  return element("div", { className: "support" }, element("span", {}, count(step.support)), bar);
}

const certainty = (step) => ({ true: "forced", false: "guessed" })[step.forced] ?? "";
section({
  id: "transitions",
  title: "Transitions",
  about: [
    data.support.length ? "Support is the number of observed steps that took the transition." : "",
    data.forced.length ? "A forced transition is in every smallest machine; a guessed one is not." : "",
  ].join(" "),
  titles: ["State", "Input", "Output", "Next state", ...(data.support.length ? ["Support"] : []), ...(data.forced.length ? ["Certainty"] : [])],
  items: steps,
  cells: (step) => [
    `s${step.source}`,
    quote(step.input),
    showOutput(step.output),
    `s${step.target}`,
    ...(data.support.length ? [showSupport(step)] : []),
    ...(data.forced.length ? [step.forced ? "forced" : doubtful("guessed")] : []),
  ],
  word: (step) => [...accessWord(step.source), step.input],
  text: (step) => `s${step.source} ${step.input} ${outputText(step.output)} s${step.target} ${certainty(step)}`,
});
