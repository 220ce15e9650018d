/** Requests by their address. The schema types each one's query, body and answer, and a failure is an `ApiError`. */

import createClient, { type FetchOptions, type FetchResponse } from "openapi-fetch";
import { ApiError } from "./errors";
import type { paths } from "./schema";

/** A request that hangs would hold up every save behind it. Sending an operation again is always safe. */
const TIMEOUT_MS = 30_000;

/** For unpacking, indexing or solving, which takes as long as it takes. */
export const patiently = { timeoutMs: null };

/** Read each time, since signing in again in another tab changes it. */
export const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

type Method = "get" | "post" | "put" | "delete";

/** Turns "/api/jobs/{job_id}/" into the type `/api/jobs/${number}/`. */
type Address<Path> = Path extends `${infer Start}{${infer Name}}${infer Rest}`
  ? `${Start}${Name extends "chart" | "identity" | "key" | "upload" ? string : number}${Address<Rest>}`
  : Path;

/** The schema's operations of one method, by address. */
type Routes<M extends Method> = {
  [Path in keyof paths as paths[Path][M] extends object ? Address<Path> : never]: NonNullable<paths[Path][M]>;
};

type Options<Operation> = Omit<FetchOptions<Operation>, "params"> & {
  query?: Operation extends { parameters: { query?: infer Query } } ? Query : never;
  timeoutMs?: number | null;
};

/** The options may be left out only if there is no body that must be sent. */
type Rest<Operation> = object extends Options<Operation> ? [Options<Operation>?] : [Options<Operation>];

type Answer<Operation> = NonNullable<FetchResponse<Operation & object, object, "application/json">["data"]>;

const client = createClient<paths>();

/** For an answer whose headers are needed too. */
export async function send<M extends Method, A extends keyof Routes<M>>(
  method: M,
  address: A,
  ...[options]: Rest<Routes<M>[A]>
) {
  const { query, timeoutMs = TIMEOUT_MS, ...init } = (options ?? {}) as Options<unknown>;
  const timed = (request: Request) => {
    request.headers.set("X-CSRFToken", csrfToken());
    return fetch(request, { signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : null });
  };
  // The client's own types know only addresses that are not filled in.
  const request = client.request as (
    ...given: unknown[]
  ) => Promise<{ data?: unknown; error?: unknown; response: Response }>;
  const { data, error, response } = await request(method, address, { ...init, params: { query }, fetch: timed }).catch(
    () => {
      throw new ApiError(0, "The server cannot be reached.");
    },
  );
  if (response.ok) return { data: data as Answer<Routes<M>[A]>, response };
  const detail = error instanceof Object && "detail" in error && typeof error.detail === "string" ? error.detail : "";
  const sentence = detail.replace(/\.?$/, ".");
  const { question } = (error ?? {}) as Pick<ApiError, "question">;
  throw new ApiError(
    response.status,
    detail ? sentence : `The server answered with error ${response.status}.`,
    question,
  );
}

const sender =
  <M extends Method>(method: M) =>
  async <A extends keyof Routes<M>>(address: A, ...options: Rest<Routes<M>[A]>) =>
    (await send(method, address, ...options)).data;

export const [get, post, put, remove] = [sender("get"), sender("post"), sender("put"), sender("delete")];

/** For an answer that is a file. */
export async function download<A extends keyof Routes<"get">>(address: A, query?: Options<Routes<"get">[A]>["query"]) {
  const { data, response } = await send(
    "get",
    address,
    ...([{ query, parseAs: "blob" }] as unknown as Rest<Routes<"get">[A]>),
  );
  return { file: data as unknown as Blob, headers: response.headers };
}
