// The tables below the diagram.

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
    bar.append(
      element("input", {
        type: "search",
        placeholder: "Filter",
        ariaLabel: `Filter ${title}`,
        oninput,
      }),
    );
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
  cells: (state) => [
    `s${state.number}`,
    ...(mealy ? [] : [showOutput(state.output)]),
    showWord(accessWord(state.number)),
  ],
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
  return showSymbols(
    data.inputs.filter(
      (symbol) => !state.steps.has(symbol) || state.steps.get(symbol).support === 0,
    ),
  );
}

function unseenOutputs(state) {
  if (!mealy) return state.output === null ? "its own" : "";
  return silent(state).length ? `on ${showSymbols(silent(state).map((step) => step.input))}` : "";
}

const gaps = states.filter((state) => unseenCount(state) || unseenOutputs(state));
section({
  id: "unobserved",
  title: data.support.length ? "Never observed" : "Not specified",
  about: gaps.length
    ? "States with inputs never tried or outputs never seen."
    : "Nothing: every state has every input and output.",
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
    data.forced.length
      ? "A forced transition is in every smallest machine; a guessed one is not."
      : "",
  ].join(" "),
  titles: [
    "State",
    "Input",
    "Output",
    "Next state",
    ...(data.support.length ? ["Support"] : []),
    ...(data.forced.length ? ["Certainty"] : []),
  ],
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
  text: (step) =>
    `s${step.source} ${step.input} ${outputText(step.output)} s${step.target} ${certainty(step)}`,
});
