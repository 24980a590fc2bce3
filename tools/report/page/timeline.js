// The timeline. Where spans are narrower than a pixel, or merged, height shows how busy they were.

/** By the numbers of the profile's lanes. */
const LANES = {
  1: { colour: "runtime", name: "Constructs", track: "thread" },
  2: { colour: "startup", name: "Start-up", track: "thread" },
  3: { colour: "kernel", name: "Kernels", track: "kernels" },
  4: { colour: "upload", name: "To device", track: "copies" },
  5: { colour: "download", name: "To host", track: "copies" },
  6: { colour: "copy", name: "On device", track: "copies" },
  7: { colour: "range", name: "Ranges", track: "ranges" },
};
const TRACK_HEIGHT = 26, AXIS_HEIGHT = 20, THREADS_SHOWN = 8, DEVICES_SHOWN = 16;
const DEPTHS_SHOWN = 4;
const NARROWEST_VIEW_NS = 200;

function decodeSpans(numbers, offset) {
  const spans = [];
  for (let at = 0, begin = offset; at < numbers.length; at += 5) {
    const [step, length, idle, count, label] = numbers.slice(at, at + 5);
    begin += step;
    spans.push({ begin, end: begin + length, busy: length - idle, count, label });
  }
  return spans;
}

/** Returns a key to sort by, and the name; or nothing, for a lane that is not shown. */
function trackOf(lane, owner) {
  const kind = LANES[lane].track;
  if (kind === "thread")
    return owner < THREADS_SHOWN ? [owner, `Thread ${owner}`] : [THREADS_SHOWN, "Other threads"];
  if (kind === "ranges")
    return owner < DEPTHS_SHOWN ? [50 + owner, owner ? "Ranges in those" : "Ranges"] : [];
  const order = 100 + 2 * Math.min(owner, DEVICES_SHOWN) + (kind === "copies");
  return [order, owner < DEVICES_SHOWN ? `Device ${owner} ${kind}` : `Other ${kind}`];
}

function tracksOf(data) {
  return data.timeline.processes.flatMap(({ offset_ns: offset, lanes }, index) => {
    const tracks = [];
    for (const { lane, owner, spans } of lanes) {
      const [order, name] = trackOf(lane, owner);
      if (!name) continue;
      tracks[order] ??= { name, lanes: [] };
      tracks[order].lanes.push({ ...LANES[lane], spans: decodeSpans(spans, offset) });
    }
    const heading = { name: data.processes[index].label, lanes: [], isHeading: true };
    return [...(data.processes.length > 1 ? [heading] : []), ...tracks.filter(Boolean)];
  });
}

