// The page's half of canvas.py.

// anywidget abandons for good a widget that has not loaded within two seconds, and on a slow
// machine plotly can keep the page busy for longer than that.
function makeAnywidgetPatient() {
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  AbortSignal.timeout = (ms) => timeout(new Error().stack.includes("/anywidget/") ? 60 * ms : ms);
}

async function loadPlotly(model) {
  makeAnywidgetPatient();
  const library = await model.widget_manager.get_model(model.get("_library"));
  const script = new Blob([library.get("source")], { type: "text/javascript" });
  await (globalThis.bandlabPlotlyInPage ?? import(URL.createObjectURL(script)));
  return globalThis.Plotly;
}

const MARKS = /^(x|y|text|source|line\.color|marker\.(color|size))$/;

// plotly hides an empty trace, and leaves it out of the legend.
function neverEmpty(trace) {
  if (trace.x?.length === 0 || trace.x?.bdata === "") Object.assign(trace, { x: [null], y: [null] });
  return trace;
}

function withNumbers(name, value) {
  if (value?.float64 === undefined) return value;
  return new Float64Array(Uint8Array.from(atob(value.float64), (c) => c.charCodeAt(0)).buffer);
}

const panelOf = (trace) => trace.xaxis + trace.yaxis;

// plotly's own ways to update a figure work through all of it, which takes three times as long.
// This draws only the panels that change, on the axes as they are.
function moveMarks(plot, traces, data) {
  traces.forEach((n, at) => {
    for (const [path, value] of Object.entries(data[at])) {
      const [name, inner] = path.split(".");
      for (const trace of [plot.data[n], plot._fullData[n]])
        trace[name] = inner ? { ...trace[name], [inner]: value } : value;
    }
    const { x, y } = plot._fullData[n];
    if (x || y) plot._fullData[n]._length = Math.min((x ?? y).length, (y ?? x).length);
  });
  const panels = [...new Set(traces.map((n) => panelOf(plot._fullData[n])))];
  const shown = plot._fullData.filter((t) => t.visible === true && panels.includes(panelOf(t)));
  for (const trace of shown) {
    const marks = (plot.calcdata[trace.index] = trace._module.calc(plot, trace));
    Object.assign(marks[0], { t: marks[0].t ?? {}, trace });
  }
  const { _plots: places, _subplots: lists } = plot._fullLayout;
  const bars = shown.find((trace) => trace.type === "bar")?._module;
  for (const panel of bars ? panels : []) bars.crossTraceCalc(plot, places[panel]);
  const all = lists.cartesian;
  try {
    lists.cartesian = panels;
    shown[0]._module.basePlotModule.plot(plot);
  } finally {
    lists.cartesian = all;
  }
  bars?.style(plot);
}

async function update(plot, traces, data, fixedAxes) {
  const onlyMarks = data.flatMap(Object.keys).every((name) => MARKS.test(name));
  if (fixedAxes && onlyMarks && traces.every((n) => plot._fullData[n].visible === true)) {
    try {
      return moveMarks(plot, traces, data.map(neverEmpty));
    } catch (error) {
      // It leans on plotly's insides, which a later version may rearrange.
      console.warn(error);
    }
  }
  await restyle(plot, traces, data);
}

function restyle(plot, traces, data) {
  const names = new Set(data.flatMap(Object.keys));
  const update = Object.fromEntries([...names].map((name) => [name, data.map((d) => d[name])]));
  return Plotly.restyle(plot, update, traces);
}

async function render({ model, el }) {
  const Plotly = await (globalThis.bandlabPlotly ??= loadPlotly(model));
  const plot = el.appendChild(document.createElement("div"));
  // With a height, even an empty element tells its observer when it comes into the page.
  el.style.minHeight = "1px";
  let figure = null;
  let changes = {};
  let painted = Promise.resolve();

  async function paint() {
    // Out of sight it has no width, and would be drawn once too narrow and then again.
    if (!plot.offsetParent) return;
    if (figure !== model.get("_figure")) {
      figure = model.get("_figure");
      changes = {};
      const { data, layout } = JSON.parse(figure);
      data.forEach(neverEmpty);
      await Plotly.newPlot(plot, data, layout, model.get("_config"));
      plot.on("plotly_click", ({ points: [point] }) =>
        model.send({ trace: point.curveNumber, x: point.x, y: point.y, point: point.pointNumber }),
      );
    }
    const before = changes;
    changes = model.get("_changes");
    const traces = Object.keys(changes).filter((n) => changes[n] !== before[n]).map(Number);
    if (!traces.length || figure !== model.get("_figure")) return;
    const data = traces.map((n) => JSON.parse(changes[n], withNumbers));
    await update(plot, traces, data, model.get("fixed_axes"));
    plot.dispatchEvent(new Event("painted"));
  }

  // Each paint shows the newest state, so steps that come faster than paints are skipped.
  const repaint = () => (painted = painted.then(paint).catch(console.error));
  model.on("change:_figure", repaint);
  model.on("change:_changes", repaint);
  await repaint();
  const resizer = new ResizeObserver(async () => {
    await repaint();
    if (plot.offsetParent && plot.offsetWidth !== plot._fullLayout?.width) Plotly.Plots.resize(plot);
  });
  resizer.observe(el);
  return () => {
    resizer.disconnect();
    Plotly.purge(plot);
  };
}

export default { render };
