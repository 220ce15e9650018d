import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../api/errors";
import type { Job } from "../api/types";
import { events } from "../sync/events";
import { isActive, Jobs } from "../sync/jobs";
import { useAction } from "./use-action";

/** The jobs that `list` gives, kept up to date while the component is on screen. */
export function useJobs(list: () => Promise<Job[]>, known?: readonly Job[]): Jobs {
  const jobs = useMemo(() => new Jobs(list, known), []);
  useEffect(() => jobs.start(), [jobs]);
  useEffect(() => events.listen((news) => jobs.receive(news)), [jobs]);
  return jobs;
}

/** One job at a time, started from here. */
export function useJob(jobs: Jobs) {
  const [id, setId] = useState<Job["id"] | null>(null);
  const { busy = false, failure, run } = useAction();
  const job = jobs.all.value.find((each) => each.id === id);
  const start = (request: Promise<Job>) =>
    run(async () => {
      const started = await request;
      jobs.watch(started);
      setId(started.id);
    });
  const stopped = job?.state === "failed" || job?.state === "cancelled";
  return {
    job,
    start,
    busy: busy || (job !== undefined && isActive(job)),
    failure: failure ? messageOf(failure) : stopped && !busy ? job.message : null,
  };
}

/** Changes whenever a job ends well, and so may have made a model or embeddings. */
export const doneKey = (jobs: Jobs) => jobs.all.value.flatMap(({ id, state }) => (state === "done" ? id : [])).join();
