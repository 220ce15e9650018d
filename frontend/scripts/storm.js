// Runs src/testing/storm.ts against a real server, for tests/apps/labels/test_storm.py.
// Reads {address, clients: [{id, headers}], seed, rounds} from standard input, and writes how it ended.

import { randomUUID } from "node:crypto";
import { exit, stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import { URLSearchParams } from "node:url";
import { runnerImport } from "vite";

const { storm, ApiError } = (await runnerImport(`${import.meta.dirname}/../src/testing/storm.ts`)).module;
const { address, clients, ...setup } = await json(stdin);

async function ask(headers, route, { query = {}, body } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  const response = await globalThis.fetch(`${address}${route}?${new URLSearchParams(pairs)}`, {
    method: body ? "POST" : "GET",
    headers: { ...headers, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new ApiError(response.status, await response.text());
  return response.json();
}

const serverOf = (headers) => ({
  send: (body) => ask(headers, "operations/", { body }),
  log: (after) => ask(headers, "operations/", { query: { after, brief: true } }),
  outline: (at_least) => ask(headers, "outline/", { query: { at_least } }),
  tracks: ({ first, last }, identity) =>
    ask(headers, "tracks/", { query: { first, last, identity, every_segment: Boolean(identity) } }),
  notes: () => ask(headers, "notes/"),
});
const outcome = await storm({
  ...setup,
  clients: clients.map(({ id, headers }) => ({ id, server: serverOf(headers) })),
  sequence: await ask(clients[0].headers, ""),
  newId: randomUUID,
});
stdout.write(JSON.stringify(outcome), () => exit());
