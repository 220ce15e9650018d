/** The words for states, as docs/reference/glossary.md defines them. */
export const GLOSSARY = {
  proposed:
    "A run made this part of a track, and nobody has checked it. The next run may replace it, and exports leave it out",
  accepted:
    "Someone kept this part of a track or corrected some of it, but did not check all of it. Exports include it",
  verified:
    "Someone drew, checked or imported this part of a track. Exports include it, and runs are scored against it",
  done: "Every object in the frame is labelled. By default, a release holds only done frames",
  approved: "A reviewer has passed an assigned range. That accepts its proposals, and marks its frames as done",
};

export type Word = keyof typeof GLOSSARY;

export const isWord = (text: string): text is Word => Object.hasOwn(GLOSSARY, text);
