// How busy the hosts and devices were, and how evenly over the ranks.

const PROCESSES_ON_TOP = 4;

function usageRow(name, parts, verdict) {
  const label = Object.assign(element("div", "name", name), { title: name });
  return [label, meter(...parts), element("div", "note", verdict)];
}

function hostRow(process) {
  const share = time => ratio(time, process.elapsed_ns);
  const startup = Math.min(process.totals.startup.host_ns, process.runtime_ns);
  const own = 1 - share(process.runtime_ns);
  const cores = process.cpu_ns ? `, ${share(process.cpu_ns).toFixed(1)} cores busy` : "";
  return usageRow("Host",
    [[share(startup), "startup"], [share(process.runtime_ns - startup), "runtime"], [own, "host"]],
    `${formatShare(Math.max(0, own))} in host code${cores}`);
}

function deviceRow(process, device) {
  const share = time => ratio(time, Math.max(process.elapsed_ns, device.busy_ns));
  const kernels = share(device.kernel_ns), copies = share(device.busy_ns - device.kernel_ns);
  return usageRow(`Device ${device.number}: ${device.name}`,
    [[kernels, "kernel"], [copies, "upload"]],
    device.used ? `${formatShare(kernels)} in kernels, ${formatShare(copies)} in copies` : "not used");
}

function usageOf(process, isAlone) {
  const state = process.complete ? "" : ", partial";
  // Ranks see each other's GPUs. One that none of them used has a finding.
  const devices = process.devices.filter(device => device.used || isAlone);
  return element("div", "usage",
    !isAlone && element("div", "group", process.label,
      element("span", "note", ` on ${process.host}, ${formatTime(process.elapsed_ns)}${state}`)),
    hostRow(process), ...devices.map(device => deviceRow(process, device)));
}

function balanceCard({ ranks, busiest, imbalance, mean_busy_ns: mean }) {
  const most = ranks.find(each => each.rank === busiest).busy_ns;
  const bars = ranks.map(({ rank, busy_ns: busy }) => {
    const bar = element("span", rank === busiest && imbalance >= 0.15 ? "busiest" : "");
    bar.style.height = `${100 * ratio(busy, most)}%`;
    bar.title = `rank ${rank}: ${formatTime(busy)}`;
    return bar;
  });
  const meanLine = element("hr");
  meanLine.style.bottom = `${100 * ratio(mean, most)}%`;
  return element("div", "card", element("h3", "", "Device time of each rank"),
    element("p", "note", `Rank ${busiest} has the most, ${formatTime(most)}. The dashed line is ` +
      `the mean, ${formatTime(mean)}: an even split would save ${formatShare(imbalance)}.`),
    element("div", ranks.length > 128 ? "ranks" : "ranks few", bars, meanLine),
    element("div", "ends note",
      [ranks[0], ranks.at(-1)].map(each => element("span", "", `rank ${each.rank}`))));
}

function usageSection(data) {
  const blocks = data.processes.map(process => usageOf(process, data.processes.length === 1));
  const others = blocks.splice(PROCESSES_ON_TOP);
  return section("usage", "Utilisation",
    data.balance && balanceCard(data.balance),
    element("div", "card",
      legend({ startup: "Start-up", runtime: "In constructs", host: "Host code", kernel: "Kernels",
        upload: "Copies alone", idle: "Idle" }),
      blocks,
      others.length && element("details", "",
        element("summary", "", counted(others.length, "more process", "more processes")), others),
      omissionNote(data, "processes")));
}

