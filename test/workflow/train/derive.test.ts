import { expect, test } from "vitest";
import { generate, predict, summarise, tableFromColumns } from "../../../src/index.ts";
import { inputsRead, isComputed } from "../../../src/model/features.ts";
import { formulaText } from "../../../src/model/formula.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../../support/tables.ts";

const motors = drawColumns(1, 400, (random) => {
  const [torque, speed] = [1 + Math.floor(random() * 90), 100 + Math.floor(random() * 3000)];
  const kind = random() < 0.5 ? "ac" : "dc";
  return { torque, "speed (rpm)": speed, kind, noise: random(), y: torque * speed > 80_000 ? "hot" : "cool" };
});
const POWER = 'power=torque*"speed (rpm)"';
const derived = (derive, options = {}) => trainOn(motors, { ...TEXTBOOK, derive: [derive].flat(), ...options });
const header = async (model, options = {}) => (await generate(model, { format: "c", ...options }))[0].text;

test("a formula is a feature, and the predictor takes its columns", async () => {
  const model = await derived(POWER);
  expect(summarise(model)).toMatchObject({ leaves: 2, reads: ["power"] });
  const { torque, "speed (rpm)": speed, y } = motors;
  expect(predict(model, tableFromColumns({ torque, "speed (rpm)": speed })).predictions).toEqual(y);
  expect(() => predict(model, tableFromColumns({ torque }))).toThrow('"speed (rpm)"');
});

test.each([
  ["a = TORQUE - (noise - 1) - -2", "torque - (noise - 1) - (-2)"],
  ["a=-(torque+1)/2/(noise*3)", "(-(torque + 1)) / 2 / (noise * 3)"],
  ["a=MAX(torque, 1e1, abs(noise))", "max(max(torque, 10), abs(noise))"],
  ['"a b"=sqrt(+"speed (rpm)")', 'sqrt("speed (rpm)")'],
])("%s is %s", async (derive, text) => {
  const [{ formula }] = (await derived(derive)).features.filter(isComputed);
  expect(formulaText(formula)).toBe(text);
  expect((await derived(`b=${text}`)).features.at(-1).formula).toEqual(formula);
});

