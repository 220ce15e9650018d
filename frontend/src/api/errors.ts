import type { components } from "./schema";

/** A request that failed. Its status is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** What the request has left open. */
    readonly question?: components["schemas"]["Question"],
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : 0);
