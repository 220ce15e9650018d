import { CopyPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { releases, type ReleaseDetail } from "../../api/releases";
import { pageAddress } from "../../ui/address";
import { figure, moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { Synthetic } from "../../ui/Synthetic";
import { Table } from "../../ui/Table";
import { Terms } from "../../ui/Terms";
import { useListener } from "../../ui/use-listener";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Rates } from "../audit/Rates";
import { DeleteButton } from "../trash/DeleteButton";
import { Changes } from "./Changes";
import { Exports } from "./Exports";
import { Leaderboard } from "./Leaderboard";
import { Swatch, Undone } from "./parts";
import { Statistics } from "./Statistics";

const TABS = { "#export": "Export", "#statistics": "Statistics", "#changes": "Changes", "#leaderboard": "Leaderboard" };

function useTab(): string {
  const [hash, setHash] = useState(location.hash);
  useListener("hashchange", () => setHash(location.hash));
  return hash in TABS ? hash : "#export";
}

export function ReleasePage({ id }: { id: number }) {
  const { value, error } = useRequest(() => Promise.all([api.me(), api.projects(), releases.detail(id)]));
  const tab = useTab();
  const project = value?.[1].find((each) => each.id === value[2].release.project);
  if (!value || !project) return <Waiting error={error} what="release" />;
  const [{ username }, , detail] = value;
  const { release } = detail;
  return (
    <Shell title={release.name}>
      <a class="release-back" href={`/projects/${project.id}/releases/`}>
        Releases of {project.name}
      </a>
      <section aria-label="Contents">
        <header class="release-wrap">
          <span class="muted">
            Frozen {moment(release.created)} by {release.author}
          </span>
          <code title={`SHA-256 ${release.sha256}`}>{release.sha256.slice(0, 12)}</code>
          {detail.sequences.some(({ synthetic }) => synthetic) && <Synthetic />}
          {detail.include_proposed && <span class="badge proposed">includes proposals</span>}
          <Undone splits={release.splits} />
          <span class="spacer" />
          {project.can.includes("export") && <DeleteButton kind="release" id={id} name={release.name} />}
          {project.can.includes("export") && (
            <a
              class="button"
              href={`/projects/${project.id}/releases/new/?like=${id}`}
              title="With the same splits and card"
            >
              <CopyPlus /> New version
            </a>
          )}
        </header>
        <Contents detail={detail} />
        {detail.audits.map(({ sequence, outcome, rates }, index) => (
          <div key={index} class="tile">
            <p>
              <strong>{detail.sequences.find((each) => each.id === sequence)?.name}:</strong> {outcome}
            </p>
            <Rates rates={rates} />
          </div>
        ))}
      </section>
      <nav class="release-tabs">
        {Object.entries(TABS).map(([hash, title]) => (
          <a key={hash} href={hash} aria-current={hash === tab ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      {tab === "#export" && <Exports detail={detail} project={project} />}
      {tab === "#statistics" && <Statistics detail={detail} />}
      {tab === "#changes" && <Changes detail={detail} />}
      {tab === "#leaderboard" && <Leaderboard detail={detail} project={project} username={username} />}
    </Shell>
  );
}

function Contents({ detail: { release, card, parts, sequences, gap_s, include_proposed } }: { detail: ReleaseDetail }) {
  const total = (column: "objects" | "proposed_cuboids" | "frames_left_out") =>
    parts.reduce((sum, part) => sum + (part[column] ?? 0), 0);
  const notes = [
    gap_s > 0 && `The guard gap is ${gap_s} s.`,
    total("objects") > 0 && "Positions include the tracks of classes that are not people.",
    total("proposed_cuboids") > 0 &&
      `Proposed positions ${include_proposed ? "included" : "left out"}: ${figure(total("proposed_cuboids"))}.`,
    total("frames_left_out") > 0 && `Frames left out, since they were not done: ${figure(total("frames_left_out"))}.`,
  ].filter(Boolean);
  const rows = parts.map((part) => {
    const split = release.splits.findIndex(({ name }) => name === part.split);
    const sequence = sequences.find(({ id }) => id === part.sequence);
    return [
      <span class="release-name">
        <Swatch split={split} /> {part.split}
        {release.splits[split]?.withheld && <span class="badge proposed">withheld</span>}
      </span>,
      <a href={pageAddress(part.sequence, "editor", { frame: part.first })}>{sequence?.name}</a>,
      `version ${sequence?.calibration_version}`,
      `${part.first}–${part.last}`,
      ...[part.frames, part.done_frames, part.people, part.cuboids].map(figure),
    ];
  });
  return (
    <div class="tile">
      {card.description && <p class="release-prose">{card.description}</p>}
      <Table
        columns={[
          "Split",
          ["Sequence", "text"],
          "Calibration",
          "Range",
          "Frames",
          [<Terms>Done</Terms>, ""],
          "People",
          "Positions",
        ]}
        rows={rows}
      />
      {notes.length > 0 && (
        <p class="muted">
          <Terms>{notes.join(" ")}</Terms>
        </p>
      )}
    </div>
  );
}
