const config = { displayModeBar: false, responsive: true };
const described = (element) => JSON.parse(element.querySelector(":scope > script").textContent);

async function show(element) {
  const { clouds, panels, layout } = described(element);
  const plots = [...element.querySelectorAll(".turnable")];
  element.hidden = false;
  for (const [index, plot] of plots.entries()) {
    const { data, cloud, spacing, captions } = panels[index];
    const own = structuredClone(layout);
    own.scene.annotations = captions;
    // Plotly fits the scene to the height, so a narrow picture is seen from farther away.
    const farther = Math.max(1, (1.25 * plot.clientHeight) / plot.clientWidth);
    for (const axis of "xyz") own.scene.camera.eye[axis] *= farther;
    Object.assign(data[0], structuredClone(clouds[cloud]));
    data[0].marker.size = Math.min(6, Math.max(1, (0.55 * spacing * plot.clientHeight) / farther));
    await Plotly.newPlot(plot, data, own, config);
    // Plotly tells of a zoom before the camera has moved, even as no change, so it is read a moment later.
    let waiting;
    plot.on("plotly_relayout", () => {
      clearTimeout(waiting);
      waiting = setTimeout(() => follow(plot, plots), 150);
    });
  }
}

function follow(leader, plots) {
  const camera = leader._fullLayout?.scene._scene.getCamera();
  if (!camera) return; // another scan has been chosen since
  // Unlike relayout, update does not call this again.
  for (const plot of plots) if (plot !== leader) Plotly.update(plot, {}, { "scene.camera": camera });
}

function hide(element) {
  // A browser keeps only a few WebGL contexts, and would take the oldest from a picture that is in use.
  for (const plot of element.querySelectorAll(".turnable")) {
    const contexts = [...plot.querySelectorAll(".gl-container canvas")].map((canvas) => canvas.getContext("webgl"));
    Plotly.purge(plot);
    for (const context of contexts) context?.getExtension("WEBGL_lose_context")?.loseContext();
  }
  element.hidden = true;
}

// One drawing at a time, however fast the tabs are clicked, with a pause in which the page can scroll.
let drawn = new Promise((go) => addEventListener("load", () => setTimeout(go, 50))); // the text shows first
const next = (task) => (drawn = drawn.then(task).catch(reportError).then(() => new Promise((go) => setTimeout(go))));

function startViewer(viewer) {
  const scenes = [...viewer.querySelectorAll(".scene")];
  const tabs = [...viewer.querySelectorAll(".tabs button")];
  const choose = (chosen) =>
    next(() => {
      tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
      scenes.filter((scene) => !scene.hidden).forEach(hide);
      return show(scenes[chosen]);
    });
  tabs.forEach((tab, index) => tab.addEventListener("click", () => choose(index)));
  choose(0);
}

// The wheel scrolls the page until a picture has been clicked.
for (const plot of document.querySelectorAll(".turnable")) {
  plot.addEventListener("pointerdown", () => plot.focus({ preventScroll: true }), true);
  plot.addEventListener("wheel", (event) => plot === document.activeElement || event.stopPropagation(), true);
}

for (const element of document.querySelectorAll(".viewer, .chart")) {
  if (element.matches(".viewer")) startViewer(element);
  else next(() => Plotly.newPlot(element, { ...described(element.parentElement), config }));
}
next(() => document.body.classList.add("drawn"));
