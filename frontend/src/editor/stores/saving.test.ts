import { expect, test } from "vitest";
import { ApiError } from "../../api/errors";
import { at, FakeServer, memoryStorage, openTestEditor, tracksOf, walker, xsOf } from "../../testing/scene";
import type { Editor } from "./editor";

const twoWalkers = () =>
  new FakeServer(tracksOf(walker("a", "verified", { 0: 0, 10: 1 }), walker("b", "verified", { 0: 5, 10: 6 })));
const move = (editor: Editor, identity: string, x: number) =>
  editor.submit({ kind: "set_keyframe", identity, frame: 0, cuboid: at(x) }, `Move to ${x}`);
const storedX = (server: FakeServer, identity: string) => server.stored.get(identity)?.keyframes[0]?.cuboid.x;
const drafts = (editor: Editor) => editor.outbox.drafts.value.map(({ summary }) => summary);
const DOWN = new ApiError(0, "Down.");

test("an edit shows at once, and counts as unsaved until the server has it", async () => {
  const server = twoWalkers();
  const editor = await openTestEditor(server);
  move(editor, "a", 3);
  expect([xsOf(editor).a, editor.outbox.unsent.value.length, storedX(server, "a")]).toEqual([3, 1, 0]);
  await editor.sync.exchange();
  expect([xsOf(editor).a, editor.outbox.pending.value.length, storedX(server, "a")]).toEqual([3, 0, 3]);
});

test.each([
  [0, "unreachable"],
  [401, "signed-out"],
  [403, "forbidden"],
  [500, "unreachable"],
])("edits that fail with status %i survive a reload, in order", async (status, kind) => {
  const [server, storage] = [twoWalkers(), memoryStorage()];
  const editor = await openTestEditor(server, { storage });
  server.failure = new ApiError(status, "No.");
  for (let x = 1; x <= 20; x++) move(editor, "a", x);
  await editor.sync.exchange();
  expect(editor.sync.trouble.value?.kind).toBe(kind);

  server.failure = null;
  const reloaded = await openTestEditor(server, { storage });
  expect([xsOf(reloaded).a, server.edits.length, storage.length]).toEqual([20, 20, 0]);
});

test("a swap whose answer is lost is neither shown nor stored twice", async () => {
  const server = twoWalkers();
  const editor = await openTestEditor(server);
  server.losesAnswers = true;
  editor.submit({ kind: "swap", identity: "a", other: "b", frame: 0 }, "Swap");
  await editor.sync.exchange();
  expect(xsOf(editor)).toEqual({ a: 5, b: 0 });
  await editor.sync.exchange();
  expect([server.edits.length, editor.outbox.unsent.value.length, editor.sync.trouble.value]).toEqual([1, 0, null]);
});

test("two tabs on one storage neither lose nor double each other's queue", async () => {
  const [server, storage] = [twoWalkers(), memoryStorage()];
  const first = await openTestEditor(server, { storage, client: "first" });
  server.failure = DOWN;
  move(first, "a", 1);
  const second = await openTestEditor(server, { storage, client: "second" });
  move(second, "b", 2);
  move(first, "a", 3);
  server.failure = null;
  for (const tab of [second, first, second]) await tab.sync.exchange();
  expect([server.edits.length, storage.length]).toEqual([3, 0]);
  expect([xsOf(first), xsOf(second)]).toEqual([
    { a: 3, b: 2 },
    { a: 3, b: 2 },
  ]);
});

