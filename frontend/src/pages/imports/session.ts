/** One import on the page: its upload, the user's answers, and what the server makes of the two. */

import { signal } from "@preact/signals";
import { imports, type Answers, type Import, type Inspection, type Question } from "../../api/imports";
import { upload, type ChosenFile, type UploadProgress } from "./uploader";

export class ImportSession {
  readonly progress = signal<UploadProgress | null>(null);
  /** An upload has begun, here or in a page that was closed, and has not come to its end. */
  readonly incomplete = signal(false);
  readonly answers = signal<Answers>({});
  readonly inspection = signal<Inspection | null>(null);
  /** Every question so far, by option, so that its answer can still be changed. */
  readonly asked = signal<Readonly<Record<string, Question>>>({});
  readonly busy = signal<"inspecting" | "storing" | null>(null);
  readonly failure = signal<unknown>(null);
  /** Counts inspections, so that a slow answer cannot undo a newer one. */
  private inspections = 0;

  constructor(
    readonly draft: Import,
    /** Files are added to a sequence that has a calibration. */
    private readonly isCalibrated: boolean,
  ) {
    this.incomplete.value = draft.uploading;
  }

  start(files: readonly ChosenFile[]): void {
    if (files.length > 0) void this.add(files);
    else if (!this.draft.uploading) void this.inspect();
  }

  async add(files: readonly ChosenFile[]): Promise<void> {
    const { id } = this.draft;
    this.inspections++;
    this.failure.value = this.busy.value = null;
    this.progress.value = { sent: 0, size: 0, filesLeft: files.length, stalled: false };
    await this.attempt(async () => {
      await imports.setUploading(id, true);
      this.incomplete.value = true;
      const server = { files: () => imports.files(id), send: imports.sendPiece.bind(null, id) };
      await upload(files, server, (progress) => (this.progress.value = progress));
      await this.endUpload();
    });
    this.progress.value = null;
  }

  /** Goes on with the files that have arrived. New ones may change what every path and name means. */
  async endUpload(): Promise<void> {
    await this.attempt(async () => {
      await imports.setUploading(this.draft.id, false);
      const { fps, stride, region } = this.answers.value;
      this.incomplete.value = false;
      this.inspection.value = null;
      this.asked.value = {};
      this.answer({ fps, stride, region }, {});
    });
  }

  answer(changes: Answers, kept = this.answers.value): void {
    this.answers.value = { ...kept, ...changes };
    void this.inspect();
  }

  /** What was said of one calibration does not hold for another. */
  chooseCalibration(choice: Pick<Answers, "calibration" | "uncalibrated">): void {
    const { fps, stride, region, offset, labels, complete, detections, camera } = this.answers.value;
    this.asked.value = {};
    this.answer(choice, {
      fps,
      stride,
      region,
      offset,
      complete,
      detections,
      camera,
      labels: choice.uncalibrated && !this.isCalibrated ? undefined : labels,
    });
  }

  async finish(name: string): Promise<void> {
    this.busy.value = "storing";
    const stored = await this.attempt(async () => {
      const { sequence } = await imports.finish(this.draft.id, name, this.answers.value);
      location.replace(`/sequences/${sequence}/`);
    });
    if (!stored) this.busy.value = null;
  }

  async discard(): Promise<void> {
    await this.attempt(async () => {
      await imports.discard(this.draft.id);
      this.progress.value = null;
      location.replace(this.draft.sequence ? `/sequences/${this.draft.sequence}/setup/` : "/");
    });
  }

  private async inspect(): Promise<void> {
    const count = ++this.inspections;
    this.busy.value = "inspecting";
    const found = await imports.inspect(this.draft.id, this.answers.value).catch((error: unknown) => {
      if (count === this.inspections) this.failure.value = error;
    });
    if (count !== this.inspections) return;
    this.busy.value = null;
    if (!found) return;
    const suggested = this.inspection.value ? null : this.suggestions(found);
    this.failure.value = null;
    this.inspection.value = found;
    if (found.question) this.asked.value = { ...this.asked.value, [found.question.option]: found.question };
    if (suggested || found.reading) this.answer(suggested ?? {});
  }

  /** Labels and boxes that came along are ticked, where it is clear which are meant. */
  private suggestions({ calibrations, labels, detections }: Inspection): Answers | null {
    if (labels.length + detections.length === 0) return null;
    const canLabel = this.isCalibrated || calibrations.length > 0;
    return {
      labels: canLabel && labels.length === 1 ? labels[0]?.path : undefined,
      detections: detections.map(({ path }) => path),
      // Some labels can be read only beside their own calibration, which is no wish to replace the sequence's.
      uncalibrated: this.isCalibrated,
    };
  }

  private async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.failure.value = error;
      return false;
    }
  }
}
