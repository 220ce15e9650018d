import type { AppearanceModel } from "../../api/appearance";

type Curve = AppearanceModel["curve"];

/**
 * Only the circle loss sets the same task at every step, so only it says whether training helped. The classifier
 * starts from the first batch's own crops and gains rivals with each batch, so its figures often worsen at first.
 */
export function Curves({ curve }: { curve: Curve }) {
  // One batch is too noisy to judge by.
  const fifth = Math.ceil(curve.length / 5);
  const mean = (points: Curve) => points.reduce((sum, point) => sum + point.circle_loss, 0) / points.length;
  const [before, after] = [mean(curve.slice(0, fifth)), mean(curve.slice(-fifth))];
  return (
    <div class="curves">
      <Plot
        curve={curve}
        field="circle_loss"
        name="Circle loss"
        note={`${before.toFixed(1)} → ${after.toFixed(1)}, lower is better`}
      />
      <details>
        <summary class="muted">The classifier's curves</summary>
        <p class="muted">
          The classifier has more tracks to choose from as training goes on. So these two curves can get worse while the
          model gets better.
        </p>
        <div>
          <Plot curve={curve} field="identity_loss" name="Identity loss" />
          <Plot curve={curve} field="accuracy" name="Right in the batch" />
        </div>
      </details>
    </div>
  );
}

interface PlotProps {
  curve: Curve;
  field: Exclude<keyof Curve[number], "step">;
  name: string;
  note?: string;
}

/** From 0 to its highest value, over the steps of the training. */
function Plot({ curve, field, name, note }: PlotProps) {
  const steps = Math.max(...curve.map(({ step }) => step), 1);
  const highest = Math.max(...curve.map((point) => point[field]), 1e-9);
  const points = curve.map((point) => `${point.step / steps},${1 - point[field] / highest}`);
  return (
    <figure>
      <figcaption class="line muted">
        <span class="spacer">{name}</span>
        {note ?? `ends at ${curve.at(-1)?.[field].toFixed(2) ?? ""}`}
      </figcaption>
      <svg viewBox="0 -0.05 1 1.1" preserveAspectRatio="none" role="img" aria-label={`${name} by step`}>
        <polyline points={points.join(" ")} />
      </svg>
    </figure>
  );
}