/** Paints tracks for a view of [begin, end] nanoseconds. */
class Painter {
  constructor(canvas, height, view) {
    const style = getComputedStyle(canvas);
    this.colour = name => style.getPropertyValue(`--${name}`);
    this.width = canvas.clientWidth;
    this.gutter = Painter.gutterOf(canvas);
    [this.begin, this.end] = view;
    canvas.style.height = `${height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.textBaseline = "middle";
    this.font = `11.5px ${style.fontFamily}`;
  }

  static gutterOf(canvas) { return canvas.clientWidth < 500 ? 104 : 124; }

  x(time) {
    const share = Math.min(1, Math.max(0, (time - this.begin) / (this.end - this.begin)));
    return this.gutter + share * (this.width - this.gutter);
  }

  box(colour, left, top, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top, width, height);
  }

  text(words, colour, left, middle, room, weight = 400) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, middle - TRACK_HEIGHT / 2, room, TRACK_HEIGHT);
    this.pen.clip();
    Object.assign(this.pen, { fillStyle: colour, font: `${weight} ${this.font}` });
    this.pen.fillText(words, left, middle);
    this.pen.restore();
  }

  /** Round times about 110 pixels apart, with as many digits as tell them apart. */
  ticks() {
    const rough = (this.end - this.begin) * 110 / Math.max(1, this.width - this.gutter);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]]
      .find(([size]) => size <= this.end);
    const digits = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
    const ticks = [];
    for (let index = Math.ceil(this.begin / step); index * step <= this.end; ++index)
      ticks.push([this.x(index * step), `${(index * step / unit).toFixed(digits)} ${name}`]);
    return ticks;
  }

  track(track, top, labels, chosenPlace) {
    const middle = top + TRACK_HEIGHT / 2;
    if (track.isHeading) {
      this.box(this.colour("well"), 0, top + 2, this.width, TRACK_HEIGHT - 4);
      this.text(track.name, this.colour("text"), 4, middle, this.width, 600);
      return;
    }
    this.text(track.name, this.colour("soft"), 4, middle, this.gutter - 6);
    const isChosen = span => !chosenPlace || labels[span.label]?.[2] === chosenPlace;
    for (const { colour, spans } of track.lanes) {
      const visible = spans.filter(span => span.end >= this.begin && span.begin <= this.end);
      this.pen.globalAlpha = 0.25;
      this.spans(visible.filter(span => !isChosen(span)), this.colour(colour), top, labels);
      this.pen.globalAlpha = 1;
      this.spans(visible.filter(isChosen), this.colour(colour), top, labels);
    }
  }

  spans(spans, colour, top, labels) {
    const height = TRACK_HEIGHT - 4, load = new Float32Array(Math.ceil(this.width) + 1);
    for (const span of spans) {
      const left = this.x(span.begin), right = this.x(span.end);
      if (span.count === 1 && right - left >= 3) {
        this.box(colour, left, top + 2, right - left - 0.75, height);
        const [activity, name, place] = labels[span.label] ?? [];
        if (activity && right - left >= 48)
          this.text(name || `${activity} ${place.split("/").at(-1)}`, "#fff", left + 4,
            top + TRACK_HEIGHT / 2, right - left - 8);
        continue;
      }
      const density = span.end > span.begin ? span.busy / (span.end - span.begin) : 1;
      for (let column = Math.floor(left); column <= right; ++column)
        load[column] += 1e-6 + density * (Math.min(right, column + 1) - Math.max(left, column));
    }
    load.forEach((share, column) => {
      const filled = Math.max(5, height * Math.min(1, share));
      if (share) this.box(colour, column, top + 2 + height - filled, 1, filled);
    });
  }
}

class Timeline {
  constructor(data) {
    this.labels = data.timeline.labels;
    this.tracks = tracksOf(data);
    this.length = data.timeline.processes.reduce((longest, process) =>
      Math.max(longest, process.offset_ns + process.length_ns), NARROWEST_VIEW_NS);
    this.view = [0, this.length];
    this.axis = element("canvas");
    this.canvas = Object.assign(element("canvas"), { tabIndex: 0, role: "img" });
    this.canvas.ariaLabel = "Timeline. Plus and minus zoom, arrows move, and Escape shows all.";
    this.range = element("span", "note range");
    this.tip = Object.assign(element("div", "tip"), { hidden: true });
    this.element = section("timeline", "Timeline", element("div", "card", this.toolbar(),
      element("div", "axis", this.axis), element("div", "tracks", this.canvas), this.tip,
      element("p", "note", Timeline.notes(data).join(" "))));
    this.listen();
  }

  static notes({ timeline, processes, omitted, events }) {
    const all = processes.length + (omitted?.processes ?? 0);
    return [
      "Drag to zoom, or scroll with Ctrl held. Double-click to see all.",
      timeline.resolution_ns && `The timeline was thinned: of ${counted(events, "event")}, ` +
        `neighbours within ${formatTime(timeline.resolution_ns)} may be merged into one bar, whose ` +
        "height shows how busy that time was. The totals of the whole run are exact.",
      all > timeline.processes.length &&
        `It shows the first ${timeline.processes.length} of ${grouped(all)} processes.`,
    ].filter(Boolean);
  }

  toolbar() {
    const tool = (text, title, action) => Object.assign(button(text, "", action), { title });
    const used = this.tracks.flatMap(track => track.lanes).map(lane => [lane.colour, lane.name]);
    return element("div", "toolbar",
      tool("+", "Zoom in", () => this.zoom(0.4)), tool("−", "Zoom out", () => this.zoom(2.5)),
      tool("←", "Earlier", () => this.pan(-0.4)), tool("→", "Later", () => this.pan(0.4)),
      tool("All", "Show the whole run", () => this.reset()), this.range,
      legend(Object.fromEntries(used)));
  }

  listen() {
    const on = (name, handler) => this.canvas.addEventListener(name, handler, { passive: false });
    on("wheel", event => this.scroll(event));
    on("dblclick", () => this.reset());
    on("keydown", event => this.press(event));
    on("pointerdown", event => { this.selection = [this.timeAt(event), this.timeAt(event)]; });
    on("pointermove", event => (this.selection ? this.select(event) : this.explain(event)));
    on("pointerleave", () => { this.tip.hidden = true; });
    for (const name of ["pointerup", "pointercancel"])
      addEventListener(name, event => this.endSelection(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.axis);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  get width() { return this.view[1] - this.view[0]; }
  get timePerPixel() { return this.width / (this.canvas.clientWidth - Painter.gutterOf(this.canvas)); }

  timeAt(event) {
    const left = this.canvas.getBoundingClientRect().left + Painter.gutterOf(this.canvas);
    return this.view[0] + Math.max(0, event.clientX - left) * this.timePerPixel;
  }

  setView(begin, wanted) {
    const width = Math.min(this.length, Math.max(NARROWEST_VIEW_NS, wanted));
    const start = Math.max(0, Math.min(begin, this.length - width));
    this.view = [start, start + width];
    this.draw();
  }

  zoom(factor, around = this.view[0] + this.width / 2) {
    this.setView(around - (around - this.view[0]) * factor, this.width * factor);
  }

  pan(share) { this.setView(this.view[0] + share * this.width, this.width); }

  reset() {
    this.chosenPlace = null;
    this.setView(0, this.length);
  }

  scroll(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(1.004 ** event.deltaY, this.timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / 800);
    else return;
    event.preventDefault();
  }

  press(event) {
    const actions = { "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
      ArrowLeft: () => this.pan(-0.2), ArrowRight: () => this.pan(0.2), Escape: () => this.reset() };
    if (!actions[event.key] || event.ctrlKey || event.metaKey) return;
    actions[event.key]();
    event.preventDefault();
  }

  select(event) {
    this.tip.hidden = true;
    this.selection[1] = this.timeAt(event);
    this.draw();
  }

  endSelection(event) {
    if (!this.selection) return;
    const begin = Math.min(...this.selection), width = Math.max(...this.selection) - begin;
    this.selection = null;
    if (event.type === "pointerup" && width > 4 * this.timePerPixel) this.setView(begin, width);
    else this.draw();
  }

  /** The span nearest to the pointer, with its lane. Later lanes are painted over earlier ones. */
  spanAt(event) {
    const row = Math.floor((event.clientY - this.canvas.getBoundingClientRect().top) / TRACK_HEIGHT);
    const time = this.timeAt(event);
    let found = null, nearest = 3 * this.timePerPixel;
    for (const lane of this.tracks[row]?.lanes ?? [])
      for (const span of lane.spans) {
        const distance = Math.max(0, span.begin - time, time - span.end);
        if (distance <= nearest) [found, nearest] = [[span, lane], distance];
      }
    return found;
  }

  explain(event) {
    const [span, lane] = this.spanAt(event) ?? [];
    this.tip.hidden = !span;
    if (!span) return;
    const [activity, name, place] = this.labels[span.label] ?? [lane.name, "", ""];
    const merged = `${counted(span.count, "event")}, busy for ${formatTime(span.busy)} of `;
    this.tip.replaceChildren(element("b", "", `${activity} ${name}`), element("div", "", place),
      element("div", "", span.count > 1 && merged, formatTime(span.end - span.begin)));
    const left = Math.min(event.clientX + 12, innerWidth - this.tip.offsetWidth - 20);
    Object.assign(this.tip.style, { left: `${Math.max(0, left)}px`, top: `${event.clientY + 16}px` });
  }

  has(place) { return Boolean(place) && this.labels.some(label => label?.[2] === place); }

  /** Zooms to a few events of one source line, past the first, which may hold the start-up. */
  show(place) {
    const spans = this.tracks.flatMap(track => track.lanes)
      .map(lane => lane.spans.filter(span => this.labels[span.label]?.[2] === place))
      .find(own => own.length);
    const few = spans.length > 1 ? spans.slice(1, 5) : spans;
    const width = few.at(-1).end - few[0].begin;
    this.chosenPlace = place;
    this.setView(few[0].begin - width / 10, width * 1.2);
    this.element.scrollIntoView();
  }

  draw() {
    const height = this.tracks.length * TRACK_HEIGHT;
    const axis = new Painter(this.axis, AXIS_HEIGHT, this.view);
    const body = new Painter(this.canvas, height, this.view);
    for (const [left, words] of axis.ticks()) {
      axis.box(axis.colour("line"), left, 2, 1, AXIS_HEIGHT);
      axis.text(words, axis.colour("soft"), left + 4, AXIS_HEIGHT / 2, 104);
      body.box(body.colour("line"), left, 0, 1, height);
    }
    this.tracks.forEach((track, row) =>
      body.track(track, row * TRACK_HEIGHT, this.labels, this.chosenPlace));
    if (this.selection) {
      const [from, to] = this.selection.map(time => body.x(time));
      body.pen.globalAlpha = 0.2;
      body.box(body.colour("link"), from, 0, to - from, height);
    }
    this.range.textContent = `${formatTime(this.width)} of ${formatTime(this.length)}` +
      (this.chosenPlace ? `, marking ${shortened(this.chosenPlace)}` : "");
  }
}

