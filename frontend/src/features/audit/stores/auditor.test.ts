import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { AuditAnswer, AuditServer, Upcoming } from "../../../api/audits";
import { ApiError } from "../../../api/errors";
import { GLANCE_MS } from "../../review/stores/reviewer";
import { Auditor, keyOf } from "./auditor";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** The server takes two seconds over an answer. */
function staged() {
  const [saved, line] = [[] as AuditAnswer[], { up: true }];
  const state = () =>
    ({
      audit: { version: saved.length },
      checks: [0, 1].map((step) => ({ unit: "stretch", index: saved.length + step })),
    }) as Upcoming;
  const reach = (change: () => unknown) =>
    line.up ? Promise.resolve().then(change).then(state) : Promise.reject(new ApiError(0, "Unreachable."));
  const server = {
    read: () => reach(() => null),
    answer: (answer: AuditAnswer) =>
      new Promise((resolve) => setTimeout(resolve, 2000)).then(() => reach(() => saved.push(answer))),
    takeBack: (base: number) => reach(() => saved.splice(base - 1)),
  };
  const auditor = new Auditor(server as AuditServer, state());
  const onScreen = () => auditor.checks.value.map(keyOf)[0] ?? "";
  const answer = async (judgement: AuditAnswer["judgement"]) => {
    auditor.show(onScreen());
    await vi.advanceTimersByTimeAsync(GLANCE_MS);
    auditor.answer(judgement);
  };
  return { auditor, saved, line, onScreen, answer };
}

test("the next check shows before the answer is saved, and a double press does not answer it", async () => {
  const { auditor, saved, onScreen, answer } = staged();
  await answer("right");
  expect([onScreen(), saved]).toEqual(["stretch 1", []]);
  auditor.answer("right");
  await vi.runAllTimersAsync();
  expect([onScreen(), saved.length]).toEqual(["stretch 1", 1]);
});

test("an undo waits for the answers before it, and takes back the last", async () => {
  const { auditor, saved, onScreen, answer } = staged();
  await answer("right");
  await answer("false");
  void auditor.undo();
  await vi.runAllTimersAsync();
  expect([onScreen(), saved.map(({ judgement }) => judgement)]).toEqual(["stretch 1", ["right"]]);
});

test("checks whose answers were not saved come again, with the reason", async () => {
  const { auditor, saved, line, onScreen, answer } = staged();
  line.up = false;
  await answer("false");
  await answer("right");
  await vi.runAllTimersAsync();
  expect([onScreen(), saved, auditor.trouble.value]).toEqual(["stretch 0", [], new ApiError(0, "Unreachable.")]);
});
