import { expect, test } from "vitest";
import type { Entry } from "../../api/releases";
import { columnsOfAll, columnsOfCuboids, metricsOf, ranked, type Column } from "./rankings";

const CLASSES = ["person", "car"];

function entry(name: string, person: number, car: number, yaw_error_deg: number | null) {
  const people = { scored_class: "person", HOTA: person };
  const by_class = [people, { scored_class: "car", HOTA: car, matched: 5, yaw_error_deg }];
  return { name, metrics: { ...people, by_class } } as Entry;
}

const EARLIER = { name: "earlier", metrics: { scored_class: null, HOTA: 99 } } as Entry;
const ENTRIES = [EARLIER, entry("points", 90, 10, null), entry("turned", 60, 50, 180), entry("even", 70, 70, 2)];

function board(columns: Column[], title: string) {
  const column = columns.find((each) => each.title === title);
  return column && ranked(ENTRIES, column).map((each) => `${each.name} ${column.text(each) ?? "none"}`);
}

test("all classes are ranked by their mean HOTA, which an entry of one class lacks", () => {
  expect(board(columnsOfAll(CLASSES), "Mean HOTA")).toEqual([
    "even 70.0",
    "turned 55.0",
    "points 50.0",
    "earlier none",
  ]);
  expect(board(columnsOfAll(CLASSES), "HOTA, people")?.[0]).toBe("earlier 99.0");
});

test("a result that gives no yaw does not win on the yaw error", () => {
  const columns = columnsOfCuboids((each) => metricsOf(each, "car", CLASSES));
  expect(board(columns, "Yaw error, °")).toEqual(["even 2.0", "turned 180.0", "earlier –", "points not given"]);
});
