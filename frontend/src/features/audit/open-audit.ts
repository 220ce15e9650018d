import { auditServer } from "../../api/audits";
import type { Sequence } from "../../api/types";
import { Site } from "../../editor/stores/site";
import { Clock } from "../../geometry/clock";
import { Auditor } from "./stores/auditor";

export async function openAudit(sequence: Sequence, id: number, username: string) {
  const [server, { numbers, times }] = [auditServer(id), sequence.frames];
  const reviewer = new Auditor(server, await server.read());
  return { sequence, username, reviewer, site: new Site(sequence), clock: new Clock(numbers, times, sequence.surface) };
}

export type OpenAudit = Awaited<ReturnType<typeof openAudit>>;
