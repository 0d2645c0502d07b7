// Loads the index's data. A page on disk may not read a file, but it may run one as a script.
/* exported piece, loadPiece, loadCatalog */
"use strict";

/** @type {WeakMap<Element, unknown>} */
const valueOfScript = new WeakMap();
/** @type {Map<string, Promise<any>>} */
const piecesByName = new Map();

/**
 * Each data file calls this once.
 * @param {unknown} value
 */
function piece(value) {
  if (document.currentScript) valueOfScript.set(document.currentScript, value);
}

/**
 * @param {string} name its path in `_index`, without `.js`
 * @returns {Promise<any>}
 */
function loadPiece(name) {
  const loading = piecesByName.get(name) ?? runScript(name, "");
  piecesByName.set(name, loading);
  return loading;
}

/**
 * The catalog as it is now. The name of every other piece tells its content, so those never change.
 * @returns {Promise<Catalog>}
 */
function loadCatalog() {
  return runScript("lists/catalog", `?${Date.now()}`);
}

/**
 * @param {string} name
 * @param {string} query
 * @returns {Promise<any>}
 */
function runScript(name, query) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `_index/${name}.js${query}`;
    script.onload = script.onerror = () => {
      script.remove();
      if (valueOfScript.has(script)) return resolve(valueOfScript.get(script));
      piecesByName.delete(name);
      reject(new Error(`The file _index/${name}.js is missing or damaged. The next run of mhtml makes it again.`));
    };
    document.head.append(script);
  });
}
