import { frameSpan } from "../../geometry/clock";
import { namesInSpans, shownRunsOf, wordsFor } from "../../sync/attributes";
import { colourOf } from "../canvas/colours";
import type { Workspace } from "../stores/workspace";
import { across } from "./Lane";

/** A number may change in every frame. */
const MOST_BANDS = 1000;

const hashOf = (text: string) => Array.from(text).reduce((hash, each) => (hash * 31 + each.charCodeAt(0)) % 997, 0);

/** Under the tracks, a row for each of the selected track's attributes that change over time. */
export function AttributeLanes({ workspace }: { workspace: Workspace }) {
  const { editor, timeline } = workspace;
  const [track, another] = editor.selected.value;
  if (!track || another) return null;
  const attributes = workspace.attributesOf(track.label);
  const names = new Set([...attributes.flatMap(({ name, mutable }) => (mutable ? name : [])), ...namesInSpans(track)]);
  const shown = { first: timeline.frameAt(0), last: timeline.frameAt(1) };
  const bands = (name: string) => {
    const choices = attributes.find((each) => each.name === name)?.choices ?? [];
    const runs = shownRunsOf(track, name, editor.clock).filter(
      ({ first, last, value }) => first <= shown.last && shown.first <= last && wordsFor(name, value),
    );
    const every = Math.ceil(runs.length / MOST_BANDS);
    return runs
      .filter((_, index) => index % every === 0)
      .map((run) => {
        const words = wordsFor(name, run.value);
        const color = colourOf({ number: choices.includes(words) ? choices.indexOf(words) : hashOf(words) });
        return (
          <div
            key={run.first}
            class="band"
            title={`${words}, ${frameSpan(run)}`}
            style={{ ...across(timeline, run), color }}
          >
            <span>{words}</span>
          </div>
        );
      });
  };
  return (
    <div class="attribute-lanes">
      {[...names].map((name) => (
        <div key={name} class="lane-row" role="group" aria-label={`Timeline of ${name}`}>
          <small title={name}>{name}</small>
          <div class="lane">{bands(name)}</div>
        </div>
      ))}
    </div>
  );
}
