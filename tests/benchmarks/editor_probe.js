// Runs in the page before the editor, and times it from outside: from an input event's own time stamp, which includes
// its wait in the queue, to the end of the rendering of the frame that shows its result.

window.probe = (() => {
  const PATIENCE_MS = 120_000;
  const paints = [];
  let lastInput = 0;
  let painting = null;
  let waiting = null;

  // A message posted during a frame is delivered once that frame has been rendered.
  function afterRendering(callback) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      callback(performance.now());
    };
    port2.postMessage(null);
  }

  function note(event) {
    if (!waiting?.matches(event)) return;
    clearTimeout(waiting.timer);
    waiting.resolve(event.time - lastInput);
    waiting = null;
  }

  for (const type of ["keydown", "pointermove"]) addEventListener(type, (event) => (lastInput = event.timeStamp), true);

  // Every repaint of a pane's canvas sets its clip once.
  const { clip } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.clip = function (...parameters) {
    const frame = Number(document.querySelector(".transport .position input").value);
    // On a busy machine the next frame can be painted before the last one's message is delivered.
    if (painting?.frame !== frame) {
      const layers = [];
      painting = { frame, layers };
      afterRendering((time) => {
        const count = (name) => layers.filter((layer) => layer === name).length;
        const paint = { time, frame, pictures: count("backdrop"), overlays: count("overlay") };
        if (painting?.layers === layers) painting = null;
        if (paint.pictures > 0) paints.push({ time, frame });
        paints.splice(0, paints.length - 500);
        note(paint);
      });
    }
    painting.layers.push(this.canvas.className);
    return clip.apply(this, parameters);
  };

  const expect = (matches) => {
    window.probe.result = new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error("What was expected was never painted.")), PATIENCE_MS);
      waiting = { matches, resolve, timer };
    });
  };

  return {
    paints,
    // From the page, since a driver waits for each key before it sends the next. Returns when each repeat was due.
    hold(key, count, everyMs) {
      const dues = Array.from({ length: count }, (_, repeat) => performance.now() + 100 + repeat * everyMs);
      for (const [repeat, due] of dues.entries()) {
        const press = { key, code: `Key${key.toUpperCase()}`, repeat: repeat > 0, bubbles: true };
        setTimeout(() => document.body.dispatchEvent(new KeyboardEvent("keydown", press)), due - performance.now());
      }
      return dues;
    },
    expectOverlays: () => expect(({ overlays }) => overlays > 0),
    expectFrame: (wanted, views) => expect(({ frame, pictures }) => frame === wanted && pictures >= views),
    expectSaved() {
      const state = document.querySelector(".save-state");
      const observer = new MutationObserver(() => {
        if (state.textContent !== "Saved") return;
        observer.disconnect();
        requestAnimationFrame(() => afterRendering((time) => note({ time, saved: true })));
      });
      observer.observe(state, { subtree: true, childList: true, characterData: true });
      expect(({ saved }) => saved);
    },
  };
})();
