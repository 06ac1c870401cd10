/** What wasm-bindgen's script for a module defines. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): { handle_message(): void };
};

/** What the build tells the page's script: the hashed name of each file, by its plain name. */
declare const SITE_FILES: Record<string, string>;

/** What the build tells the service worker: its name, and the files to keep. */
declare const OFFLINE: { build: string; files: string[] };

/** JavaScript Promise Integration, which only some browsers have. */
declare namespace WebAssembly {
  const Suspending: new (wait: () => Promise<unknown>) => ImportValue;
  function promising(entry: () => void): () => Promise<void>;
}

/** File handles, which only some browsers give. */
declare function showOpenFilePicker(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
declare function showDirectoryPicker(): Promise<FileSystemDirectoryHandle>;
interface DataTransferItem {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
}
