// What limits each costly kernel, by the GPU's counters.

const KERNELS_EXPLAINED = 10;
const PLOT = { width: 760, height: 360, left: 84, right: 740, top: 16, bottom: 316 };

const formatFlops = rate =>
  scaled(rate, 1000, ["flop/s", "kflop/s", "Mflop/s", "Gflop/s", "Tflop/s", "Pflop/s"]);
const flopsOf = counters => counters.single_flops + counters.double_flops;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat());
  return made;
}

/** Over the whole powers of ten that hold the values. */
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values) / 1.5));
  const high = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index)),
    at: value => from + (to - from) * (Math.log10(value) - low) / (high - low),
  };
}

function roofline(kernels) {
  const points = kernels.map((row, index) => ({ number: index + 1, title: row.title,
    rate: flopsOf(row.counters), intensity: ratio(flopsOf(row.counters), row.counters.bytes_per_second),
  })).filter(point => point.intensity > 0);
  const peak = kernels[0].counters, bandwidth = peak.peak_bytes_per_second;
  const roofs = [["single", peak.peak_single_flops], ["double", peak.peak_double_flops]]
    .filter(([, rate]) => rate);
  if (!points.length || !roofs.length || !bandwidth) return null;
  const x = logAxis([...points.map(point => point.intensity), ...roofs.map(([, rate]) => rate / bandwidth)],
    PLOT.left, PLOT.right);
  const y = logAxis([...points.map(point => point.rate), ...roofs.map(([, rate]) => rate),
    x.ticks[0] * bandwidth], PLOT.bottom, PLOT.top);
  const label = (left, top, anchor, text, more = {}) =>
    shape("text", { x: left, y: top, "text-anchor": anchor, ...more }, text);
  return shape("svg", { class: "roofline", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img",
    "aria-label": "Roofline: each kernel's rate of arithmetic against its operations for each byte" },
  x.ticks.flatMap(tick => [
    shape("path", { class: "grid", d: `M${x.at(tick)} ${PLOT.top}V${PLOT.bottom}` }),
    label(x.at(tick), PLOT.bottom + 16, "middle", `${+tick.toPrecision(1)}`)]),
  y.ticks.flatMap(tick => [
    shape("path", { class: "grid", d: `M${PLOT.left} ${y.at(tick)}H${PLOT.right}` }),
    label(PLOT.left - 6, y.at(tick) + 4, "end", formatFlops(tick).replace(/\.0+ /, " "))]),
  label((PLOT.left + PLOT.right) / 2, PLOT.height - 6, "middle",
    `Operations for each byte of memory, which gives ${formatRate(bandwidth)}`),
  roofs.flatMap(([name, rate], index) => [
    shape("path", { class: "roof", d: `M${PLOT.left} ${y.at(x.ticks[0] * bandwidth)}` +
      `L${x.at(rate / bandwidth)} ${y.at(rate)}H${PLOT.right}` }),
    label(PLOT.right - 4, y.at(rate) + (index ? 15 : -6), "end", `${name}: ${formatFlops(rate)}`)]),
  points.map(({ number, title, rate, intensity }) => shape("g", {},
    shape("title", {}, `${title}: ${formatFlops(rate)}`),
    shape("circle", { cx: x.at(intensity), cy: y.at(rate), r: 9 }),
    label(x.at(intensity), y.at(rate) + 4, "middle", `${number}`, { class: "number" }))));
}

function limitCard({ counters, ...row }, index) {
  const shares = ["bandwidth", "arithmetic", "occupancy"].flatMap(name => [
    element("div", "note", `${name} ${formatShare(counters[name])}`), meter([counters[name], "kernel"])]);
  return element("article", "card problem minor",
    element("div", "", element("div", "figure", formatTime(row.device_ns)), shares),
    element("div", "", element("h3", "", `${index + 1}. ${shortened(row.title)}`), explanationOf(counters)));
}

function limitsSection(data) {
  const kernels = data.kernels.filter(row => row.counters)
    .sort((a, b) => b.device_ns - a.device_ns).slice(0, KERNELS_EXPLAINED);
  if (!kernels.length) return null;
  const plot = roofline(kernels);
  return section("limits", "What limits the kernels", plot && element("div", "card", plot,
    element("p", "note", "A kernel without floating-point operations is not drawn.")),
  kernels.map(limitCard));
}
