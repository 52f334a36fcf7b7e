// Lays a graph out as trees that grow sideways from its hubs. Each link has a level lane of its own, so no label
// covers another. A link that closes a cycle has a lane too, from whose end it curves back.

/** In pixels. */
const [LANE, GAP, FORK, JOIN, MARGIN] = [24, 8, 34, 20, 14];
/** Below this zoom the labels cannot be read, so a wider drawing scrolls. */
const LEAST_FIT = 0.8;

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

/**
 * Gives each box `{width, height}` its centre `x` and `y`. Gives each link `{from, to, width}` a lane: the boxes `near`
 * and `far`, a `side` (1 for rightwards), and `start`, `end` and `y` from the centre of `near`. Returns the size.
 */
function layOut(boxes, links, frame) {
  for (const box of boxes) box.links = links.filter(({ from, to }) => from === box || to === box);
  const outgoing = (box) => box.links.filter(({ from }) => from === box).length;
  const left = new Set(boxes.toSorted((a, b) => b.links.length - a.links.length || outgoing(b) - outgoing(a)));
  const tiles = [];
  for (const root of left) {
    const tree = growTree(root, left);
    Object.assign(root, { x: 0, y: 0 });
    const isTall = sum(root.branches, branchHeight) > frame.height;
    // What points at the root goes on its left, so that it reads from left to right.
    const branches = root.branches.toSorted((a, b) => (a.links[0].from === root) - (b.links[0].from === root));
    const count = isTall ? branches.length >> 1 : branches.filter(({ links }) => links[0].from !== root).length;
    function split(at) {
      place(root, branches.slice(0, at), -1);
      place(root, branches.slice(at), 1);
      return tileOf(tree);
    }
    const twoSided = split(count);
    tiles.push(twoSided.width * LEAST_FIT <= frame.width ? twoSided : split(0));
  }
  return pack(tiles, frame);
}

/** Breadth first. A branch is the links from a box to one other, which is its `child` if it was not in the tree. */
function growTree(root, left) {
  const tree = [root];
  left.delete(root);
  for (const near of tree) {
    const unplaced = near.links.filter((link) => !link.near);
    for (const link of unplaced) Object.assign(link, { near, far: link.from === near ? link.to : link.from });
    near.branches = [...groupBy(unplaced, ({ far }) => far)].map(([far, links]) => ({
      links,
      child: left.delete(far) && far,
    }));
    tree.push(...near.branches.flatMap(({ child }) => child || []));
  }
  return tree;
}

function branchHeight({ links, child }) {
  return Math.max(
    links.length * LANE + GAP,
    child ? Math.max(child.height + GAP, sum(child.branches, branchHeight)) : 0,
  );
}

function place(box, branches, side) {
  const [links, height] = [branches.flatMap(({ links }) => links), sum(branches, branchHeight)];
  const start = side * (box.width / 2 + (links.length > 1 ? FORK + height / 20 : 0));
  const end = start + side * Math.max(...links.map(({ width }) => width));
  let top = -height / 2;
  for (const branch of branches) {
    const { links, child } = branch;
    const middle = top + branchHeight(branch) / 2;
    top += branchHeight(branch);
    for (const [index, link] of links.entries()) {
      Object.assign(link, { side, start, end, y: middle + (index - (links.length - 1) / 2) * LANE });
    }
    if (!child) continue;
    child.x = box.x + end + side * (child.width / 2 + (links.length > 1 ? JOIN : 0));
    child.y = box.y + middle;
    place(child, child.branches, side);
  }
}

function tileOf(boxes) {
  const corners = boxes.flatMap(({ x, y, width, height, branches }) => [
    ...[-0.5, 0.5].map((half) => ({ x: x + half * width, y: y + half * height })),
    ...branches
      .flatMap(({ links }) => links)
      .map((link) => ({ x: x + link.end + link.side * FORK, y: y + link.y - GAP })),
  ]);
  const extent = (axis) => {
    const values = corners.map((corner) => corner[axis]);
    return [Math.min(...values) - MARGIN, Math.max(...values) - Math.min(...values) + 2 * MARGIN];
  };
  const [[x, width], [y, height]] = [extent("x"), extent("y")];
  return { boxes, x, y, width, height };
}

/** Puts the trees in rows that are about as wide as the frame. */
function pack(tiles, frame) {
  const most = Math.max(frame.width, ...tiles.map((tile) => Math.min(tile.width, frame.width / LEAST_FIT)));
  const rows = [];
  for (const tile of tiles.sort((a, b) => b.height - a.height)) {
    const hasRoom = (row) => row.width === 0 || row.width + tile.width <= most;
    if (!rows.some(hasRoom)) rows.push({ width: 0, height: tile.height, y: sum(rows, (row) => row.height) });
    const row = rows.find(hasRoom);
    for (const box of tile.boxes) {
      box.x += row.width - tile.x;
      box.y += row.y + (row.height - tile.height) / 2 - tile.y;
    }
    row.width += tile.width;
  }
  return { width: Math.max(...rows.map((row) => row.width)), height: sum(rows, (row) => row.height) };
}
