// The JSON that data.cpp puts into the page, and the state that the URL holds.

/** A place in PageData.texts. */
type TextId = number;

interface Look {
  symbol: string;
  tone: string;
  word: string;
}

interface Requirement {
  text: string;
  section: string;
  link: string;
  since: string;
  class: string;
  untestable?: string;
}

interface ByteDifference {
  offset: number;
  expected: string;
  got: string;
}

/** A result, less what its case and its column say. Many cases share one. */
interface Cell {
  status: string;
  /** A place in PageData.looks; the lower, the worse. */
  outcome: number;
  class: string;
  message?: TextId;
  output?: TextId;
  call?: string;
  after?: string[];
  bytes?: ByteDifference;
  /** Where it is not the case's. */
  requirement?: string;
  /** Where it is not the column's command followed by the case's name. */
  command?: string;
}

interface PortingRow {
  cuda: string;
  state: string;
  way: string;
  broken: string[];
  cautions: string[];
  cases: string;
}

interface Column {
  device: {
    name: string;
    platform: string;
    vendor: string;
    type: string;
    icd: string;
    library: string;
    loader: string;
    layers: string[];
    capabilities: Record<string, boolean | number | string | string[]>;
  };
  version: string;
  run: Record<string, string>;
  command: string;
  porting: PortingRow[];
  /** For each case, a place in PageData.cells, or -1 where this run does not have the case. */
  cells: number[];
}

interface Change {
  kind: string;
  column: number | null;
  subject: string;
  stops: boolean;
  cases: [name: TextId, before: TextId, now: TextId][];
}

interface Upgrade {
  headline: string;
  tone: string;
  /** The column of the older version; null where that is a baseline. */
  older: number | null;
  devices: { column: number; was: string; known: TextId[] }[];
  changes: Change[];
}

interface PageData {
  texts: string[];
  looks: Look[];
  kinds: [key: string, title: string][];
  requirements: Record<string, Requirement>;
  /** Sorted by name. */
  cases: [name: TextId, requirement: TextId, kind: TextId][];
  cells: Cell[];
  columns: Column[];
  upgrades: Upgrade[];
}

interface Case {
  index: number;
  name: string;
  requirement: string;
  kind: string;
}

/** An empty string is the default. `kind`, `devices`, `open` and `shut` are lists, separated by commas. */
type State = Record<
  | 'view'
  | 'q'
  | 'status'
  | 'class'
  | 'kind'
  | 'devices'
  | 'diff'
  | 'open'
  | 'shut'
  | 'rows'
  | 'only'
  | 'case'
  | 'device',
  string
>;

type Child = Node | string | false | null | undefined;
