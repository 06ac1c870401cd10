/** What wasm-bindgen's script for a module defines. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): { handle_message(): void };
};

/** JavaScript Promise Integration, which only some browsers have. */
declare namespace WebAssembly {
  const Suspending: new (wait: () => Promise<unknown>) => ImportValue;
  function promising(entry: () => void): () => Promise<void>;
}
