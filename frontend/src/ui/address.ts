export type SequencePage = "editor" | "review" | "tracks" | "runs" | "audit";
type Query = Record<string, number | readonly number[] | undefined>;

export function search(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value = []]) =>
    String(value) ? `${name}=${String(value)}` : [],
  );
  return given.length > 0 ? `?${given.join("&")}` : "";
}

export const pageAddress = (sequence: number, page: SequencePage, query: Query = {}) =>
  `/sequences/${sequence}/${page === "editor" ? "" : `${page}/`}${search(query)}`;

export const overviewAddress = (sequence: number) => `/sequences/${sequence}/overview/`;

/** Whatever is not a whole number is left out. */
export const numbersInAddress = (name: string) =>
  (new URLSearchParams(location.search).get(name) ?? "")
    .split(",")
    .filter((text) => /^\d{1,10}$/.test(text))
    .map(Number);
