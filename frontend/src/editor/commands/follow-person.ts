import { messageOf } from "../../api/errors";
import { nameOf, namesOf } from "../../sync/track";
import type { Editor } from "../stores/editor";
import { announce } from "./plans";

const searching = new WeakSet<Editor>();

/** The server finds the way, and the editor sends it back as a change of its own, so it undoes like any other. */
export async function followPerson(editor: Editor, identity: string): Promise<void> {
  if (searching.has(editor)) return;
  searching.add(editor);
  const { frame, labels } = editor;
  const base = labels.baseFor([identity]);
  editor.say("Following the track through the detections…");
  try {
    // The cuboid to start from may have been placed a moment ago.
    if (!(await editor.sync.saved())) return editor.say("Following needs your changes to be saved first.");
    const { meets, ...change } = await editor.server.follow(identity, frame);
    const track = labels.tracks.value.get(identity);
    if (!track) return editor.say("The track was deleted meanwhile.");
    const frames = change.stretches.map((points) => `${points[0]?.frame ?? ""}–${points.at(-1)?.frame ?? ""}`);
    const summary = `Follow ${nameOf(track)} over frames ${frames.join(" and ")}`;
    const others = meets.flatMap((other) => labels.tracks.value.get(other) ?? []);
    if (announce(editor, change, summary, base, frame) && others.length > 0)
      editor.say(
        `${summary}. It stops where it meets ${namesOf(others)}. If that is the same ${track.label}, pin or merge them.`,
      );
  } catch (error) {
    editor.say(messageOf(error));
  } finally {
    searching.delete(editor);
  }
}
