interface Props {
  cameras: readonly string[];
  /** Undefined if every camera's pictures move. */
  held: string | undefined;
  onHold: (camera: string) => void;
}

/** The choice of the camera whose pictures stay at their frames when the clocks change. */
export function HeldCamera({ cameras, held, onHold }: Props) {
  return (
    <label class="choice muted">
      Labels stay with
      <select value={held ?? ""} onChange={(event) => onHold(event.currentTarget.value)}>
        {held === undefined && <option value="">no camera</option>}
        {cameras.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
