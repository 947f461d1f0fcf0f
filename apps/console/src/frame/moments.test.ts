import { expect, test } from "vitest";
import { readMoment } from "./moments.ts";

const local = (time) => new Date(time).toISOString();
const LOG = { position: "100", began: local("2025-01-10T09:00"), time: local("2026-06-15T12:00") };

test.each([
  ["2h ago", "2026-06-15T10:00"],
  ["9:30", "2026-06-15T09:30"],
  ["yesterday 3pm", "2026-06-14T15:00"],
  ["3 Mar, 14:30:05", "2026-03-03T14:30:05"],
  ["30 Dec 14:30", "2025-12-30T14:30"],
  ["2026-03-04", "2026-03-04T00:00"],
  ["2026-03-04T14:30+02:00", "2026-03-04T12:30Z"],
  ["25/04/2026 10:00", "2026-04-25T10:00"],
  ["4/4/2026", "2026-04-04T00:00"],
])("%s is %s", (typed, time) => expect(readMoment(typed, LOG)).toEqual({ at: local(time) }));

test.each(["03/04/2026 10:00", "3/4 10:00", "03.04.2026 10:00", "03-04-2026 10:00"])("%s is asked about", (typed) =>
  expect(readMoment(typed, LOG).choices.map(local)).toEqual([local("2026-03-04T10:00"), local("2026-04-03T10:00")]),
);

test.each([
  ["14:30", "in the future"],
  ["tomorrow", "in the future"],
  ["30 Nov", "in the future"],
  ["2999-01-01", "in the future"],
  ["101", "ends at position 100"],
  ["2024-01-01", "before the log begins"],
  ["2026-02-30", "not a moment"],
  ["25:00", "not a moment"],
  ["job 12:00", "not a moment"],
])("%s is refused", (typed, why) => expect(readMoment(typed, LOG).problem).toContain(why));

test("late in a year, a day with no year is not taken for one of the next", () => {
  const late = { ...LOG, time: local("2026-12-30T12:00") };
  expect(readMoment("3 Mar, 14:30:05", late)).toEqual({ at: local("2026-03-03T14:30:05") });
  expect(readMoment("03/04", late).choices.map(local)).toEqual([local("2026-03-04T00:00"), local("2026-04-03T00:00")]);
  for (const typed of ["Saturday", "in 3 days", "3 Mar 2027"])
    expect(readMoment(typed, late).problem).toContain("in the future");
});
