/** One import on the page: its upload, the user's answers, and what the server makes of the two. */

import { computed, signal } from "@preact/signals";
import { imports, type Answers, type Import, type Inspection, type Offsets, type Question } from "../../../api/imports";
import type { ChosenFile, UploadProgress } from "../../../api/uploads";
import { overviewAddress, pageAddress } from "../../../ui/address";
import { readDraft, writeDraft } from "../../../ui/use-draft";
import { carriedOver, NOTHING_SEEN, withoutCalibration, type Seen } from "./carrying";

/** The picture nearest to a time on the camera's own clock, or so many pictures on. */
export interface Mark {
  readonly time: number;
  readonly step: number;
}

/** By camera. */
export type Marks = Readonly<Record<string, Mark>>;

/** All that the user has entered. The browser keeps it until the import is finished or discarded. */
interface Entered {
  readonly answers: Answers;
  /** Every question so far, by option, so that its answer can still be changed. */
  readonly asked: Readonly<Record<string, Question>>;
  readonly seen: Seen;
  readonly name?: string;
  /** The folder's name. The server no longer suggests it once a file lies beside that folder. */
  readonly suggested?: string;
  readonly marks?: Marks;
}

export class ImportSession {
  readonly progress = signal<UploadProgress | null>(null);
  /** An upload has begun, here or in a page that was closed, and has not come to its end. */
  readonly incomplete = signal(false);
  readonly entered = signal<Entered>({ answers: {}, asked: {}, seen: NOTHING_SEEN });
  readonly answers = computed(() => this.entered.value.answers);
  readonly asked = computed(() => this.entered.value.asked);
  readonly inspection = signal<Inspection | null>(null);
  readonly busy = signal<"inspecting" | "storing" | null>(null);
  readonly listening = signal(false);
  readonly failure = signal<unknown>(null);
  /** Counts inspections, so that a slow answer cannot undo a newer one. */
  private inspections = 0;
  private inspecting = Promise.resolve();
  private readonly draftName: string;

  constructor(
    readonly draft: Import,
    /** Files are added to a sequence that has a calibration. */
    readonly isCalibrated: boolean,
  ) {
    this.incomplete.value = draft.uploading;
    this.draftName = `import ${draft.id}`;
    this.entered.value = (readDraft(this.draftName) as Entered | undefined) ?? this.entered.value;
  }

  start(files: readonly ChosenFile[]): void {
    if (files.length > 0) void this.add(files);
    else if (!this.draft.uploading) this.lookAnew();
  }

  async add(files: readonly ChosenFile[]): Promise<void> {
    const { id } = this.draft;
    this.inspections++;
    this.failure.value = this.busy.value = null;
    this.progress.value = { sent: 0, size: 0, filesLeft: files.length, stalled: false };
    await this.attempt(async () => {
      await imports.setUploading(id, true);
      this.incomplete.value = true;
      await imports.upload(id, files, (progress) => (this.progress.value = progress));
      await this.endUpload();
    });
    this.progress.value = null;
  }

  /** Goes on with the files that have arrived. */
  async endUpload(): Promise<void> {
    await this.attempt(async () => {
      await imports.setUploading(this.draft.id, false);
      this.incomplete.value = false;
      this.lookAnew();
    });
  }

  enter(changes: Partial<Entered>): void {
    this.entered.value = { ...this.entered.value, ...changes };
    writeDraft(this.draftName, this.entered.value);
  }

  answer(changes: Answers, kept = this.answers.value): void {
    this.enter({ answers: { ...kept, ...changes } });
    this.inspecting = this.inspect(this.answers.value, (found) => {
      this.inspection.value = found;
      if (found.question) this.enter({ asked: { ...this.asked.value, [found.question.option]: found.question } });
      if (found.reading) this.answer({});
    });
  }

  chooseCalibration(choice: Pick<Answers, "calibration" | "uncalibrated">): void {
    const kept = withoutCalibration(this.answers.value);
    this.enter({ asked: {} });
    this.answer(choice, choice.uncalibrated && !this.isCalibrated ? { ...kept, labels: undefined } : kept);
  }

  async offsetsBySound(): Promise<Offsets> {
    this.listening.value = true;
    return imports.offsetsBySound(this.draft.id, this.answers.value).finally(() => (this.listening.value = false));
  }

  /** The inspection of the newest answers, if nothing stands in the way of storing them. */
  async settled(): Promise<Inspection | null> {
    let accepted = true;
    while (this.busy.value === "inspecting") {
      await this.inspecting;
      accepted = !this.failure.value;
    }
    return accepted && this.inspection.value?.summary ? this.inspection.value : null;
  }

  /** Gives the sequence's id. `base` is the version of the calibration that a new one is to follow. */
  async store(name: string, base?: number): Promise<number> {
    this.busy.value = "storing";
    try {
      const { sequence } = await imports.finish(this.draft.id, name, this.answers.value, base);
      writeDraft(this.draftName, undefined);
      return sequence;
    } catch (error) {
      this.busy.value = null;
      throw error;
    }
  }

  finish(name: string, base?: number): Promise<void> {
    return this.attempt(async () => {
      const sequence = await this.store(name, base);
      location.replace(this.draft.sequence ? pageAddress(sequence, "editor") : overviewAddress(sequence));
    });
  }

  discard(): Promise<void> {
    return this.attempt(async () => {
      await imports.discard(this.draft.id);
      writeDraft(this.draftName, undefined);
      this.progress.value = null;
      location.replace(this.draft.sequence ? `/sequences/${this.draft.sequence}/setup/` : "/");
    });
  }

  /** Other files may change what a path or a name means, so they are first listed without any answers. */
  private lookAnew(): void {
    this.inspection.value = null;
    // The pattern gives the recordings the names that the other answers use.
    this.inspecting = this.inspect({ pattern: this.answers.value.pattern }, (found) => {
      const { answers, seen, asked } = this.entered.value;
      const carried = carriedOver(answers, seen, found, this.isCalibrated);
      if (found.suggested_name) this.enter({ suggested: found.suggested_name });
      this.enter({ seen: carried.seen, asked: carried.sameCalibrations ? asked : {} });
      this.answer(carried.answers, {});
      // If the server refuses one of the answers, the page still needs its fields to correct it.
      void this.inspecting.then(() => this.failure.value && (this.inspection.value ??= { ...found, summary: null }));
    });
  }

  private async inspect(answers: Answers, onFound: (found: Inspection) => void): Promise<void> {
    const count = ++this.inspections;
    this.busy.value = "inspecting";
    const found = await imports.inspect(this.draft.id, answers).catch((error: unknown) => {
      if (count === this.inspections) this.failure.value = error;
    });
    if (count !== this.inspections) return;
    this.busy.value = null;
    if (!found) return;
    this.failure.value = null;
    onFound(found);
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.failure.value = error;
    }
  }
}
