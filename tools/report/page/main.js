// The top of the page, and the order of its sections.

function pageHeader(data) {
  const distinct = values => [...new Set(values)];
  const hosts = distinct(data.processes.map(process => process.host));
  const devices = data.processes.flatMap(process => process.devices).filter(each => each.used);
  const facts = [
    new Date(1000 * data.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    hosts.length > 1 ? counted(hosts.length, "machine") : hosts[0],
    ...distinct(devices.map(device => device.name)),
    data.balance ? counted(data.balance.ranks.length, "rank")
      : data.processes.length > 1 && counted(data.processes.length, "process", "processes"),
    data.scope && `only ${data.scope}`,
    data.exit_status && `exit status ${data.exit_status}`,
  ];
  return element("header", "", element("div", "brand", "FERRY PROFILE"),
    element("h1", "", data.command), element("div", "soft", facts.filter(Boolean).join(" · ")),
    data.partial && element("div", "card alert",
      element("h3", "", "This profile is partial: it holds the run as far as it got"),
      data.partial_reasons.map(reason => element("p", "", reason))));
}

function tiles({ totals, balance, ...data }) {
  const tile = (title, value, detail) => element("div", "card", element("div", "note", title),
    element("div", "figure", value), element("div", "note", detail));
  const copies = [totals.uploads, totals.downloads, totals.device_copies];
  const overCopies = valueOf => copies.reduce((sum, each) => sum + valueOf(each), 0);
  const summed = data.processes.length > 1 ? ", summed" : "";
  return element("div", "tiles",
    tile("Elapsed", formatTime(data.elapsed_ns), counted(data.events, "event")),
    // Under --kernels, most of that time is ncu's.
    !data.kernels.some(each => each.counters) && tile("Device busy", formatShare(data.device_utilisation),
      `of the ${data.processes.length > 1 ? "run" : `${formatTime(data.processes[0].elapsed_ns)} under Ferry`}; kernels ${formatShare(data.spent.kernels)}`),
    tile(`Kernels${summed}`, formatTime(totals.kernels.device_ns),
      counted(totals.kernels.count, "launch", "launches")),
    tile(`Transfers${summed}`, formatTime(overCopies(costOf)),
      `${formatBytes(overCopies(each => each.bytes))} in ${counted(overCopies(each => each.count), "copy", "copies")}`),
    tile(`Start-up${summed}`, formatTime(totals.startup.host_ns), "drivers and code"),
    balance && tile("Imbalance", formatShare(balance.imbalance), `rank ${balance.busiest} is busiest`));
}

function nothingOffloaded(data) {
  return section("problems", "Nothing was offloaded through Ferry", element("div", "card",
    `The command ran for ${formatTime(data.elapsed_ns)} and used no device. Check that the ` +
    "program was built with ferry-cc, ferry-c++ or ferry-fc, and that it reaches a target construct."));
}

function showReport(data) {
  document.title = `${data.command} – Ferry profile`;
  const main = document.querySelector("main");
  if (!data.processes.length) {
    main.append(pageHeader(data), data.lacked_room ? "" : nothingOffloaded(data));
    return;
  }
  const timeline = new Timeline(data);
  main.append(pageHeader(data), tiles(data), ...[limitsSection(data), problemsSection(data, timeline),
    usageSection(data), timeline.element, ...tableSections(data)].filter(Boolean));
  timeline.draw();
}

showReport(JSON.parse(document.getElementById("data").textContent));
