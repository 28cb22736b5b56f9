/** Words and phrases in lower case, between commas. A `*` stands for the rest of a word. */
type Phrases = string;

/** How tickets are written in one human language. */
export interface Vocabulary {
  /** Headings and labels. A `procedure` is a list of steps that need not lead to a fault. */
  headings: Record<'criteria' | 'steps' | 'procedure' | 'expected' | 'actual' | 'other', Phrases>;
  gherkin: Record<'scenario' | 'given' | 'when' | 'outcome' | 'and', Phrases>;
  /** The names of issue types. A `request` asks for a person's help. */
  types: Record<'bug' | 'feature' | 'request', Phrases>;
  /** Says what ought to be. */
  demands: Phrases;
  /** Says under which conditions something happens, or what one did. */
  circumstances: Phrases;
  /** What a summary asks to do to software. */
  changes: Phrases;
  /** What a summary asks a person to do. */
  errands: Phrases;
  /** The parts of programs, what they do, and how they fail. */
  software: Phrases;
  /** People, money, meetings, papers, equipment and the running of servers. */
  office: Phrases;
}
