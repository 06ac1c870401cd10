// Downloads: of a linked profile into the page, and of an export out of it.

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
 * Offers a blob to the user as a download.
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
