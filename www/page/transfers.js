// How the user's files come into the page and leave it.

/**
 * Fetches a profile that a link names. A refusal by the server is a `RangeError`.
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<Blob>}
 */
async function download(url, signal) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new RangeError(`${response.status} ${response.statusText}`.trim());
  return response.blob();
}

/**
 * The files under the dropped folders, each named by its path. Call it during the drop event.
 * @param {DataTransfer} transfer
 * @returns {Promise<{folders: string[], files: File[]}>}
 */
async function droppedFolders(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  const waiting = /** @type {FileSystemDirectoryEntry[]} */ (entries.filter((entry) => entry?.isDirectory));
  const folders = waiting.map(({ name }) => name);
  /** @type {File[]} */
  const files = [];
  for (const folder of waiting) {
    const reader = folder.createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const nextBatch = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
      for (const entry of batch.filter(({ name }) => !name.startsWith("."))) {
        if (entry.isDirectory) {
          waiting.push(/** @type {FileSystemDirectoryEntry} */ (entry));
          continue;
        }
        /** @type {File | null} */
        const file = await new Promise((resolve) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, () => resolve(null)));
        if (file) files.push(new File([file], entry.fullPath));
      }
    }
  }
  return { folders, files };
}

/**
 * Offers a blob to the user as a download.
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
