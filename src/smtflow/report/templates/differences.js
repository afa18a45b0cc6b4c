// Word differences, by a longest common subsequence.

// A word, one character of a script that is written without spaces, or one other sign.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const TOKEN = new RegExp(String.raw`\s*(?:(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+|\S\p{M}*)`, "gu");
const MOST_CELLS = 25_000_000;

// Runs of {kind, text}. Those that are "same" or "added" spell `text`; the "missing" ones are the other's.
function differences(text, other) {
  const [ours, theirs] = [text, other].map((line) => line.match(TOKEN) ?? []);
  const [a, b] = [ours, theirs].map((tokens) => tokens.map((token) => token.trimStart()));
  const width = b.length + 1;
  if (a.length * width > MOST_CELLS) return [{ kind: "same", text }];

  const common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const cell = i * width + j;
      common[cell] = a[i] === b[j] ? common[cell + width + 1] + 1 : Math.max(common[cell + width], common[cell + 1]);
    }
  }

  const runs = [];
  const add = (kind, token) => {
    if (runs.at(-1)?.kind === kind) runs.at(-1).text += token;
    else runs.push({ kind, text: token });
  };
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const cell = i * width + j;
    if (i < a.length && a[i] === b[j]) {
      add("same", ours[i++]);
      j++;
    } else if (j === b.length || (i < a.length && common[cell + width] >= common[cell + 1])) {
      add("added", ours[i++]);
    } else {
      add("missing", theirs[j++]);
    }
  }
  return runs;
}
