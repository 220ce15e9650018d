import { useState } from "preact/hooks";
import { messageOf } from "../api/errors";
import type { Job } from "../api/types";
import { isActive, type Jobs } from "../sync/jobs";

/** One job at a time, started from here. */
export function useJob(jobs: Jobs) {
  const [id, setId] = useState<Job["id"] | null>(null);
  const [starting, setStarting] = useState(false);
  const [refusal, setRefusal] = useState<string | null>(null);
  const job = jobs.all.value.find((each) => each.id === id);
  const start = (request: Promise<Job>) => {
    setStarting(true);
    setRefusal(null);
    return request
      .then(
        (started) => {
          jobs.watch(started);
          setId(started.id);
        },
        (error: unknown) => setRefusal(messageOf(error)),
      )
      .finally(() => setStarting(false));
  };
  const stopped = job?.state === "failed" || job?.state === "cancelled";
  return {
    job,
    start,
    busy: starting || (job !== undefined && isActive(job)),
    failure: refusal ?? (stopped && !starting ? job.message : null),
  };
}

/** Changes whenever a job ends well, and so may have made a model or embeddings. */
export const doneKey = (jobs: Jobs) => jobs.all.value.flatMap(({ id, state }) => (state === "done" ? id : [])).join();
