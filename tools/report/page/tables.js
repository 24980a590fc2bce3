// Kernels, transfers and the rest, by source line and variable.

const ROWS_ON_TOP = 10;

// A column has a title, the value to sort by, and what its cell shows.
const figure = (title, value, format) => ({ title, value, show: row => {
  const number = value(row);
  return number === null ? "–" : format(number, row);
} });
const words = (title, value, classes = "") =>
  ({ title, value, show: row => value(row) || "–", classes: `words ${classes}` });

const PLACE = words("Source", row => shortened(row.title ?? row.place) || (row.name ?? ""), "place");
const VARIABLE = words("Variable", row => row.name ?? "", "place");
const BYTES = figure("Bytes", row => row.bytes, formatBytes);
const countColumn = title => figure(title, row => row.count, grouped);

/** With a bar for the row's share of the table. */
function timeColumn(title, rows, timeOf, colourOf) {
  const all = rows.reduce((sum, row) => sum + timeOf(row), 0);
  return { ...figure(title, timeOf, (time, row) =>
    [formatTime(time), meter([ratio(time, all), colourOf(row)])]), isFirstOrder: true };
}

function rangeColumn(title, key) {
  return figure(title, row => row[`max_${key}`], (most, row) =>
    (row[`min_${key}`] ?? most) === most ? grouped(most)
      : `${grouped(row[`min_${key}`])}–${grouped(most)}`);
}

function kernelColumns(rows) {
  const gpuBytes = key => row => (row.registers ? row[key] : null);
  return [PLACE, timeColumn("Device time", rows, row => row.device_ns, () => "kernel"),
    countColumn("Launches"), figure("Mean", row => row.device_ns / row.count, formatTime),
    figure("Longest", row => row.longest_ns, formatTime),
    rangeColumn("Teams", "teams"), rangeColumn("Threads", "threads"),
    figure("Registers", row => row.registers, grouped),
    figure("Local", gpuBytes("local_bytes"), formatBytes),
    figure("Shared", gpuBytes("shared_bytes"), formatBytes),
    figure("Occupancy", row => row.occupancy, formatShare)];
}

function transferColumns(rows) {
  const laneOf = row => LANES[{ upload: 4, download: 5 }[row.activity] ?? 6];
  return [PLACE, VARIABLE, words("Direction", row => laneOf(row).name),
    timeColumn("Time", rows, costOf, row => laneOf(row).colour), countColumn("Transfers"), BYTES,
    figure("Bandwidth", row => row.bytes_per_second, formatRate)];
}

function hostColumns(rows, ...leading) {
  return [...leading, timeColumn("Host time", rows, row => row.host_ns, () => "runtime"),
    countColumn("Count")];
}

function omissionNote(data, key) {
  const more = data.omitted?.[key];
  return more && element("p", "note", `ferry report --json has ${grouped(more)} more.`);
}

function sortableTable(rows, allColumns) {
  const columns = allColumns.filter(column => rows.some(row => column.value(row) !== null));
  const body = element("tbody");
  let order = columns.find(column => column.isFirstOrder), direction = -1, shown = ROWS_ON_TOP;
  const headers = columns.map(column => element("th", column.classes,
    button(column.title, "link", () => {
      direction = column === order ? -direction : column.classes ? 1 : -1;
      order = column;
      fill();
    })));
  const showAll = button(`Show all ${grouped(rows.length)}`, "link", () => {
    shown = rows.length;
    fill();
  });

  function fill() {
    const compare = (a, b) => (order.classes ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    const sorted = [...rows].sort((a, b) => direction * compare(order.value(a), order.value(b)));
    body.replaceChildren(...sorted.slice(0, shown).map(row => Object.assign(
      element("tr", "", columns.map(column => element("td", column.classes, column.show(row)))),
      { title: `${row.place}\n${row.name ?? ""}` })));
    headers.forEach((header, index) => {
      header.ariaSort = columns[index] !== order ? null : direction < 0 ? "descending" : "ascending";
    });
    showAll.hidden = shown >= rows.length;
  }
  fill();
  return element("div", "card table",
    element("table", "", element("thead", "", element("tr", "", headers)), body), showAll);
}

function tableSections(data) {
  const table = (key, title, columnsOf, note) => data[key].length && section(key, title,
    sortableTable(data[key], columnsOf(data[key])), note && element("p", "note", note),
    omissionNote(data, key));
  const activity = title => words(title, row => row.activity);
  return [
    table("kernels", "Kernels", kernelColumns, data.kernels.some(row => row.occupancy) &&
      "Occupancy is the most that the kernel's registers, shared memory and team size allow."),
    table("ranges", "Ranges", rows => hostColumns(rows, words("Name", row => row.name ?? "", "place")),
      "ferry report --range NAME gives the work inside one."),
    table("transfers", "Transfers", transferColumns,
      data.transfers.some(row => !costOf(row)) && "Items with no time travelled with their kernel."),
    table("allocations", "Allocations", rows => [...hostColumns(rows, PLACE, VARIABLE), BYTES]),
    table("constructs", "Constructs", rows => hostColumns(rows, PLACE, activity("Construct"))),
    table("startup", "Start-up", rows => hostColumns(rows, activity("Step"), PLACE)),
  ];
}

