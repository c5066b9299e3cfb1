// The page defines `report` first: the form's fields, the drawn tree's branches, and generated predictors: of the
// answer, of the branch, and of whether each computed feature has a value.

const form = document.querySelector("form");

function readingOf(control, { categories, boolean, timestamp }) {
  if (timestamp) return control.value || null;
  if (!categories) return control.value === "" ? null : control.valueAsNumber;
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
  const { missingNumbers } = report.fields.find((field) => field.name === column);
  if (missingNumbers.includes(value)) {
    item.append(name, ` is ${value}, which means missing${phrase === "missing" ? "" : ` and goes with “${phrase}”`}`);
  } else if (phrase === String(value ?? "missing")) item.append(name, ` is ${phrase}`);
  else if (value === null) item.append(name, ` is missing, which goes with “${phrase}”`);
  else item.append(name, ` is ${value}, which ${typeof value === "number" ? `is ${phrase}` : `goes with “${phrase}”`}`);
  return item;
}

function show(id, ...content) {
  document.getElementById(id).replaceChildren(...content);
}

function answer() {
  const { fields, branches, predictor, finder } = report;
  const mistyped = [...form.elements].find((control) => control.validity.badInput);
  if (mistyped) {
    for (const id of ["answer", "path", "evidence"]) show(id);
    const needed = mistyped.type === "number" ? "a number" : "a whole date and time";
    show("chance", `${mistyped.parentElement.textContent} needs ${needed}.`);
    return;
  }
  const input = Object.fromEntries(fields.map((field, index) => [field.name, readingOf(form.elements[index], field)]));
  const prediction = predictor.predict(input);
  const chance = predictor.probabilities?.(input)[predictor.labels.indexOf(prediction)];
  show(
    "answer",
    chance === undefined ? prediction.toLocaleString("en-US", { maximumSignificantDigits: 10 }) : prediction,
  );
  show("chance", chance === undefined ? "" : `with a probability of ${Number((100 * chance).toFixed(1))}%`);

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

// Not every browser opens a closed section for a link that leads into it.
for (const link of document.querySelectorAll('a[href^="#part-"]')) {
  link.addEventListener("click", () => document.querySelector("details").setAttribute("open", ""));
}
