/** Terraform takes its letters from Unicode 9. These ranges hold those that Unicode 10 to 17 added. */
const LATER_LETTERS = [
  String.raw`\u0560\u0588\u05ef\u07fd\u0860-\u089f\u08b5\u08be-\u08d3\u09fc-\u09fe\u0afa-\u0aff\u0b55\u0c04\u0c3c`,
  String.raw`\u0c5c-\u0c5d\u0cdc-\u0cdd\u0cf3-\u0d00\u0d04\u0d3b-\u0d3c\u0d81\u0e86\u0e89\u0e8c\u0e8e-\u0e93\u0e98`,
  String.raw`\u0ea0\u0ea8-\u0ea9\u0eac\u0eba\u0ece\u170d\u1715-\u171f\u180f\u1878\u1abf-\u1aeb\u1b4c\u1c89-\u1cbf`,
  String.raw`\u1cf7\u1cfa\u1df6-\u1dfa\u200c-\u200d\u2c2f\u2c5f\u30fb\u312e-\u312f\u31bb-\u31bf\u4db6-\u4dbf`,
  String.raw`\u9fd6-\u9fff\ua7af\ua7b8-\ua7f6\ua82c\ua8fe-\ua8ff\uab66-\uab69\uff65\u{1032d}-\u{1032f}`,
  String.raw`\u{10570}-\u{105f3}\u{10780}-\u{107ba}\u{10940}-\u{10959}\u{10a34}-\u{10a35}\u{10d00}-\u{10ff6}`,
  String.raw`\u{11070}-\u{11075}\u{110c2}\u{11144}-\u{11147}\u{111ce}-\u{111cf}\u{1123f}-\u{11241}\u{1133b}`,
  String.raw`\u{11380}-\u{113e2}\u{1145e}-\u{11461}\u{116b8}\u{116d0}-\u{116e3}\u{1171a}\u{11740}-\u{1183a}`,
  String.raw`\u{11900}-\u{11abf}\u{11b60}-\u{11bf9}\u{11d00}-\u{11fb0}\u{12f90}-\u{12ff0}\u{1342f}-\u{143fa}`,
  String.raw`\u{16100}-\u{16139}\u{16a70}-\u{16ac9}\u{16d40}-\u{16ed3}\u{16f45}-\u{16f4f}\u{16f7f}-\u{16f87}`,
  String.raw`\u{16fe1}-\u{16ff6}\u{187ed}-\u{187ff}\u{18af3}-\u{1affe}\u{1b002}-\u{1b2fb}\u{1ccf0}-\u{1cf46}`,
  String.raw`\u{1df00}-\u{1df2a}\u{1e030}-\u{1e7fe}\u{1e94b}\u{1fbf0}-\u{1fbf9}\u{2a6d7}-\u{2a6df}`,
  String.raw`\u{2b735}-\u{2b73f}\u{2cea2}-\u{2ee5d}\u{30000}-\u{33479}`,
].join('');

let unicode: { first: RegExp; later: RegExp } | undefined;

/** The end of the identifier at `start`, or `start` if there is none. */
export function identifierEnd(text: string, start: number): number {
  // The patterns for all of Unicode are slow to compile, and these letters spare most runs from them.
  const latin = /[A-Za-z_\u0100-\u02af][\w\u0100-\u02af-]*/y;
  latin.lastIndex = start;
  let end = latin.test(text) ? latin.lastIndex : start;
  if (end >= text.length || text.charCodeAt(end) < 0x80) return end;
  unicode ??= {
    first: new RegExp(String.raw`[[\p{ID_Start}_]--[${LATER_LETTERS}]]`, 'vy'),
    // An endless repeat of characters that differ in length would overflow the stack.
    later: new RegExp(String.raw`[[\p{ID_Continue}\-]--[${LATER_LETTERS}]]{1,999}`, 'vy'),
  };
  end = start;
  for (let next = unicode.first; ; next = unicode.later) {
    next.lastIndex = end;
    if (!next.test(text)) return end;
    end = next.lastIndex;
  }
}
