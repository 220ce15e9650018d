import type { Visit } from "../api/events";
import { events } from "../sync/events";
import { Select } from "./fields";
import { signedInName } from "./Shell";

/** Those who have this sequence open, but for the user. */
export const colleagues = (): readonly Visit[] =>
  events.present.value.filter(({ username }) => username !== signedInName());

/** Who else is here. Choosing one goes to their frame. */
export function Colleagues({ goTo }: { goTo: (frame: number) => unknown }) {
  const visits = colleagues();
  const [name, ...more] = new Set(visits.map(({ username }) => username));
  if (name === undefined) return null;
  const choose = (choice: string) => {
    // Otherwise the arrow keys would choose the next colleague, and not the next frame.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    goTo(parseInt(choice));
  };
  return (
    <Select
      style={{ width: "11em", flex: "none" }}
      aria-label="Also here"
      title="Who else has this sequence open. Choose one to go to their frame"
      prompt={more.length > 0 ? `${more.length + 1} others here` : `${name} is here`}
      options={visits.map(({ username, frame }) => [`${frame} ${username}`, `${username}, frame ${frame}`] as const)}
      onChange={choose}
    />
  );
}
