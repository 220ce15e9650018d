// Runs in the page before the queue, and times each answer from outside, from the key event's own time stamp.

window.probe = (() => {
  const shownCard = () => document.querySelector(".question[aria-hidden=false]");
  let onStored = () => undefined;

  const { fetch } = window;
  window.fetch = async (request, options) => {
    const response = await fetch(request, options);
    if (request.url.endsWith("/answers/")) onStored({ time: performance.now(), status: response.status });
    return response;
  };

  // Each canvas is given its size when it is first painted.
  const isPainted = (card) =>
    [...card.querySelectorAll("canvas")].every((canvas) => canvas.hasAttribute("width")) &&
    [...card.querySelectorAll("img")].every((image) => image.complete);

  function nextCardAfter(card) {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (document.querySelector(".placeholder h1")) return reject(new Error("The queue has run dry."));
        const next = shownCard();
        if (!next || next === card || !isPainted(next)) return requestAnimationFrame(check);
        // A message posted during a frame is delivered once that frame has been rendered.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        port2.postMessage(null);
      };
      requestAnimationFrame(check);
    });
  }

  const probe = {};
  addEventListener(
    "keydown",
    ({ timeStamp }) => {
      const waits = [nextCardAfter(shownCard()), new Promise((resolve) => (onStored = resolve))];
      probe.result = Promise.all(waits).then(([painted, { time, status }]) => ({
        next_card: painted - timeStamp,
        resolve: time - timeStamp,
        status,
      }));
    },
    true,
  );
  return probe;
})();
