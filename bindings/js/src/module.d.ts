/** The WebAssembly module, packed by xz and in base64. build.js writes it. In CommonJS it comes as a promise. */
declare const packed: string | Promise<string>;
export default packed;
