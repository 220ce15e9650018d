import type { AppearanceModel } from "../../api/appearance";

const SERIES = [
  ["identity_loss", "Identity loss"],
  ["circle_loss", "Circle loss"],
  ["accuracy", "Right in the batch"],
] as const;

/** Each from 0 to its highest value, over the steps of the training. */
export function Curves({ curve }: Pick<AppearanceModel, "curve">) {
  const steps = Math.max(...curve.map(({ step }) => step), 1);
  return (
    <div class="curves">
      {SERIES.map(([field, name]) => {
        const values = curve.map((point) => point[field]);
        const highest = Math.max(...values, 1e-9);
        const points = curve.map((point) => `${point.step / steps},${1 - point[field] / highest}`);
        return (
          <figure key={field}>
            <figcaption class="line muted">
              <span class="spacer">{name}</span>
              {values[0]?.toFixed(2)} → {values.at(-1)?.toFixed(2)}
            </figcaption>
            <svg viewBox="0 -0.05 1 1.1" preserveAspectRatio="none" role="img" aria-label={`${name} by step`}>
              <polyline points={points.join(" ")} />
            </svg>
          </figure>
        );
      })}
    </div>
  );
}
