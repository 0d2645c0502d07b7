// Some of the library's dependencies bring in wasm-bindgen, for a clock and for chance, which they never ask for.
// It exports its whole interface from the module, which takes 70 KB even when compressed.

const CUSTOM_SECTION = 0;
const EXPORT_SECTION = 7;

/** Reads the numbers and the runs of bytes of https://webassembly.github.io/spec/core/binary/modules.html. */
class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    const byte = this.bytes[this.at++];
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  counted() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

const encoded = (number) => (number < 128 ? [number] : [128 + (number % 128), ...encoded(number >> 7)]);

function onlyExports(section, names) {
  const [reader, kept] = [new Reader(section), []];
  for (let count = reader.number(); count > 0; count--) {
    const [name, kind, index] = [reader.counted(), reader.number(), reader.number()];
    if (names.includes(name.toString())) kept.push(...encoded(name.length), ...name, kind, ...encoded(index));
  }
  return Buffer.from([...encoded(names.length), ...kept]);
}

/** The module with no custom section, and no exports but `names`. */
export function trimmed(module, names) {
  const [reader, pieces] = [new Reader(module.subarray(8)), [module.subarray(0, 8)]];
  while (reader.at < reader.bytes.length) {
    const [id, section] = [reader.number(), reader.counted()];
    const content = id === EXPORT_SECTION ? onlyExports(section, names) : section;
    if (id !== CUSTOM_SECTION) pieces.push(Buffer.from([id, ...encoded(content.length)]), content);
  }
  return Buffer.concat(pieces);
}
