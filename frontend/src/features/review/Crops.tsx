import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { cropAddress } from "../../api/client";
import type { Crop } from "../../api/review";
import { isWide } from "../../geometry/cuboid";
import { Button } from "../../ui/controls";
import type { Review } from "./open-review";

/** What the pages of the review and of the audit have in common. */
type Viewing = Pick<Review, "sequence" | "site"> & {
  readonly reviewer: Pick<Review["reviewer"], "show"> & { readonly trouble: { readonly value: unknown } };
};

const addressOf = ({ sequence }: Viewing, { camera, frame, cuboid }: Crop) =>
  cropAddress(sequence.id, camera, frame, cuboid);

export interface CropLoads {
  /** Whether every crop has come, or is known not to. */
  readonly settled: boolean;
  readonly failed: (address: string) => boolean;
  /** Whether there is no crop to look at. */
  readonly blank: boolean;
  readonly note: (address: string, loaded: boolean) => void;
}

/** Those that failed are asked for again when the server is back. They stay settled, since no answer need come twice. */
export function useCropLoads(review: Viewing, crops: readonly Crop[]): CropLoads {
  const [tried, failed] = [useSignal<ReadonlySet<string>>(new Set()), useSignal<ReadonlySet<string>>(new Set())];
  const troubled = review.reviewer.trouble.value !== null;
  useLayoutEffect(() => {
    if (!troubled && failed.value.size > 0) failed.value = new Set();
  }, [troubled]);
  return {
    settled: !review.sequence.has_pictures || crops.every((crop) => tried.value.has(addressOf(review, crop))),
    failed: (address) => failed.value.has(address),
    blank: crops.every((crop) => failed.value.has(addressOf(review, crop))),
    note: (address, loaded) => {
      if (!loaded) failed.value = new Set(failed.value).add(address);
      tried.value = new Set(tried.value).add(address);
    },
  };
}

/** Tells the reviewer's store for as long as this is in front of them. */
export function useShown({ reviewer }: Viewing, id: string, shown: boolean): void {
  useLayoutEffect(() => (shown ? reviewer.show(id) : undefined), [reviewer, id, shown]);
}

interface Props {
  review: Viewing;
  crops: readonly Crop[];
  loads: CropLoads;
  onPick: (frame: number) => unknown;
}

export function Crops({ review, crops, loads, onPick }: Props) {
  return (
    <div class="crops">
      {crops.length === 0 && <p class="muted">No camera shows this well.</p>}
      {crops.map((crop) => {
        const [address, name] = [addressOf(review, crop), review.site.cameras[crop.camera]?.name ?? ""];
        return (
          <Button
            key={address}
            class={isWide(crop.cuboid) ? "crop wide" : "crop"}
            title={`Frame ${crop.frame} in ${name}`}
            tabIndex={-1}
            onClick={() => onPick(crop.frame)}
          >
            {!loads.failed(address) && (
              <img
                src={address}
                alt=""
                fetchpriority="low"
                onLoad={() => loads.note(address, true)}
                onError={() => loads.note(address, false)}
              />
            )}
            <span>
              {name} · {crop.frame}
            </span>
          </Button>
        );
      })}
    </div>
  );
}