test.each([
  ["p=torqe*2", /character 3: there is no column "torqe"[\s\S]*"torque"/],
  ["p=torque*speed (rpm)", /character 10: .* needs double quotes/],
  ["p=(torque+1", /character 12: unclosed \(/],
  ["p=torque^2", /x \* x/],
  ["p=log(torque)", /no function "log"/],
  ["p=min(torque)", /two or more/],
  ["p=process.exit(1)", /no function/],
  ["p=torque;noise", /not one formula/],
  ["p=kind*2", /"kind" holds text/],
  ["p=hour(torque)", /does not hold timestamps/],
  ["p=Y*2", /"y" is the target/],
  ["p=1+2", /reads no column/],
  ["p=p+1", /no column "p"/],
  ["noise=torque", /already a column/],
  ["torque*2", /does not start with a name/],
  [`p=torque${"+1".repeat(65)}`, /limit of 64 operations/],
])("%s is refused", async (derive, message) => {
  await expect(derived(derive)).rejects.toThrow(message);
});

test("an ignored column serves a formula, and no split tests it", async () => {
  const model = await derived("half=torque/2+noise*99", { ignore: ["torque"] });
  expect(model.inputs.map(({ name }) => name)).toContain("torque");
  expect(summarise(model).reads).not.toContain("torque");
});

test("integer inputs make a whole-number formula, which a later float type cannot change", async () => {
  const model = await derived(POWER, { type: ["torque=u16", "speed (rpm)=i16"] });
  expect(await header(model)).toContain("const int32_t power = (int32_t)input->torque * (int32_t)input->speed_rpm;");
  expect(await header(model, { type: "i32" })).toContain("const int64_t power");
  await expect(header(model, { type: "f32" })).rejects.toThrow('would change "power"');
});

test("a quotient of integers is never truncated", async () => {
  const model = await derived(['gear=torque/"speed (rpm)"'], {
    type: "i16",
    ignore: ["torque", "speed (rpm)", "noise"],
  });
  expect(await header(model)).toMatch(/const float gear = .*\(float\)input->torque \/ \(float\)input->speed_rpm/);
});

test("a firmware interface changes with a formula, and with what is missing to it", async () => {
  const model = await derived(POWER);
  const coded = { ...model, inputs: model.inputs.with(0, { ...model.inputs[0], missingCodes: ["-1"] }) };
  const models = [model, await derived(POWER, { maxDepth: 0 }), await derived(`${POWER}*2`), coded];
  const updates = await Promise.all(models.map((each) => generate(each, { format: "firmware" })));
  const interfaces = updates.map(([{ text }]) => JSON.stringify(JSON.parse(text).interface));
  expect(interfaces.map((each) => each === interfaces[0])).toEqual([true, true, false, false]);
});

test("--max-columns counts inputs", async () => {
  const options = { test: "none", derive: [POWER, "wide=torque*noise"] };
  const [one, two] = await Promise.all([1, 2].map((maxColumns) => trainOn(motors, { ...options, maxColumns })));
  expect([inputsRead(one).length, inputsRead(two).length, summarise(two).reads]).toEqual([1, 2, ["power"]]);
});

const start = Date.UTC(2023, 11, 20);
const at = (row) => new Date(start + row * 7 * 36e5);
const two = (number) => String(number).padStart(2, "0");
const isOpen = (date) => date.getUTCDay() % 6 > 0 && date.getUTCHours() >= 9 && date.getUTCHours() < 17;
const shop = (spell) => drawColumns(1, 500, (_, row) => ({ date: spell(at(row)), y: isOpen(at(row)) }));
const clock = (date) => `${date.getUTCHours()}:00`;

test.each([
  ["ISO with a zone", (date) => date.toISOString().replace("Z", "-08:00")],
  [
    "day first",
    (date) => `${two(date.getUTCDate())}/${two(date.getUTCMonth() + 1)}/${date.getUTCFullYear()} ${clock(date)}`,
  ],
  ["month first", (date) => date.toLocaleString("en-US", { timeZone: "UTC" }).replace(/\s/g, " ")],
  ["words", (date) => date.toUTCString()],
  ["C's ctime", (date) => date.toUTCString().replace(/(...), (..) (...) (....) (.*) GMT/, "$1 $3 $2 $5 $4")],
  ["a Date's text", (date) => date.toUTCString().replace(/(...), (..) (...) (.*)/, "$1 $3 $2 $4+0100 (CET)")],
  ["a server's log", (date) => date.toUTCString().replace(/..., (..) (...) (....) (.*) GMT/, "$1/$2/$3:$4 +0000")],
  ["ISO without separators", (date) => date.toISOString().replace(/[-:]|\.000/g, "")],
  ["Chinese", (date) => date.toISOString().replace(/(....)-(..)-(..)T(.....).*/, "$1年$2月$3日 $4")],
  ["a Unix time", (date) => date.getTime() / 1000],
  ["milliseconds", (date) => date.getTime()],
  ["a spreadsheet's days", (date) => Number((date.getTime() / 864e5 + 25_569).toFixed(6))],
  ["one number", (date) => Number(date.toISOString().slice(0, 16).replace(/\D/g, ""))],
])("a date that is kept offers its parts, written as %s", async (_name, spell) => {
  const [columns, options] = [shop(spell), { ...TEXTBOOK, keep: ["date"] }];
  const model = await trainOn(columns, options);
  expect(model.trees).toEqual(
    (
      await trainOn(
        shop((date) => date.toISOString()),
        options,
      )
    ).trees,
  );
  expect(summarise(model)).toMatchObject({ leaves: 4, reads: ["date_hour", "date_weekday"] });
  expect(predict(model, tableFromColumns(columns)).predictions).toEqual(columns.y);
  const module = { exports: {} };
  new Function("module", (await generate(model, { format: "cjs", input: "text" }))[0].text)(module);
  expect(columns.date.map((date) => module.exports.predict({ date: String(date) }))).toEqual(columns.y);
});

test("a date whose day and month are in doubt is refused, and so is a cell that is no date", async () => {
  const options = { ...TEXTBOOK, keep: ["date"] };
  const doubtful = shop((date) => `${1 + (date.getUTCDate() % 12)}/${date.getUTCMonth() + 1}/2024`);
  await expect(trainOn(doubtful, options)).rejects.toThrow(/may be 2024-12-09 or 2024-09-12/);
  const model = await trainOn(
    shop((date) => date.toISOString()),
    options,
  );
  expect(() => predict(model, tableFromColumns({ date: ["2024-02-30"] }))).toThrow("is not a timestamp");
  const module = { exports: {} };
  new Function("module", (await generate(model, { format: "cjs" }))[0].text)(module);
  for (const date of ["5/3/2024", "2023-02-29", "2024-25-03", "2024-03-00", "2024-03-05 24:00", "2024-03-05 10:60"]) {
    expect(() => module.exports.predict({ date })).toThrow("not a timestamp");
  }
  expect(module.exports.predict({ date: "2024-02-29 15:59:60" })).toBe(true);
});

test("a time of day or a year does not pass for a date, but a column of times offers its hour", async () => {
  const options = { ...TEXTBOOK, keep: ["date"] };
  const textModule = async (model) => {
    const module = { exports: {} };
    new Function("module", (await generate(model, { format: "cjs", input: "text" }))[0].text)(module);
    return module.exports;
  };
  const dated = await trainOn(
    shop((date) => date.toISOString()),
    options,
  );
  for (const date of ["10:30", "2013"]) {
    expect(() => predict(dated, tableFromColumns({ date: [date] }))).toThrow("is not a timestamp");
    await expect(async () => (await textModule(dated)).predict({ date })).rejects.toThrow("is not a timestamp");
  }
  const timed = await trainOn({ date: ["8:15", "9:30", "17:00", "18:45"], y: [0, 0, 1, 1] }, options);
  expect(predict(timed, tableFromColumns({ date: ["7:00 pm"] })).predictions).toEqual([1]);
  expect((await textModule(timed)).predict({ date: "7:00 pm" })).toBe(1);
});

test("one timestamp less another is the seconds between them", async () => {
  const trips = drawColumns(1, 200, (random, row) => {
    const minutes = 1 + Math.floor(random() * 40);
    return { from: at(row).toISOString(), to: new Date(+at(row) + minutes * 6e4).toISOString(), y: minutes > 20 };
  });
  const model = await trainOn(trips, { ...TEXTBOOK, derive: ["minutes=(to-from)/60"] });
  expect(model.trees[0].nodes[0].test.threshold).toBe(20.5);
  await expect(trainOn(trips, { derive: ["late=to+60"] })).rejects.toThrow("holds timestamps, and not numbers");
});
