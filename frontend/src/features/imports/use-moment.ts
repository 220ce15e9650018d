import { useEffect, useRef, useState } from "preact/hooks";
import type { Clock, Moment, MomentQuery } from "../../api/imports";

interface Settled {
  readonly key?: string;
  readonly shown?: Moment & { readonly address: string };
  readonly error?: unknown;
}

export const isRunning = (clock: Clock | null, time: number) =>
  clock !== null && time >= clock.first_s - clock.period_s / 2 && time <= clock.last_s + clock.period_s / 2;

/** One request at a time, for the newest query, since a seek in a video is slow. The last picture stays meanwhile. */
export function useMoment(load: (query: MomentQuery) => Promise<Moment>, query: MomentQuery | null) {
  const key = JSON.stringify(query);
  const [settled, setSettled] = useState<Settled>({});
  const waiting = useRef(false);
  useEffect(() => {
    if (!query || waiting.current || settled.key === key) return;
    waiting.current = true;
    void load(query)
      .then(
        (moment) => ({ shown: { ...moment, address: URL.createObjectURL(moment.picture) } }),
        (error: unknown) => ({ error }),
      )
      .then((result) => {
        waiting.current = false;
        setSettled({ ...result, key });
      });
  }, [key, settled]);
  useEffect(() => () => settled.shown && URL.revokeObjectURL(settled.shown.address), [settled]);
  return { ...settled, loading: query !== null && settled.key !== key };
}
