import type { VNode } from "preact";

/** A page, and the addresses that show it. It is given the numbers that the pattern captures. */
export type Route = readonly [address: RegExp, page: (...ids: number[]) => VNode];
