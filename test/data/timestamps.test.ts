import { expect, test } from "vitest";
import { fittingOrders, numberSeconds, textSeconds, wordSeconds } from "../../src/data/timestamps.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { seeded } from "../support/models.ts";

const at = (iso) => Date.parse(`${iso}Z`) / 1000;

test.each([
  ["2024-03-05T14:30:15.999+05:30", "2024-03-05T14:30:15"],
  ["2024/3/5 14:30", "2024-03-05T14:30:00"],
  ["2024-03", "2024-03-01T00:00:00"],
  ["5 March 2024, 2:30 PM", "2024-03-05T14:30:00"],
  ["Tue, 05 Mar 2024 12:30:15 GMT", "2024-03-05T12:30:15"],
  ["Mar 5, 2024 12:05 am", "2024-03-05T00:05:00"],
  ["05-Mar-99", "1999-03-05T00:00:00"],
  ["18.00.00", undefined],
  ["Tue Mar  5 14:30:15 2024", "2024-03-05T14:30:15"],
  ["Tue Mar 05 14:30:15 CET 2024", "2024-03-05T14:30:15"],
  ["Tue Mar 05 14:30:15 +0000 2024", "2024-03-05T14:30:15"],
  ["2024-03-05 2:30 PM PST", "2024-03-05T14:30:00"],
  ["05MAR2024", "2024-03-05T00:00:00"],
  ["March 2024", "2024-03-01T00:00:00"],
  ["Market 2024", undefined],
  ["2024:03:05 14:30:15", "2024-03-05T14:30:15"],
  ["2024년 3월 5일", "2024-03-05T00:00:00"],
  ["14:30", undefined],
  ["2023-02-29", undefined],
  ["5/3/2024", undefined],
  ["soon", undefined],
])("%s is read as it is written", (text, iso) => {
  expect(wordSeconds(text)).toBe(at(iso));
});

test.each([
  [45356.5, "2024-03-05T12:00:00"],
  [20240305, "2024-03-05T00:00:00"],
  [202403051430, "2024-03-05T14:30:00"],
  [1709649015, "2024-03-05T14:30:15"],
  [1709649015999, "2024-03-05T14:30:15"],
  [1709649015999000, "2024-03-05T14:30:15"],
])("the number %d is a timestamp", (value, iso) => {
  expect(numberSeconds(value)).toBe(at(iso));
});

test("the calendar and the fast reader agree with Date", () => {
  const random = seeded(1);
  for (let draw = 0; draw < 3000; draw++) {
    const seconds = Math.floor((random() - 0.3) * 2e10);
    const text = new Date(seconds * 1000).toISOString();
    expect([wordSeconds(text), textSeconds(text)]).toEqual([seconds, seconds]);
  }
});

test.each([
  [["1/2/2024", "13/2/2024"], ["dmy"]],
  [["1/2/2024", "2/13/2024"], ["mdy"]],
  [
    ["1/2/2024", "3/4/2024"],
    ["dmy", "mdy"],
  ],
  [["01.02.2024", "03.04.2024"], ["dmy"]],
  [["26/4/1", "26/4/2"], ["ymd"]],
  [Array.from({ length: 30 }, (_, day) => `${String(day + 1).padStart(2, "0")}/03/24`), ["dmy"]],
  [
    ["24/03/25", "24/04/01"],
    ["dmy", "ymd"],
  ],
  [["18.00.00", "19.30.00"], ["hms"]],
  [["10.03.24", "11.03.24"], ["dmy"]],
  [["14:30", "9:05 pm"], ["hms"]],
  [["2024-01-02"], []],
])("the dates %j fit the orders %j", (date, orders) => {
  expect(fittingOrders(tableFromColumns({ date }).columns[0])).toEqual(orders);
});
