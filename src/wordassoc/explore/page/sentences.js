// The original sentences behind a word or a pair.

function sentencesWith(group, words) {
  if (!data.sentences) return null;
  const isWanted = (sentence) => (group.name === null || sentence.group === group.name) && words.every((id) => sentence.words.includes(id));
  const found = data.sentences.filter(isWanted).slice(0, data.examples);
  // A piece of a sentence is its text, and then the word that it was counted as, if any.
  const piece = ([text, id]) => (words.includes(id) ? html("mark", {}, text) : text);
  const place = (sentence) => [sentence.place, group.name === null && sentence.group].filter(Boolean).join(" · ");
  const item = (sentence) => html("li", {}, html("blockquote", {}, sentence.pieces.map(piece)), note(place(sentence)));
  return [
    html("h3", {}, words.length > 1 ? "Sentences with both" : "Sentences"),
    found.length
      ? html("ul", { id: "sentences" }, found.map(item))
      : note("This page holds none. “wordassoc kwic” searches the whole input."),
  ];
}
