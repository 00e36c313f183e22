// The JSON that data.cpp puts into the page, and the state that the URL holds.

/** A place in PageData.texts. */
type TextId = number;
/** A place in PageData.cases. */
type CaseId = number;

interface Look {
  /** The outcome's name in a link. */
  key?: string;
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
  /** Whether it is about an invalid call, and not a valid program. */
  invalid?: boolean;
  message?: TextId;
  output?: TextId;
  call?: string;
  after?: string[];
  bytes?: ByteDifference;
  /** Where it is not the case's. */
  requirement?: string;
  /** Where it is not the column's command followed by the case's name. */
  command?: string;
  /** The command that writes a failure as a C file, where there is one. */
  repro?: TextId;
}

interface PortingRow {
  cuda: string;
  state: string;
  way: string;
  broken: string[];
  /** Each with the cases that it counts. */
  cautions: [text: string, cases: CaseId[]][];
  costs: string[];
  scenario: string;
}

interface Cause {
  id: string;
  title: string;
  valid: boolean;
  /** The one that shows it best comes first. */
  cases: CaseId[];
  workaround: string;
  reproducer: TextId;
  no_reproducer: string;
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
  /** The run's label or date, where it has a label or the version does not tell the columns apart. */
  tag: string;
  /** Shared by the runs of one device. */
  family: number;
  host: Record<string, string>;
  run: { svmcheck: string; command: string; seed: string; date: string; label: string };
  /** Runs a case again, when its name is added. */
  command: string;
  /** The run's --uses. */
  uses: string[];
  complete: boolean;
  /** Whether the run was asked for only some of the cases. */
  partial: boolean;
  causes: Cause[];
  porting: PortingRow[];
  /** For each case, a place in PageData.cells, or -1 where this run does not have the case. */
  cells: number[];
}

interface Change {
  kind: string;
  column: number | null;
  subject: string;
  stops: boolean;
  /** `needs` serves a case that no column has. */
  cases: [name: TextId, before: TextId, now: TextId, needs: number][];
}

interface Upgrade {
  headline: string;
  tone: string;
  /** Why the run cannot be passed, whatever else it shows; usually empty. */
  no_verdict: string;
  /** The column of the older version; null where that is a baseline. */
  older: number | null;
  /** `causes` are the baseline's, where it has any. */
  devices: { column: number; was: string; known: TextId[]; causes: Cause[] }[];
  changes: Change[];
}

/** What a case needs of an application to speak for it. Many cases share one. */
interface Needs {
  valid: boolean;
  uses: string[];
}

/** A word of --uses. */
interface UseWord {
  name: string;
  title: string;
  kind: boolean;
  claim: string;
  means: string[];
}

interface PageData {
  words: UseWord[];
  needs: Needs[];
  /** The cases of no kind that do not count for "Can I use SVM?". */
  beside_svm: CaseId[];
  texts: string[];
  looks: Look[];
  kinds: [key: string, title: string][];
  requirements: Record<string, Requirement>;
  /** Of suites and scenarios, by name. */
  descriptions: Record<string, string>;
  /** Sorted by name. */
  cases: [name: TextId, requirement: TextId, kind: TextId, needs: number][];
  cells: Cell[];
  columns: Column[];
  upgrades: Upgrade[];
}

interface Case {
  index: number;
  name: string;
  requirement: string;
  kind: string;
  needs: Needs;
}

/** An empty string is the default. docs/report.md says what each key holds. */
type State = Record<(typeof import('./state.js').stateKeys)[number], string>;

type Child = Node | string | false | null | undefined;
