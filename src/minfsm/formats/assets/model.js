// The embedded machine, and its symbols as text.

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
  for (let step = states[number].entry; step; step = states[step.source].entry)
    word.push(step.input);
  return word.reverse();
}

function follow(state, symbol) {
  const covers = (cube) =>
    cube.length === symbol.length &&
    [...cube].every((bit, at) => bit === symbol[at] || (bit === "-" && "01".includes(symbol[at])));
  if (state.steps.has(symbol) || !data.cubes) return state.steps.get(symbol);
  return [...state.steps.values()].find((step) => covers(step.input));
}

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
    const joined = tokens
      .slice(0, MOST_WORDS_IN_SYMBOL)
      .map((_, last) => tokens.slice(0, last + 1).join(" "));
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
