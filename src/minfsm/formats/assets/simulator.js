// The input box, and the path that it shows in the diagram.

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
  const title = data.kind === "dfa" ? "verdict" : "output";
  const said = mealy && !path.length ? "" : `, ${title} ${outputText(output)}`;
  byId("outcome").className = lost ? "lost" : "";
  byId("outcome").textContent = lost
    ? `Unknown: s${state.number} has no transition on ${quote(word[path.length])}`
    : `In s${state.number}${said}`;

  const rows = path.slice(-PAGE_ROWS).map((step, at, shown) => {
    const index = path.length - shown.length + at;
    return row([count(index + 1), quote(word[index]), showOutput(step.output), `s${step.target}`]);
  });
  byId("path").replaceChildren(
    rows.length ? table(["Step", "Input", "Output", "State"], rows) : "",
  );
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

const example = accessWord(Math.min(states.length - 1, 9));
box.placeholder = example.length ? `e.g. ${showSymbols(example)}` : "";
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
