import { pictureSource } from "../../api/pictures";
import type { SequenceOverview } from "../../api/team";
import type { LoadedPicture } from "../../api/types";
import { pixelAspectOf } from "../../geometry/camera";
import { useRequest } from "../../ui/use-request";

export function Cameras({ sequence, cameras, middle_frame: frame }: SequenceOverview) {
  const filmed = cameras.flatMap((camera, index) => (camera.has_pictures ? index : []));
  const { value: pictures, error } = useRequest(
    () => (frame === null || filmed.length === 0 ? null : pictureSource(sequence.id).previews(frame, filmed)),
    { key: String([frame, filmed]) },
  );
  return (
    <section aria-label="Cameras">
      <h2>Cameras</h2>
      <div class="overview-cameras">
        {cameras.map(({ name, width, height, K, pixel_aspect, has_pose, has_pictures }, index) => (
          <figure key={name} aria-label={name}>
            <div class="overview-picture muted">
              {has_pictures ? (
                <Thumbnail
                  name={name}
                  pixelAspect={pixelAspectOf(K, pixel_aspect)}
                  picture={error ? "failed" : pictures?.[filmed.indexOf(index)]}
                />
              ) : (
                "No pictures"
              )}
            </div>
            <figcaption class="line">
              <strong>{name}</strong>
              {!has_pose && <span class="badge proposed">no pose</span>}
              <span class="spacer" />
              <span class="muted">
                {width} × {height}
              </span>
            </figcaption>
          </figure>
        ))}
      </div>
    </section>
  );
}

function Thumbnail({
  name,
  pixelAspect,
  picture,
}: {
  name: string;
  pixelAspect: number;
  picture: LoadedPicture | undefined;
}) {
  if (picture === undefined) return <span class="late">Loading…</span>;
  if (picture === null) return <span>No picture of the middle frame</span>;
  if (picture === "failed") return <span class="error">The picture cannot be read</span>;
  const [width, height] = [Math.round(picture.width * pixelAspect), picture.height];
  const draw = (canvas: HTMLCanvasElement | null) => canvas?.getContext("2d")?.drawImage(picture, 0, 0, width, height);
  return <canvas ref={draw} width={width} height={height} role="img" aria-label={`View of ${name}`} />;
}
