/** Commands that go by what people look like. */

import type { Command } from "./command";
import { forTrack } from "./plans";

export const APPEARANCE_COMMANDS = {
  findPerson: {
    label: "Find this person in other tracks",
    group: "Identities",
    keys: ["Shift+F"],
    plan: forTrack((workspace) => {
      if (!workspace.editor.sequence.has_pictures) return "There are no pictures to know anyone by.";
      return () => {
        workspace.editor.playhead.pause();
        workspace.dialog.value = "find";
      };
    }),
  },
} satisfies Record<string, Command>;
