// Figures as text, and the few elements that every section uses.

/** The only way the page makes elements. Strings become text, never markup. */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children.flat().filter(Boolean));
  return made;
}

function button(text, classes, onClick) {
  const made = element("button", classes, text);
  made.addEventListener("click", onClick);
  return made;
}

function section(id, title, ...children) {
  return Object.assign(element("section", "", element("h2", "", title), ...children), { id });
}

/** A bar of [share, colour] parts. Colours are the names of the style's variables. */
function meter(...parts) {
  return element("div", "meter", parts.map(([share, colour]) => {
    const part = element("span");
    part.style.width = `${100 * Math.min(1, Math.max(0, share))}%`;
    part.style.background = `var(--${colour})`;
    return part;
  }));
}

function legend(entries) {
  return element("div", "legend", Object.entries(entries).map(([colour, meaning]) => {
    const swatch = element("i");
    swatch.style.background = `var(--${colour})`;
    return element("span", "", swatch, meaning);
  }));
}

const grouped = number => number.toLocaleString("en-US");
const counted = (number, one, many = `${one}s`) => `${grouped(number)} ${number === 1 ? one : many}`;
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
/** What the program paid for a row. */
const costOf = row => Math.max(row.host_ns, row.device_ns);

function scaled(value, base, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= base;
  return `${value.toFixed(unit === 0 ? 0 : (value < 9.995) + (value < 99.95))} ${units[unit]}`;
}

const formatTime = time => scaled(time, 1000, ["ns", "µs", "ms", "s"]);
const formatBytes = bytes => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
const formatRate = rate => scaled(rate, 1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]);

function formatShare(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** With at most one folder, for display. */
const shortened = place => place.replace(/^.*?\/.*\/(?=[^/]+\/[^/]+:\d+( in |$))/, "…/");