test("a conflict shows the colleague's version, and keeps the last nudge as a draft to apply again", async () => {
  const [server, storage] = [twoWalkers(), memoryStorage()];
  const [mine, theirs] = [await openTestEditor(server, { storage }), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  await theirs.sync.exchange();
  for (const x of [2, 3]) move(mine, "a", x);
  await mine.sync.exchange();
  expect([xsOf(mine).a, drafts(mine)]).toEqual([1, ["Move to 3"]]);

  const otherTab = await openTestEditor(server, { storage, client: "tab" });
  expect(drafts(otherTab)).toEqual(["Move to 3"]);
  for (const tab of [mine, otherTab]) {
    for (const draft of tab.outbox.drafts.value) tab.reapply(draft);
    await tab.sync.exchange();
  }
  expect([storedX(server, "a"), server.edits.length, drafts(mine), drafts(otherTab)]).toEqual([3, 2, [], []]);
});

test("a colleague's edit hidden under an unsaved one is not taken as seen", async () => {
  const server = twoWalkers();
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  await theirs.sync.exchange();
  const exchange = mine.sync.exchange();
  move(mine, "a", 2);
  await exchange;
  move(mine, "a", 3);
  await mine.sync.exchange();
  expect([storedX(server, "a"), drafts(mine)]).toEqual([1, ["Move to 3"]]);
});

test("undo and redo show without the server", async () => {
  const editor = await openTestEditor(twoWalkers());
  move(editor, "a", 3);
  await editor.sync.exchange();
  editor.submit({ kind: "delete", identity: "a" }, "Delete");
  const seen = (["undo", "undo", "redo", "redo"] as const).map((direction) => {
    editor.travel(direction);
    return xsOf(editor).a;
  });
  expect(seen).toEqual([3, 0, 3, undefined]);
});

test("a full storage still saves, and says that the tab must stay open until then", async () => {
  const server = twoWalkers();
  const storage = memoryStorage();
  storage.setItem = () => {
    throw new Error("Quota exceeded");
  };
  const editor = await openTestEditor(server, { storage });
  move(editor, "a", 3);
  expect(editor.outbox.volatile.value).toBe(true);
  await editor.sync.exchange();
  expect([editor.outbox.volatile.value, storedX(server, "a")]).toEqual([false, 3]);
});

test("an edit that keeps breaking the server is set aside, and those behind it are saved", async () => {
  const server = twoWalkers();
  const editor = await openTestEditor(server);
  const send = server.send.bind(server);
  server.send = (operation) =>
    operation.change.kind === "resize" ? Promise.reject(new ApiError(500, "Broken.")) : send(operation);
  editor.submit({ kind: "resize", identity: "a", height: 1 }, "Resize");
  move(editor, "a", 3);
  for (let round = 0; round < 3; round++) await editor.sync.exchange();
  expect([drafts(editor), storedX(server, "a")]).toEqual([["Resize"], 3]);
});

test("while the server fails at everything, no edit is set aside", async () => {
  const server = twoWalkers();
  const editor = await openTestEditor(server);
  server.failure = new ApiError(500, "Broken.");
  move(editor, "a", 3);
  for (let round = 0; round < 10; round++) await editor.sync.exchange();
  expect([drafts(editor), editor.outbox.unsent.value.length]).toEqual([[], 1]);
});

test("a refused move is shown beside the colleague's", async () => {
  const server = twoWalkers();
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  move(mine, "a", 2);
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  expect([xsOf(mine).a, mine.draftedPeople.value.map(({ cuboid }) => cuboid.x)]).toEqual([1, [2]]);
});

test("a move of somebody whom a refused swap had renamed waits with it, and others are saved", async () => {
  const server = new FakeServer(tracksOf(...twoWalkers().stored.values(), walker("c", "verified", { 0: 9 })));
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "b", 4);
  mine.submit({ kind: "swap", identity: "a", other: "b", frame: 0 }, "Swap");
  move(mine, "a", 5.1);
  move(mine, "c", 8);
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  expect([drafts(mine), xsOf(mine)]).toEqual([["Swap", "Move to 5.1"], { a: 0, b: 4, c: 8 }]);
  mine.reapply(...mine.outbox.drafts.value);
  await mine.sync.exchange();
  expect([drafts(mine), storedX(server, "a"), storedX(server, "b")]).toEqual([[], 5.1, 0]);
});

test("refused changes of one keyframe make one draft that has the fields of each", async () => {
  const server = twoWalkers();
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  theirs.submit({ kind: "resize", identity: "a", height: 1.2 }, "Resize");
  for (const cuboid of [{ yaw: 1 }, { x: 2 }])
    mine.submit({ kind: "set_keyframe", identity: "a", frame: 0, cuboid }, `Set ${Object.keys(cuboid).join()}`);
  mine.submit({ kind: "mark_done", first: 0, last: 0, done: true }, "Done");
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  expect(drafts(mine)).toEqual(["Set yaw, Set x", "Done"]);
  mine.reapply(...mine.outbox.drafts.value);
  await mine.sync.exchange();
  expect([server.edits.length, server.stored.get("a")?.keyframes[0]?.cuboid]).toEqual([
    3,
    at(2, { yaw: 1, height: 1.2 }),
  ]);
});

test("the undo of a done mark, a comment and its resolution shows without the server", async () => {
  const editor = await openTestEditor(twoWalkers());
  editor.submit({ kind: "mark_done", first: 0, last: 5, done: true }, "Done");
  editor.submit({ kind: "comment", comment: "c", identity: "a", frame: 0, text: "Who?" }, "Comment");
  editor.submit({ kind: "resolve_comment", comment: "c", resolved: true }, "Resolve");
  const seen = (["undo", "undo", "undo", "redo", "redo"] as const).map((direction) => {
    editor.travel(direction);
    return [editor.notes.done.length, ...editor.notes.comments.map(({ resolved }) => resolved)];
  });
  expect(seen).toEqual([[1, false], [1], [0], [1], [1, false]]);
});

test("a colleague's edit of somebody else leaves an undo able to show offline", async () => {
  const server = twoWalkers();
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(mine, "a", 3);
  move(theirs, "b", 4);
  for (const editor of [mine, theirs, mine]) await editor.sync.exchange();
  server.failure = DOWN;
  await mine.sync.exchange();
  mine.travel("undo");
  expect(xsOf(mine)).toEqual({ a: 0, b: 4 });
});

