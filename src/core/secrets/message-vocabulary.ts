/** The words of runners' and probe's own messages. A private file that also has one does not make it a secret. */
const MESSAGE_WORDS = new Set(
  `a access actual after all an and any are argument arguments array assert assertion assertionerror async at be been
  before boolean build but by call called can cannot case chance close code cold command constructor contain crashed
  deep deeply deepequal deepstrictequal defined did directory does each empty end ended enoent equal equality error
  evaluated exceeded exit expect expected expression fail failed fails failure false falsy file files find for found
  from function got greater has have hook http https in include infinity input instance invalid is it iterable its
  json judge kills length less loop match maximum memory message missing module more must mutant mutants name nan new
  no not nothing null number object of ok on only open or out pass passed process promise properties property ran
  rangeerror read reading received referenceerror rejected rejection resolved return returned run runner script set
  setting should size slower snapshot spy stack stopped strict strictequal strictly string such suite syntaxerror test
  tests than that the throw thrown time timed timeout times to tobe toequal token true truthy type typeerror undefined
  unexpected unknown valid value values warm was were which with without worker`.split(/\s+/),
);

/** Returns true if `text` consists of one or more message words, separated by spaces and sentence punctuation. */
export function isMessageVocabulary(text: string): boolean {
  return text
    .toLowerCase()
    .split(/[\s"'`.,:()]+/)
    .every((word) => MESSAGE_WORDS.has(word));
}
