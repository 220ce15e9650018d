export const figure = (amount: number) => amount.toLocaleString("en");

export const count = (amount: number, noun: string, plural = `${noun}s`) =>
  `${figure(amount)} ${amount === 1 ? noun : plural}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Such as 2:05.40. */
export function timecode(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function bytes(amount: number): string {
  if (amount < 1e6) return `${Math.ceil(amount / 1e3)} kB`;
  return amount < 1e9 ? `${(amount / 1e6).toFixed(0)} MB` : `${(amount / 1e9).toFixed(1)} GB`;
}