test("an undo that cannot be shown holds up edits of its people, and is dropped if the server is away", async () => {
  const [server, tab] = [twoWalkers(), memoryStorage()];
  const earlier = await openTestEditor(server, { tab });
  for (const x of [2, 3]) move(earlier, "a", x);
  await earlier.sync.exchange();
  const editor = await openTestEditor(server, { tab });
  const steps = editor.history.done.value;
  server.failure = DOWN;
  for (let count = 0; count < 2; count++) editor.travel("undo");
  expect([move(editor, "a", 7), editor.notice.value?.text]).toEqual([false, expect.stringContaining("on its way")]);
  await editor.sync.exchange();
  expect(editor.notice.value?.text).toContain("needs the server");
  expect([editor.outbox.pending.value, editor.history.done.value, editor.history.undone.value]).toEqual([
    [],
    steps,
    [],
  ]);
});

test("a value typed while an undo is on its way is saved, and is the next to be undone", async () => {
  const [server, tab] = [twoWalkers(), memoryStorage()];
  const earlier = await openTestEditor(server, { tab });
  move(earlier, "a", 2);
  await earlier.sync.exchange();
  const editor = await openTestEditor(server, { tab });
  server.failure = DOWN;
  editor.travel("undo");
  editor.enter({ kind: "set_keyframe", identity: "a", frame: 0, cuboid: { x: 7 } }, "Type 7");
  await editor.sync.exchange();
  server.failure = null;
  await editor.sync.exchange();
  expect([storedX(server, "a"), editor.history.done.value.map(({ summary }) => summary)]).toEqual([
    7,
    ["Move to 2", "Type 7"],
  ]);
});

test("a refused verification is not applied to the colleague's change, and the done mark after it waits", async () => {
  const server = new FakeServer(tracksOf(walker("a", "proposed", { 0: 0 }), walker("b", "proposed", { 0: 5 })));
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  const verify = () => mine.submit({ kind: "accept", identities: ["a", "b"], state: "verified" }, "Verify");
  const applyAll = async () => {
    mine.reapply(...mine.outbox.drafts.value);
    await mine.sync.exchange();
  };
  verify();
  mine.submit({ kind: "mark_done", first: 0, last: 0, done: true }, "Done");
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  await applyAll();
  expect([drafts(mine), server.edits.length]).toEqual([["Verify", "Done"], 1]);
  expect(mine.notice.value?.text).toContain("only after the drafts before");
  mine.outbox.discard(mine.outbox.drafts.value[0]?.operation.id ?? "");
  await applyAll();
  expect(mine.notice.value?.text).toContain("Person 2 is only proposed");
  verify();
  await applyAll();
  expect(server.edits.map(({ kind }) => kind)).toEqual(["set_keyframe", "accept", "mark_done"]);
});

test("a verification that waited behind a refused swap still conflicts with the colleague's change", async () => {
  const server = new FakeServer(tracksOf(walker("a", "accepted", { 0: 0 }), walker("b", "accepted", { 0: 5 })));
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "b", 4);
  mine.submit({ kind: "swap", identity: "a", other: "b", frame: 0 }, "Swap");
  mine.submit({ kind: "accept", identities: ["b"], state: "verified" }, "Verify");
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  for (let round = 0; round < 2; round++) {
    mine.reapply(...mine.outbox.drafts.value);
    await mine.sync.exchange();
  }
  expect([drafts(mine), server.edits.map(({ kind }) => kind)]).toEqual([["Verify"], ["set_keyframe", "swap"]]);
});

test("a draft that is applied again names the calibration that it was placed under", async () => {
  const [server, storage] = [twoWalkers(), memoryStorage()];
  const [mine, theirs] = [await openTestEditor(server, { storage }), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  move(mine, "a", 2);
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  const calibration = { ...mine.sequence.calibration, version: 2 };
  const reopened = await openTestEditor(server, { storage, sequence: { calibration } });
  reopened.reapply(...reopened.outbox.drafts.value);
  expect(reopened.outbox.unsent.value.map(({ operation }) => operation.calibration)).toEqual([1]);
});

test("a draft is not offered again until the change that it conflicts with has been read", async () => {
  const server = twoWalkers();
  const [mine, theirs] = [await openTestEditor(server), await openTestEditor(server, { client: "them" })];
  move(theirs, "a", 1);
  move(mine, "a", 2);
  const log = server.log.bind(server);
  server.log = () => Promise.reject(DOWN);
  for (const editor of [theirs, mine]) await editor.sync.exchange();
  expect([drafts(mine), mine.sync.causeUnread.value]).toEqual([["Move to 2"], true]);
  server.log = log;
  await mine.sync.exchange();
  expect([xsOf(mine).a, mine.sync.causeUnread.value]).toEqual([1, false]);
});

test("a damaged undo history is forgotten", async () => {
  const tab = memoryStorage();
  tab.setItem("undo:test:", "{broken");
  tab.setItem("redo:test:", '"not a list"');
  const { history } = await openTestEditor(twoWalkers(), { tab });
  expect([history.done.value, history.undone.value]).toEqual([[], []]);
});
