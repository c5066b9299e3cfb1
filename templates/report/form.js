// The page defines `report` first: the form's fields, the drawn tree's branches, the generated reader of a row of text,
// and generated predictors: of the answer, of the branch, and of whether each computed feature has a value.

const form = document.querySelector("form");

/** Throws for text that a table's cell could not hold either. */
function typedNumber(name, text) {
  const row = Object.fromEntries(report.fields.map((field) => [field.name, field.name === name ? text : ""]));
  return report.parseRow(row)[name];
}

function readingOf(control, { name, categories, boolean, timestamp }) {
  if (control.validity.badInput) throw new Error(`${name} needs a whole date and time`);
  if (timestamp) return control.value || null;
  if (!categories) return typedNumber(name, control.value);
  if (boolean) return [false, true][control.selectedIndex] ?? null;
  if (control.selectedIndex !== categories.length) return categories[control.selectedIndex] ?? null;
  let other = "something else";
  while (categories.includes(other)) other += " again";
  return other;
}

function stepItem({ column, sum, phrase }, input) {
  const name = document.createElement("bdi");
  name.textContent = column;
  const item = document.createElement("li");
  if (sum || report.computed.has(column)) {
    const present = sum || phrase === "missing" || report.computed.get(column).predict(input) === 1;
    item.append(name, present ? ` is ${phrase}` : ` is missing, which goes with “${phrase}”`);
    return item;
  }
  const value = input[column];
  const place = report.fields.findIndex((field) => field.name === column);
  const { categories, missingNumbers } = report.fields[place];
  const typed = categories ? "" : form.elements[place].value.trim();
  if (typed && (value === null || missingNumbers.includes(value))) {
    item.append(name, ` is ${typed}, which means missing${phrase === "missing" ? "" : ` and goes with “${phrase}”`}`);
  } else if (phrase === String(value ?? "missing")) item.append(name, ` is ${phrase}`);
  else if (value === null) item.append(name, ` is missing, which goes with “${phrase}”`);
  else item.append(name, ` is ${value}, which ${typeof value === "number" ? `is ${phrase}` : `goes with “${phrase}”`}`);
  return item;
}

function show(id, ...content) {
  document.getElementById(id).replaceChildren(...content);
}

function rangeWarnings(input) {
  return report.fields.flatMap(({ name, range, missingNumbers }) => {
    const value = input[name];
    if (!range || typeof value !== "number" || missingNumbers.includes(value)) return [];
    // JSON has null for an infinite end.
    const [least, greatest] = [range[0] ?? -Infinity, range[1] ?? Infinity];
    if (least <= value && value <= greatest) return [];
    return `${name} is ${value}, outside the known range of ${least} to ${greatest}, so the prediction may be far off.`;
  });
}

function showCautions(texts) {
  show("cautions", ...texts.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
}

function chanceText(chances, chance) {
  const moved = chances.some((other) => other > chance + 1e-6);
  const reason = moved ? ". Another class is likelier, but the model's threshold has been moved to give this one." : "";
  return `with a ${report.probability} of ${Number((100 * chance).toFixed(1))}%${reason}`;
}

/** The readings, and why there is none for each field that is refused. */
function readForm() {
  const refusals = [];
  const entries = report.fields.map((field, index) => {
    const control = form.elements[index];
    control.removeAttribute("aria-invalid");
    try {
      return [field.name, readingOf(control, field)];
    } catch (error) {
      control.setAttribute("aria-invalid", "true");
      refusals.push(`${error.message}.`);
      return [field.name, null];
    }
  });
  return { input: Object.fromEntries(entries), refusals };
}

function amountText(value) {
  const { before, after } = report.unit;
  const figure = value.toLocaleString("en-US", { maximumSignificantDigits: 10 });
  return figure.replace(/^-?/, (sign) => sign + before) + after;
}

function answer() {
  const { branches, predictor, finder } = report;
  const { input, refusals } = readForm();
  showCautions([...refusals, ...rangeWarnings(input)]);
  if (refusals.length > 0) {
    for (const id of ["answer", "chance", "path", "evidence"]) show(id);
    return;
  }
  const prediction = predictor.predict(input);
  const chances = predictor.probabilities?.(input);
  const chance = chances?.[predictor.labels.indexOf(prediction)];
  show("answer", chance === undefined ? amountText(prediction) : prediction);
  show("chance", chance === undefined ? "" : chanceText(chances, chance));

  const leaf = branches[finder.predict(input)];
  const steps = [];
  for (let branch = leaf; branch.parent >= 0; branch = branches[branch.parent]) {
    if (branch.phrase !== undefined) steps.unshift(stepItem(branch, input));
  }
  show("path", ...steps);
  show("evidence", leaf.evidence);
}

form.addEventListener("input", answer);
form.addEventListener("submit", (event) => event.preventDefault());
answer();
