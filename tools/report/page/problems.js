// What to fix first.

const PROBLEMS_ON_TOP = 3;

function toneOf(finding) {
  if (finding.at_stake_ns === null || finding.share >= 0.1) return "severe";
  return finding.matters ? "notable" : "minor";
}

function stakeOf(finding) {
  if (finding.at_stake_ns === null)
    return element("div", "", element("div", "figure", `${grouped(finding.count)} ×`),
      element("div", "note", "not on the device"));
  return element("div", "", element("div", "figure", formatTime(finding.at_stake_ns)),
    meter([finding.share, "tone"]),
    element("div", "note", "at stake"), element("div", "note", `${formatShare(finding.share)} of the run`));
}

function sourceOf(finding) {
  if (!finding.source.length) return [];
  const lines = finding.source.map((text, index) => {
    const line = element("div", "", text);
    line.dataset.line = finding.line + index;
    return line;
  });
  return [element("pre", "source", lines),
    finding.source_changed && element("p", "note", "The file has changed since the run.")];
}

function explanationOf(finding) {
  // Advice holds none of the program's names, and quotes only code.
  const advice = finding.advice.split(/(?<!\w)'([^']+)'/)
    .map((part, index) => (index % 2 ? element("code", "", part) : part));
  return [element("p", "", finding.detail), element("p", "fix", element("b", "", "Fix "), advice)];
}

function problemCard([worst, ...others], timeline) {
  const { place } = worst;
  const heading = element("div", "heading",
    element("h3", "", `${worst.problem}. ${worst.title}`),
    Object.assign(element("span", "place soft", shortened(place)), { title: place }),
    timeline.has(place) && button("Show in the timeline", "link", () => timeline.show(place)));
  const also = others.map(finding => element("details", "",
    element("summary", "", finding.title,
      finding.at_stake_ns !== null && ` (${formatTime(finding.at_stake_ns)})`),
    explanationOf(finding)));
  return element("article", `card problem ${toneOf(worst)}`, stakeOf(worst),
    element("div", "", heading, sourceOf(worst), explanationOf(worst),
      also.length && element("div", "also note", "Also here:", also)));
}

function problemsSection(data, timeline) {
  const problems = [];
  for (const finding of data.findings) (problems[finding.problem - 1] ??= []).push(finding);
  const cards = problems.map(findings => problemCard(findings, timeline));
  const grave = problems.filter(([worst]) => worst.matters).length;
  const smaller = cards.splice(Math.min(grave, PROBLEMS_ON_TOP));
  const verdict = data.caveat ?? (smaller.length ? "No problem that costs 1% of the run was found"
    : "No problems were found");
  const notes = [
    data.balance && cards.length && "Times at stake are those of the average rank.",
    data.omitted?.findings && `ferry report --json has ${grouped(data.omitted.findings)} more.`,
    data.deep ? "The run includes the time that --deep took to hash every copy."
      : "ferry run --deep also looks for data that moves unchanged.",
    !data.all_data_followed && "There were too many pieces of data to follow them all.",
  ].filter(Boolean);
  return section("problems", "What to fix first",
    cards.length ? cards : element("div", data.partial || data.caveat ? "card" : "card healthy",
      element(data.caveat ? "p" : "h3", "", verdict,
        !data.caveat && (data.partial || data.scope) && " in this part")),
    smaller.length && element("details", "more",
      element("summary", "", counted(smaller.length, "smaller problem")), smaller),
    notes.length && element("p", "note", notes.join(" ")));
}

