/** Lays a flow out from left to right, a column for each stage. Sizes are in pixels. */

export const BOX = { width: 188, height: 76 };

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each step's box. */
  boxes: Map<string, { x: number; y: number }>;
  edges: { from: string; to: string; path: string }[];
}

interface Node {
  id: string;
  after: readonly string[];
}

const [COLUMN_GAP, ROW_GAP] = [48, 14];
const PITCH = BOX.width + COLUMN_GAP;

/** An edge that skips a stage gets a slot of its own there, so it never runs behind a box. */
export function layOut(stages: readonly (readonly Node[])[]): Layout {
  // For each column, the middle of each step that stands in it or whose edge passes through.
  const columns: Map<string, number>[] = [];
  let height = 0;
  stages.forEach((stage, i) => {
    const before = columns[i - 1] ?? new Map<string, number>();
    const needed = new Set(stages.slice(i + 1).flat().flatMap(({ after }) => after));
    const slots = [
      ...stage.map(({ id, after }) => ({
        id,
        size: BOX.height,
        pull: mean(after.map((id) => before.get(id) ?? 0)),
      })),
      ...[...before].filter(([id]) => needed.has(id)).map(([id, pull]) => ({ id, size: 0, pull })),
    ].sort((a, b) => a.pull - b.pull);
    const total = slots.reduce((sum, { size }) => sum + size + ROW_GAP, 0);
    let y = -total / 2;
    columns.push(
      new Map(slots.map(({ id, size }) => [id, (y += size + ROW_GAP) - (size + ROW_GAP) / 2])),
    );
    height = Math.max(height, total);
  });

  const yOf = (column: number, id: string): number => (columns[column].get(id) ?? 0) + height / 2;
  const placed = stages.flatMap((stage, column) => stage.map((node) => ({ ...node, column })));
  const columnOf = new Map(placed.map(({ id, column }) => [id, column]));
  const edges = placed.flatMap(({ id: to, after, column: last }) =>
    after.map((from) => {
      const first = columnOf.get(from) ?? 0;
      let path = `M${first * PITCH + BOX.width} ${yOf(first, from)}`;
      for (let column = first + 1; column <= last; column++) {
        const [x, bend] = [column * PITCH, column * PITCH - COLUMN_GAP / 2];
        const y = yOf(column, column === last ? to : from);
        path += `C${bend} ${yOf(column - 1, from)} ${bend} ${y} ${x} ${y}`;
        if (column < last) path += `h${BOX.width}`;
      }
      return { from, to, path };
    })
  );
  const boxes = new Map(
    placed.map((
      { id, column },
    ) => [id, { x: column * PITCH, y: yOf(column, id) - BOX.height / 2 }]),
  );
  return { width: Math.max(0, stages.length * PITCH - COLUMN_GAP), height, boxes, edges };
}

function mean(numbers: readonly number[]): number {
  return numbers.reduce((sum, n) => sum + n, 0) / (numbers.length || 1);
}
