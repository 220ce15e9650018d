import { useEffect, useMemo, useState } from "preact/hooks";
import { calibrating, type AnyCamera, type Version } from "../../api/calibrating";
import { api } from "../../api/client";
import { messageOf } from "../../api/errors";
import { setup } from "../../api/imports";
import { browserStorage, watchOutbox } from "../../ui/browser-storage";
import { Button } from "../../ui/controls";
import { Shell } from "../../ui/Shell";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Adoption } from "./Adoption";
import { Marking } from "./Marking";
import { People } from "./People";
import { marksOutbox, MarksSync } from "./stores/marks-sync";
import { Worksheet } from "./stores/worksheet";
import { Versions } from "./Versions";

const TABS = ["From marks", "From the people", "Versions"] as const;

async function open(id: number) {
  const server = calibrating(id);
  const [{ username }, { sequence, preview }, stored, known] = await Promise.all([
    api.me(),
    setup.get(id),
    server.marks(),
    server.versions(),
  ]);
  const clocks = preview.views.map(({ clock }) => clock);
  return { sequence: id, name: sequence.name, username, server, stored, known, clocks };
}

export function CalibrationPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => open(id));
  if (!value) return <Waiting error={error} what="sequence" />;
  return (
    <Shell title="Calibrate" sequence={{ id, name: value.name }}>
      <Calibrating {...value} />
    </Shell>
  );
}

function Calibrating({ sequence, name, username, server, stored, known, clocks }: Awaited<ReturnType<typeof open>>) {
  const sheet = useMemo(() => {
    const outbox = marksOutbox(browserStorage(), username, { id: sequence, name });
    return new Worksheet(server, new MarksSync(server, outbox, stored));
  }, [stored]);
  useEffect(() => sheet.start(), [sheet]);
  useEffect(() => watchOutbox(sheet.sync.outbox), [sheet]);
  const [tab, setTab] = useState<(typeof TABS)[number]>("From marks");
  const [versions, setVersions] = useState(known);
  const [offer, setOffer] = useState<{ cameras: AnyCamera[]; current: Version } | null>(null);
  const [news, setNews] = useState("");
  const current = versions.at(-1);
  if (!current) return null;
  const solved = current.cameras.flatMap(({ name, R }) => (R ? name : []));
  const reload = async () => {
    const stored = await server.versions();
    const newest = stored.at(-1)?.version;
    setVersions(stored);
    if (newest === current.version) return stored;
    setNews(`Version ${newest} is now in use.`);
    sheet.solveAgain();
    return stored;
  };
  const tell = (error: unknown) => setNews(messageOf(error));
  const onChanged = () => reload().then(() => undefined);
  const onReview = (cameras: AnyCamera[], base: number) =>
    reload().then(
      (stored) => setOffer({ cameras, current: stored.find(({ version }) => version === base) ?? current }),
      tell,
    );
  const onClose = () => {
    setOffer(null);
    reload().catch(tell);
  };
  const onSaved = (version: Version, refitError?: unknown) => {
    const refit = refitError ? ` The labels were not refitted: ${messageOf(refitError)}` : "";
    setOffer(null);
    reload().then(() => setNews(`Version ${version.version} is now in use.${refit}`), tell);
  };
  return (
    <div class="calibrating">
      <div class="line">
        {TABS.map((name) => (
          <Button key={name} class="quiet" aria-pressed={name === tab} onClick={() => setTab(name)}>
            {name}
          </Button>
        ))}
        <p class="spacer news" role="status">
          {news}
        </p>
        <a class="button" href={`/sequences/${sequence}/setup/`}>
          Setup
        </a>
        {solved.length > 0 && (
          <a class="button" href={`/sequences/${sequence}/`}>
            Open the editor
          </a>
        )}
      </div>
      <Marking
        hidden={tab !== "From marks"}
        cameras={current.cameras}
        {...{ sequence, server, sheet, stored, clocks, onReview }}
      />
      {tab === "From the people" && <People key={current.version} {...{ sequence, server, solved, onReview }} />}
      {tab === "Versions" && <Versions {...{ server, versions, current, onChanged }} />}
      {offer && <Adoption {...offer} {...{ server, onSaved, onClose }} />}
    </div>
  );
}
