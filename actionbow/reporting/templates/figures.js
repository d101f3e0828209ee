// Each animated recording gets a pause button and a time slider.
for (const svg of document.querySelectorAll("svg:has(animate)")) {
  const duration = svg.querySelector("animate").getSimpleDuration();
  const player = Object.assign(document.createElement("div"), { className: "player" });
  const button = document.createElement("button");
  const slider = Object.assign(document.createElement("input"), { type: "range", max: duration, step: "any" });
  const clock = document.createElement("span");
  slider.ariaLabel = `Time in ${svg.ariaLabel}`;
  svg.replaceWith(player);
  player.append(svg, button, slider, clock);

  const showTime = (seconds) => (clock.textContent = `${seconds.toFixed(1)} s`);
  const setPaused = (isPaused) => {
    isPaused ? svg.pauseAnimations() : svg.unpauseAnimations();
    button.textContent = isPaused ? "Play" : "Pause";
  };
  button.onclick = () => setPaused(!svg.animationsPaused());
  slider.oninput = () => {
    setPaused(true);
    // At exactly the duration, the loop would show its first frame.
    svg.setCurrentTime(Math.min(slider.valueAsNumber, duration - 0.001));
    showTime(slider.valueAsNumber);
  };
  slider.value = 0;
  showTime(0);
  setPaused(matchMedia("(prefers-reduced-motion)").matches);
  setInterval(() => {
    if (svg.animationsPaused()) return;
    slider.value = svg.getCurrentTime() % duration;
    showTime(slider.valueAsNumber);
  }, 100);
}

// A tap shows a figure enlarged, and another closes it.
const dialog = document.body.appendChild(document.createElement("dialog"));
dialog.onclick = () => dialog.close();
dialog.onclose = () => dialog.replaceChildren();
for (const image of document.querySelectorAll("main img")) {
  image.onclick = () => {
    const enlarged = Object.assign(new Image(), { src: image.src, alt: image.alt });
    enlarged.style.minWidth = `${image.naturalWidth}px`;
    dialog.replaceChildren(Object.assign(document.createElement("button"), { textContent: "Close" }), enlarged);
    dialog.showModal();
  };
}
