/** A string, to be passed over, or a number that is an element of an array. */
const STRING_OR_ELEMENT = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<=[[,]\s*)-?\d[\d.eE+-]*/g;

/** JSON.parse, but a cell keeps what a double would lose: a big integer's digits, or `2.0`. */
export function parseExactly(json: string): unknown {
  return JSON.parse(
    json.replace(STRING_OR_ELEMENT, (token) => {
      if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
        return `{"integer":"${token}"}`;
      }
      return /^-?\d+\.0$/.test(token) ? `{"real":"${token}"}` : token;
    }),
  );
}
