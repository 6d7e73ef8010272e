// What is wrong with the page's figure, as the browser has set it.
() => {
  const svg = document.querySelector("svg");
  const problems = [];
  const boxOf = (element) => element.getBoundingClientRect();
  const overlap = (a, b, slack) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const within = (a, b) =>
    a.left >= b.left - 0.5 && a.right <= b.right + 0.5 && a.top >= b.top - 0.5 && a.bottom <= b.bottom + 0.5;
  const all = (selector) => [...svg.querySelectorAll(selector)].map((element) => ({ element, box: boxOf(element) }));
  const nameOf = ({ element }) => (element.textContent || element.parentNode.firstChild.textContent).slice(0, 40);

  const labels = all("text");
  const bodies = all(".box > rect, .map > rect, .map > polygon");
  const frame = boxOf(svg);
  for (const each of all("text, rect, polygon, path")) {
    if (!within(each.box, frame)) problems.push(`${nameOf(each)} is cut`);
  }
  labels.forEach((label, index) => {
    // A line's box includes the font's leading, which its neighbour may share.
    for (const other of labels.slice(0, index)) {
      if (overlap(label.box, other.box, 1)) problems.push(`${nameOf(label)} overlaps ${nameOf(other)}`);
    }
    for (const body of bodies) {
      const own = body.element.parentNode === label.element.parentNode && within(label.box, body.box);
      if (!own && overlap(label.box, body.box, 0.5)) problems.push(`${nameOf(label)} lies on ${nameOf(body)}`);
    }
  });
  bodies.forEach((body, index) => {
    for (const other of bodies.slice(0, index)) {
      if (body.element.parentNode !== other.element.parentNode && overlap(body.box, other.box, 0)) {
        problems.push(`the shapes of ${nameOf(body)} and ${nameOf(other)} overlap`);
      }
    }
  });
  for (const line of all(".wire, .rays")) {
    const obstacles = line.element.matches(".wire") ? [...labels, ...bodies] : labels;
    const near = obstacles.filter((each) => overlap(each.box, line.box, -1));
    const matrix = line.element.getScreenCTM();
    const length = near.length ? line.element.getTotalLength() : 0;
    for (let along = 0; along < length; along += 3) {
      const { x, y } = line.element.getPointAtLength(along).matrixTransform(matrix);
      const hit = near.find(({ box }) => x > box.left + 1 && x < box.right - 1 && y > box.top + 1 && y < box.bottom - 1);
      if (hit) problems.push(`a line crosses ${nameOf(hit)}`);
    }
  }
  return [...new Set(problems)];
};
