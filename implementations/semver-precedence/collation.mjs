// Version precedence, by rewriting each version as a string that sorts correctly as plain text.
// Numbers are padded to one width, so none is ever converted. In ASCII a space and "#" come before
// every character of an identifier, and "~" after.

function collate(version, width) {
  const [, core, prerelease] = /^([\d.]+)(?:-([^+]+))?/.exec(version);
  const field = (text) => (/^\d+$/.test(text) ? `#${text.padStart(width, "0")}` : text);
  const fields = (text) => text.split(".").map(field).join(" ");
  return `${fields(core)} ${prerelease === undefined ? "~" : fields(prerelease)}`;
}

export function solve(left, right) {
  const width = Math.max(left.length, right.length);
  const [a, b] = [collate(left, width), collate(right, width)];
  return a === b ? 0 : a < b ? -1 : 1;
}
