// Seeded CSV files as people save them, with what an application would pass for each cell.

import { seeded } from "./models.ts";

const BOOLEAN_SPELLINGS = [
  ["false", "true"],
  ["False", "True"],
  ["FALSE", "TRUE"],
];

/** A row has `cells`, which are text, and `readings`. Rows that are not for training bring new spellings and values. */
export function rawTable(seed) {
  const random = seeded(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const sometimes = (share, rare, usual) => (random() < share ? rare() : usual());
  const [separator, mark] = pick([
    [",", "."],
    [";", ","],
    ["\t", "."],
  ]);
  const code = pick([-999, 99, 0, -99.9]);
  const [spelling, labels] = [pick(BOOLEAN_SPELLINGS), pick([...BOOLEAN_SPELLINGS, ["no", "yes"]])];
  const written = (value, places?) => (places ? value.toFixed(places) : String(value)).replace(".", mark);
  const number = (value) => [pick([written(value), written(value, 2), ` ${written(value)} `]), value];
  const unit = pick(["$", " €", "%", " kg"]);
  const amount = (value) => {
    const text = unit === "$" ? `$${written(Math.abs(value), 2)}` : written(Math.abs(value)) + unit;
    return [value < 0 ? pick([`-${text}`, `(${text})`]) : text, value];
  };
  const whole = (value) => [String(value), value];
  const blank = () => [pick(["", "?", " "]), null];
  const noNumber = () => pick([blank(), [pick(["NA", "NaN", "null", "#N/A"]), null], number(code), ["none", null]]);
  const boolean = (later) => {
    const value = random() < 0.5;
    return [
      (later ? pick([...BOOLEAN_SPELLINGS, code === 0 ? spelling : ["0", "1"]]) : spelling)[Number(value)],
      value,
    ];
  };
  const word = (text) => [pick([text, ` ${text}`, text === "lab" ? pick(["LAB", "Lab."]) : text]), text];
  const columns = {
    temp: (later) =>
      later && random() < 0.02
        ? ["-Infinity", -Infinity]
        : sometimes(0.25, noNumber, () => amount(Math.round(random() * 300 - 100) / 2 + 0.25)),
    level: () => sometimes(0.2, noNumber, () => number(Math.round(random() * 40 + 1) / 20)),
    serial: () => whole(2 ** 24 + Math.floor(random() * 8)),
    open: boolean,
    member: (later) => sometimes(0.3, blank, () => boolean(later)),
    room: (later) =>
      sometimes(
        0.3,
        () => pick([blank(), ["", ""], word("?"), word("none")]),
        () => word(pick(["lab", "NA", "hall 2", "café", ...(later ? ["attic"] : [])])),
      ),
  };
  const row = (later) => {
    const pairs = Object.entries(columns).map(([name, make]) => [name, make(later)]);
    const readings = Object.fromEntries(pairs.map(([name, [, reading]]) => [name, reading]));
    const { temp, level, serial, open, member, room } = readings;
    const absent = (value) => [null, code, "", "?", "none"].includes(value);
    const points = [
      absent(temp) ? 2 : temp > 20,
      absent(level) ? -1 : level > 1.1,
      serial % 8 > 4,
      open,
      member === null ? 2 : member,
      absent(room) ? 2 : room === "lab",
    ].reduce((sum, each) => sum + Number(each), 0);
    const cells = pairs.map(([, [text]]) => text);
    return { readings, cells: [...cells, labels[Number(points + random() > 4)]] };
  };
  const file = (rows) =>
    `${[[...Object.keys(columns), "alarm"], ...rows.map(({ cells }) => cells)].map((cells) => cells.join(separator)).join(pick(["\n", "\r\n"]))}\n`;
  const [training, later] = [500, 300].map((length, at) => Array.from({ length }, () => row(at === 1)));
  return {
    separator,
    na: [String(code), "none"],
    training: file(training),
    later: file(later),
    readings: later.map(({ readings }) => readings),
  };
}
